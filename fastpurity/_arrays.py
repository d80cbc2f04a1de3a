"""Arrays in the one form that the kernels are compiled for."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ._threads import MIN_ROWS, over_rows
from .kernels._jit import Array
from .kernels.counting import extent

__all__ = ["Array"]

_COPIED_SOONER = 1 << 11


def memory_at(address: int, size: int, dtype: Any, owner: object) -> Array:
    """An array over memory that `owner` keeps alive."""
    interface = {"data": (address, False), "shape": (size,), "typestr": np.dtype(dtype).str, "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def plain(array: Array) -> Array:
    """A vector as contiguous, aligned and nominally writable, so that a kernel compiles once for its dtype.

    Long read-only input is aliased, not copied: no kernel writes to its input.
    """
    flags = array.flags
    if flags.carray:
        return array
    if len(array) > _COPIED_SOONER and flags.c_contiguous and flags.aligned:
        return memory_at(array.ctypes.data, len(array), array.dtype, array)
    return converted(array, array.dtype)


def converted(array: Array, dtype: Any) -> Array:
    """`array.astype(dtype)` on all cores."""
    if len(array) <= MIN_ROWS:
        return array.astype(dtype)
    out = np.empty(len(array), dtype)
    over_rows(lambda rows: np.copyto(out[rows], array[rows], "unsafe"), len(array))
    return out


def key_range(keys: Array) -> tuple[int, int]:
    """The least and the greatest of one or more integers."""
    if len(keys) <= MIN_ROWS:
        return extent(plain(keys))
    lows, highs = zip(*over_rows(lambda rows: extent(plain(keys[rows])), len(keys)), strict=True)
    return min(lows), max(highs)


def as_int64(key: int) -> int:
    """The same 64 bits, signed, as kernels take a key of any integer type."""
    return key - (1 << 64) if key >> 63 > 0 else key


def part(array: Array | None, rows: Any) -> Any:
    return None if array is None else array[rows]


def new_sums(shape: Any, weights: Array | None) -> Array:
    """Zeros to count rows in, or pairs to sum weights in."""
    return np.zeros(shape, np.int64 if weights is None or weights.dtype.kind == "i" else np.complex128)


def settled(sums: Array) -> Array:
    """Counts as they are, and pairs as floats."""
    return sums.real + sums.imag if sums.dtype.kind == "c" else sums
