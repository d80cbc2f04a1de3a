"""Counters for weights that are floats. They follow the rules in `counters`."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bit_length, lesser, signed, stack_array, window
from ..._numba.simd import load, store
from ..base.sums import LANE_FLOATS, Sum, add, add_to_lane, exact_ceiling, parts_of, total_of
from .counters import STRIDE, Grid, count_from, locate, locate_stride, read_ahead, read_both_ahead

FEW_WEIGHED = 4  # cells

_WEIGHED_FLOATS = FEW_WEIGHED * LANE_FLOATS
_BLOCK_BITS = 13
_BLOCK = 1 << _BLOCK_BITS  # rows, after which the copies of the table are added up
_MOST_COPIES, _COPIED_CELLS = 16, 512
_SLOT_FLOATS, _STRIDE_FLOATS = 2 * _COPIED_CELLS, 2 * STRIDE


@kernel
def weigh_few(x: Array | None, y: Array, grid: Grid, weights: Array, counts: Array) -> int:
    """Up to FEW_WEIGHED cells: adds whole vectors of weights to each cell in turn, with zeros for the others' rows."""
    cells, sums = stack_array(STRIDE, np.uint64), stack_array(_WEIGHED_FLOATS, np.float64)
    done = 0
    while done + STRIDE <= len(y) and not locate_stride(x, y, done, grid, cells):
        read_both_ahead(x, y, done, STRIDE)
        read_ahead(weights, done, STRIDE)
        for cell in range(len(counts)):
            lanes = window(sums, cell * LANE_FLOATS, _WEIGHED_FLOATS)
            for i in range(STRIDE):
                weight = weights[np.uint64(done + i)]
                add_to_lane(lanes, done, i, Sum(weight if signed(cells[i]) == cell else 0.0))
        done += STRIDE
    for cell in range(len(counts)):
        counts[cell] = add(counts[cell], total_of(window(sums, cell * LANE_FLOATS, _WEIGHED_FLOATS), done))
    return count_from(done, x, y, grid, weights, counts)


@step
def _add_four_pairs(slots: Array, places: Array, pairs: Array, i: int) -> None:
    first, second, third, fourth = places[i], places[i + 1], places[i + 2], places[i + 3]
    store(slots, first, load(slots, first, 2) + load(pairs, 2 * i, 2))
    store(slots, second, load(slots, second, 2) + load(pairs, 2 * i + 2, 2))
    store(slots, third, load(slots, third, 2) + load(pairs, 2 * i + 4, 2))
    store(slots, fourth, load(slots, fourth, 2) + load(pairs, 2 * i + 6, 2))


@kernel
def weigh_some(x: Array | None, y: Array, grid: Grid, weights: Array, counts: Array) -> int:
    """`count_some` for floats. A block's weights are cut in two parts, each of which adds up without rounding."""
    slots, places = stack_array(_SLOT_FLOATS, np.float64), stack_array(STRIDE, np.uint32)
    pairs, done, strays = stack_array(_STRIDE_FLOATS, np.float64), 0, len(counts) > lesser(_COPIED_CELLS, len(y) // 8)
    shift = bit_length(lesser(_COPIED_CELLS // len(counts), _MOST_COPIES) >> 1) + 1  # of a cell, to its first slot
    while done + STRIDE <= len(y) and not strays:
        stop = done + (lesser(len(y) - done, _BLOCK) & -STRIDE)
        ceiling = exact_ceiling(window(weights, done, stop), _BLOCK_BITS)
        if not ceiling:  # the weights differ too much
            done = count_from(done, x, window(y, 0, stop), grid, weights, counts)
            strays = done < stop
            continue
        for i in range(len(counts) << shift):
            slots[i] = 0.0
        while done < stop:
            for i in range(STRIDE):
                cell, outside = locate(x, y, np.uint64(done + i), grid)
                places[i], strays = signed(cell) << shift | 2 * i & (1 << shift) - 1, strays | outside
                pairs[2 * i], pairs[2 * i + 1] = parts_of(np.float64(weights[np.uint64(done + i)]), ceiling)
            if strays:
                break
            for i in range(0, STRIDE, 8):
                read_both_ahead(x, y, done + i, 8)
                read_ahead(weights, done + i + _BLOCK, 8)
                _add_four_pairs(slots, places, pairs, i)
                _add_four_pairs(slots, places, pairs, i + 4)
            done += STRIDE
        for cell in range(len(counts)):
            coarse = rest = 0.0
            for i in range(cell << shift, cell + 1 << shift, 2):
                coarse, rest = coarse + slots[i], rest + slots[i + 1]
            counts[cell] = add(add(counts[cell], coarse), rest)
    return count_from(done, x, y, grid, weights, counts)
