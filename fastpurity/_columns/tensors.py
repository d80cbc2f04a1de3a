"""Buffers, and the arrays of other libraries, through the protocols that they share."""

import array
import mmap
from functools import lru_cache

import numpy as np

from .._numba.decorators import Array
from .libraries import Foreign, is_a, is_lazy, type_of

HOST = "cpu"  # the array API has no test for the host, but every library has this in its name

_BUFFERS = (bytes, bytearray, memoryview, mmap.mmap, array.array)
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__dlpack__")
_FRAME_PROTOCOLS = ("columns", "hasnans", "isna", "__arrow_c_array__", "__arrow_c_stream__")


@lru_cache(1024)
def is_tensor_type(kind: type) -> bool:
    """Whether it is a buffer or an array, and neither NumPy's own nor a data frame or its column."""
    is_frame = any(hasattr(kind, name) for name in _FRAME_PROTOCOLS) and not hasattr(kind, "dims")  # as xarray has
    if is_frame or issubclass(kind, np.ndarray | np.generic):
        return False
    return issubclass(kind, _BUFFERS) or any(hasattr(kind, name) for name in _ARRAY_PROTOCOLS)


def is_tensor(values: object) -> bool:
    return is_tensor_type(type_of(values)) and not is_lazy(values)


def is_on_device(values: Foreign) -> bool:
    return is_tensor(values) and hasattr(values, "device") and HOST not in str(values.device).lower()


def unwrapped(values: Foreign) -> Foreign:
    """An array without the names or gradients around it, wherever it lies. Anything else comes back as it is."""
    if not is_tensor_type(type_of(values)):
        return values
    if is_a(values, "xarray", "DataArray", "Variable"):
        return values.data
    return values.detach() if is_a(values, "torch", "Tensor") else values


def as_numpy(tensor: Foreign) -> Array:
    """The same memory, unless it is on a device or holds short floats that NumPy lacks, which become float32."""
    if isinstance(tensor, _BUFFERS):
        return np.asarray(memoryview(tensor))
    if is_a(tensor, "torch", "Tensor"):
        is_lacking = str(tensor.dtype).startswith(("torch.bfloat", "torch.float8"))
        return (tensor.detach().float() if is_lacking else tensor).numpy(force=True)
    if is_on_device(tensor) and not is_a(tensor, "jax", "Array"):  # whose shards only `asarray` gathers
        return np.from_dlpack(tensor, device="cpu")
    is_dlpack_only = hasattr(tensor, "__dlpack__") and not hasattr(tensor, "__array__")
    values = np.from_dlpack(tensor) if is_dlpack_only else np.asarray(tensor)
    return values.astype(np.float32) if values.dtype.type.__module__ == "ml_dtypes" else values
