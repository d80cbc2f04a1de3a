"""NumPy vectors, masked or not."""

import numpy as np
import numpy.ma  # NumPy would import it during some first call, which a fork could interrupt

from .._arrays.hashing import hash_items
from .._numba.decorators import Array
from ..kernels.encode.hash_table import ADDRESS, NULL
from .kinds import Column, Labels, Values
from .objects import read_objects


def _read_strings(values: Array, mask: Array | None) -> Labels:
    codes, entries = hash_items(values)
    if mask is not None:
        codes[mask] = NULL

    def decode(keys: Array) -> Array:
        offsets = entries[keys, ADDRESS].view(np.int64) - values.ctypes.data
        return values[offsets // (values.strides[0] or 1)]

    return Labels(codes, decode, None if mask is None else NULL, ascending=False)


def read_vector(values: Array, name: str) -> Column:
    """`values` is one-dimensional, and may be of any subclass."""
    mask = None
    if type(values) is not np.ndarray:
        if hasattr(values, "mask") and np.ma.isMaskedArray(values) and values.recordmask.any():
            mask = np.asarray(values.recordmask)
        values = np.asarray(values)
    kind = values.dtype.kind
    if kind in "iufbmM":
        return Values(values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("=")), mask)
    if kind in "US":
        return _read_strings(values, mask)
    items = values.tolist()
    if mask is not None:
        items = [None if masked else item for item, masked in zip(items, mask.tolist(), strict=True)]
    return read_objects(items, name)
