"""A table of levels against classes, which adds up across chunks of data."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .._arrays.counting import Cells, count_keys, count_pairs
from .._arrays.layout import contiguous
from .._columns.kinds import Labels
from .._columns.labels import ends_with_missing, joined_classes, list_classes
from .._columns.libraries import Foreign, library
from .._columns.options import bits_per_digit
from .._columns.target import Target
from .._numba.decorators import Array
from ..kernels.count.cells import are_in_order, drop_unused, fill_table
from ..kernels.score.cell_scores import Scores, gain_ratio, symmetric_uncertainty
from .counts import joined_counts
from .exports import pandas_index, polars_series
from .scores import score_table

MAX_DENSE_CELLS = 1 << 28  # 2 GB


@dataclass(frozen=True, eq=False, slots=True)
class Contingency:
    """The rows, or the weight, of each level of a feature in each class.

    `a + b` and `sum()` merge the tables of batches.

    Attributes
    ----------
    levels : ndarray
        The feature's values, with the missing one last.
    classes : ndarray
        The labels' values.
    cells : tuple of ndarray
        Only the cells that occur: positions in `levels`, positions in `classes`, and counts.
    missing_feature : str
        The policy that the measures follow.
    """

    levels: Array
    classes: Array
    cells: tuple[Array, Array, Array] = field(repr=False)
    missing_feature: str = "keep"
    has_missing_level: bool = field(default=False, repr=False)  # it is the last

    @property
    def counts(self) -> Array:
        """The dense table, with a row per level and a column per class."""
        shape = len(self.levels), len(self.classes)
        if shape[0] * shape[1] > MAX_DENSE_CELLS:
            raise ValueError(
                f"a dense table of {shape[0]:,} levels by {shape[1]:,} classes is past the limit of "
                f"{MAX_DENSE_CELLS:,} cells; use .cells, or the measures, which need no dense table"
            )
        levels, classes, counts = self.cells
        table = np.zeros(shape, counts.dtype)
        fill_table(contiguous(levels), contiguous(classes), contiguous(counts), table)
        return table

    def information_gain(self, base: float = 2) -> float:
        """`fastpurity.information_gain` of the rows that were counted.

        Parameters
        ----------
        base : float, default 2
            Of the logarithm: 2 for bits, `math.e` for nats.

        Returns
        -------
        float
        """
        return scores_of(self).information_gain / bits_per_digit(base)

    def conditional_entropy(self, base: float = 2) -> float:
        """`fastpurity.conditional_entropy` of the rows that were counted.

        Parameters
        ----------
        base : float, default 2
            Of the logarithm: 2 for bits, `math.e` for nats.

        Returns
        -------
        float
        """
        return scores_of(self).conditional_entropy / bits_per_digit(base)

    def gini_gain(self) -> float:
        """`fastpurity.gini_gain` of the rows that were counted.

        Returns
        -------
        float
        """
        return scores_of(self).gini_gain

    def gain_ratio(self) -> float:
        """`fastpurity.gain_ratio` of the rows that were counted.

        Returns
        -------
        float
        """
        return gain_ratio(scores_of(self))

    def symmetric_uncertainty(self) -> float:
        """`fastpurity.symmetric_uncertainty` of the rows that were counted.

        Returns
        -------
        float
        """
        return symmetric_uncertainty(scores_of(self))

    def to_pandas(self) -> Foreign:
        """Convert to a data frame with a row per level and a column per class, as `pandas.crosstab` gives.

        Returns
        -------
        pandas.DataFrame
        """
        levels, classes = pandas_index(self.levels, "level"), pandas_index(self.classes, "class")
        return library("pandas").DataFrame(self.counts, levels, classes)

    def to_polars(self) -> Foreign:
        """Convert to a data frame with a row per cell that occurs, and the columns `level`, `class` and `count`.

        Returns
        -------
        polars.DataFrame
        """
        levels, classes, counts = self.cells
        columns = {"level": polars_series(self.levels)[levels], "class": polars_series(self.classes)[classes]}
        return library("polars").DataFrame(columns | {"count": counts})

    def __add__(self, other: "Contingency") -> "Contingency":
        return merge_tables([self, other]) if isinstance(other, Contingency) else NotImplemented

    def __radd__(self, other: object) -> "Contingency":
        return self if isinstance(other, int) and other == 0 else NotImplemented


def numbered_cells(table: Contingency) -> Cells:
    return Cells(*table.cells, np.arange(len(table.levels)), np.arange(len(table.classes)))


def scores_of(table: Contingency) -> Scores:
    is_discounted = table.missing_feature == "c45" and table.has_missing_level
    return score_table(numbered_cells(table), len(table.levels) - 1 if is_discounted else None)


def _listed(labels: Labels, keys: Array, positions: Array, keeps_empty: bool = False) -> tuple[Array, Array, bool]:
    """The values on one side of a table, each cell's place among them, and whether the last is the missing one."""
    if keeps_empty:
        present = count_keys(labels.keys, None)[0]
        keys, positions = present, present.searchsorted(keys)[positions]
    else:
        keys = keys[: drop_unused(positions, keys, np.empty(len(keys), np.int64))]
    values, order = list_classes(labels, keys)
    if not isinstance(order, slice):
        keys, positions = keys[order], order.argsort()[positions]
    return values, positions, ends_with_missing(labels, keys)


def listed_table(
    x: Labels, y: Labels, cells: Cells, counts: Array, missing_feature: str = "keep", keeps_empty: bool = False
) -> Contingency:
    """Overwrites `cells`. `keeps_empty` lists the levels of `x` that have no cell too."""
    levels, level_places, has_missing_level = _listed(x, cells.level_keys, cells.levels, keeps_empty)
    classes, class_places, _ = _listed(y, cells.class_keys, cells.classes)
    listed = level_places, class_places, counts
    are_moved = level_places is not cells.levels or class_places is not cells.classes
    if are_moved and not are_in_order(level_places, class_places):
        order = np.argsort(level_places * len(classes) + class_places, kind="stable")  # quick when nearly sorted
        listed = level_places[order], class_places[order], counts[order]
    return Contingency(levels, classes, listed, missing_feature, has_missing_level)


def merge_tables(parts: Sequence[Contingency]) -> Contingency:
    if len({table.missing_feature for table in parts}) > 1:
        raise ValueError("these tables were counted with different missing_feature policies; use one for all")

    def cell_keys(labels: Labels, lists: list[Array], side: int) -> Array:
        starts = np.cumsum([0, *map(len, lists)])
        return labels.keys[np.concatenate([table.cells[side] + at for table, at in zip(parts, starts, strict=False)])]

    levels, classes = [table.levels for table in parts], [table.classes for table in parts]
    x, y, amounts = joined_classes(levels), joined_classes(classes), joined_counts([table.cells[2] for table in parts])
    cells = count_pairs(cell_keys(x, levels, 0), cell_keys(y, classes, 1), amounts.values)
    return listed_table(x, y, cells, amounts.restored(cells.counts), parts[0].missing_feature, keeps_empty=True)


def tabulate(labels: Labels, target: Target, weights: Array | None) -> Contingency:
    """A column against the target, with any weights for the target's entries."""
    cells = count_pairs(target.kept(labels.keys), target.codes, weights)
    table = listed_table(labels, Labels(target.codes), cells, cells.counts)
    return Contingency(table.levels, target.classes, table.cells, has_missing_level=table.has_missing_level)
