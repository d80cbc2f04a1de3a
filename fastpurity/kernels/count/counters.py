"""Class histograms of integer labels, alone or against a second column.

Each counter reads its input once and checks the range as it goes. It stops before the first row or block that falls
outside the table and returns how many rows it counted, so the caller can widen the table and carry on.

A table is flat: the cell of a row is `(x - x_low) * n_classes + (y - y_low)`, and `x` may be `None`.
"""

import numpy as np
from numba import types

from ..._numba.bit_tiles import GROUP_CODES, VECTOR_ROWS, VECTOR_WORDS, count_by_bits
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
from ..._numba.simd import cast_lanes, lane_sum, load, spread
from ..base.rows import weight_of
from ..base.sums import SUM_LANES, add

Grid = tuple[int, int, int, int]  # x_low, n_levels, y_low, n_classes; a plain tuple is the quickest to pass

BYTE_CODES = 256

# Up to these sizes of table, each counter beats the next one.
FEW_CELLS = 32
BIT_CELLS = 128  # where the processor `has_vector_popcount`
SOME_CELLS = 2048

_BLOCK = 8192  # narrowed rows, which stay in the first-level cache while each cell is counted
_WIDE_LANES = 256  # several registers, so that no addition waits for the one before
STRIDE = SUM_LANES
_COPIES = 4
_COPY_STRIDE = SOME_CELLS + 16  # a power of two would make the copies alias in the cache
_COPIES_SIZE = _COPIES * _COPY_STRIDE
_MAX_COPIED_ROWS = 1 << 30  # the copies count in 32 bits
_BIT_TOTALS = BIT_CELLS * VECTOR_WORDS
_AHEAD = 8192  # bytes: two pages
_NEARER = 768  # rows; two wide columns that are read in bursts do better with less of a lead


@by_type
def locate(x: types.Type, y: types.Type, row: types.Type, grid: types.Type) -> Body:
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
    item_size = getattr(column.dtype, "bitwidth", 64) // 8
    return fetch


@step
def count_from(start: int, x: Array | None, y: Array, grid: Grid, weights: Array | None, counts: Array) -> int:
    for row in range(start, len(y)):
        cell, outside = locate(x, y, np.uint64(row), grid)
        if outside:
            return row
        counts[cell] = add(counts[cell], weight_of(weights, np.uint64(row)))
    return len(y)


@kernel
def count_each(x: Array | None, y: Array, grid: Grid, weights: Array | None, counts: Array) -> int:
    """The plain counter, for weights and for few rows."""
    return count_from(0, x, y, grid, weights, counts)


@step
def read_both_ahead(x: Array | None, y: Array, row: int, n_rows: int) -> None:
    read_ahead(x, row, n_rows)
    read_ahead(y, row, n_rows)


@step
def locate_stride(x: Array | None, y: Array, start: int, grid: Grid, cells: Array) -> bool:
    """Write the cells of STRIDE rows, with vectors. Returns whether any is outside the grid."""
    strays = False
    for i in range(STRIDE):
        cells[i], outside = locate(x, y, np.uint64(start + i), grid)
        strays |= outside
    return strays


@step
def _count_equal(block: Array, cell: int) -> int:
    matches = spread(np.uint8(0), _WIDE_LANES)
    for i in range(0, len(block), _WIDE_LANES):
        matches += cast_lanes(load(block, i, _WIDE_LANES) == cell, np.uint8)
    return signed(lane_sum(cast_lanes(matches, np.uint16)))


@kernel
def count_few(x: Array | None, y: Array, grid: Grid, counts: Array) -> int:
    """Up to FEW_CELLS: narrows a block to bytes, then compares whole vectors with each cell in turn."""
    cells = stack_array(_BLOCK, np.uint8)
    done, strays = 0, False
    while done + _WIDE_LANES <= len(y):
        n_rows = lesser(len(y) - done, _BLOCK) & -_WIDE_LANES
        for start in range(0, n_rows, STRIDE):
            read_both_ahead(x, y, done + start, STRIDE)
            strays |= locate_stride(x, y, done + start, grid, window(cells, start, _BLOCK))
        if strays:
            break
        counts[0] += n_rows
        for cell in range(1, len(counts)):
            found = _count_equal(window(cells, 0, n_rows), cell)
            counts[cell] += found
            counts[0] -= found
        done += n_rows
    return count_from(done, x, y, grid, None, counts)


