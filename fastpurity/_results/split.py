"""A two-branch split, and the gains at every threshold."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields

import numpy as np

from .._arrays.counting import cells_of
from .._columns.kinds import Column
from .._columns.labels import as_labels, number_classes, places_in
from .._columns.libraries import Foreign
from .._columns.objects import as_list
from .._columns.ordered import as_ordered
from .._columns.read import read_column, read_table
from .._columns.selection import positions_of
from .._numba.decorators import Array
from ..kernels.base.values import Value
from ..kernels.score.cell_scores import gain_ratio
from ..typing import IntoColumn, IntoTable
from .plots import plot_scan
from .scores import score_table

_SHOWN_CATEGORIES = 8


@dataclass(eq=False, repr=False, slots=True)
class Split:
    """Two branches: `x <= threshold` goes left or, where that is `None`, the `categories` do.

    Attributes
    ----------
    threshold : scalar or None
        Infinity, or its type's greatest value, where the missing rows are set against all others.
    missing_left : bool
        Whether missing values go left. If there were none, it names the side with more rows.
    gain : float
        The labels' impurity minus the size-weighted impurity of the branches.
    classes : ndarray or None
        The labels' values, or `None` for a numeric target.
    left_counts, right_counts : ndarray or None
        The rows, or the weight, of each class.
    n_left, n_right : int
        Rows, missing ones included.
    feature : hashable
        The column's name or position, or `None` for a column on its own.
    categories, right_categories : ndarray or None
        The values that go left, and those that go right.
    exact : bool
        `False` where a heuristic chose the categories.
    is_named : bool
        Whether `feature` is a frame's name for the column, which no position may stand in for.
    left_mean, right_mean : float or None
        A numeric target's weighted mean in each branch.
    """

    threshold: Value
    missing_left: bool
    gain: float
    classes: Array | None
    left_counts: Array | None
    right_counts: Array | None
    n_left: int
    n_right: int
    feature: Hashable = None
    categories: Array | None = None
    right_categories: Array | None = None
    exact: bool = True
    is_named: bool = field(default=False, compare=False)
    left_mean: float | None = None
    right_mean: float | None = None

    def __setstate__(self, state: tuple[None, dict[str, object]]) -> None:
        """Fields that a stored split lacks get their defaults."""
        for each in fields(self):
            setattr(self, each.name, state[1].get(each.name, each.default))

    @property
    def gain_ratio(self) -> float | None:
        """Information gain over split information, even where Gini chose the split. `None` for a numeric target."""
        if self.classes is None:
            return None
        return gain_ratio(score_table(cells_of(np.array([self.left_counts, self.right_counts]))))

    def goes_left(self, x: IntoColumn | IntoTable) -> Array:
        """Which rows go left. Categories that the split never saw go to the side that had more rows.

        Parameters
        ----------
        x : column or table
            The feature, or a table that has it.

        Returns
        -------
        ndarray of bool
        """
        column = self._column_in(x)
        if not len(column):
            return np.zeros(0, bool)
        if self.categories is None or self.right_categories is None:
            try:
                bins, missing = as_ordered(column, None, "x").bins(
                    np.array([self.threshold], None if isinstance(self.threshold, float) else object)
                )
            except TypeError as error:
                raise TypeError(f"x cannot be compared with the threshold {self.threshold!r}: {error}") from None
            return (bins == 0) | missing if self.missing_left else (bins == 0) & ~missing
        labels = as_labels(column)
        codes, levels, has_missing = number_classes(labels, labels.keys)
        left = np.where(places_in(self.right_categories, levels) >= 0, False, self.n_left > self.n_right)
        left |= places_in(self.categories, levels) >= 0
        if has_missing:
            left[-1] = self.missing_left
        return left[codes]

    def _column_in(self, x: object) -> Column:
        table = None if self.feature is None else read_table(x, "x")
        if table is not None and (len(table.names) > 1 or (self.is_named and table.has_names)):
            x = table.source(*positions_of([self.feature], table.names, "the split's feature", not self.is_named))
        elif table is not None:
            x = table.source(0)
        return read_column(x, "x")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Split):
            return NotImplemented
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self) if each.compare)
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


def _same(first: object, second: object) -> bool:
    if not (isinstance(first, np.ndarray) and isinstance(second, np.ndarray)):
        return first is second or (not isinstance(first, np.ndarray) and bool(np.all(first == second)))
    return first.shape == second.shape and bool(((first == second) | ((first != first) & (second != second))).all())


@dataclass(frozen=True, eq=False, slots=True)
class ThresholdScan:
    """Every admissible threshold of a feature, ascending, with an element of each array for each.

    Attributes
    ----------
    thresholds : ndarray
        `x <= threshold` goes left.
    gains : ndarray
        The gain there.
    n_left : ndarray
        Rows, with the missing ones where they go left.
    missing_left : ndarray of bool
        Whether they do.
    best : Split or None
        What `best_split` returns.
    criterion : str
        The impurity behind the gains.
    """

    thresholds: Array
    gains: Array
    n_left: Array
    missing_left: Array = field(repr=False)
    best: Split | None
    criterion: str

    def __len__(self) -> int:
        return len(self.thresholds)

    def plot(self, ax: Foreign = None) -> Foreign:
        """Draw gain against threshold, with the best one marked.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        best = None if self.best is None else (self.best.threshold, self.best.gain)
        return plot_scan(self.thresholds, self.gains, best, self.criterion, ax)
