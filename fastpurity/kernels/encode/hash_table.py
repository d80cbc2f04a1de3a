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
    greater,
    lesser,
    prefetch,
    signed,
    stack_array,
    window,
    word_at,
)

HEAD, LENGTH, ADDRESS, HASH = 0, 4, 5, 6  # an entry starts with its `Ends`, and knows where it was first seen
ENTRY_WORDS = 7
EMPTY = NULL = -1
_VIEW_LENGTH, _VIEW_BUFFER, _VIEW_OFFSET = 0, 2, 3  # the words of an Arrow view
_INLINE_VIEW = 12  # bytes that a view holds itself
_BATCH = 128
_BATCH_WORDS = _BATCH * ENTRY_WORDS
CACHED_SLOTS = 1 << 17  # these fit the second-level cache

Word = Any  # a uint64
Seeds = tuple[Word, Word, Word]
Ends = tuple[Word, Word, Word, Word]  # a string's first sixteen bytes, and its last sixteen if it has more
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
    buffers: Array  # the address and the end of each. The first is that of the views, which hold short strings


class Listed(NamedTuple):
    entries: Array


Strings = FixedWidth | Offsets | Views | Listed


@step
def _either(mask: int, where_set: int, elsewhere: int) -> int:
    return elsewhere ^ (elsewhere ^ where_set) & mask


@by_type
def _short(source: types.Type) -> Body:
    """The length up to which all strings are read alike."""
    return (lambda source: _INLINE_VIEW) if source.instance_class is Views else (lambda source: 16)


@by_type
def _span(source: types.Type, row: types.Type, may_be_long: types.Type) -> Body:
    """A row's address and length, and the end of the memory that holds it."""

    def fixed_width(source: FixedWidth, row: int, may_be_long: bool) -> Bytes:
        return source.address + row * source.stride, source.width, source.end

    def offsets(source: Offsets, row: int, may_be_long: bool) -> Bytes:
        start = signed(source.offsets[np.uint64(row)])
        return source.address + start, source.offsets[np.uint64(row + 1)] - start, source.end

    def views(source: Views, row: int, may_be_long: bool) -> Bytes:
        view = array_at(source.address + 16 * row, (4,), np.uint32)
        if not may_be_long and view[_VIEW_LENGTH] <= _INLINE_VIEW:
            return source.address + 16 * row + 4, signed(view[_VIEW_LENGTH]), source.end
        is_long = -signed(view[_VIEW_LENGTH] > _INLINE_VIEW)  # a mask, since lengths are hard to predict
        buffer = array_at(address_of(source.buffers) + 16 * (view[_VIEW_BUFFER] + 1 & is_long), (2,), np.int64)
        offset = _either(is_long, signed(view[_VIEW_OFFSET]), 16 * row + 4)
        return buffer[0] + offset, signed(view[_VIEW_LENGTH]), buffer[1]

    def entries(source: Listed, row: int, may_be_long: bool) -> Bytes:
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
def _ends_of(address: int, length: int, masks: Array, may_be_long: bool) -> Ends:
    """Sixteen bytes must be readable. `masks` is sixteen bytes of ones and then sixteen of zeros."""
    mask = address_of(masks) + 16 - (lesser(length, 16) if may_be_long else length)
    last = _either(16 - length >> 63, address + length - 16, address_of(masks) + 16)
    tail = (word_at(last), word_at(last + 8)) if may_be_long else (np.uint64(0), np.uint64(0))
    return word_at(address) & word_at(mask), word_at(address + 8) & word_at(mask + 8), tail[0], tail[1]


@step
def _hash(ends: Ends, length: int, address: int, n_middle: int, seeds: Seeds) -> Word:
    """`n_middle` bytes lie between the ends."""
    mixed = folded_product(ends[0] ^ seeds[0], ends[1] ^ seeds[1])
    for at in range(address + 16, address + 16 + n_middle, 16):
        mixed = folded_product(word_at(at) ^ seeds[0], word_at(at + 8) ^ seeds[1] ^ mixed)
    return folded_product(ends[2] ^ seeds[2] ^ mixed, ends[3] ^ seeds[1] + np.uint64(length))


