"""Columns out of a row-major table."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import address_of, array_at, greater, lesser, prefetch, stack_array, window, word_at
from ..._numba.lanes import SQUARE, transpose_words

_LINE = 8 * SQUARE  # bytes
_ROWS = 256
_WORDS = SQUARE * _ROWS


@step
def spare_rows(row_bytes: int) -> int:
    """A table's last rows, from which a square could reach past its end. They are copied one by one."""
    return SQUARE + _LINE // row_bytes


@step
def _read_words(address: int, stride: int, n_rows: int, n_bytes: int, words: Array) -> None:
    for start in range(0, n_rows, SQUARE):
        for row in range(start, start + SQUARE):
            prefetch(address + (row + _ROWS) * stride + _LINE - 1)
        if n_bytes > 8:
            transpose_words(address + start * stride, stride, words, start)
        else:
            for row in range(start, start + SQUARE):
                words[0, row] = word_at(address + row * stride)


@kernel
def copy_columns(table: Array, first: int, top: int, bottom: int, columns: Array, offset: int) -> None:
    """Copy the rows `top` to `bottom` of neighbouring columns of integers, each `offset` places further.

    A cache line of each row is read at a time. Its words are turned over in squares, and vectors take them apart.
    """
    words = array_at(address_of(stack_array(_WORDS, np.uint64)), (SQUARE, _ROWS), np.uint64)
    size, stride = table.itemsize, table.itemsize * table.shape[1]  # a lone row's own stride may be anything
    n_whole = greater(lesser(bottom, len(table) - spare_rows(stride)), top)
    for start in range(top, n_whole, _ROWS):
        n_rows = lesser(_ROWS, n_whole - start)
        for j in range(len(columns)):
            if j * size % _LINE == 0:
                address = address_of(table) + start * stride + (first + j) * size
                _read_words(address, stride, n_rows, (len(columns) - j) * size, words)
            out, own = window(columns[j], offset + start, offset + start + n_rows), words[j * size % _LINE // 8]
            for i in range(len(out)):
                out[i] = own[i] >> np.uint64(j * size % 8 * 8)
    for row in range(n_whole, bottom):
        for j in range(len(columns)):
            columns[j, offset + row] = table[row, first + j]
