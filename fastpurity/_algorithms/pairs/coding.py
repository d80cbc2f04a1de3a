"""Giving each row of a column the level that the ranking gives it."""

import numpy as np

from ..._arrays.layout import contiguous
from ..._arrays.numbering import code_type, number_keys, recoded
from ..._arrays.threads import blocks, over_rows, run, stop_if_abandoned
from ..._arrays.tuning import BATCH_ROWS
from ..._columns.kinds import Column, Values
from ..._columns.labels import as_labels, list_classes
from ..._columns.ordered import Ordered, as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.memory.features import MemoryFeatures, map_columns, progress_bar
from ...kernels.base.workspace import make_workspace
from ...kernels.count.counters import BYTE_CODES
from ...kernels.encode.transpose import copy_columns, spare_rows
from ...kernels.pairs.byte_columns import bin_bytes, copy_small
from ...kernels.pairs.short_columns import bin_short_column
from ...kernels.rank.binning import Binning
from ..ranking.bins import find_bins
from .tables import DenseTable

_TILE_BYTES = 1 << 18  # of a row-major table that are turned over at a time, within the second-level cache
_TILE_ROWS = 256  # at least, so that each column gets whole cache lines
_SHORT_ROWS = 1 << 15  # up to here a column is sorted within the second-level cache
_THREADED_ROWS, _BATCH_COLUMNS = 1 << 11, 32  # a short column with fewer rows spends its time holding the GIL


def binned_codes(ordered: Ordered, cuts: Array, n_levels: int) -> Array:
    """The last level is that of any missing rows."""
    bins, is_missing = ordered.bins(cuts)
    codes: Array = bins.astype(code_type(n_levels), copy=False)
    codes[is_missing] = n_levels - 1
    return codes


def find_codes(target: Target, binning: Binning, feature: Feature, column: Column) -> tuple[Array, int, Array | None]:
    """A whole column's codes, its number of levels, and its cuts if it is binned."""
    if feature.has_thresholds(column):
        ordered = as_ordered(column, target.keep, feature.title)
        cuts, ends, values, _ = find_bins(ordered, target, binning)
        n_levels = len(ends) + bool(values[-1] != values[-1])
        return binned_codes(ordered, cuts, n_levels), n_levels, cuts
    labels = as_labels(column)
    codes, keys = number_keys(target.kept(labels.keys))
    if len(keys) <= BYTE_CODES:  # blocks are added up in the order of the levels, which must not follow the container
        order = list_classes(labels, keys)[1]
        codes = codes if isinstance(order, slice) else recoded(codes, 0, order.argsort().astype(codes.dtype))
    return codes, len(keys), None


def _plain_numbers(values: Array) -> Array | None:
    """In a type that `copy_small` takes, if they have one."""
    if values.dtype == bool:
        return values.view(np.uint8) if values.view(np.uint8).max() <= 1 else None  # any byte but 0 is true
    is_plain = values.dtype.kind in "iu" or values.dtype in (np.float32, np.float64)
    return values if is_plain and values.dtype.isnative else None


def _copy_column(column: Column, out: Array) -> bool:
    values = _plain_numbers(column.array) if isinstance(column, Values) and column.mask is None else None
    return values is not None and copy_small(contiguous(values), out)


def _copy_rows(array: Array, out: Array) -> bool:
    """`copy_small` for all columns of a row-major array, which is read once and in order."""
    n_rows, n_columns = array.shape
    step = max(_TILE_BYTES // n_columns // _TILE_ROWS, 1) * _TILE_ROWS

    def copy(rows: slice) -> bool:
        tile = np.empty((min(step, n_rows) + spare_rows(n_columns), n_columns), np.int8)
        for start in range(rows.start, rows.stop, step):
            stop_if_abandoned()
            values = contiguous(array[start : min(start + step, rows.stop)].ravel())
            if not copy_small(values, tile.ravel()):
                return False
            copy_columns(tile.view(np.uint8), 0, 0, len(values) // n_columns, out.view(np.uint8), start)
        return True

    return all(over_rows(copy, n_rows, step))


def _mdl_labels(target: Target, binning: Binning) -> tuple[Array | None, int]:
    return (target.codes, len(target.classes)) if binning.uses_mdl else (None, 1)


def _bin_small(coded: DenseTable, places: Array, binning: Binning) -> None:
    labels, n_classes = _mdl_labels(coded.target, binning)

    def bin_batch(batch: slice) -> None:
        workspace = make_workspace(2 * BYTE_CODES * n_classes, 4 * n_classes)
        table = coded.codes.view(np.int8)
        bin_bytes(table, places[batch], coded.n_rows, labels, n_classes, binning.n_equal, coded.n_levels, workspace)

    run(bin_batch, list(blocks(len(places), max(8 * BATCH_ROWS // coded.n_rows, 1))))


def _bin_short(coded: DenseTable, place: int, feature: Feature, column: Column, binning: Binning) -> bool:
    """Returns whether it could: the column must be read as floats, and its bins fit in a byte."""
    values = as_ordered(column, coded.target.keep, feature.title).values if feature.has_thresholds(column) else None
    if values is None or values.dtype.kind != "f":
        return False
    labels, n_classes = _mdl_labels(coded.target, binning)
    values, workspace = values.astype(np.float64, copy=False), make_workspace(2 * len(values), 4 * n_classes)
    coded.n_levels[place] = bin_short_column(values, labels, n_classes, binning.n_equal, coded.codes[place], workspace)
    return bool(coded.n_levels[place] <= BYTE_CODES)


def code_features(features: MemoryFeatures, binning: Binning, progress: bool) -> DenseTable:
    """Columns of small whole numbers are copied as they are, and then binned many at a time."""
    target, table, columns = features.target, features.table, features.columns
    coded, is_small = DenseTable(target, len(columns)), np.zeros(len(columns), bool)
    is_categorical, out = np.array([feature.is_listed for feature in columns]), coded.codes.view(np.int8)
    has_shortcuts = target.weights is None and len(target.classes) <= BYTE_CODES
    may_be_small, is_short = has_shortcuts and target.keep is None, has_shortcuts and coded.n_rows <= _SHORT_ROWS
    place_of = {feature.position: place for place, feature in enumerate(columns)}

    def code(feature: Feature, column: Column) -> None:
        place = place_of[feature.position]
        is_small[place] = may_be_small and _copy_column(column, out[place])
        if not (is_small[place] or (is_short and _bin_short(coded, place, feature, column, binning))):
            coded.put(place, *find_codes(target, binning, feature, column)[:2])
        advance(1)

    array = _plain_numbers(table.array) if may_be_small and table.array is not None and table.is_row_major else None
    if array is not None and _copy_rows(array, out):
        is_small[:] = True
    else:
        batch = _BATCH_COLUMNS if is_short and coded.n_rows >= _THREADED_ROWS else len(columns)
        with progress_bar(len(columns), progress) as advance:
            run(lambda some: map_columns(code, table, columns[some]), list(blocks(len(columns), batch)))
    _bin_small(coded, np.flatnonzero(is_small & ~is_categorical), binning)
    _bin_small(coded, np.flatnonzero(is_small & is_categorical), Binning(False, BYTE_CODES))
    return coded