@step
def _find(
    ends: Ends, has_tail: bool, length: int, address: int, n_middle: int, hashed: Word, slots: Array, entries: Array
) -> tuple[int, Word]:
    """A string's code and slot, or EMPTY and the slot where it belongs."""
    last_slot = np.uint64(len(slots) - 1)
    slot = hashed & last_slot
    while slots[slot] != EMPTY:
        entry = entries[np.uint32(slots[slot])]
        differs = (entry[0] ^ ends[0]) | (entry[1] ^ ends[1]) | (entry[LENGTH] ^ np.uint64(length))
        if has_tail:
            differs |= (entry[2] ^ ends[2]) | (entry[3] ^ ends[3])
        for at in range(16, 16 + (0 if differs else n_middle), 16):
            own, other = address + at, signed(entry[ADDRESS]) + at
            differs |= (word_at(own) ^ word_at(other)) | (word_at(own + 8) ^ word_at(other + 8))
        if not differs:
            break
        slot = (slot + np.uint64(1)) & last_slot
    return slots[slot], slot


@step
def _code_familiar(
    source: Strings, validity: tuple[int, int], start: int, seeds: Seeds, masks: Array, slots: Array, entries: Array,
    codes: Array, may_be_long: bool, has_middle: bool,
) -> int:  # fmt: skip
    """Code rows for as long as they are known, and return their number. Constant flags leave out what is not needed."""
    for i in range(len(codes)):
        if _is_null(validity, start + i):
            codes[i] = NULL
            continue
        address, length, end = _span(source, start + i, may_be_long)
        if (length > (32 if may_be_long else 16) and not has_middle) or address + 16 > end:
            return i
        ends, n_middle = _ends_of(address, length, masks, may_be_long), length - 32 if has_middle else 0
        code, _ = _find(
            ends, may_be_long, length, address, n_middle, _hash(ends, length, address, n_middle, seeds), slots, entries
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
        address, length, end = _span(source, start + i, True)
        readable = address
        if length < 16 and address + 16 > end:
            for byte in range(length):
                copy[byte] = array_at(address, (length,), np.uint8)[byte]
            readable = address_of(copy)
        batch[i, 0], batch[i, 1], batch[i, 2], batch[i, 3] = ends = _ends_of(readable, length, masks, True)
        batch[i, LENGTH], batch[i, ADDRESS] = length, address
        batch[i, HASH] = _hash(ends, length, address, length - 32, seeds)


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
    memory, done, longest = address_of(stack_array(_BATCH_WORDS, np.uint64)), 0, 0
    while done < len(codes):
        if len(slots) <= CACHED_SLOTS:
            rest = window(codes, done, len(codes))
            if longest > 32:
                done += _code_familiar(source, validity, start + done, seeds, masks, slots, entries, rest, True, True)
            elif longest <= _short(source):
                done += _code_familiar(source, validity, start + done, seeds, masks, slots, entries, rest, False, False)
            else:
                done += _code_familiar(source, validity, start + done, seeds, masks, slots, entries, rest, True, False)
            longest = 0
        out = window(codes, done, done + _BATCH)
        batch = array_at(memory, (len(out), ENTRY_WORDS), np.uint64)
        _hash_rows(source, validity, start + done, seeds, masks, batch)
        for i in range(len(batch) if len(slots) > CACHED_SLOTS else 0):
            prefetch(address_of(slots) + 4 * (signed(batch[i, HASH]) & len(slots) - 1))
        for i in range(len(batch)):
            item, length = batch[i], signed(batch[i, LENGTH])
            longest = greater(longest, length)
            if length == NULL:
                out[i] = NULL
                continue
            ends, address = (item[0], item[1], item[2], item[3]), signed(item[ADDRESS])
            code, slot = _find(ends, True, length, address, length - 32, item[HASH], slots, entries)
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
