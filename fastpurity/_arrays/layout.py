"""Arrays in the one form that the kernels are compiled for."""

from types import SimpleNamespace

import numpy as np
from numpy.typing import DTypeLike

from .._numba.decorators import Array
from ..kernels.base.rows import OptionalArray
from ..kernels.count.counters import extent
from .threads import over_rows
from .tuning import THREAD_ROWS


def memory_at(address: int, size: int, dtype: DTypeLike, owner: object) -> Array:
    """An array over memory that `owner` keeps alive."""
    interface = {"data": (address, False), "shape": (size,), "typestr": np.dtype(dtype).str, "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def contiguous(array: Array) -> Array:
    """A vector as contiguous and aligned, so that a kernel compiles once for its dtype."""
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else converted(array, array.dtype)


def converted(array: Array, dtype: DTypeLike) -> Array:
    """`array.astype(dtype)` on all cores."""
    if len(array) <= THREAD_ROWS:
        return array.astype(dtype)
    out = np.empty(len(array), dtype)
    over_rows(lambda rows: np.copyto(out[rows], array[rows], "unsafe"), len(array))
    return out


def key_range(keys: Array) -> tuple[int, int]:
    """The least and the greatest of one or more integers."""
    if len(keys) <= THREAD_ROWS:
        return extent(contiguous(keys))
    lows, highs = zip(*over_rows(lambda rows: extent(contiguous(keys[rows])), len(keys)), strict=True)
    return min(lows), max(highs)


def as_int64(key: int) -> int:
    """The same 64 bits, signed, as kernels take a key of any integer type."""
    return key - (1 << 64) if key >> 63 > 0 else key


def optional_rows(array: Array | None, rows: Array | slice) -> OptionalArray:
    return None if array is None else array[rows]
