"""Picking and ordering a node's rows by one column's ranks, which are called keys here.

The scans go down from the highest key and add rows to the right branch. Rows of the lowest key never move, so a column
that is mostly one low value costs little more than its other rows. An *item* is a key above 32 bits of position.
"""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import bit_length, greater, lesser, signed, stack_array, take, window
from ..._numba.key_vectors import KEY_LANES, PLACE_LANES, count_smaller, keep_lanes
from ..base.rows import Index

FEW_KEYS = 64  # up to here, comparing every pair with vectors beats a radix sort
_POSITION_BITS = 6
_FEW_ROOM = FEW_KEYS + PLACE_LANES
_DIGIT_BITS = 11  # so that a digit's counters fit the first-level cache
_DIGITS = 1 << _DIGIT_BITS


class Keys(NamedTuple):
    """Each array has an element per row of the node, and KEY_LANES spare ones."""

    n_rows: int
    keys: Array
    positions: Array  # 0, 1, 2, ...
    picked_keys: Array
    picked: Array  # positions
    items: Array
    spare_items: Array


@step
def take_keys(free: Array, n_rows: int) -> tuple[Keys, Array]:
    room = n_rows + KEY_LANES
    keys, free = take(free, room, np.uint32)
    positions, free = take(free, room, np.uint32)
    picked_keys, free = take(free, room, np.uint32)
    picked, free = take(free, room, np.uint32)
    items, free = take(free, room, np.uint64)
    spare_items, free = take(free, room, np.uint64)
    for i in range(room & -KEY_LANES):
        positions[i] = i
    return Keys(n_rows, keys, positions, picked_keys, picked, items, spare_items), free


@step
def with_keys(column: Keys, keys: Array) -> Keys:
    n_rows, _, positions, picked_keys, picked, items, spare_items = column
    return Keys(n_rows, keys, positions, picked_keys, picked, items, spare_items)


@step
def pick(column: Keys, low: int, high: int) -> int:
    """List the rows whose keys are from `low` to `high`, and return their number."""
    n_rows, keys, n_picked = column.n_rows, column.keys, 0
    for start in range(0, n_rows, KEY_LANES):
        keep_lanes(keys, start, n_rows, low, high - low, keys, window(column.picked_keys, n_picked, len(column.picked)))
        n_picked += keep_lanes(
            keys, start, n_rows, low, high - low, column.positions, window(column.picked, n_picked, len(column.picked))
        )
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
    words, places = stack_array(_FEW_ROOM, np.int32), stack_array(_FEW_ROOM, np.uint32)
    for start in range(0, n_picked, KEY_LANES):
        for i in range(start, start + KEY_LANES):
            words[np.uint64(i)] = (column.picked_keys[np.uint64(i)] - low) << _POSITION_BITS | i
    for start in range(0, n_picked, PLACE_LANES):
        count_smaller(words, start, n_picked, places)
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


@step
def move_rows(column: Keys, rows: Array, cut: int, out: Array) -> int:
    """Write `rows` to `out`, those whose keys are below `cut` first, each side in its order. Returns their number."""
    n_rows, keys, n_moved = column.n_rows, column.keys, 0
    for start in range(0, n_rows, KEY_LANES):
        n_moved += keep_lanes(keys, start, n_rows, 0, cut - 1, rows, window(column.picked, n_moved, len(column.picked)))
    n_left = n_moved
    for start in range(0, n_rows, KEY_LANES):
        n_moved += keep_lanes(
            keys, start, n_rows, cut, 1 << 31, rows, window(column.picked, n_moved, len(column.picked))
        )
    for i in range(n_rows):
        out[i] = column.picked[i]
    return n_left
