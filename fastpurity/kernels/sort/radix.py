"""A stable radix sort. An *item* is a row of two int64: an `order_key`, and the row number that goes with it."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bit_length, distance, greater, lesser, stack_array, window
from ..._numba.keys import order_key, value_of

KEY, ROW = 0, 1
_START, _STOP = 0, 1
_SHORT_RUN = 24  # left to insertion, which is quicker there
_CACHED_ITEMS = 1 << 15  # with their spare room, these fill a 1 MB second-level cache
_MAX_BITS = 11  # in a digit, so that its counters fit the first-level cache
_MAX_DIGITS = 1 << _MAX_BITS


@step
def _distribute(source: Array, target: Array, low: int, shift: int, n_bits: int) -> None:
    """Copy the items in the order of one digit of their keys' distance from `low`."""
    places, mask = window(stack_array(_MAX_DIGITS, np.uint64), 0, 1 << n_bits), np.uint64((1 << n_bits) - 1)
    for digit in range(len(places)):
        places[digit] = 0
    for i in range(len(source)):
        places[distance(low, source[i, KEY]) >> np.uint64(shift) & mask] += np.uint64(1)
    start = np.uint64(0)
    for digit in range(len(places)):
        places[digit], start = start, start + places[digit]
    for i in range(len(source)):
        key, row = source[i, KEY], source[i, ROW]
        group = distance(low, key) >> np.uint64(shift) & mask
        place = places[group]
        places[group] = place + np.uint64(1)
        target[place, KEY], target[place, ROW] = key, row


@step
def _order_by_prefix(items: Array, spare: Array) -> tuple[int, int]:
    """Order by the leading bits in which the keys differ. Returns the least key, and how many bits remain."""
    low = high = items[0, KEY]
    for i in range(len(items)):
        low, high = lesser(low, items[i, KEY]), greater(high, items[i, KEY])
    n_varying = bit_length(distance(low, high))
    # Two digits of a few more bits than there are items leave few ties. Past the cache, one forms groups that fit.
    n_high = lesser(lesser(bit_length(len(items)) // 2 + 3, _MAX_BITS), n_varying)
    n_low = lesser(n_high, n_varying - n_high) if len(items) <= _CACHED_ITEMS else 0
    shift = n_varying - n_high - n_low
    if n_varying:
        source, target = items, window(spare, 0, len(items))
        for is_high in range(2):
            if is_high or n_low:
                _distribute(source, target, low, shift + is_high * n_low, n_high if is_high else n_low)
            else:
                for i in range(len(items)):
                    target[i, KEY], target[i, ROW] = source[i, KEY], source[i, ROW]
            source, target = target, source
    return low, shift


@step
def radix_sort(items: Array, spare: Array) -> None:
    """`spare` has room for the items and an eighth more, where the runs that are still to be sorted are listed."""
    pending, n_pending, first, last = window(spare, len(items), len(spare)), 0, 0, len(items)
    while last - first > _SHORT_RUN:
        run = window(items, first, last)
        low, shift = _order_by_prefix(run, spare)
        i = _SHORT_RUN if shift else len(run)
        while i < len(run):
            prefix = distance(low, run[i, KEY]) >> np.uint64(shift)
            if prefix == distance(low, run[i - _SHORT_RUN, KEY]) >> np.uint64(shift):
                start = i - _SHORT_RUN
                while i < len(run) and distance(low, run[i, KEY]) >> np.uint64(shift) == prefix:
                    i += 1
                pending[n_pending, _START], pending[n_pending, _STOP] = first + start, first + i
                n_pending, i = n_pending + 1, i + _SHORT_RUN - 1
            i += 1
        if not n_pending:
            break
        n_pending -= 1
        first, last = pending[n_pending, _START], pending[n_pending, _STOP]
    for i in range(1, len(items)):  # no key is now further than a short run from its place
        key, row, place = items[i, KEY], items[i, ROW], i
        if items[i - 1, KEY] > key:
            while place > 0 and items[place - 1, KEY] > key:
                items[place, KEY], items[place, ROW] = items[place - 1, KEY], items[place - 1, ROW]
                place -= 1
            items[place, KEY], items[place, ROW] = key, row


@step
def spare_length(n_items: int) -> int:
    return n_items + n_items // 8


@kernel
def scatter_items(values: Array, buckets: Array, first_row: int, places: Array, items: Array) -> None:
    """Write each row's item at the next place of its bucket."""
    for i in range(len(values)):
        place = np.uint64(places[buckets[i]])
        places[buckets[i]] += 1
        items[place, KEY], items[place, ROW] = order_key(values[i]), first_row + i


@kernel
def sort_groups(items: Array, edges: Array, spare: Array) -> None:
    for group in range(len(edges) - 1):
        radix_sort(window(items, edges[group], edges[group + 1]), spare)


@kernel
def gather(source: Array, items: Array, out: Array) -> None:
    for i in range(len(items)):
        out[i] = source[np.uint64(items[i, ROW])]


@kernel
def restore_values(items: Array, out: Array) -> None:
    for i in range(len(items)):
        out[i] = value_of(items[i, KEY], out)
