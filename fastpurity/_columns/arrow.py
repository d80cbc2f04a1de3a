"""Columns in Arrow's format, whichever library holds them."""

import ctypes
import json
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import DTypeLike

from .._arrays.hashing import Chunk, hash_chunks
from .._arrays.layout import converted, memory_at
from .._arrays.numbering import number_keys, recoded
from .._arrays.threads import run
from .._numba.decorators import Array
from ..kernels.encode.hash_table import ADDRESS, LENGTH, NULL, FixedWidth, Offsets, Views
from .arrow_stream import Block, Field, Stream
from .kinds import Column, Labels, Values
from .labels import as_labels
from .libraries import library
from .objects import object_array, read_objects
from .times import time_of_day

_NUMBERS = dict(zip("cCsSiIlLefg", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"], strict=True))
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_NANOSECONDS = {"s": 10**9, "m": 10**6, "u": 10**3, "n": 1}
_STRINGS = {"u", "U", "vu", "z", "Z", "vz"}


def _joined(pieces: list[Array], dtype: DTypeLike) -> Array:
    if len(pieces) == 1:
        return pieces[0]
    ends = np.cumsum([0, *map(len, pieces)])
    out = np.empty(ends[-1], dtype)
    if len(out) < len(pieces) << 14:
        return np.concatenate([out[:0], *pieces], out=out)
    run(lambda i: np.copyto(out[ends[i] : ends[i + 1]], pieces[i]), range(len(pieces)))
    return out


def _bits(block: Block, buffer: int) -> Array:
    first, skipped = divmod(block.offset, 8)
    packed = memory_at(block.buffers[buffer] + first, (skipped + block.length + 7) // 8, np.uint8, block.owner)
    return np.unpackbits(packed, bitorder="little")[skipped : skipped + block.length].view(bool)


def _nulls(blocks: list[Block]) -> Array | None:
    if not any(block.has_nulls for block in blocks):
        return None
    return _joined([~_bits(block, 0) if block.has_nulls else np.zeros(block.length, bool) for block in blocks], bool)


def _items(blocks: list[Block], dtype: DTypeLike, per_row: int = 1) -> Array:
    width = np.dtype(dtype).itemsize * per_row
    pieces = [
        memory_at(block.buffers[1] + block.offset * width, block.length * per_row, dtype, block.owner)
        for block in blocks
    ]
    return _joined(pieces, dtype)


def _string_chunk(block: Block, layout: str) -> Chunk:
    validity = (block.buffers[0] if block.has_nulls else 0, block.offset)
    if layout[0] == "w":
        width = int(layout[2:])
        start = block.buffers[1] + width * block.offset
        return Chunk(FixedWidth(start, width, width, start + width * block.length), block.length, block.owner, validity)
    if layout[0] == "v":
        views, n_buffers = block.buffers[1] + 16 * block.offset, len(block.buffers) - 3
        starts = np.array([views, *block.buffers[2 : 2 + n_buffers]], np.int64)
        sizes = [16 * block.length, *(ctypes.c_int64 * n_buffers).from_address(block.buffers[2 + n_buffers])]
        return Chunk(
            Views(views, views + sizes[0], np.column_stack([starts, starts + sizes])),
            block.length,
            block.owner,
            validity,
        )
    dtype = np.dtype(np.int64 if layout.isupper() else np.int32)
    offsets = memory_at(block.buffers[1] + dtype.itemsize * block.offset, block.length + 1, dtype, block.owner)
    return Chunk(
        Offsets(offsets, block.buffers[2], block.buffers[2] + int(offsets[-1])), block.length, block.owner, validity
    )


def _read_strings(blocks: list[Block], layout: str) -> Labels:
    codes, entries = hash_chunks([_string_chunk(block, layout) for block in blocks])

    def decode(keys: Array, _kept_alive: list[Block] = blocks) -> Array:
        texts = map(ctypes.string_at, entries[keys, ADDRESS].tolist(), entries[keys, LENGTH].tolist())
        return object_array(list(map(bytes.decode, texts) if layout[-1] in "uU" else texts))

    return Labels(codes, decode, NULL if any(block.has_nulls for block in blocks) else None, ascending=False)


def _read_decimals(blocks: list[Block], layout: str) -> Values | None:
    """As their unscaled integers, if those fit 64 bits."""
    _, scale, n_bits = map(int, [*layout[2:].split(","), "128"][:3])
    n_words, nulls = max(n_bits // 64, 1), _nulls(blocks)
    words = _items(blocks, np.int32 if n_bits == 32 else np.int64, n_words).reshape(-1, n_words)
    unscaled = converted(words[:, 0], np.int64)
    overflows = (words[:, 1:] != (unscaled >> 63)[:, None]).any(axis=1)
    if (overflows if nulls is None else overflows & ~nulls).any():
        return None
    return Values(
        unscaled, nulls, lambda values: object_array([Decimal(f"{int(n)}E{-scale}") for n in values.tolist()])
    )


def _read_times_of_day(blocks: list[Block], layout: str) -> Values:
    ticks, tick = _items(blocks, np.int32 if layout[2] in "sm" else np.int64), _NANOSECONDS[layout[2]]
    return Values(
        ticks, _nulls(blocks), lambda ticks: object_array([time_of_day(int(n) * tick) for n in ticks.tolist()])
    )


def _read_dictionary(field: Field, values: Field, blocks: list[Block]) -> Labels | None:
    """A dictionary may hold nulls, unused values and repeats. One that blocks share is read once."""
    dictionaries, starts, n_values = [], {}, 0
    own = [cast(Block, block.dictionary) for block in blocks]
    identities = [(each.length, each.offset, *_data_addresses(each, values)) for each in own]
    for identity, each in zip(identities, own, strict=True):
        if identity not in starts:
            dictionaries.append(each)
            starts[identity], n_values = n_values, n_values + each.length
    if (column := _read_blocks(values, dictionaries)) is None:
        return None
    dictionary = as_labels(column)
    indices = [Values(_items([block], _NUMBERS[field.layout]), _nulls([block])) for block in blocks]
    if len(dictionaries) == 1:
        indices = [Values(_items(blocks, _NUMBERS[field.layout]), _nulls(blocks))]
    labels = _look_up(indices, dictionary, [starts[identity] for identity in identities])
    if field.is_ordered:
        labels.declared_order = lambda: dictionary.decode(dictionary.keys[dictionary.keys != dictionary.missing])
    return labels


def _data_addresses(block: Block, field: Field) -> list[int]:
    """Without the list of sizes that each export of views makes anew."""
    return block.buffers[:-1] if field.layout[0] == "v" else block.buffers


def _look_up(indices: list[Values], dictionary: Labels, starts: list[int]) -> Labels:
    """Each block of indices points into `dictionary` from its own start on."""
    code_of, distinct = number_keys(dictionary.keys)
    missing, is_null = len(distinct), dictionary.keys == dictionary.missing
    if len(indices) == 1 and len(distinct) == len(code_of) and not np.any(is_null):
        labels = as_labels(indices[0])
        decode = labels.decode
        return Labels(labels.keys, lambda keys: dictionary.decode(dictionary.keys[decode(keys)]), labels.missing, False)
    code_of = np.append(np.where(is_null, missing, code_of.astype(np.int64)), missing).astype(
        np.min_scalar_type(missing)
    )
    pieces = [recoded(block.array, 0, code_of[start:]) for block, start in zip(indices, starts, strict=False)]
    for codes, block in zip(pieces, indices, strict=True):
        if block.mask is not None:
            codes[block.mask] = missing
    return Labels(_joined(pieces, code_of.dtype), lambda keys: dictionary.decode(distinct[keys]), missing, False)


def _read_periods(ordinals: Values, frequency: str) -> Labels:
    """As categories, like the pandas column that they came from."""
    labels, period = as_labels(ordinals), partial(library("pandas").Period, freq=frequency)
    return replace(labels, decode=lambda keys: object_array([period(ordinal=n) for n in labels.decode(keys).tolist()]))


def _read_blocks(field: Field, blocks: list[Block]) -> Column | None:
    layout, blocks = field.layout, [block for block in blocks if block.length]
    extension = field.metadata.get(b"ARROW:extension:name")
    if field.dictionary:
        return _read_dictionary(field, field.dictionary, blocks)
    if layout in _STRINGS or (layout.startswith("w:") and not extension):
        return _read_strings(blocks, layout)
    if layout.startswith("d:"):
        return _read_decimals(blocks, layout)
    if layout.startswith("tt"):
        return _read_times_of_day(blocks, layout)
    if layout == "n":
        return Labels(np.zeros(sum(block.length for block in blocks), np.uint8), missing=0, ordered=True)
    if layout in _NUMBERS:
        values = _items(blocks, bool if extension == b"arrow.bool8" else _NUMBERS[layout])
    elif layout == "b":
        values = _joined([_bits(block, 1) for block in blocks], bool)
    elif layout == "tdD":
        values = converted(_items(blocks, np.int32), np.int64).view("M8[D]")
    elif layout[:2] in ("ts", "td", "tD"):
        values = _items(blocks, np.int64).view(f"{'m' if layout[1] == 'D' else 'M'}8[{_UNITS[layout[2]]}]")
    else:
        return None
    if extension == b"pandas.period":
        return _read_periods(
            Values(values, _nulls(blocks)), json.loads(field.metadata[b"ARROW:extension:metadata"])["freq"]
        )
    return Values(values, _nulls(blocks))


def read_arrow(stream: Stream, name: str, as_objects: Callable[[], list[object]] | None = None) -> Column:
    """`as_objects` serves for the types that are not read in place, such as decimals past 64 bits."""
    if (column := _read_blocks(*stream)) is not None:
        return column
    if as_objects is None:
        raise TypeError(
            f"{name} has the Arrow type {stream.field.layout!r}, which is not read in place; use pyarrow.table()"
        )
    return read_objects(as_objects(), name)
