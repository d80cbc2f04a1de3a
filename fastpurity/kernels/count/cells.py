"""Tables as lists of the cells that occur."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import lesser, signed
from ..base.rows import weight_of
from ..base.sums import add


@kernel
def count_filled(table: Array) -> int:
    n_filled = 0
    for i in range(len(table)):
        n_filled += table[i] != 0
    return n_filled


@kernel
def list_cells(table: Array, n_classes: int, levels: Array, classes: Array, counts: Array) -> int:
    """Write the cells of a flat table that are not zero, and return their number. The lists have a spare place."""
    kept, last = np.uint64(0), np.uint64(len(counts) - 1)
    for level in range(len(table) // n_classes):
        for c in range(n_classes):
            count = table[np.uint64(level * n_classes + c)]
            place = lesser(kept, last)  # another thread may have filled more of a caller's table
            levels[place], classes[place], counts[place] = level, c, count
            kept += np.uint64(count != 0)
    return signed(lesser(kept, last))


@kernel
def are_in_order(levels: Array, classes: Array) -> bool:
    """Whether cells ascend by level and then by class."""
    disorders = 0
    for i in range(len(levels) - 1):
        disorders += (levels[i] > levels[i + 1]) | ((levels[i] == levels[i + 1]) & (classes[i] > classes[i + 1]))
    return not disorders


@kernel
def compact(counts: Array, low: int, keys: Array) -> int:
    """Move the counts that are not zero to the front, and write their keys. Returns their number."""
    kept = np.uint64(0)
    for cell in range(len(counts)):
        count = counts[cell]
        counts[kept], keys[kept] = count, low + cell
        kept += np.uint64(count != 0)
    return signed(kept)


@kernel
def add_runs(keys: Array, amounts: Array | None, run_keys: Array, totals: Array) -> int:
    """Sum each run of equal keys into the zeroed `totals`. Returns the number of runs."""
    run = 0
    for i in range(len(keys)):
        run += i > 0 and keys[i] != keys[i - 1]
        run_keys[run] = keys[i]
        totals[run] = add(totals[run], weight_of(amounts, i))
    return run + 1 if len(keys) else 0
