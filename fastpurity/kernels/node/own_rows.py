"""A node's row numbers, in whole vectors."""

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import take
from ..._numba.simd import Vector, cast_lanes, compress, count_true, lane_numbers, load, load_where, store, store_where
from ..base.checks import require_integers

ROW_LANES = 16


@step
def are_rows(start: int, n_rows: int) -> Vector:
    """Which lanes from `start` hold one of the rows."""
    return lane_numbers(ROW_LANES) + start < n_rows


@step
def take_own_rows(free: Array, rows: Array, n_table_rows: int) -> tuple[Array, Array]:
    """A checked copy. One of the rows fills the last vector, where it changes no range of values."""
    require_integers(rows)
    if rows.strides[0] != rows.itemsize and len(rows) > 1:
        raise ValueError("rows must be contiguous")
    own_rows, free = take(free, len(rows) + ROW_LANES - 1 & -ROW_LANES, np.uint32)
    for start in range(0, len(rows), ROW_LANES):
        numbers = cast_lanes(load_where(rows, start, are_rows(start, len(rows)), rows[0]), np.uint64)
        if count_true(numbers >= n_table_rows):
            raise IndexError("a row is out of range")
        store(own_rows, start, cast_lanes(numbers, np.uint32))
    return own_rows, free


@step
def move_rows(own_rows: Array, keys: Array, cut: int, rows: Array) -> int:
    """Write back the rows, those whose keys are below `cut` first, each side in its order. Returns their number."""
    n_left = 0
    for start in range(0, len(rows), ROW_LANES):
        n_left += count_true((load(keys, start, ROW_LANES) < cut) & are_rows(start, len(rows)))
    left, right = 0, n_left
    for start in range(0, len(rows), ROW_LANES):
        numbers, exist = load(own_rows, start, ROW_LANES), are_rows(start, len(rows))
        go_left = (load(keys, start, ROW_LANES) < cut) & exist
        left += _append(rows, left, go_left, numbers)
        right += _append(rows, right, go_left ^ exist, numbers)
    return n_left


@step
def _append(rows: Array, start: int, mask: Vector, numbers: Vector) -> int:
    store_where(rows, start, are_rows(0, count_true(mask)), cast_lanes(compress(mask, numbers), rows))
    return count_true(mask)
