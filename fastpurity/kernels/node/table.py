"""A table whose values have been replaced by ranks, once, so that no node sorts or compares a float."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import address_of, array_at, greater, lesser, prefetch, signed, take, window
from ..._numba.keys import HIGHEST_KEY, LOWEST_KEY, order_key
from ..base.workspace import PIECE, make_workspace
from ..count.counters import BYTE_CODES
from ..sort.radix import KEY, ROW, radix_sort, spare_length

FEW_VALUES = 255  # their ranks, that of NaN and the one below 0 each have a byte of their own
_BATCH_VALUES = 1 << 17  # ranked in one call


class RankedTable(NamedTuple):
    """A table from `prepare_table`. Any number of threads may search it at once.

    Attributes
    ----------
    values : ndarray
        The table's values, flat, as float32 or float64.
    strides : tuple of int
        The steps in `values` from row to row, and from column to column.
    n_rows : int
        The number of rows.
    ranks : ndarray of uint8
        A row for each column, holding integers in the order of its values.
    missing_ranks : ndarray of int64
        For each column, the rank of NaN, which is above all others.
    has_missing : ndarray of bool
        For each column, whether it holds NaN.
    few_values : ndarray
        For each column with under 255 ranks, the value of each.
    """

    values: Array
    strides: tuple[int, int]
    n_rows: int
    ranks: Array
    missing_ranks: Array
    has_missing: Array
    few_values: Array


@step
def value_at(table: RankedTable, row: int, column: int) -> float:
    return table.values[np.uint64(signed(row) * table.strides[0] + column * table.strides[1])]


@step
def _width_of(table: RankedTable, column: int) -> int:
    """A column's ranks are in the narrowest type that holds them: this is its size."""
    n_ranks = table.missing_ranks[column] + table.has_missing[column]
    return 1 if n_ranks <= 1 << 8 else 2 if n_ranks <= 1 << 16 else 4


@step
def gather_ranks(table: RankedTable, column: int, rows: Array, keys: Array) -> None:
    address, width = address_of(table.ranks[column]), _width_of(table, column)
    if width == 1:
        _gather(array_at(address, (table.n_rows,), np.uint8), rows, keys)
    elif width == 2:
        _gather(array_at(address, (table.n_rows,), np.uint16), rows, keys)
    else:
        _gather(array_at(address, (table.n_rows,), np.uint32), rows, keys)


@step
def prefetch_ranks(table: RankedTable, column: int, rows: Array) -> None:
    address, width = address_of(table.ranks[column]), _width_of(table, column)
    for i in range(len(rows)):
        prefetch(address + signed(rows[i]) * width)


@step
def _gather(ranks: Array, rows: Array, keys: Array) -> None:
    """The length of `rows` is a multiple of four."""
    for start in range(0, len(rows), 4):
        a, b, c, d = np.uint64(start), np.uint64(start + 1), np.uint64(start + 2), np.uint64(start + 3)
        keys[a], keys[b], keys[c], keys[d] = ranks[rows[a]], ranks[rows[b]], ranks[rows[c]], ranks[rows[d]]


@step
def _rank_whole_numbers(x: Array, ranks: Array) -> int:
    """Small whole numbers need no sort: gaps between ranks do no harm. Returns the missing rank, or 0 for others."""
    low, high, are_whole = HIGHEST_KEY, LOWEST_KEY, True
    for start in range(0, len(x), PIECE):
        block = window(x, start, start + PIECE)
        for i in range(len(block)):
            whole = np.int64(np.int32(lesser(greater(block[i], -(2.0**30)), 2.0**30)))
            are_whole &= whole == block[i]
            low, high = lesser(low, whole), greater(high, whole)
        if not are_whole or high - low >= BYTE_CODES:
            return 0
    for i in range(len(x)):
        ranks[i] = np.int32(x[i]) - low
    return high - low + 1


