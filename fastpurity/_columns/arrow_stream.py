"""Arrow's C stream interface, through which Polars, PyArrow and pandas hand over their buffers without a copy."""

import ctypes
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_int64, c_void_p
from typing import Any

_Release = CFUNCTYPE(None, c_void_p)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class Schema(Structure):
    pass


class Block(Structure):
    """An `ArrowArray`."""


class _Stream(Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
    )


Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", c_void_p),
    ("dictionary", POINTER(Schema)),
    ("release", _Release),
    ("private_data", c_void_p),
)
Block._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(ctypes.c_size_t)),
    ("children", c_void_p),
    ("dictionary", POINTER(Block)),
    ("release", _Release),
    ("private_data", c_void_p),
)


class Exported:
    """A column's schema and blocks. Their memory is valid for as long as this object lives."""

    def __init__(self, column: Any) -> None:
        self._held: list[tuple[Any, int]] = []
        capsule = column.__arrow_c_stream__()
        self.schema, *self.blocks = self._read(_capsule_pointer(capsule, b"arrow_array_stream"))

    def _read(self, address: int) -> Iterator[Any]:
        stream = _Stream.from_address(address)
        item: Any = Schema()
        fetch = stream.get_schema
        while True:
            if fetch(address, ctypes.addressof(item)):
                raise ValueError(f"the Arrow stream failed: {stream.get_last_error(address)!r}")
            if not item.release:
                return
            self._held.append((item, ctypes.addressof(item)))
            yield item
            item, fetch = Block(), stream.get_next

    def __del__(self) -> None:
        for item, address in self._held:
            item.release(address)
