"""Scores of the columns of a SciPy sparse matrix, in time and memory proportional to its stored values."""

from itertools import pairwise

import numpy as np

from ..._arrays.layout import contiguous, key_range
from ..._arrays.threads import run
from ..._columns.libraries import Foreign
from ..._columns.objects import object_array
from ..._columns.ordered import EXACT_INTEGERS
from ..._columns.read import Table
from ..._columns.refusals import check_features, check_rows
from ..._columns.selection import listed_positions
from ..._columns.target import Target, one_class, read_target
from ..._numba.decorators import Array
from ..._results.ranking import FeatureScore, Fields
from ..._sources.memory.features import MemoryFeatures, progress_bar
from ..._sources.protocol import Given
from ...kernels.base.sums import SUM
from ...kernels.base.workspace import make_workspace
from ...kernels.rank.binning import Binning
from ...kernels.rank.measures import MEASURES
from ...kernels.rank.sparse_columns import (
    N_SUMS,
    ROWS,
    SQUARES,
    WEIGHT,
    SparseColumns,
    SparseScores,
    SparseTarget,
    measure_sparse_columns,
    sum_classes,
)
from ...kernels.score.chance import Chance

_BATCH_VALUES = 1 << 16


def without_columns(given: Given) -> MemoryFeatures:
    """The matrix's target. Its columns are too many to be listed, and are scored by one kernel."""
    n_rows, n_columns = given.x.shape
    target = read_target(
        given.y if given.has_labels else one_class(n_rows, given.x_name), given.sample_weight, given.missing
    )
    check_rows(given.x_name, n_rows, target.n_given)
    check_features(n_columns)
    return MemoryFeatures(Table([], n_rows, [].__getitem__), [], target)


def _read_matrix(matrix: Foreign, keep: Array | None, categorical: object) -> SparseColumns:
    matrix = matrix.tocsc() if keep is None else matrix.tocsr()[keep].tocsc()
    matrix.check_format()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    kind, stored, positions = matrix.dtype.kind, matrix.data, range(matrix.shape[1])
    if kind not in "iufb" or matrix.dtype.itemsize > 8:
        raise TypeError(f"a sparse X must hold booleans, integers or floats of up to 64 bits, not {matrix.dtype}")
    if kind in "iu" and len(stored) and max(map(abs, key_range(stored))) > EXACT_INTEGERS:
        raise ValueError("a sparse X may hold integers up to 2^52; pass wider ones as a dense array")
    listed = listed_positions(categorical, positions, positions)
    is_categorical = np.full(len(positions), kind == "b" or len(listed) == len(positions))
    if not is_categorical.all():
        is_categorical[list(listed)] = True
    stored = contiguous(stored if stored.dtype == np.float32 else stored.astype(np.float64, copy=False))
    return SparseColumns(stored, contiguous(matrix.indices), matrix.indptr.astype(np.int64), is_categorical)


def _sum_target(target: Target) -> SparseTarget:
    amounts = np.empty((len(target.codes), 3))
    amounts[:, ROWS] = 1 if target.repeats is None else target.repeats
    amounts[:, WEIGHT] = 1 if target.weights is None else target.weights
    amounts[:, SQUARES] = amounts[:, WEIGHT] if target.squares is None else target.squares
    summed = SparseTarget(
        target.codes.astype(np.uint32), amounts, np.zeros((len(target.classes), N_SUMS), SUM), np.zeros(N_SUMS, SUM)
    )
    sum_classes(summed)
    return summed


def bin_sparse(
    matrix: Foreign, categorical: object, target: Target, binning: Binning, chance: Chance, progress: bool
) -> tuple[SparseColumns, SparseScores]:
    columns, summed = _read_matrix(matrix, target.keep, categorical), _sum_target(target)
    n_columns, starts = matrix.shape[1], columns.starts
    n_levels, n_missing, n_cuts = np.empty((3, n_columns), np.int64)
    measures = np.empty((len(MEASURES), n_columns)).T
    out = SparseScores(measures, n_levels, n_missing, n_cuts, np.empty(len(columns.stored)))

    def score(batch: tuple[int, int]) -> None:
        first, last = batch
        longest, n_classes = int(np.diff(starts[first : last + 1]).max()), len(target.classes)
        workspace = make_workspace(4 * longest + n_classes, 4 * min(longest + 1, n_classes + 1))
        measure_sparse_columns(columns, summed, binning, chance, out, first, last, workspace)
        advance(last - first)

    work = (starts + 4 * np.arange(len(starts)))[:-1] // _BATCH_VALUES
    with progress_bar(n_columns, progress) as advance:
        run(score, list(pairwise([*np.flatnonzero(np.diff(work, prepend=-1)).tolist(), n_columns])))
    return columns, out


def score_sparse(
    matrix: Foreign, categorical: object, target: Target, binning: Binning, chance: Chance, progress: bool
) -> Fields:
    columns, out = bin_sparse(matrix, categorical, target, binning, chance, progress)
    kinds = np.array(["numeric", "categorical"], object).take(columns.is_categorical)
    cuts, n_cuts = object_array([()]).repeat(len(kinds)), out.n_cuts * ~columns.is_categorical
    for n in np.flatnonzero(np.bincount(n_cuts)[1:]) + 1:  # `zip` makes tuples several times faster than a loop
        alike = np.flatnonzero(n_cuts == n)
        by_place = out.cuts[columns.starts[alike] + np.arange(n)[:, None]].tolist()
        cuts[alike] = np.fromiter(zip(*by_place, strict=True), object, len(alike))
    fields = np.arange(len(kinds)), kinds, out.n_levels, out.n_missing, cuts, *out.measures.T
    return dict(zip(FeatureScore._fields, fields, strict=True))
