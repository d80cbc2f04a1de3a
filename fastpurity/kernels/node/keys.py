"""Picking and ordering a node's rows by one column's ranks, which are called keys here.

The scans go down from the highest key and add rows to the right branch. Rows of the lowest key never move, so a column
that is mostly one low value costs little more than its other rows. An *item* is a key above 32 bits of position.
"""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import bit_length, greater, lesser, signed, stack_array, take, window
from ..._numba.simd import compress, count_true, lane_numbers, load, spread, store, where
from ..base.rows import Index
from .own_rows import ROW_LANES, are_rows

MOST_CUTS = 48  # up to here, scoring all cuts at once beats sorting and counting
FEW_KEYS = 64  # up to here, comparing every pair with vectors beats a radix sort
_POSITION_BITS = 6
_PLACE_LANES = 32  # two registers, so that no addition waits for the one before
_DIGIT_BITS = 11  # so that a digit's counters fit the first-level cache
_DIGITS = 1 << _DIGIT_BITS


class Keys(NamedTuple):
    """Each array has an element per row of the node, and spare ones for whole vectors."""

    n_rows: int
    keys: Array
    picked_keys: Array
    picked: Array  # positions
    items: Array
    spare_items: Array


@step
def take_keys(free: Array, keys: Array, n_rows: int) -> tuple[Keys, Array]:
    picked_keys, free = take(free, n_rows + ROW_LANES, np.uint32)
    picked, free = take(free, n_rows + ROW_LANES, np.uint32)
    items, free = take(free, n_rows, np.uint64)
    spare_items, free = take(free, n_rows, np.uint64)
    return Keys(n_rows, keys, picked_keys, picked, items, spare_items), free


@step
def pick(column: Keys, low: int, high: int) -> int:
    """List the rows whose keys are from `low` to `high`, and return their number."""
    n_picked = 0
    for start in range(0, column.n_rows, ROW_LANES):
        keys = load(column.keys, start, ROW_LANES)
        are_picked = (keys - low <= high - low) & are_rows(start, column.n_rows)
        store(column.picked_keys, n_picked, compress(are_picked, keys))
        store(column.picked, n_picked, compress(are_picked, lane_numbers(ROW_LANES) + start))
        n_picked += count_true(are_picked)
    return n_picked


@step
def item_of(key: Index, position: Index) -> Index:
    return np.uint64(key) << np.uint64(32) | np.uint64(position)


@step
def key_of(item: Index) -> int:
    return signed(item >> np.uint64(32))


@step
def _sort_few(column: Keys, n_picked: int, low: int) -> None:
    """A row's place is the number of smaller keys, once its position has made the keys distinct."""
    words, places = stack_array(FEW_KEYS, np.uint32), stack_array(FEW_KEYS, np.uint32)
    for start in range(0, n_picked, ROW_LANES):
        keys = load(column.picked_keys, start, ROW_LANES)
        store(words, start, keys - low << _POSITION_BITS | lane_numbers(ROW_LANES) + start)
    for start in range(0, n_picked, _PLACE_LANES):
        own, n_smaller = load(words, start, _PLACE_LANES), spread(np.uint32(0), _PLACE_LANES)
        for i in range(n_picked):
            n_smaller = where(words[i] < own, n_smaller + 1, n_smaller)
        store(places, start, n_smaller)
    for i in range(n_picked):
        column.items[places[i]] = item_of(column.picked_keys[i], column.picked[i])


@step
def _sort_many(column: Keys, n_picked: int, low: int, n_bits: int) -> None:
    """By the least significant digit first, in as few passes as the rows repay."""
    n_passes = -(-n_bits // lesser(bit_length(n_picked) + 1, _DIGIT_BITS))
    source, target = (column.spare_items, column.items) if n_passes & 1 else (column.items, column.spare_items)
    for i in range(n_picked):
        source[i] = item_of(column.picked_keys[i], column.picked[i])
    width = -(-n_bits // greater(n_passes, 1))
    places, mask = window(stack_array(_DIGITS, np.uint32), 0, 1 << width), np.uint64((1 << width) - 1)
    for digit in range(n_passes):
        shift, lowest = np.uint64(32 + digit * width), item_of(low, 0)
        for value in range(len(places)):
            places[value] = 0
        for i in range(n_picked):
            places[source[i] - lowest >> shift & mask] += np.uint32(1)
        start = np.uint32(0)
        for value in range(len(places)):
            places[value], start = start, np.uint32(start + places[value])
        for i in range(n_picked):
            group = source[i] - lowest >> shift & mask
            place = places[group]
            places[group], target[place] = place + np.uint32(1), source[i]
        source, target = target, source


@step
def sort_picked(column: Keys, n_picked: int, low: int, high: int) -> None:
    """Write the picked rows to `items` in ascending order."""
    n_bits = bit_length(high - low)
    if n_picked <= FEW_KEYS and 0 < n_bits < 32 - _POSITION_BITS:
        _sort_few(column, n_picked, low)
    else:
        _sort_many(column, n_picked, low, n_bits)
