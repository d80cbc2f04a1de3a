"""Codes for byte strings, hashed where they lie: NumPy's fixed-width items, and Arrow's offsets and views.

The hash is keyed with seeds that the caller draws at random, so no input can be prepared to collide.
"""

from typing import Any, NamedTuple

import numpy as np

from ._jit import Array, by_type, kernel, step
from ._machine import address_of, array_at, folded_product, least, prefetch, signed, stack_array, window, word_at

HEAD, NEXT, LENGTH, ADDRESS, HASH = range(5)  # an entry: its first two words, and where it was first seen
ENTRY_WORDS = 5
EMPTY = NULL = -1
_INLINE_VIEW = 12
_BATCH = 128
_BATCH_WORDS = _BATCH * ENTRY_WORDS
_CACHED_SLOTS = 1 << 15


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
        start = signed(source.offsets[np.uint64(row)])
        return source.address + start, source.offsets[np.uint64(row + 1)] - start, source.end

    def views(source: Any, row: Any) -> Any:
        view = array_at(source.address + 16 * row, (4,), np.uint32)
        if view[0] <= _INLINE_VIEW:
            return source.address + 16 * row + 4, signed(view[0]), source.end
        buffer = source.buffers[view[2]]
        return buffer + view[3], signed(view[0]), buffer + source.buffer_sizes[view[2]]

    def entries(source: Any, row: Any) -> Any:
        address, length = signed(source.entries[row, ADDRESS]), signed(source.entries[row, LENGTH])
        return address, length, address + length

    return {FixedWidth: fixed_width, Offsets: offsets, Views: views, Entries: entries}[source.instance_class]


@step
def _first_words(address: int, length: int, end: int, masks: Array) -> tuple[Any, Any]:
    """The first sixteen bytes, padded with zeros. `masks` is sixteen bytes of ones and then sixteen of zeros."""
    mask = address_of(masks) + 16 - least(length, 16)
    if address + 16 > end:
        copy, text, i = window(masks, 32, 48), array_at(address, (length,), np.uint8), 0
        while i < length and i < 16:
            copy[i], i = text[i], i + 1
        address = address_of(copy)
    return word_at(address) & word_at(mask), word_at(address + 8) & word_at(mask + 8)


@step
def _same_tail(address: int, other: int, length: int) -> bool:
    start = 16
    while start < length:
        at = least(start, length - 16)
        if (word_at(address + at) ^ word_at(other + at)) | (word_at(address + at + 8) ^ word_at(other + at + 8)):
            return False
        start += 16
    return True


@step
def _hash_rows(source: Any, validity: tuple[int, int], start: int, seeds: Array, slots: Array, batch: Array) -> None:
    """Write an entry for each row from `start` on, with the length NULL for a null."""
    first_seed, second_seed, third_seed = seeds[0], seeds[1], seeds[2]
    masks = stack_array(48, np.uint8)
    for i in range(48):
        masks[i] = 255 if i < 16 else 0
    for i in range(len(batch)):
        bit = validity[1] + start + i
        if validity[0] and not array_at(validity[0] + (bit >> 3), (1,), np.uint8)[0] >> (bit & 7) & 1:
            batch[i, LENGTH] = NULL
            continue
        address, length, end = _span(source, start + i)
        head, following = _first_words(address, length, end, masks)
        mixed, offset = folded_product(head ^ first_seed, following ^ second_seed), 16
        while offset < length:
            at, offset = address + least(offset, length - 16), offset + 16
            mixed = folded_product(word_at(at) ^ first_seed, word_at(at + 8) ^ second_seed ^ mixed)
        batch[i, HEAD], batch[i, NEXT], batch[i, LENGTH], batch[i, ADDRESS] = head, following, length, address
        batch[i, HASH] = folded_product(mixed ^ np.uint64(length), third_seed)
    if len(slots) > _CACHED_SLOTS:
        for i in range(len(batch)):
            prefetch(address_of(slots) + 4 * (signed(batch[i, HASH]) & len(slots) - 1))


@kernel
def factorize(
    source: Any, validity: tuple[int, int], start: int, seeds: Array, slots: Array, entries: Array, n_entries: int,
    codes: Array,
) -> tuple[int, int]:  # fmt: skip
    """Code the rows from `start` on, until `entries` is full. Returns the rows coded and the entries in use.

    `validity` is the address of an Arrow bitmap, or 0, and the bit of the source's first row. Hashing a batch before
    looking it up keeps each loop's chain of dependent steps short.
    """
    last_slot, memory = np.uint64(len(slots) - 1), address_of(stack_array(_BATCH_WORDS, np.uint64))
    entries = array_at(address_of(entries), (len(entries), ENTRY_WORDS), np.uint64)  # a constant stride
    for first in range(0, len(codes), _BATCH):
        out = window(codes, first, first + _BATCH)
        batch = array_at(memory, (len(out), ENTRY_WORDS), np.uint64)
        _hash_rows(source, validity, start + first, seeds, slots, batch)
        for i in range(len(batch)):
            item, code = batch[i], NULL
            length, slot = signed(item[LENGTH]), item[HASH] & last_slot
            while length != NULL:
                code = slots[slot]
                if code == EMPTY:
                    if n_entries == len(entries):
                        return first + i, n_entries
                    for word in range(ENTRY_WORDS):
                        entries[n_entries, word] = item[word]
                    slots[slot] = code = n_entries
                    n_entries += 1
                    break
                entry = entries[np.uint32(code)]
                differs = (entry[HEAD] ^ item[HEAD]) | (entry[NEXT] ^ item[NEXT]) | (entry[LENGTH] ^ item[LENGTH])
                if not differs and _same_tail(signed(item[ADDRESS]), signed(entry[ADDRESS]), length):
                    break
                slot = (slot + np.uint64(1)) & last_slot
            out[i] = code
    return len(codes), n_entries


@kernel
def fill_slots(entries: Array, slots: Array) -> None:
    last_slot = np.uint64(len(slots) - 1)
    for i in range(len(entries)):
        slot = entries[i, HASH] & last_slot
        while slots[slot] != EMPTY:
            slot = (slot + np.uint64(1)) & last_slot
        slots[slot] = i
