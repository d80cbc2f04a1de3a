"""Codes for byte strings, hashed where they lie: NumPy's fixed-width items, and Arrow's offsets and views.

The hash is keyed with seeds that the caller draws at random, so no input can be prepared to collide.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import (
    address_of,
    array_at,
    folded_product,
    lesser,
    prefetch,
    signed,
    stack_array,
    window,
    word_at,
)

HEAD, NEXT, LENGTH, ADDRESS, HASH = range(5)  # an entry: its first two words, and where it was first seen
ENTRY_WORDS = 5
EMPTY = NULL = -1
_VIEW_LENGTH, _VIEW_BUFFER, _VIEW_OFFSET = 0, 2, 3  # the words of an Arrow view
_INLINE_VIEW = 12  # bytes that a view holds itself
_BATCH = 128
_BATCH_WORDS = _BATCH * ENTRY_WORDS
CACHED_SLOTS = 1 << 17  # these fit the second-level cache

Word = Any  # a uint64
Seeds = tuple[Word, Word, Word]
Bytes = tuple[int, int, int]  # an address, a length, and the end of the memory that may be read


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


class Listed(NamedTuple):
    entries: Array


Strings = FixedWidth | Offsets | Views | Listed


@by_type
def _span(source: types.Type, row: types.Type) -> Body:
    """A row's address and length, and the end of the memory that holds it."""

    def fixed_width(source: FixedWidth, row: int) -> Bytes:
        return source.address + row * source.stride, source.width, source.end

    def offsets(source: Offsets, row: int) -> Bytes:
        start = signed(source.offsets[np.uint64(row)])
        return source.address + start, source.offsets[np.uint64(row + 1)] - start, source.end

    def views(source: Views, row: int) -> Bytes:
        view = array_at(source.address + 16 * row, (4,), np.uint32)
        if view[_VIEW_LENGTH] <= _INLINE_VIEW:
            return source.address + 16 * row + 4, signed(view[_VIEW_LENGTH]), source.end
        buffer = source.buffers[view[_VIEW_BUFFER]]
        return buffer + view[_VIEW_OFFSET], signed(view[_VIEW_LENGTH]), buffer + source.buffer_sizes[view[_VIEW_BUFFER]]

    def entries(source: Listed, row: int) -> Bytes:
        address, length = signed(source.entries[row, ADDRESS]), signed(source.entries[row, LENGTH])
        return address, length, address + length

    bodies: dict[type, Body] = {FixedWidth: fixed_width, Offsets: offsets, Views: views, Listed: entries}
    return bodies[source.instance_class]


@step
def _is_null(validity: tuple[int, int], row: int) -> bool:
    bitmap, first_bit = validity
    bit = first_bit + row
    return bitmap != 0 and not array_at(bitmap + (bit >> 3), (1,), np.uint8)[0] >> (bit & 7) & 1


@step
def _first_words(address: int, length: int, masks: Array) -> tuple[Word, Word]:
    """Sixteen bytes, with zeros from `length` on. `masks` is sixteen bytes of ones and then sixteen of zeros."""
    mask = address_of(masks) + 16 - length
    return word_at(address) & word_at(mask), word_at(address + 8) & word_at(mask + 8)


@step
def _hash(head: Word, following: Word, address: int, length: int, seeds: Seeds) -> Word:
    mixed, offset = folded_product(head ^ seeds[0], following ^ seeds[1]), 16
    while offset < length:
        at, offset = address + lesser(offset, length - 16), offset + 16
        mixed = folded_product(word_at(at) ^ seeds[0], word_at(at + 8) ^ seeds[1] ^ mixed)
    return folded_product(mixed ^ np.uint64(length), seeds[2])


@step
def _same_tail(address: int, other: int, length: int) -> bool:
    start = 16
    while start < length:
        at = lesser(start, length - 16)
        if (word_at(address + at) ^ word_at(other + at)) | (word_at(address + at + 8) ^ word_at(other + at + 8)):
            return False
        start += 16
    return True


@step
def _find(
    head: Word, following: Word, length: int, address: int, hashed: Word, slots: Array, entries: Array
) -> tuple[int, Word]:
    """A string's code and slot, or EMPTY and the slot where it belongs."""
    last_slot = np.uint64(len(slots) - 1)
    slot = hashed & last_slot
    while slots[slot] != EMPTY:
        entry = entries[np.uint32(slots[slot])]
        differs = (entry[HEAD] ^ head) | (entry[NEXT] ^ following) | (entry[LENGTH] ^ np.uint64(length))
        if not differs and _same_tail(address, signed(entry[ADDRESS]), length):
            break
        slot = (slot + np.uint64(1)) & last_slot
    return slots[slot], slot