@kernel
def count_bitwise(x: Array | None, y: Array, grid: Grid, counts: Array) -> int:
    """Up to BIT_CELLS: turns rows into vectors of their bits, of which one operation takes VECTOR_ROWS."""
    cells, totals = stack_array(VECTOR_ROWS, np.uint8), stack_array(_BIT_TOTALS, np.int64)
    n_groups, done, strays = (len(counts) + GROUP_CODES - 1) // GROUP_CODES, 0, False
    if len(y) < VECTOR_ROWS:
        return count_from(0, x, y, grid, None, counts)
    for i in range(n_groups * GROUP_CODES * VECTOR_WORDS):
        totals[i] = 0
    while done + STRIDE <= len(y):
        n_rows = lesser(len(y) - done, VECTOR_ROWS) & -STRIDE
        for start in range(0, n_rows, STRIDE):
            read_both_ahead(x, y, done + start - (0 if x is None else _NEARER), STRIDE)
            strays |= locate_stride(x, y, done + start, grid, window(cells, start, VECTOR_ROWS))
        if strays:
            break
        for i in range(n_rows, VECTOR_ROWS):
            cells[i] = BIT_CELLS
        count_by_bits(cells, n_groups, totals)
        done += n_rows
    for cell in range(len(counts)):
        counts[cell] += lane_sum(load(totals, cell * VECTOR_WORDS, VECTOR_WORDS))
    return count_from(done, x, y, grid, None, counts)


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
    copies, cells, done = stack_array(_COPIES_SIZE, np.uint32), stack_array(STRIDE, np.uint16), 0
    if len(counts) <= lesser(SOME_CELLS, len(y) // 8):  # clearing and adding up must be a small part of the work
        for copy in range(_COPIES):
            for cell in range(len(counts)):
                copies[copy * _COPY_STRIDE + cell] = 0
        while done + STRIDE <= lesser(len(y), _MAX_COPIED_ROWS) and not locate_stride(x, y, done, grid, cells):
            for i in range(0, STRIDE, 2 * _COPIES):
                read_both_ahead(x, y, done + i, 2 * _COPIES)  # bit by bit, so that memory works meanwhile
                add_four(copies, cells, i, _COPY_STRIDE)
                add_four(copies, cells, i + _COPIES, _COPY_STRIDE)
            done += STRIDE
        for copy in range(_COPIES):
            for cell in range(len(counts)):
                counts[cell] += copies[copy * _COPY_STRIDE + cell]
    return count_from(done, x, y, grid, None, counts)


@step
def _add_pair(pair: int, low_bytes: Array, counts: Array) -> None:
    low_bytes[pair] = low_byte = np.uint8(low_bytes[pair] + 1)
    if low_byte == 0:
        counts[pair & 255] += 256
        counts[pair >> 8] += 256


@kernel
def count_by_twos(x: Array | None, y: Array, grid: Grid, low_bytes: Array, counts: Array) -> int:
    """Up to BYTE_CODES, in many rows: counts two rows with each write, in the zeroed square `low_bytes`."""
    cells, done = stack_array(STRIDE, np.uint8), 0
    pairs = array_at(address_of(cells), (STRIDE // 2,), np.uint16)
    while done + STRIDE <= len(y) and not locate_stride(x, y, done, grid, cells):
        for i in range(0, len(pairs), 4):
            read_both_ahead(x, y, done + 2 * i, 8)
            first, second, third, fourth = pairs[i], pairs[i + 1], pairs[i + 2], pairs[i + 3]
            _add_pair(first, low_bytes, counts)
            _add_pair(second, low_bytes, counts)
            _add_pair(third, low_bytes, counts)
            _add_pair(fourth, low_bytes, counts)
        done += STRIDE
    for cell in range(len(counts)):
        row, total = window(low_bytes, cell * BYTE_CODES, len(low_bytes)), 0
        for other in range(len(counts)):
            counts[other] += row[other]
            total += row[other]
        counts[cell] += total
    return count_from(done, x, y, grid, None, counts)


@kernel
def count_many(x: Array | None, y: Array, grid: Grid, low_bytes: Array, counts: Array) -> int:
    """Counts in the zeroed `low_bytes`, which fit the cache eight times better, and carries into `counts`."""
    cells, done = stack_array(STRIDE, np.uint64), 0
    while done + STRIDE <= len(y) and not locate_stride(x, y, done, grid, cells):
        for i in range(STRIDE):
            read_both_ahead(x, y, done + i, 1)
            low_bytes[cells[i]] = low_byte = np.uint8(low_bytes[cells[i]] + 1)
            if low_byte == 0:
                counts[cells[i]] += 256
        done += STRIDE
    for cell in range(len(counts)):
        counts[cell] += low_bytes[cell]
    return count_from(done, x, y, grid, None, counts)


@kernel
def extent(keys: Array) -> tuple[int, int]:
    """The least and the greatest of one or more integers."""
    low = high = keys[0]
    for i in range(len(keys)):
        low, high = lesser(low, keys[i]), greater(high, keys[i])
    return low, high
