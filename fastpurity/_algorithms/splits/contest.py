"""What all searches share: what they look for, what each column offers, and the rule for ties between those."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from ..._columns.options import rows_per_leaf
from ..._columns.ordered import Ordered
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.split import Split
from ...kernels.score.criteria import ENTROPY, GINI, SQUARED_ERROR
from ...kernels.split.nodes import Rule
from ...kernels.split.refine import Boundary

_UNLIMITED = [Rule(criterion, 1, 0.0) for criterion in (ENTROPY, GINI, SQUARED_ERROR)]


class Contender(NamedTuple):
    """A column's first split that is tied with its best and reaches the floor."""

    split: Split
    peak: float  # that best gain
    band: float  # how far below it a gain is tied


@dataclass(slots=True)
class Goal:
    criterion: int
    leaf_rows: float = 1
    leaf_fraction: float = 0.0
    floor: float = 0.0  # no gain below it can win. Raising it spares later columns work, and changes no result

    def rule(self, n_rows: int, total_weight: float) -> Rule:
        return Rule(self.criterion, rows_per_leaf(self.leaf_rows, n_rows), self.leaf_fraction * float(total_weight))

    def rule_for(self, target: Target) -> Rule:
        if self.leaf_rows == 1 and not self.leaf_fraction:
            return _UNLIMITED[self.criterion]
        n_rows = target.n_rows
        return self.rule(n_rows, target.weights.sum() if self.leaf_fraction and target.weights is not None else n_rows)

    def offer(self, contender: Contender | None) -> Contender | None:
        if contender:
            self.floor = max(self.floor, contender.peak - contender.band)
        return contender


def threshold_contender(
    boundary: Boundary, children: Array, column: Ordered, classes: Array, n_rows: int
) -> Contender | None:
    gain, peak, band, middle, below, above, n_left, missing_left = boundary
    if gain < 0:
        return None
    threshold = column.threshold(middle, below, above)
    return Contender(
        Split(threshold, missing_left, gain, classes, children[0], children[1], n_left, n_rows - n_left), peak, band
    )


def first_tied(contenders: Sequence[Contender | None]) -> tuple[int, Contender] | None:
    """The first whose peak ties with the best of all, and that best as its peak.

    Its split was chosen against its own peak, so it may fall just outside the tie. It must then be searched again.
    """
    found = [(index, contender) for index, contender in enumerate(contenders) if contender]
    if len(found) <= 1:
        return found[0] if found else None
    _, peak, band = max((contender for _, contender in found), key=attrgetter("peak"))
    return next((index, Contender(each.split, peak, band)) for index, each in found if each.peak >= peak - band)
