"""Tables as lists of the cells that occur."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import lesser, signed, stack_array, window
from ..._numba.simd import compress, count_true, lane_numbers, load_where, store
from ..base.checks import checked_code
from ..base.rows import weight_of
from ..base.sums import add

_LANES, _LISTED = 16, 1 << 10
_LISTED_ROOM = _LISTED + _LANES


@kernel
def count_filled(table: Array) -> int:
    n_filled = 0
    for i in range(len(table)):
        n_filled += table[i] != 0
    return n_filled


@kernel
def list_cells(table: Array, n_classes: int, levels: Array, classes: Array, counts: Array) -> int:
    """Write the cells of a flat table that are not zero, as far as there is room, and return their number."""
    filled, kept, per_class = stack_array(_LISTED_ROOM, np.uint32), 0, 1 / n_classes
    for start in range(0, len(table), _LISTED):
        block, n_filled = window(table, start, start + _LISTED), 0
        for i in range(0, len(block), _LANES):
            are_filled = load_where(block, i, lane_numbers(_LANES) + i < len(block), 0) != 0
            store(filled, n_filled, compress(are_filled, lane_numbers(_LANES) + i))
            n_filled += count_true(are_filled)
        n_filled = lesser(n_filled, len(counts) - kept)  # another thread may have filled more of a caller's table
        for i in range(n_filled):
            place, cell = np.uint64(kept + i), start + filled[i]
            levels[place] = level = signed((cell + 0.5) * per_class)  # vectors cannot divide integers
            classes[place] = cell - level * n_classes
        for i in range(n_filled):
            counts[np.uint64(kept + i)] = block[filled[i]]
        kept += n_filled
    return kept


@kernel
def fill_table(levels: Array, classes: Array, counts: Array, table: Array) -> None:
    for i in range(len(counts)):
        table[checked_code(levels[i], len(table)), checked_code(classes[i], table.shape[1])] = counts[i]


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


@kernel
def drop_unused(positions: Array, keys: Array, places: Array) -> int:
    """Move the keys that some position points at to the front, and the positions with them. Returns their number."""
    for key in range(len(keys)):
        places[key] = 0
    for i in range(len(positions)):
        if not places[np.uint64(positions[i])]:  # reading is quicker than writing again
            places[np.uint64(positions[i])] = 1
    n_used = 0
    for key in range(len(keys)):
        is_used, places[key], keys[n_used] = places[key], n_used, keys[key]
        n_used += is_used
    for i in range(len(positions) if n_used < len(keys) else 0):
        positions[i] = places[np.uint64(positions[i])]
    return n_used
