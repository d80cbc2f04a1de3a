"""Putting rows in the order of their values, the missing last."""

from typing import Any

import numpy as np

from ._jit import Array, kernel, step
from ._machine import distance, least, most, stack_array, window
from .values import order_key

_SHORT_RUN = 24
_MAX_BITS = 11
_MAX_DIGITS = (1 << _MAX_BITS) + 1


@kernel
def pack(values: Array, first_row: int, low: int, dropped_bits: int, row_bits: int, packed: Array) -> None:
    """Put each value's leading key bits above its row number, for NumPy's vectorised sort of plain integers."""
    missing = ~np.uint64(0) >> np.uint64(row_bits)
    for i in range(len(values)):
        key = distance(low, order_key(values[i])) >> np.uint64(dropped_bits) if values[i] == values[i] else missing
        packed[i] = key << np.uint64(row_bits) | np.uint64(first_row + i)


@kernel
def gather(source: Array, rows: Array, row_mask: int, out: Array) -> None:
    for i in range(len(rows)):
        out[i] = source[np.uint64(rows[i] & row_mask)]


@step
def _bit_length(number: Any) -> int:
    length, rest = 0, np.uint64(number)
    while rest:
        length, rest = length + 1, rest >> np.uint64(1)
    return length


@step
def _distribute(keys: Array, rows: Array, spare_keys: Array, spare_rows: Array, ends: Array) -> int:
    """Order by the leading bits in which the keys differ. Fills `ends`, and returns how many groups are unsorted."""
    low = high = keys[0]
    for i in range(len(keys)):
        low, high = least(low, keys[i]), most(high, keys[i])
    shift = np.uint64(most(_bit_length(distance(low, high)) - least(_bit_length(len(keys)), _MAX_BITS), 0))
    n_digits = np.int64(distance(low, high) >> shift) + 1
    for digit in range(n_digits + 1):
        ends[digit] = 0
    for i in range(len(keys)):
        ends[(distance(low, keys[i]) >> shift) + np.uint64(1)] += 1
        spare_keys[i], spare_rows[i] = keys[i], rows[i]
    for digit in range(n_digits):
        ends[digit + 1] += ends[digit]
    for i in range(len(keys)):
        group = distance(low, spare_keys[i]) >> shift
        place = np.uint64(ends[group])
        keys[place], rows[place] = spare_keys[i], spare_rows[i]
        ends[group] += 1
    return n_digits if shift else 0


@step
def radix_sort(keys: Array, rows: Array, spare_keys: Array, spare_rows: Array, pending: Array) -> None:
    """A stable sort of `rows` by int64 `keys`, most significant digit first. The other arrays are as long at least."""
    ends = stack_array(_MAX_DIGITS, np.int64)
    n_pending = 0
    if len(keys) > _SHORT_RUN:
        pending[0], pending[1], n_pending = 0, len(keys), 2
    while n_pending:
        n_pending -= 2
        first, last = pending[n_pending], pending[n_pending + 1]
        start = first
        for digit in range(
            _distribute(window(keys, first, last), window(rows, first, last), spare_keys, spare_rows, ends)
        ):
            stop = first + ends[digit]
            if stop - start > _SHORT_RUN:
                pending[n_pending], pending[n_pending + 1] = start, stop
                n_pending += 2
            start = stop
    for i in range(1, len(keys)):  # no key is now further than a short run from its place
        key, row, place = keys[i], rows[i], np.uint64(i)
        while place and keys[place - np.uint64(1)] > key:
            keys[place], rows[place] = keys[place - np.uint64(1)], rows[place - np.uint64(1)]
            place -= np.uint64(1)
        keys[place], rows[place] = key, row
