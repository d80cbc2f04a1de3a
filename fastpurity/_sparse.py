"""Scores of the columns of a SciPy sparse matrix, in time and memory proportional to its stored values."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ._arrays import Array, key_range, plain
from ._columns.objects import object_array
from ._columns.target import Target
from ._dense import sums_by
from ._results.ranking import FeatureScore, Fields
from ._scoring import squared
from ._threads import run
from .kernels.chance import Chance
from .kernels.features import MEASURES, score_sparse_columns
from .kernels.workspace import workspace_size

_BATCH_VALUES = 1 << 16


def _read_matrix(matrix: Any, keep: Array | None) -> Any:
    matrix = matrix.tocsc() if keep is None else matrix.tocsr()[keep].tocsc()
    matrix.check_format()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    kind, stored = matrix.dtype.kind, matrix.data
    if kind not in "iufb" or matrix.dtype.itemsize > 8:
        raise TypeError(f"a sparse X must hold booleans, integers or floats of up to 64 bits, not {matrix.dtype}")
    if kind in "iu" and len(stored) and max(map(abs, key_range(stored))) > 1 << 52:
        raise ValueError("a sparse X may hold integers up to 2^52; pass wider ones as a dense array")
    return matrix


def score_sparse(
    matrix: Any,
    categorical: Collection[int],
    target: Target,
    weights: Array | None,
    chance: Chance,
    advance: Callable[[int], Any],
) -> Fields:
    matrix = _read_matrix(matrix, target.keep)
    n_columns, n_classes = matrix.shape[1], len(target.classes)
    stored = plain(matrix.data if matrix.dtype == np.float32 else matrix.data.astype(np.float64, copy=False))
    rows, starts = plain(matrix.indices), matrix.indptr.astype(np.int64)
    is_categorical = np.full(n_columns, matrix.dtype == bool or len(categorical) == n_columns)
    if not is_categorical.all():
        is_categorical[list(categorical)] = True
    ones = np.ones(len(target.codes))
    weights = ones if weights is None else weights
    moments = np.stack([sums_by(target.codes, amounts, n_classes) for amounts in (ones, weights, squared(weights))], 1)
    against = target.codes.astype(np.uint32), weights, moments
    scores, sizes = np.empty((n_columns, len(MEASURES))), np.empty((n_columns, 3), np.int64)
    cuts = np.empty(len(stored))

    def score(batch: slice) -> None:
        longest = int(np.diff(starts[batch.start : batch.stop + 1]).max()) + n_classes
        workspace = np.empty(workspace_size(4 * longest, 4 * n_classes), np.uint8)
        columns = stored, rows, starts[batch.start :], is_categorical[batch]
        score_sparse_columns(*columns, against, chance, scores[batch], sizes[batch], cuts, workspace)
        advance(batch.stop - batch.start)

    work = (starts + n_classes * np.arange(len(starts)))[:-1] // _BATCH_VALUES
    edges = [*np.flatnonzero(np.diff(work, prepend=-1)).tolist(), n_columns]
    run(score, list(map(slice, edges, edges[1:])))
    n_levels, n_missing, n_cuts = sizes.T
    kinds = np.array(["numeric", "categorical"], object).take(is_categorical)
    cut_lists = object_array([()]).repeat(n_columns)
    for j in np.flatnonzero(n_cuts).tolist():
        cut_lists[j] = tuple(cuts[starts[j] : starts[j] + n_cuts[j]].tolist())
    fields = np.arange(n_columns), kinds, n_levels, n_missing, cut_lists, *scores.T
    return dict(zip(FeatureScore._fields, fields, strict=True))
