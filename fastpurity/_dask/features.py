"""MDL bins and feature scores. Each column's distinct values are merged onto one worker and scored there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Array, settled
from .._columns.numpy import read_vector
from .._columns.objects import as_list
from .._columns.ordered import as_ordered, categories_error
from .._columns.target import Target
from .._columns.weights import read_amounts
from .._dense import sums_by
from .._results.contingency import numbered_cells
from .._results.ranking import FeatureScore
from .._scoring import Bins, chance_for, find_bins, near_one, score_bins, score_levels, squared
from .columns import Features, Tally, find_features, merge_tallies, tally
from .pieces import Pieces
from .reduction import Reducer, against_target, reduce


def _largest_weight(sample_weight: Any) -> float:
    def largest(piece: Any) -> tuple[Any, int]:
        weights: Any = read_amounts(piece, "sample_weight")
        return [weights.scale * float(np.max(weights.values))], 0

    return reduce(Pieces({"sample_weight": sample_weight}), largest, [Reducer(max)], "sample_weight")[0]


def _for_each_column(
    finish: Callable[[int, Tally], Any], features: Features, pieces: Pieces, sample_weight: Any, missing: str,
    progress: bool = False,
) -> list[Any]:  # fmt: skip
    """The tallies hold rows or else weights and squared weights, all scaled alike."""
    largest = None if sample_weight is None else _largest_weight(sample_weight)

    def count(piece: Any, target: Target) -> list[Tally]:
        weights = None if target.weights is None else near_one(target.weights, largest)
        weightings = [None] if weights is None else [weights, squared(weights)]
        return [tally(features.read(piece, position), target, weightings) for position in features.positions]

    reducers = [Reducer(merge_tallies, partial(finish, position)) for position in features.positions]
    return reduce(pieces, against_target(count, missing), reducers, progress=progress)


def _bins(column: Tally, title: str) -> Bins:
    table = column.tables[0]
    (levels, classes, counts), squares = table.cells, column.tables[-1].cells[2]
    ordered = as_ordered(read_vector(table.levels, title), None, title)
    entries = replace(ordered, values=ordered.values[levels])
    weights = counts.astype(np.float64)
    return find_bins(entries, classes.astype(np.uint32), weights, weights / squares * weights, len(table.classes))


def mdl_cuts(x: Any, y: Any, sample_weight: Any, missing: str) -> Array:
    def cuts(_: int, column: Tally) -> Array:
        if not column.is_ordered:
            raise categories_error("x")
        return _bins(column, "x").cuts

    pieces = Pieces({"x": x, "y": y, "sample_weight": sample_weight})
    return _for_each_column(cuts, Features([0], None, set()), pieces, sample_weight, missing)[0]


def score_columns(
    X: Any, y: Any, sample_weight: Any, missing: str, categorical: Any, progress: bool
) -> list[FeatureScore]:
    features, pieces = find_features(X, y, sample_weight, categorical)
    if features.names is None:
        raise TypeError("X must be a data frame or a 2-D array; for one column, use information_gain")

    def score(position: int, column: Tally) -> FeatureScore:
        table, name = column.tables[0], features.name(position)
        levels, classes, counts = table.cells
        squares = settled(sums_by(levels, column.tables[1].cells[2], len(table.levels))) if column.tables[1:] else None
        class_sizes = settled(sums_by(classes, counts, len(table.classes)))
        chance = chance_for(class_sizes, None if squares is None else squares.sum())
        if position in features.as_categories or not column.is_ordered:
            n_levels, measures = score_levels(numbered_cells(table), squares, chance)
            return FeatureScore(name, "categorical", n_levels, column.n_missing, (), *measures)
        bins = _bins(column, features.title(position))
        n_levels, measures = score_bins(bins, chance)
        return FeatureScore(name, "numeric", n_levels, column.n_missing, tuple(as_list(bins.cuts)), *measures)

    return _for_each_column(score, features, pieces, sample_weight, missing, progress)
