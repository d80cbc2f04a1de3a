"""Rows out of a column-major table."""

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import lesser, window
from ..._numba.lanes import GATHERED, gather_column


@kernel
def copy_transposed(table: Array, out: Array) -> None:
    """`out[:] = table.T`, for at least GATHERED rows. It reads that many side by side, each cache line once."""
    for start in range(0, len(table), GATHERED):
        first = lesser(start, len(table) - GATHERED)
        for column in range(len(out)):
            gather_column(table, first, column, window(out[column], first, len(table)))
