"""Counts of one column or of two. `finish` runs on the worker that holds the merged counts."""

from collections.abc import Callable
from typing import Any

from .._columns.labels import as_labels, count_missing, refuse_probabilities
from .._columns.read import read_column
from .._columns.weights import read_weights
from .._results.contingency import Contingency, listed_table, merge_tables
from .._results.counts import ClassCounts, listed_counts, merge_counts
from .._tables import count_labels, count_table, read_pair
from ..kernels.criteria import ENTROPY, describe
from .pieces import Pieces
from .reduction import Reducer, reduce


def class_counts(labels: Any, sample_weight: Any, missing: str, finish: Callable[[ClassCounts], Any] | None) -> Any:
    def count(labels: Any, sample_weight: Any = None) -> tuple[Any, int]:
        column = as_labels(read_column(labels, "labels"))
        weights = read_weights(sample_weight, len(column))
        if missing == "raise" and (n_refused := count_missing(column, weights.values)):
            return None, n_refused
        keys, counts = count_labels(column, weights.values, missing, "labels")
        return [listed_counts(column, keys, weights.restored(counts))] if len(keys) else None, 0

    pieces = Pieces({"labels": labels, "sample_weight": sample_weight})
    return reduce(pieces, count, [Reducer(merge_counts, finish)], "labels")[0]


def impurity(labels: Any, criterion: int, sample_weight: Any, missing: str) -> float:
    may_be_probabilities = criterion == ENTROPY and sample_weight is None and getattr(labels, "dtype", "") != "category"

    def score(tally: ClassCounts) -> float:
        if may_be_probabilities:
            refuse_probabilities(tally.classes, tally.counts)
        return describe(tally.counts, criterion).impurity

    return class_counts(labels, sample_weight, missing, score)


def contingency(
    x: Any, y: Any, sample_weight: Any, missing: str, missing_feature: str, finish: Callable[[Contingency], Any] | None,
    names: tuple[str, str] = ("x", "y"), are_compared: bool = True,
) -> Any:  # fmt: skip
    def count(x: Any, y: Any, sample_weight: Any = None) -> tuple[Any, int]:
        levels, labels = read_pair(x, y, names, are_compared)
        weights = read_weights(sample_weight, len(labels))
        if missing == "raise" and (n_refused := count_missing(labels, weights.values)):
            return None, n_refused
        cells = count_table(levels, labels, weights.values, missing, names[1])
        table = listed_table(levels, labels, cells, weights.restored(cells.counts), missing_feature)
        return [table] if len(cells.counts) else None, 0

    pieces = Pieces({names[0]: x, names[1]: y, "sample_weight": sample_weight})
    return reduce(pieces, count, [Reducer(merge_tables, finish)], names[1])[0]
