"""Reading, checking and counting the caller's columns. Other sources do this to each of their pieces."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._arrays.counting import Cells
from ..._arrays.threads import Result
from ..._columns.grids import (
    flattened,
    fractions_down,
    may_be_grid,
    read_grid,
    refuse_one_hot,
    refuse_probability_slices,
)
from ..._columns.joint import Joint, members_of, with_members
from ..._columns.kinds import Column, Labels, unchanged
from ..._columns.labels import as_labels
from ..._columns.libraries import Foreign
from ..._columns.read import Table, read_column, read_labels, read_table
from ..._columns.refusals import (
    Fractions,
    check_rows,
    fractions_of,
    no_rows_error,
    refuse_continuous,
    refuse_probabilities,
)
from ..._columns.selection import Feature, feature_columns, lone_feature, named_columns
from ..._columns.tallies import class_sizes, count_labels, count_table
from ..._columns.target import one_class, read_quantity, read_target
from ..._columns.weights import Weights, read_weights
from ..._results.contingency import Contingency, listed_table
from ..._results.counts import ClassCounts, listed_counts
from ..._results.scores import score_few_rows, score_table
from ...kernels.score.cell_scores import Scores
from ...kernels.score.criteria import impurity_of
from ..protocol import Given, Shape
from .features import MemoryFeatures


class Layout(NamedTuple):
    """Where the features are, and which arguments name columns beside them."""

    table: Table | None
    columns: list[Feature]
    named: dict[str, int]


def layout_of(given: Given, x: object, shape: Shape, categorical: object) -> Layout:
    """`x` need only have the columns and types of `given.x`."""
    table = None if shape == "column" else read_table(x, given.x_name)
    if table is not None:
        named = named_columns(table, y=given.y, sample_weight=given.sample_weight)
        return Layout(table, feature_columns(table, named.values(), categorical), named)
    if shape == "table":
        raise TypeError(
            f"{given.x_name} must be a data frame, a 2-D array or a sparse matrix, not a {type(x).__name__}; for one "
            "column, use information_gain"
        )
    return Layout(None, [lone_feature(x, categorical)], {})


class MemorySource:
    __slots__ = ("given",)

    def __init__(self, given: Given) -> None:
        self.given = given

    def _flatten(self, columns: dict[str, Foreign], is_impurity: bool = False) -> tuple[list[Foreign], Foreign]:
        """Arrays of any shape as columns, and their weights."""
        grids, is_piece = {name: read_grid(values, name) for name, values in columns.items()}, self.given.is_piece
        for name, grid in grids.items():
            if isinstance(grid, np.ndarray) and grid.ndim > 1:
                if not is_piece:
                    refuse_one_hot(grid, name)
                if is_impurity:  # a piece is whole along all axes but the first
                    refuse_probability_slices(grid, [(axis,) for axis in range(is_piece, grid.ndim)])
        return flattened(grids, self.given.sample_weight)

    def _read_labels(self, is_impurity: bool = True) -> tuple[Column, Labels, Weights]:
        y, name, sample_weight = self.given.y, self.given.y_name, self.given.sample_weight
        if may_be_grid(y):
            (y,), sample_weight = self._flatten({name: y}, is_impurity)
        column = read_column(y, name)
        labels = as_labels(column)
        check_rows(name, len(labels.keys))
        return column, labels, read_weights(sample_weight, len(labels.keys))

    def _list_counts(self, labels: Labels, weights: Weights) -> ClassCounts:
        keys, counts = count_labels(labels, weights.values, self.given.missing, self.given.y_name)
        if not len(keys):
            raise no_rows_error(self.given.y_name)
        return listed_counts(labels, keys, weights.restored(counts))

    def class_counts(self) -> ClassCounts:
        return self._list_counts(*self._read_labels(is_impurity=False)[1:])

    def counts_and_fractions(self) -> tuple[ClassCounts, Fractions, Fractions]:
        """What `impurity` is made from, in a form that merges."""
        column, labels, weights = self._read_labels()
        return self._list_counts(labels, weights), fractions_of(column), fractions_down(self.given.y)

    def impurity(self, criterion: int) -> float:
        column, labels, weights = self._read_labels()
        if labels.continuous or column is labels or column.decode is not unchanged:  # else they are whole numbers
            refuse_probabilities(fractions_of(column))
        value = impurity_of(class_sizes(labels, weights.values, self.given.missing), criterion)
        if math.isnan(value):
            raise no_rows_error(self.given.y_name)
        return value

    def _read_pair(self, are_compared: bool) -> tuple[Labels, Labels, Weights]:
        given = self.given
        x, y, sample_weight = given.x, given.y, given.sample_weight
        if isinstance(x, Joint) and may_be_grid(y):
            members = {f"part {i} of {given.x_name}": each for i, each in enumerate(members_of(x), 1)}
            (y, *columns), sample_weight = self._flatten({given.y_name: y, **members})
            x = with_members(x, iter(columns))
        elif may_be_grid(x) or may_be_grid(y):
            (y, x), sample_weight = self._flatten({given.y_name: y, given.x_name: x})
        levels, labels = read_labels(x, given.x_name), read_labels(y, given.y_name)
        n_rows = len(labels.keys)
        check_rows(given.x_name, len(levels.keys), n_rows)
        if are_compared:
            refuse_continuous(levels, given.x_name, is_feature=True)
            refuse_continuous(labels, given.y_name)
        return levels, labels, read_weights(sample_weight, n_rows)

    def _count_pair(self, levels: Labels, labels: Labels, weights: Weights, are_compared: bool) -> Cells:
        cells = count_table(levels, labels, weights.values, self.given.missing, self.given.y_name)
        if are_compared and not len(cells.counts):
            raise no_rows_error(self.given.y_name)
        return cells

    def contingency(
        self, finish: Callable[[Contingency], Result], missing_feature: str = "keep", are_compared: bool = True
    ) -> Result:
        levels, labels, weights = self._read_pair(are_compared)
        cells = self._count_pair(levels, labels, weights, are_compared)
        has_empty_groups = not are_compared and (weights.has_zeros or self.given.missing == "drop")
        counts = weights.restored(cells.counts)
        return finish(listed_table(levels, labels, cells, counts, missing_feature, has_empty_groups))

    def scores(self, missing_feature: str) -> Scores:
        levels, labels, weights = self._read_pair(True)
        discounted_key = levels.missing if missing_feature == "c45" else None
        counts_all = discounted_key is None and labels.missing is None and not weights.has_zeros
        if counts_all and (scores := score_few_rows(levels.keys, labels.keys, weights.values)):
            return scores
        return score_table(self._count_pair(levels, labels, weights, True), discounted_key)

    def features(self, shape: Shape, categorical: object = None) -> MemoryFeatures:
        given = self.given
        table, columns, named = layout_of(given, given.x, shape, categorical)
        y, sample_weight = given.y, given.sample_weight
        if table is None:
            column = read_column(given.x, given.x_name)
            table = Table([None], len(column), lambda _: column)
        elif named:
            y = table.source(named["y"]) if "y" in named else y
            sample_weight = table.source(named["sample_weight"]) if "sample_weight" in named else sample_weight
        y = y if given.has_labels else one_class(table.n_rows, given.x_name)
        target = (read_quantity if given.is_quantity else read_target)(y, sample_weight, given.missing)
        check_rows(given.x_name, table.n_rows, target.n_given)
        return MemoryFeatures(table, columns, target)
