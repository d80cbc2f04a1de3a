"""Few rows, where the calls are the cost: each kernel does several steps in one."""

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import distance, greater, lesser, signed, stack_array, take, window
from ..base.sums import SUM, rounded
from ..score.criteria import describe
from .cells import compact, list_cells
from .choice import count_cells
from .counters import BYTE_CODES, Grid, extent

OFFSETS = 1 << 16


def table_words(n_cells: int) -> int:
    """The workspace of `tally_pairs`: sums, the same rounded, and room to align them."""
    return 3 * n_cells + 24


_FEW_WORDS = table_words(BYTE_CODES)


@by_type
def _take_table(free: types.Type, n_cells: types.Type, weights: types.Type) -> Body:
    """Few rows fit 16 bits, which keeps a sparse table in the cache."""
    kind = np.uint16 if weights == types.none else np.int64 if getattr(weights.dtype, "signed", False) else SUM
    return lambda free, n_cells, weights: take(free, n_cells, kind)


@by_type
def _take_rounded(free: types.Type, table: types.Type) -> Body:
    def of_sums(free: Array, table: Array) -> tuple[Array, Array]:
        floats, free = take(free, len(table), np.float64)
        for cell in range(len(table)):
            floats[cell] = rounded(table[cell])
        return floats, free

    return of_sums if isinstance(table.dtype, types.Complex) else lambda free, table: (table, free)


@step
def _counted(x: Array | None, y: Array, grid: Grid, weights: Array | None, free: Array) -> tuple[Array, Array]:
    """The flat table of fewer than 2^16 rows."""
    table, free = _take_table(free, grid[1] * grid[3], weights)
    for cell in range(len(table)):
        table[cell] = 0
    count_cells(x, y, grid, weights, table)
    return _take_rounded(free, table)


@step
def _tally_far_apart(keys: Array, present: Array, counts: Array) -> int:
    """Keeps the distinct keys in order. A key's place is the number of smaller ones, which takes no branch."""
    n_present = 0
    for row in range(len(keys)):
        key, place = keys[row], 0
        for i in range(n_present):
            place += present[i] < key
        if place == n_present or present[place] != key:
            for i in range(n_present, place, -1):
                present[i], counts[i] = present[i - 1], counts[i - 1]
            present[place], counts[place], n_present = key, 0, n_present + 1
        counts[place] += 1
    return n_present


@kernel
def tally_few(keys: Array, weights: Array | None, present: Array, counts: Array) -> int:
    """List the ascending keys that have weight, and their counts, for which there are BYTE_CODES places.

    Returns how many there are, or 0 if the keys lie far apart and might not fit.
    """
    low, high = extent(keys)
    if distance(low, high) >= BYTE_CODES:
        return _tally_far_apart(keys, present, counts) if weights is None and len(keys) <= BYTE_CODES else 0
    grid = 0, 1, signed(low), signed(distance(low, high)) + 1
    table, _ = _counted(None, keys, grid, weights, stack_array(_FEW_WORDS, np.int64))
    for cell in range(len(table)):
        counts[cell] = table[cell]
    return compact(window(counts, 0, len(table)), signed(low), present)


@kernel
def impurity_of_few(labels: Array, criterion: int) -> float:
    """Gives -1 where `tally_few` gives up."""
    present, counts = stack_array(BYTE_CODES, labels), stack_array(BYTE_CODES, np.int64)
    n_present = tally_few(labels, None, present, counts)
    return describe(window(counts, 0, n_present), criterion).impurity if n_present else -1.0


@kernel
def offset_keys(keys: Array, offsets: Array) -> tuple[int, int]:
    """Write the last bits of `keys - low`. Returns `low`, the least key, and their range's size, up to OFFSETS + 1."""
    low = high = keys[0]
    for i in range(len(keys)):
        offsets[i] = key = keys[i]
        low, high = lesser(low, key), greater(high, key)
    for i in range(len(keys) if low else 0):
        offsets[i] -= low
    return low, signed(lesser(distance(low, high), OFFSETS)) + 1


@kernel
def tally_pairs(
    x: Array, y: Array, shape: tuple[int, int], weights: Array | None, levels: Array, classes: Array, counts: Array,
    free: Array,
) -> int:  # fmt: skip
    """List the cells that some offsets fall in, and return their number."""
    return list_cells(_counted(x, y, (0, shape[0], 0, shape[1]), weights, free)[0], shape[1], levels, classes, counts)
