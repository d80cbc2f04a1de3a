"""MDL bins of an ordered column, and the scores of a feature."""

from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._columns.ordered import Ordered
from ._counting import Cells, count_keys, count_pairs
from ._numbering import code_type
from ._sorting import count_known, sort_together
from .kernels.chance import Chance
from .kernels.features import MEASURES, score_feature
from .kernels.mdl import mdl_edges
from .kernels.values import midpoints
from .kernels.workspace import workspace_size

_MEMO = 1 << 20


class Bins(NamedTuple):
    """A column's entries in sorted order: bin `i` ends at `ends[i]`, and any missing entries follow the last."""

    cuts: Array
    ends: Array
    labels: Array
    weights: Array | None
    repeats: Array | None


def find_bins(column: Ordered, labels: Array, weights: Array | None, repeats: Array | None, n_classes: int) -> Bins:
    """An entry may stand for several rows: `repeats` is then their effective number."""
    values, labels, weights, repeats = sort_together(column.values, labels, weights, repeats)
    n_known = count_known(values)
    ends = np.empty(n_known, np.int64)
    if n_known:
        workspace = np.empty(workspace_size(n_known, 2 * n_classes), np.uint8)
        ends = ends[: mdl_edges(values[:n_known], labels, weights, repeats, n_classes, ends, workspace)].copy()
    below, above = values[ends[:-1] - 1], values[ends[:-1]]
    middles = np.empty(len(below), np.float64 if values.dtype.kind == "f" else values.dtype)
    midpoints(below, above, middles)
    return Bins(column.thresholds(middles, below, above), ends, labels, weights, repeats)


def near_one(weights: Array, largest: float | None = None) -> Array:
    """Scaled by a power of two, so that their squares do not overflow."""
    return np.maximum(np.ldexp(weights, -np.frexp(weights.max() if largest is None else largest)[1]), 1e-300)


def squared(weights: Array, repeats: Array | None = None) -> Array:
    return np.maximum(weights * weights if repeats is None else weights / repeats * weights, 1e-300)


def chance_for(class_sizes: Array, sum_of_squares: float | None) -> Chance:
    """Weighted labels act as their effective number of rows; a class of fractional size is interpolated."""
    total = class_sizes.sum()
    if sum_of_squares is None:
        n, (sizes, n_classes) = int(total), count_keys(class_sizes, None)
    else:
        n = max(round(total / sum_of_squares * total), 1)
        whole, fraction = np.divmod(class_sizes / total * n, 1)
        sizes, n_classes = count_keys(np.append(whole, whole + 1).astype(np.int64), np.append(1 - fraction, fraction))
        sizes = np.minimum(sizes, n)
    return Chance(sizes.astype(np.float64), n_classes.astype(np.float64), float(n), np.zeros(min(n + 2, _MEMO)))


def score_levels(cells: Cells, level_squares: Array | None, chance: Chance) -> tuple[int, list[float]]:
    """How many levels occur, and the MEASURES."""
    margins = np.zeros(len(cells.level_keys), np.complex128), np.zeros(len(cells.class_keys), np.complex128)
    out, counts = np.empty(len(MEASURES)), cells.counts.astype(np.float64)
    squares = margins[0] if level_squares is None else level_squares.astype(np.complex128)
    return score_feature(cells.levels, cells.classes, counts, squares, *margins, chance, out), out.tolist()


def score_keys(keys: Array, labels: Array, weights: Array | None, squares: Array | None, chance: Chance) -> Any:
    """`score_levels` of a column of integer keys."""
    cells, level_squares = count_pairs(keys, labels, weights), None
    if squares is not None:
        present, sums = count_keys(keys, squares)
        level_squares = np.zeros(len(cells.level_keys))
        level_squares[cells.level_keys.searchsorted(present)] = sums
    return score_levels(cells, level_squares, chance)


def score_bins(bins: Bins, chance: Chance) -> Any:
    edges = np.concatenate([[0], bins.ends, [len(bins.labels)]])
    keys = np.arange(len(edges) - 1, dtype=code_type(len(edges) - 1)).repeat(edges[1:] - edges[:-1])
    squares = None if bins.weights is None else squared(bins.weights, bins.repeats)
    return score_keys(keys, bins.labels, bins.weights, squares, chance)
