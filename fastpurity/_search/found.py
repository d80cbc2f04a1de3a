"""What the searches share: their setting, their result, and the rule for ties between columns."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._arrays import Array, new_sums, part, settled
from .._columns.ordered import Ordered
from .._results.split import Split
from ..kernels.nodes import Histogram, Node, Rule, Scratch, sum_up
from ..kernels.refine import Choice, best_cut
from ..kernels.workspace import piece_length


class Found(NamedTuple):
    """A column's first split that is tied with its best and reaches the floor, and that best gain."""

    split: Split
    best_gain: float


class Rows(NamedTuple):
    values: Array
    labels: Array
    weights: Array | None

    def at(self, chosen: Array | slice) -> "Rows":
        return Rows(self.values[chosen], self.labels[chosen], part(self.weights, chosen))


def new_node(histogram: Histogram, rule: Rule) -> Node:
    totals = np.empty(len(histogram.counts), histogram.counts.dtype)
    parent, n_known = sum_up(histogram, rule.criterion, totals)
    return Node(parent, histogram, totals, n_known, rule)


def new_scratch(before: Array) -> Scratch:
    piece = piece_length(len(before))
    return Scratch(
        before, np.empty_like(before), np.empty((len(before), 4)), np.empty((2, piece)), np.empty(piece, bool)
    )


def cut_among(node: Node, marks: Array, rows: Rows, floor: float) -> tuple[Choice, Array]:
    """The best cut, and its children's counts. `rows` are those of the open buckets, sorted."""
    n_classes, labels = len(node.totals), rows.labels.astype(np.uint32)
    scratch, children = new_scratch(new_sums(n_classes, rows.weights)), new_sums((2, n_classes), rows.weights)
    return best_cut(node, marks, rows.values, labels, rows.weights, floor, scratch, children), settled(children)


def threshold_split(choice: Choice, children: Array, column: Ordered, classes: Array, n_rows: int) -> Found | None:
    gain, best_gain, middle, below, above, n_left, missing_left = choice
    if gain < 0:
        return None
    threshold = column.threshold(middle, below, above)
    return Found(
        Split(threshold, missing_left, gain, classes, children[0], children[1], n_left, n_rows - n_left), best_gain
    )


def first_of_the_best(
    candidates: Sequence[Found | None],
    names: Sequence[Hashable],
    band: float,
    search_again: Callable[[int, float], Found | None],
) -> Split | None:
    """The first split, in the first column, that ties with the best of all."""
    floor = max((found.best_gain for found in candidates if found), default=0.0) - band
    for index, found in enumerate(candidates):
        if found and found.best_gain >= floor:
            found = found if found.split.gain >= floor else search_again(index, floor)
            assert found is not None
            found.split.feature = names[index]
            return found.split
    return None
