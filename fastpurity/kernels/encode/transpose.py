"""Columns out of a row-major table."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import address_of, greater, lesser, prefetch, stack_array, window, word_at

_ROWS = 256


@kernel
def copy_columns(table: Array, first: int, top: int, bottom: int, columns: Array) -> None:
    """Copy the rows `top` to `bottom` of neighbouring columns of unsigned integers.

    Eight bytes of each row are read at a time, and vectors take those words apart.
    """
    words, size = stack_array(_ROWS, np.uint64), table.itemsize
    n_whole = greater(lesser(bottom, len(table) - 8), top)  # a word of the last rows could reach past the table
    for start in range(top, n_whole, _ROWS):
        n_rows = lesser(_ROWS, n_whole - start)
        for j in range(len(columns)):
            if j * size % 8 == 0:
                address = address_of(table[start]) + (first + j) * size
                for i in range(n_rows):
                    prefetch(address + (i + _ROWS) * table.strides[0])
                    words[i] = word_at(address + i * table.strides[0])
            out, shift = window(columns[j], start, start + n_rows), np.uint64(j * size % 8 * 8)
            for i in range(len(out)):
                out[i] = words[i] >> shift
    for row in range(n_whole, bottom):
        for j in range(len(columns)):
            columns[j, row] = table[row, first + j]
