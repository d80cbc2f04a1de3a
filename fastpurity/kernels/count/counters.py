"""Class histograms of integer labels, alone or against a second column.

Each counter reads its input once and checks the range as it goes. It stops before the first row or block that falls
outside the table and returns how many rows it counted, so the caller can widen the table and carry on.

A table is flat: the cell of a row is `(x - x_low) * n_classes + (y - y_low)`, and `x` may be `None`.
"""

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import (
    address_of,
    array_at,
    distance,
    greater,
    is_outside,
    lesser,
    prefetch,
    signed,
    stack_array,
    window,
)
from ..._numba.vectors import WIDE_LANES, count_equal
from ..base.rows import weight_of
from ..base.sums import LANE_FLOATS, SUM_LANES, Sum, add, add_to_lane, total_of

Grid = tuple[int, int, int, int]  # x_low, n_levels, y_low, n_classes; a plain tuple is the quickest to pass

BYTE_CODES = 256

# Up to these sizes of table, each counter beats the next one.
FEW_WEIGHED = 6
FEW_CELLS = 32
SOME_CELLS = 2048

_BLOCK = 8192  # narrowed rows, which stay in the first-level cache while each cell is counted
_STRIDE = SUM_LANES
_WEIGHED_FLOATS = FEW_WEIGHED * LANE_FLOATS
_COPIES = 4
_COPY_STRIDE = SOME_CELLS + 16  # a power of two would make the copies alias in the cache
_COPIES_SIZE = _COPIES * _COPY_STRIDE
_MAX_COPIED_ROWS = 1 << 30  # the copies count in 32 bits
_AHEAD = 8192  # bytes: two pages


@by_type
def _locate(x: types.Type, y: types.Type, row: types.Type, grid: types.Type) -> Body:
    """A row's cell, and whether it is outside the grid."""

    def by_class(x: None, y: Array, row: int, grid: Grid) -> tuple[int, bool]:
        _, _, y_low, n_classes = grid
        label = y[row]
        return distance(y_low, label), is_outside(y_low, n_classes, label)

    def by_level_and_class(x: Array, y: Array, row: int, grid: Grid) -> tuple[int, bool]:
        (x_low, n_levels, y_low, n_classes), level, label = grid, x[row], y[row]
        cell = distance(x_low, level) * np.uint64(n_classes) + distance(y_low, label)
        return cell, is_outside(x_low, n_levels, level) | is_outside(y_low, n_classes, label)

    return by_class if x == types.none else by_level_and_class


@by_type
def read_ahead(column: types.Type, row: types.Type, n_rows: types.Type) -> Body:
    """The processor's own prefetcher stops at each page's end."""

    def fetch(column: Array, row: int, n_rows: int) -> None:
        for offset in range(0, n_rows * item_size, 64):
            prefetch(address_of(column) + row * item_size + offset + _AHEAD)

    if column == types.none:
        return lambda column, row, n_rows: None
    item_size = column.dtype.bitwidth // 8
    return fetch


@step
def _count_from(start: int, x: Array | None, y: Array, grid: Grid, weights: Array | None, counts: Array) -> int:
    for row in range(start, len(y)):
        cell, outside = _locate(x, y, np.uint64(row), grid)
        if outside:
            return row
        counts[cell] = add(counts[cell], weight_of(weights, np.uint64(row)))
    return len(y)


@kernel
def count_each(x: Array | None, y: Array, grid: Grid, weights: Array | None, counts: Array) -> int:
    """The plain counter, for weights and for few rows."""
    return _count_from(0, x, y, grid, weights, counts)


@step
def _read_both_ahead(x: Array | None, y: Array, row: int, n_rows: int) -> None:
    read_ahead(x, row, n_rows)
    read_ahead(y, row, n_rows)


@step
def _locate_stride(x: Array | None, y: Array, start: int, grid: Grid, cells: Array) -> bool:
    """Write the cells of _STRIDE rows, with vectors. Returns whether any is outside the grid."""
    strays = False
    for i in range(_STRIDE):
        cells[i], outside = _locate(x, y, np.uint64(start + i), grid)
        strays |= outside
    return strays


