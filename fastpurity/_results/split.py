"""A two-branch split, and the gains at every threshold."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from .._arrays import Array
from .._columns.features import position_of
from .._columns.kinds import Column
from .._columns.labels import as_labels, number_classes
from .._columns.objects import as_list
from .._columns.ordered import as_ordered
from .._columns.read import read_column, read_table
from .._counting import cells_of
from .._tables import score_table
from ..kernels.tables import gain_ratio
from .plots import plot_scan

_SHOWN_CATEGORIES = 8


@dataclass(eq=False, repr=False, slots=True)
class Split:
    """`x <= threshold` goes left or, where `threshold` is `None`, the values in `categories` do."""

    threshold: Any
    missing_left: bool
    gain: float
    classes: Array
    left_counts: Array  # of each class: rows, or weight
    right_counts: Array
    n_left: int  # rows, missing ones included
    n_right: int
    feature: Hashable = None
    categories: Array | None = None
    right_categories: Array | None = None
    exact: bool = True  # False where a heuristic chose the categories

    @property
    def gain_ratio(self) -> float:
        """Information gain over split information, whichever criterion chose the split."""
        return gain_ratio(score_table(cells_of(np.array([self.left_counts, self.right_counts]))))

    def goes_left(self, x: Any) -> Array:
        """A boolean for each row of a column, or of a table that has this split's feature.

        Categories that the split never saw go to the side that had more rows.
        """
        column = self._column_in(x)
        if not len(column):
            return np.zeros(0, bool)
        if self.categories is None or self.right_categories is None:
            try:
                bins, missing = as_ordered(column, None, "x").bins(np.array([self.threshold]))
            except TypeError as error:
                raise TypeError(f"x cannot be compared with the threshold {self.threshold!r}: {error}") from None
            return (bins == 0) | missing if self.missing_left else (bins == 0) & ~missing
        labels = as_labels(column)
        codes, levels, has_missing = number_classes(labels, labels.keys)
        sides = dict.fromkeys(as_list(self.categories), True) | dict.fromkeys(as_list(self.right_categories), False)
        left = np.array([sides.get(level, self.n_left > self.n_right) for level in as_list(levels)])
        if has_missing:
            left[-1] = self.missing_left
        return left[codes]

    def _column_in(self, x: Any) -> Column:
        table = None if self.feature is None else read_table(x, "x")
        if table is not None and (len(table.names) > 1 or self.feature in table.names):
            x = table.source(position_of(self.feature, table.names, "the split's feature"))
        return read_column(x, "x")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Split):
            return NotImplemented
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        return all(map(_same, *zip(*pairs, strict=True)))

    def __repr__(self) -> str:
        name = (
            "x" if self.feature is None else self.feature if isinstance(self.feature, str) else f"x[{self.feature!r}]"
        )
        test = f"<= {self.threshold}"
        if self.categories is not None:
            shown = map(repr, as_list(self.categories[:_SHOWN_CATEGORIES]))
            n_more = len(self.categories) - _SHOWN_CATEGORIES
            test = f"in {{{', '.join(shown)}{f', and {n_more:,} more' if n_more > 0 else ''}}}"
        return (
            f"Split({name} {test}, gain={self.gain:.6g}, n_left={self.n_left}, n_right={self.n_right}, "
            f"missing_left={self.missing_left}{'' if self.exact else ', exact=False'})"
        )


def _same(first: Any, second: Any) -> bool:
    if not (isinstance(first, np.ndarray) and isinstance(second, np.ndarray)):
        return first is second or (not isinstance(first, np.ndarray) and bool(np.all(first == second)))
    return first.shape == second.shape and bool(((first == second) | ((first != first) & (second != second))).all())


@dataclass(frozen=True, eq=False, slots=True)
class ThresholdScan:
    """Every admissible threshold of a feature, ascending, with an element of each array for each."""

    thresholds: Array
    gains: Array
    n_left: Array  # rows, with the missing ones where they go left
    missing_left: Array = field(repr=False)
    best: Split | None
    criterion: str

    def __len__(self) -> int:
        return len(self.thresholds)

    def plot(self, ax: Any = None) -> Any:
        """Draw gain against threshold with the best one marked, and return the Matplotlib axes."""
        best = None if self.best is None else (self.best.threshold, self.best.gain)
        return plot_scan(self.thresholds, self.gains, best, self.criterion, ax)
