"""Few rows, where the calls are the cost: each kernel finds the keys' range and counts them in one."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import distance, lesser, signed, stack_array, window
from ..score.criteria import describe
from .cells import compact, list_cells
from .counters import BYTE_CODES, Grid, count_each, extent

_MAX_CELLS = 1 << 10  # of a pair's table, which is cleared and read whole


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
def tally_few(keys: Array, present: Array, counts: Array) -> int:
    """List the ascending keys and their counts, for which there are BYTE_CODES places.

    Returns how many occur, or 0 if the keys lie far apart and might not fit.
    """
    low, high = extent(keys)
    if distance(low, high) >= BYTE_CODES:
        return _tally_far_apart(keys, present, counts) if len(keys) <= BYTE_CODES else 0
    spanned = window(counts, 0, signed(distance(low, high)) + 1)
    for c in range(len(spanned)):
        spanned[c] = 0
    for row in range(len(keys)):
        counts[np.uint8(distance(low, keys[row]))] += 1
    return compact(spanned, signed(low), present)


@kernel
def impurity_of_few(labels: Array, criterion: int) -> float:
    """Gives -1 where `tally_few` gives up."""
    present, counts = stack_array(BYTE_CODES, labels), stack_array(BYTE_CODES, np.int64)
    n_present = tally_few(labels, present, counts)
    return describe(window(counts, 0, n_present), criterion).impurity if n_present else -1.0


@kernel
def tally_few_pairs(x: Array, y: Array, cells: Array) -> tuple[int, Grid]:
    """Write the levels, classes and counts of the cells that occur, as three rows with a spare place.

    Returns how many there are, or 0 if the keys lie far apart, and the grid that they are in.
    """
    (x_low, x_high), (y_low, y_high) = extent(x), extent(y)
    n_levels = signed(lesser(distance(x_low, x_high), _MAX_CELLS)) + 1
    n_classes = signed(lesser(distance(y_low, y_high), _MAX_CELLS)) + 1
    grid = signed(x_low), n_levels, signed(y_low), n_classes
    if n_levels * n_classes > _MAX_CELLS:
        return 0, grid
    table = window(stack_array(_MAX_CELLS, np.int64), 0, n_levels * n_classes)
    for cell in range(len(table)):
        table[cell] = 0
    count_each(x, y, grid, None, table)
    return list_cells(table, n_classes, cells[0], cells[1], cells[2]), grid
