"""The feature columns of a collection, and the tally of one column's distinct values against the labels."""

from collections.abc import Collection, Hashable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from .._arrays import Array
from .._columns.features import categorical_positions, separate_target
from .._columns.kinds import Column, Labels
from .._columns.labels import as_labels, count_missing
from .._columns.ordered import is_ordered
from .._columns.read import read_column, read_table
from .._columns.target import Target
from .._results.contingency import Contingency, merge_tables
from .._search.columns import tabulate
from .pieces import Pieces, example_of, is_frame


class Features(NamedTuple):
    positions: list[int]
    names: Sequence[Hashable] | None  # of all columns, or None for a single one
    as_categories: Collection[int]

    def name(self, position: int) -> Hashable:
        return None if self.names is None else self.names[position]

    def title(self, position: int) -> str:
        return "x" if self.names is None else f"column {self.names[position]!r}"

    def read(self, piece: Any, position: int) -> Column:
        table = None if self.names is None else read_table(piece, "x")
        return read_column(piece if table is None else table.source(position), self.title(position))


def find_features(x: Any, y: Any, sample_weight: Any, categorical: Any) -> tuple[Features, Pieces]:
    table = read_table(example_of(x), "x")
    if table is None:
        features = Features([0], None, categorical_positions(categorical, [getattr(example_of(x), "name", 0)]))
    else:
        positions, labels = separate_target(table, y)
        if is_frame(x) and labels is not y:  # `x[y]` would have Dask read the column a second time
            labels = x.map_partitions(itemgetter(y), meta=labels, enforce_metadata=False)
        y = labels
        features = Features(positions, table.names, categorical_positions(categorical, table.names))
    return features, Pieces({"x": x, "y": y, "sample_weight": sample_weight})


class Tally(NamedTuple):
    tables: list[Contingency]  # with the same cells, one for each way of weighing the rows
    n_missing: int
    is_ordered: bool


def tally(column: Column, target: Target, weightings: Sequence[Array | None]) -> Tally:
    labels = as_labels(column)
    n_missing = count_missing(Labels(target.kept(labels.keys), missing=labels.missing), None)
    return Tally([tabulate(labels, target, weights) for weights in weightings], n_missing, is_ordered(column))


def merge_tallies(parts: list[Tally]) -> Tally:
    tables, n_missing, are_ordered = zip(*parts, strict=True)
    return Tally(list(map(merge_tables, zip(*tables, strict=True))), sum(n_missing), all(are_ordered))