@kernel
def count_few(x: Array | None, y: Array, grid: Grid, counts: Array) -> int:
    """Up to FEW_CELLS: narrows a block to bytes, then compares whole vectors with each cell in turn."""
    cells = stack_array(_BLOCK, np.uint8)
    done, strays = 0, False
    while done + WIDE_LANES <= len(y):
        n_rows = lesser(len(y) - done, _BLOCK) & -WIDE_LANES
        for start in range(0, n_rows, _STRIDE):
            _read_both_ahead(x, y, done + start, _STRIDE)
            strays |= _locate_stride(x, y, done + start, grid, window(cells, start, _BLOCK))
        if strays:
            break
        counts[0] += n_rows
        for cell in range(1, len(counts)):
            found = count_equal(cells, n_rows // WIDE_LANES, cell)
            counts[cell] += found
            counts[0] -= found
        done += n_rows
    return _count_from(done, x, y, grid, None, counts)


@kernel
def weigh_few(x: Array | None, y: Array, grid: Grid, weights: Array, counts: Array) -> int:
    """Up to FEW_WEIGHED cells: adds whole vectors of weights to each cell in turn, with zeros for the others' rows."""
    cells, sums = stack_array(_STRIDE, np.uint64), stack_array(_WEIGHED_FLOATS, np.float64)
    done = 0
    while done + _STRIDE <= len(y) and not _locate_stride(x, y, done, grid, cells):
        _read_both_ahead(x, y, done, _STRIDE)
        read_ahead(weights, done, _STRIDE)
        for cell in range(len(counts)):
            lanes = window(sums, cell * LANE_FLOATS, _WEIGHED_FLOATS)
            for i in range(_STRIDE):
                weight = weights[np.uint64(done + i)]
                add_to_lane(lanes, done, i, Sum(weight if signed(cells[i]) == cell else 0.0))
        done += _STRIDE
    for cell in range(len(counts)):
        counts[cell] = add(counts[cell], total_of(window(sums, cell * LANE_FLOATS, _WEIGHED_FLOATS), done))
    return _count_from(done, x, y, grid, weights, counts)


@step
def add_four(counts: Array, cells: Array, i: int, apart: int) -> None:
    """Count four cells, in copies of a table that lie this far `apart`. Reading them first lets the writes overlap."""
    at, one = np.uint64(i), np.uint32(1)
    first, second, third, fourth = cells[at], cells[at + one], cells[at + np.uint32(2)], cells[at + np.uint32(3)]
    counts[first] += one
    counts[np.uint64(second + apart)] += one
    counts[np.uint64(third + 2 * apart)] += one
    counts[np.uint64(fourth + 3 * apart)] += one


@kernel
def count_some(x: Array | None, y: Array, grid: Grid, counts: Array) -> int:
    """Up to SOME_CELLS: neighbouring rows go to different copies of the table, so that repeats do not stall."""
    copies, cells = stack_array(_COPIES_SIZE, np.uint32), stack_array(_STRIDE, np.uint16)
    done = 0
    for i in range(_COPIES_SIZE):
        copies[i] = 0
    while done + _STRIDE <= lesser(len(y), _MAX_COPIED_ROWS) and not _locate_stride(x, y, done, grid, cells):
        for i in range(0, _STRIDE, 2 * _COPIES):
            _read_both_ahead(x, y, done + i, 2 * _COPIES)  # bit by bit, so that memory works while the rows are counted
            add_four(copies, cells, i, _COPY_STRIDE)
            add_four(copies, cells, i + _COPIES, _COPY_STRIDE)
        done += _STRIDE
    for copy in range(_COPIES):
        for cell in range(len(counts)):
            counts[cell] += copies[copy * _COPY_STRIDE + cell]
    return _count_from(done, x, y, grid, None, counts)


@step
def _add_pair(pair: int, low_bytes: Array, counts: Array) -> None:
    low_bytes[pair] = low_byte = np.uint8(low_bytes[pair] + 1)
    if low_byte == 0:
        counts[pair & 255] += 256
        counts[pair >> 8] += 256


@kernel
def count_by_twos(x: Array | None, y: Array, grid: Grid, low_bytes: Array, counts: Array) -> int:
    """Up to BYTE_CODES, in many rows: counts two rows with each write, in the zeroed square `low_bytes`."""
    cells, done = stack_array(_STRIDE, np.uint8), 0
    pairs = array_at(address_of(cells), (_STRIDE // 2,), np.uint16)
    while done + _STRIDE <= len(y) and not _locate_stride(x, y, done, grid, cells):
        for i in range(0, len(pairs), 4):
            _read_both_ahead(x, y, done + 2 * i, 8)
            first, second, third, fourth = pairs[i], pairs[i + 1], pairs[i + 2], pairs[i + 3]
            _add_pair(first, low_bytes, counts)
            _add_pair(second, low_bytes, counts)
            _add_pair(third, low_bytes, counts)
            _add_pair(fourth, low_bytes, counts)
        done += _STRIDE
    for cell in range(len(counts)):
        row, total = window(low_bytes, cell * BYTE_CODES, len(low_bytes)), 0
        for other in range(len(counts)):
            counts[other] += row[other]
            total += row[other]
        counts[cell] += total
    return _count_from(done, x, y, grid, None, counts)


@kernel
def count_many(x: Array | None, y: Array, grid: Grid, low_bytes: Array, counts: Array) -> int:
    """Counts in the zeroed `low_bytes`, which fit the cache eight times better, and carries into `counts`."""
    done = len(y)
    for row in range(len(y)):
        read_ahead(y, row, 1)
        cell, outside = _locate(x, y, row, grid)
        if outside:
            done = row
            break
        low_byte = np.uint8(low_bytes[cell] + 1)
        low_bytes[cell] = low_byte
        if low_byte == 0:
            counts[cell] += 256
    for cell in range(len(counts)):
        counts[cell] += low_bytes[cell]
    return done


@kernel
def extent(keys: Array) -> tuple[int, int]:
    """The least and the greatest of one or more integers."""
    low = high = keys[0]
    for i in range(len(keys)):
        low, high = lesser(low, keys[i]), greater(high, keys[i])
    return low, high
