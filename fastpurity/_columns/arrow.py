"""Columns in Arrow's format, whichever library holds them."""

import ctypes
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from .._arrays import Array, converted, memory_at
from .._hashing import Chunk, hash_chunks
from .._threads import run
from ..kernels.hashing import ADDRESS, LENGTH, NULL, Offsets, Views
from .arrow_stream import Block, Exported, Schema
from .kinds import Column, Labels, Values
from .labels import as_labels
from .objects import object_array, read_objects

_NUMBERS = dict(zip("cCsSiIlLefg", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"], strict=True))
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_STRINGS = {"u", "U", "vu", "z", "Z", "vz"}


def _joined(pieces: list[Array], dtype: Any) -> Array:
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
    packed = memory_at(block.buffers[buffer] + first, (skipped + block.length + 7) // 8, np.uint8, None)
    return np.unpackbits(packed, bitorder="little")[skipped : skipped + block.length].view(bool)


def _has_nulls(block: Block) -> bool:
    return bool(block.null_count and block.buffers[0])


def _nulls(blocks: list[Block]) -> Array | None:
    if not any(map(_has_nulls, blocks)):
        return None
    return _joined([~_bits(block, 0) if _has_nulls(block) else np.zeros(block.length, bool) for block in blocks], bool)


def _items(blocks: list[Block], dtype: Any, owner: Exported, per_row: int = 1) -> Array:
    width = np.dtype(dtype).itemsize * per_row
    pieces = [
        memory_at(block.buffers[1] + block.offset * width, block.length * per_row, dtype, owner) for block in blocks
    ]
    return _joined(pieces, dtype)


def _string_chunk(block: Block, layout: str, owner: Exported) -> Chunk:
    validity = (block.buffers[0] if _has_nulls(block) else 0, block.offset)
    if layout[0] == "v":
        views, n_buffers = block.buffers[1] + 16 * block.offset, block.n_buffers - 3
        buffers = np.array(block.buffers[2 : 2 + n_buffers], np.int64)
        sizes = np.array((ctypes.c_int64 * n_buffers).from_address(block.buffers[2 + n_buffers]), np.int64)
        return Chunk(Views(views, views + 16 * block.length, buffers, sizes), block.length, validity)
    dtype = np.dtype(np.int64 if layout.isupper() else np.int32)
    offsets = memory_at(block.buffers[1] + dtype.itemsize * block.offset, block.length + 1, dtype, owner)
    return Chunk(Offsets(offsets, block.buffers[2], block.buffers[2] + int(offsets[-1])), block.length, validity)


def _read_strings(blocks: list[Block], layout: str, owner: Exported) -> Labels:
    codes, entries = hash_chunks([_string_chunk(block, layout, owner) for block in blocks])

    def decode(keys: Array, _kept_alive: Exported = owner) -> Array:
        texts = map(ctypes.string_at, entries[keys, ADDRESS].tolist(), entries[keys, LENGTH].tolist())
        return object_array(list(texts if layout[-1] in "zZ" else map(bytes.decode, texts)))

    return Labels(codes, decode, NULL if any(map(_has_nulls, blocks)) else None, ascending=False)


def _read_decimals(blocks: list[Block], layout: str, owner: Exported) -> Values | None:
    """As their unscaled integers, if those fit 64 bits."""
    _, scale, n_bits = map(int, [*layout[2:].split(","), "128"][:3])
    n_words, nulls = max(n_bits // 64, 1), _nulls(blocks)
    words = _items(blocks, np.int32 if n_bits == 32 else np.int64, owner, n_words).reshape(-1, n_words)
    unscaled = converted(words[:, 0], np.int64)
    overflows = (words[:, 1:] != (unscaled >> 63)[:, None]).any(axis=1)
    if (overflows if nulls is None else overflows & ~nulls).any():
        return None
    return Values(
        unscaled, nulls, lambda values: object_array([Decimal(f"{int(n)}E{-scale}") for n in values.tolist()])
    )


def _read_dictionary(schema: Schema, blocks: list[Block], owner: Exported) -> Labels | None:
    """Each block has its own dictionary, which may hold nulls, unused values and repeats."""
    dictionaries = [block.dictionary.contents for block in blocks]
    values = _read_blocks(schema.dictionary.contents, dictionaries, owner)
    if values is None:
        return None
    ends = np.cumsum([dictionary.length for dictionary in dictionaries])
    indices = [Values(_items([block], _NUMBERS[schema.format.decode()], owner), _nulls([block])) for block in blocks]
    return _look_up(indices, as_labels(values), ends.tolist())


def _look_up(indices: list[Values], dictionary: Labels, ends: list[int]) -> Labels:
    """Each block of indices points into its own stretch of `dictionary`."""
    distinct, code_of = np.unique(dictionary.keys, return_inverse=True)
    missing = len(distinct)
    code_of = np.where(dictionary.keys == dictionary.missing, missing, code_of).astype(np.min_scalar_type(missing))
    if len(indices) == 1 and len(distinct) == len(code_of) and missing not in code_of:
        labels = as_labels(indices[0])
        decode = labels.decode
        return Labels(labels.keys, lambda keys: dictionary.decode(dictionary.keys[decode(keys)]), labels.missing, False)
    pieces = []
    for block, start, end in zip(indices, [0, *ends], ends, strict=False):
        codes = np.append(code_of[start:end], code_of.dtype.type(missing)).take(block.array, mode="clip")
        pieces.append(codes if block.mask is None else np.where(block.mask, missing, codes).astype(codes.dtype))
    return Labels(_joined(pieces, code_of.dtype), lambda keys: dictionary.decode(distinct[keys]), missing, False)


def _read_blocks(schema: Schema, blocks: list[Block], owner: Exported) -> Column | None:
    layout, blocks = schema.format.decode(), [block for block in blocks if block.length]
    if schema.dictionary:
        return _read_dictionary(schema, blocks, owner)
    if layout in _STRINGS:
        return _read_strings(blocks, layout, owner)
    if layout.startswith("d:"):
        return _read_decimals(blocks, layout, owner)
    if layout in _NUMBERS:
        values = _items(blocks, _NUMBERS[layout], owner)
    elif layout == "b":
        values = _joined([_bits(block, 1) for block in blocks], bool)
    elif layout == "tdD":
        values = converted(_items(blocks, np.int32, owner), np.int64).view("M8[D]")
    elif layout[:2] in ("ts", "td", "tD"):
        values = _items(blocks, np.int64, owner).view(f"{'m' if layout[1] == 'D' else 'M'}8[{_UNITS[layout[2]]}]")
    else:
        return None
    return Values(values, _nulls(blocks))


def read_arrow(column: Any, as_objects: Callable[[], list[Any]], name: str) -> Column:
    """`as_objects` serves for the types that are not read in place, such as times of day."""
    exported = Exported(column)
    read = _read_blocks(exported.schema, exported.blocks, exported)
    return read_objects(as_objects(), name) if read is None else read