@step
def _rank_by_sorting(x: Array, ranks: Array, free: Array) -> int:
    items, free = take(free, (len(x), 2), np.int64)
    spare, free = take(free, (spare_length(len(x)), 2), np.int64)
    n_known = rank = 0
    for row in range(len(x)):
        items[n_known, KEY], items[n_known, ROW] = order_key(x[row]), row
        n_known += x[row] == x[row]
    radix_sort(window(items, 0, n_known), spare)
    for i in range(n_known):
        ranks[np.uint64(items[i, ROW])] = rank
        rank += i + 1 == n_known or items[i, KEY] != items[i + 1, KEY]
    for row in range(len(x) if n_known < len(x) else 0):
        ranks[row] = ranks[row] if x[row] == x[row] else rank
    return rank


@kernel
def _rank_columns(table: RankedTable, first: int, last: int, workspace: Array) -> None:
    x, free = take(workspace, table.n_rows, table.values)
    ranks, free = take(free, table.n_rows, np.uint32)
    for column in range(first, last):
        has_missing = False
        for row in range(len(x)):
            x[row] = value_at(table, row, column)
            has_missing |= x[row] != x[row]
        table.has_missing[column] = has_missing
        missing = _rank_whole_numbers(x, ranks) or _rank_by_sorting(x, ranks, free)
        table.missing_ranks[column], address = missing, address_of(table.ranks[column])
        if missing < FEW_VALUES:
            table.few_values[column, FEW_VALUES] = math.nan
            for row in range(len(x)):
                table.few_values[column, np.uint8(ranks[row])] = x[row]
        if _width_of(table, column) == 1:
            _copy(ranks, array_at(address, (len(x),), np.uint8))
        elif _width_of(table, column) == 2:
            _copy(ranks, array_at(address, (len(x),), np.uint16))
        else:
            _copy(ranks, array_at(address, (len(x),), np.uint32))


@step
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


def prepare_table(X: Array, map: Callable[[Callable[[int], None], range], Iterable[None]] = map) -> RankedTable:
    """Rank each column of a table once, for `best_split_node`. Call it from Python.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        Floats, integers or booleans. NaN is missing.
    map : callable, default map
        Runs the batches of columns. Pass a thread pool's `map` to rank them in parallel.

    Returns
    -------
    RankedTable
        It refers to `X` if that is contiguous float32 or float64, and adds up to four bytes a value.
    """
    X = np.asarray(X)
    if X.ndim != 2 or X.dtype.kind not in "iufb" or X.itemsize > 8:
        raise TypeError(f"X must be a 2-D array of floats, integers or booleans, not {X.ndim}-D of {X.dtype}")
    n_rows, n_columns = X.shape
    if n_rows >= 1 << 31:
        raise ValueError("a ranked table holds fewer than 2^31 rows")
    if X.dtype.kind in "iu" and X.itemsize == 8 and X.size and max(-int(X.min()), int(X.max())) > 1 << 52:
        raise ValueError("a ranked table holds integers up to 2^52; use best_split_unsorted for wider ones")
    X = np.require(X, np.result_type(X.dtype, np.float32).newbyteorder("="), ("F" if np.isfortran(X) else "C", "A"))
    strides = (1, n_rows) if np.isfortran(X) else (n_columns, 1)
    ranks = np.empty((n_columns, n_rows * (2 if n_rows < 1 << 16 else 4)), np.uint8)
    table = RankedTable(
        X.ravel("A"),
        strides,
        n_rows,
        ranks,
        np.empty(n_columns, np.int64),
        np.empty(n_columns, bool),
        np.empty((n_columns, FEW_VALUES + 1), X.dtype),
    )
    batch = max(_BATCH_VALUES // max(n_rows, 1), 1)

    def rank(first: int) -> None:
        _rank_columns(table, first, min(first + batch, n_columns), make_workspace(n_rows, 0))

    list(map(rank, range(0, n_columns, batch)))
    return table
