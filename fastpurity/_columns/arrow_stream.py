"""Arrow's C stream interface, through which Polars, PyArrow and pandas hand over their buffers without a copy."""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_int64, c_void_p
from typing import NamedTuple, cast

from .libraries import Foreign, is_a

_ORDERED_FLAG = 1
_Release = CFUNCTYPE(None, c_void_p)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Schema(Structure):
    pass


class _Array(Structure):
    pass


class _Stream(Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
    )


_Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(_Schema))),
    ("dictionary", POINTER(_Schema)),
    ("release", _Release),
    ("private_data", c_void_p),
)
_Array._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(ctypes.c_size_t)),
    ("children", POINTER(POINTER(_Array))),
    ("dictionary", POINTER(_Array)),
    ("release", _Release),
    ("private_data", c_void_p),
)


class Field(NamedTuple):
    """A column's type."""

    layout: str  # Arrow's format string
    name: str
    metadata: dict[bytes, bytes]
    is_ordered: bool
    dictionary: "Field | None"
    children: "list[Field]"


class Block(NamedTuple):
    """Some rows of a column. `buffers` are addresses, which `owner` keeps valid."""

    length: int
    offset: int
    has_nulls: bool
    buffers: list[int]
    dictionary: "Block | None"
    children: "list[Block]"
    owner: object


class Stream(NamedTuple):
    field: Field
    blocks: list[Block]

    def child(self, position: int) -> "Stream":
        """A column of a table."""
        pairs = ((rows, rows.children[position]) for rows in self.blocks)
        blocks = [child._replace(length=rows.length, offset=rows.offset + child.offset) for rows, child in pairs]
        return Stream(self.field.children[position], blocks)


class _Owner:
    """Releases an exported structure once nothing refers to it."""

    def __init__(self, exported: Structure) -> None:
        self.exported, self.address = exported, ctypes.addressof(exported)

    def __del__(self) -> None:
        if self.exported.release:
            self.exported.release(self.address)


def _metadata_at(address: int | None) -> dict[bytes, bytes]:
    """A number of pairs, and then each key and value after its length."""
    if not address:
        return {}
    texts, at = [], address + 4
    for _ in range(2 * ctypes.c_int32.from_address(address).value):
        texts.append(ctypes.string_at(at + 4, ctypes.c_int32.from_address(at).value))
        at += 4 + len(texts[-1])
    return dict(zip(texts[::2], texts[1::2], strict=True))


def _field_of(schema: _Schema) -> Field:
    dictionary = _field_of(schema.dictionary.contents) if schema.dictionary else None
    children = (
        [_field_of(child.contents) for child in schema.children[: schema.n_children]] if schema.n_children else []
    )
    name, is_ordered = (schema.name or b"").decode(), bool(schema.flags & _ORDERED_FLAG)
    return Field(schema.format.decode(), name, _metadata_at(schema.metadata), is_ordered, dictionary, children)


def _block_of(array: _Array, owner: _Owner) -> Block:
    dictionary = _block_of(array.dictionary.contents, owner) if array.dictionary else None
    children = (
        [_block_of(child.contents, owner) for child in array.children[: array.n_children]] if array.n_children else []
    )
    buffers = array.buffers[: array.n_buffers]
    has_nulls = bool(array.null_count and buffers and buffers[0])
    return Block(array.length, array.offset, has_nulls, buffers, dictionary, children, owner)


def export(values: Foreign) -> Stream:
    """Read the whole stream of anything that has `__arrow_c_stream__`."""
    capsule = values.__arrow_c_stream__()
    address = _capsule_pointer(capsule, b"arrow_array_stream")
    stream = _Stream.from_address(address)

    def fetched(fetch: Callable[[int, int], int], owner: _Owner) -> _Owner:
        if fetch(address, owner.address):
            advice = "; Polars 1.33.1 or later is needed" * is_a(values, "polars", "Series")
            raise ValueError(f"the Arrow stream failed: {stream.get_last_error(address)!r}{advice}")
        return owner

    schema, blocks = _Schema(), []
    schema_owner = fetched(stream.get_schema, _Owner(schema))
    while (owner := fetched(stream.get_next, _Owner(array := _Array()))).exported.release:
        blocks.append(_block_of(array, owner))
    return Stream(_field_of(cast(_Schema, schema_owner.exported)), blocks)
