"""A table whose values have been replaced by ranks, once, so that no node sorts or compares a float."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bit_length, greater, lesser, signed, take, window
from ..._numba.keys import HIGHEST_KEY, LOWEST_KEY, order_key
from ..base.workspace import PIECE
from ..count.counters import BYTE_CODES
from ..sort.radix import KEY, ROW, radix_sort, spare_length

_MOST_LEVELS = 1 << 16  # of a column whose values are listed, which spares a cache miss at each split
_WORD_BITS = 32
_COPIED_ROWS = 128  # their cache lines wait in the first level for the next column
_BATCH_VALUES = 1 << 18  # ranked in one call


_FIELD = np.dtype(
    [
        *((name, np.uint32) for name in ("word", "shift", "mask", "n_ranks", "has_missing", "n_levels")),
        ("first_level", np.int64),
    ],
    align=True,
)


class RankedTable(NamedTuple):
    """A table from `prepare_table`. Any number of threads may search it at once.

    Attributes
    ----------
    n_rows, n_columns : int
        Its shape.
    values : ndarray
        The table's values, flat, as float32 or float64.
    strides : tuple of int
        The steps in `values` from row to row, and from column to column.
    words : ndarray of uint32
        The ranks: integers in the order of each column's values. Neighbouring columns share a row of it where they fit.
    fields : ndarray
        For each column, where its bits are, and `n_ranks`, which is also the rank of NaN.
    levels : ndarray
        The value of each rank, for the columns with under 65,536.
    """

    n_rows: int
    n_columns: int
    values: Array
    strides: tuple[int, int]
    words: Array
    fields: Array
    levels: Array


@step
def field_of(table: RankedTable, column: int) -> Any:
    if not 0 <= column < table.n_columns:
        raise IndexError("a column is out of range")
    return table.fields[np.uint64(column)]


@step
def value_at(table: RankedTable, row: int, column: int) -> float:
    return table.values[np.uint64(signed(row) * table.strides[0] + column * table.strides[1])]


@step
def _rank_whole_numbers(x: Array, ranks: Array, values: Array) -> int:
    """Small whole numbers need no sort: gaps between ranks do no harm. Returns the missing rank, or 0 for others."""
    low, high, are_whole = HIGHEST_KEY, LOWEST_KEY, True
    for start in range(0, len(x), PIECE):
        block = window(x, start, start + PIECE)
        for i in range(len(block)):
            whole = np.int64(np.int32(lesser(greater(block[i], -(2.0**30)), 2.0**30)))
            are_whole &= whole == block[i]
            low, high = lesser(low, whole), greater(high, whole)
        if not are_whole or high - low >= lesser(len(x), BYTE_CODES):
            return 0
    if not len(x):
        return 0
    for i in range(len(x)):
        ranks[i] = np.int32(x[i]) - low
    for rank in range(high - low + 1):
        values[rank] = low + rank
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
def _rank_columns(table: RankedTable, first: int, copies: Array, levels: Array, workspace: Array) -> int:
    """As many as `copies` has rows, each into its own row of `words`. Returns how many levels were written."""
    for start in range(0, table.n_rows, _COPIED_ROWS):
        for j in range(len(copies)):
            block = window(copies[j], start, start + _COPIED_ROWS)
            for i in range(len(block)):
                block[i] = value_at(table, start + i, first + j)
    n_written = 0
    for column in range(first, first + len(copies)):
        x, field, ranks = copies[column - first], table.fields[column], table.words[column]
        values, has_missing = window(levels, n_written, len(levels)), False
        n_ranks = _rank_whole_numbers(x, ranks, values)
        if not n_ranks:
            n_ranks = _rank_by_sorting(x, ranks, workspace)
            for row in range(len(x)):
                has_missing |= x[row] != x[row]
            for row in range(len(x) if n_ranks < _MOST_LEVELS else 0):
                values[ranks[row]] = x[row]
        field.n_ranks, field.has_missing = n_ranks, has_missing
        field.n_levels = n_ranks + has_missing if n_ranks < _MOST_LEVELS else 0
        n_written += field.n_levels
    return n_written


@kernel
def _pack(fields: Array, words: Array) -> int:
    """Move the columns together, so that one read of a row serves several. Returns the words in use."""
    word, n_used, n_levels = -1, _WORD_BITS, 0
    for column in range(len(fields)):
        field = fields[column]
        n_bits = bit_length(greater(signed(field.n_ranks) + field.has_missing - 1, 1))
        word, shift = (word, n_used) if n_used + n_bits <= _WORD_BITS else (word + 1, 0)
        field.word, field.shift, field.mask, n_used = word, shift, (1 << n_bits) - 1, shift + n_bits
        field.first_level, n_levels = n_levels, n_levels + field.n_levels
        ranks, packed, kept = words[column], words[word], np.uint32((1 << shift) - 1)
        for row in range(len(ranks) if word < column else 0):
            packed[row] = packed[row] & kept | ranks[row] << shift
    return word + 1


def prepare_table(X: Array, map: Callable[[Callable[[int], Array], range], Iterable[Array]] = map) -> RankedTable:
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
        It refers to `X` if that is contiguous float32 or float64, and adds up to four bytes a value, and the `levels`.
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
    words, fields = np.empty((n_columns, n_rows), np.uint32), np.empty(n_columns, _FIELD)
    table = RankedTable(n_rows, n_columns, X.ravel("A"), strides, words, fields, np.empty(0, X.dtype))
    batch = max(_BATCH_VALUES // max(n_rows, 1), 1)

    def rank(first: int) -> Array:
        copies, levels = np.empty((2, min(batch, n_columns - first), n_rows), X.dtype)
        workspace = np.empty(16 * (n_rows + spare_length(n_rows) + 16), np.uint8)
        return levels.ravel()[: _rank_columns(table, first, copies, levels.ravel(), workspace)].copy()

    levels = np.concatenate([table.levels, *map(rank, range(0, n_columns, batch))])
    words.resize((_pack(fields, words), n_rows), refcheck=False)
    return table._replace(levels=levels)
