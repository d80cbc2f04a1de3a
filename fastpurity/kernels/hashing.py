"""Codes for byte strings, hashed where they lie: NumPy's fixed-width items, and Arrow's offsets and views.

The hash is keyed with seeds that the caller draws at random, so no input can be prepared to collide.
"""

from typing import Any, NamedTuple

import numpy as np

from ._jit import Array, by_type, kernel, step
from ._machine import array_at, folded_product, least, word_at

HEAD, NEXT, LENGTH, ADDRESS, HASH = range(5)  # an entry: its first two words, and where it was first seen
ENTRY_WORDS = 5
EMPTY = NULL = -1
_INLINE_VIEW = 12


class FixedWidth(NamedTuple):
    address: int
    stride: int
    width: int
    end: int  # of the memory that may be read


class Offsets(NamedTuple):
    offsets: Array
    address: int
    end: int


class Views(NamedTuple):
    address: int
    end: int
    buffers: Array  # their addresses
    buffer_sizes: Array


class Entries(NamedTuple):
    entries: Array


@by_type
def _span(source: Any, row: Any) -> Any:
    """A row's address and length, and the end of the memory that holds it."""

    def fixed_width(source: Any, row: Any) -> Any:
        return source.address + row * source.stride, source.width, source.end

    def offsets(source: Any, row: Any) -> Any:
        start = np.int64(source.offsets[np.uint64(row)])
        return source.address + start, source.offsets[np.uint64(row + 1)] - start, source.end

    def views(source: Any, row: Any) -> Any:
        view = array_at(source.address + 16 * row, (4,), np.uint32)
        if view[0] <= _INLINE_VIEW:
            return source.address + 16 * row + 4, np.int64(view[0]), source.end
        buffer = source.buffers[view[2]]
        return buffer + view[3], np.int64(view[0]), buffer + source.buffer_sizes[view[2]]

    def entries(source: Any, row: Any) -> Any:
        address, length = np.int64(source.entries[row, ADDRESS]), np.int64(source.entries[row, LENGTH])
        return address, length, address + length

    return {FixedWidth: fixed_width, Offsets: offsets, Views: views, Entries: entries}[source.instance_class]


@step
def _low_bytes(word: Any, n_bytes: int) -> Any:
    return word & ~(~np.uint64(0) << np.uint64(8 * n_bytes)) if n_bytes < 8 else word


@step
def _first_words(address: int, length: int, end: int) -> tuple[Any, Any]:
    """The first sixteen bytes, padded with zeros."""
    if address + 16 <= end:
        return _low_bytes(word_at(address), length), _low_bytes(word_at(address + 8), length - least(length, 8))
    head = following = np.uint64(0)
    text = array_at(address, (length,), np.uint8)
    for i in range(least(length, 16)):
        byte = np.uint64(text[i]) << np.uint64(8 * (i % 8))
        head, following = (head | byte, following) if i < 8 else (head, following | byte)
    return head, following


@step
def _same_tail(address: int, other: int, length: int) -> bool:
    difference = np.uint64(0)
    for start in range(16, length, 16):
        at = least(start, length - 16)
        difference |= (word_at(address + at) ^ word_at(other + at)) | (
            word_at(address + at + 8) ^ word_at(other + at + 8)
        )
    return difference == 0


@kernel
def factorize(
    source: Any, validity: tuple[int, int], start: int, seeds: Array, slots: Array, entries: Array, n_entries: int,
    codes: Array,
) -> tuple[int, int]:  # fmt: skip
    """Code the rows from `start` on, until `entries` is full. Returns the rows coded and the entries in use.

    `validity` is the address of an Arrow bitmap, or 0, and the bit of the source's first row.
    """
    last_slot = np.uint64(len(slots) - 1)
    first_seed, second_seed, third_seed = seeds[0], seeds[1], seeds[2]
    for i in range(len(codes)):
        bit = validity[1] + start + i
        if validity[0] and not array_at(validity[0] + (bit >> 3), (1,), np.uint8)[0] >> (bit & 7) & 1:
            codes[i] = NULL
            continue
        address, length, end = _span(source, start + i)
        head, following = _first_words(address, length, end)
        mixed = folded_product(head ^ first_seed, following ^ second_seed)
        for offset in range(16, length, 16):
            at = address + least(offset, length - 16)
            mixed = folded_product(word_at(at) ^ first_seed, word_at(at + 8) ^ second_seed ^ mixed)
        mixed = folded_product(mixed ^ np.uint64(length), third_seed)

        slot = mixed & last_slot
        while slots[slot] != EMPTY:
            entry = entries[np.uint32(slots[slot])]
            same_start = (entry[HEAD] == head) & (entry[NEXT] == following) & (entry[LENGTH] == np.uint64(length))
            if same_start and _same_tail(address, np.int64(entry[ADDRESS]), length):
                break
            slot = (slot + np.uint64(1)) & last_slot
        else:
            if n_entries == len(entries):
                return i, n_entries
            entry = entries[n_entries]
            entry[HEAD], entry[NEXT], entry[LENGTH], entry[ADDRESS], entry[HASH] = (
                head,
                following,
                length,
                address,
                mixed,
            )
            slots[slot] = n_entries
            n_entries += 1
        codes[i] = slots[slot]
    return len(codes), n_entries


@kernel
def fill_slots(entries: Array, slots: Array) -> None:
    last_slot = np.uint64(len(slots) - 1)
    for i in range(len(entries)):
        slot = entries[i, HASH] & last_slot
        while slots[slot] != EMPTY:
            slot = (slot + np.uint64(1)) & last_slot
        slots[slot] = i