@step
def _code_familiar(
    source: Strings, validity: tuple[int, int], start: int, seeds: Seeds, masks: Array, slots: Array, entries: Array,
    codes: Array,
) -> int:  # fmt: skip
    """Code rows for as long as they are short and known, which fits the registers. Returns their number."""
    for i in range(len(codes)):
        if _is_null(validity, start + i):
            codes[i] = NULL
            continue
        address, length, end = _span(source, start + i)
        if length > 16 or address + 16 > end:
            return i
        head, following = _first_words(address, length, masks)
        code, _ = _find(
            head, following, length, address, _hash(head, following, address, length, seeds), slots, entries
        )
        if code == EMPTY:
            return i
        codes[i] = code
    return len(codes)


@step
def _hash_rows(
    source: Strings, validity: tuple[int, int], start: int, seeds: Seeds, masks: Array, batch: Array
) -> None:
    """Write an entry for each row from `start` on, with the length NULL for a null."""
    copy = stack_array(16, np.uint8)
    for i in range(len(batch)):
        if _is_null(validity, start + i):
            batch[i, LENGTH] = NULL
            continue
        address, length, end = _span(source, start + i)
        readable = address
        if address + 16 > end:
            for byte in range(lesser(length, 16)):
                copy[byte] = array_at(address, (length,), np.uint8)[byte]
            readable = address_of(copy)
        head, following = _first_words(readable, lesser(length, 16), masks)
        batch[i, HEAD], batch[i, NEXT], batch[i, LENGTH], batch[i, ADDRESS] = head, following, length, address
        batch[i, HASH] = _hash(head, following, address, length, seeds)


@kernel
def factorize(
    source: Strings, validity: tuple[int, int], start: int, random_words: Array, slots: Array, entries: Array,
    n_entries: int, codes: Array,
) -> tuple[int, int]:  # fmt: skip
    """Code the rows from `start` on, until `entries` is full. Returns the rows coded and the entries in use.

    `validity` is the address of an Arrow bitmap, or 0, and the bit of the source's first row. Hashing a batch before
    looking it up lets a large table's cache misses overlap.
    """
    seeds, masks = (random_words[0], random_words[1], random_words[2]), stack_array(32, np.uint8)
    for i in range(32):
        masks[i] = 255 if i < 16 else 0
    entries = array_at(address_of(entries), (len(entries), ENTRY_WORDS), np.uint64)  # a constant stride
    memory, done = address_of(stack_array(_BATCH_WORDS, np.uint64)), 0
    while done < len(codes):
        if len(slots) <= CACHED_SLOTS:
            rest = window(codes, done, len(codes))
            done += _code_familiar(source, validity, start + done, seeds, masks, slots, entries, rest)
        out = window(codes, done, done + _BATCH)
        batch = array_at(memory, (len(out), ENTRY_WORDS), np.uint64)
        _hash_rows(source, validity, start + done, seeds, masks, batch)
        for i in range(len(batch) if len(slots) > CACHED_SLOTS else 0):
            prefetch(address_of(slots) + 4 * (signed(batch[i, HASH]) & len(slots) - 1))
        for i in range(len(batch)):
            item, length = batch[i], signed(batch[i, LENGTH])
            if length == NULL:
                out[i] = NULL
                continue
            code, slot = _find(item[HEAD], item[NEXT], length, signed(item[ADDRESS]), item[HASH], slots, entries)
            if code == EMPTY:
                if n_entries == len(entries):
                    return done + i, n_entries
                for word in range(ENTRY_WORDS):
                    entries[n_entries, word] = item[word]
                slots[slot] = code = n_entries
                n_entries += 1
            out[i] = code
        done += len(out)
    return done, n_entries


@kernel
def fill_slots(entries: Array, slots: Array) -> None:
    last_slot = np.uint64(len(slots) - 1)
    for i in range(len(entries)):
        slot = entries[i, HASH] & last_slot
        while slots[slot] != EMPTY:
            slot = (slot + np.uint64(1)) & last_slot
        slots[slot] = i
