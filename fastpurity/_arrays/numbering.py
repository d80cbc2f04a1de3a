"""Codes from 0, without gaps, for integer keys of any range."""

import numpy as np

from .._numba.decorators import Array
from ..kernels.count.counters import BYTE_CODES
from ..kernels.encode.hash_table import HEAD
from ..kernels.encode.small_codes import encode_few, match_keys, narrow_integers, recode, sample_keys
from .dense import Span, count_dense
from .hashing import hash_items
from .layout import as_int64, contiguous
from .sorting import sort_together
from .threads import over_rows
from .tuning import THREAD_ROWS

_FEW_KEYS = 16  # comparing vectors with each of more is slower than hashing
_FEW_SAMPLE = 1 << 8


def code_type(n_codes: int) -> type:
    return np.uint8 if n_codes <= 256 else np.uint32


def recoded(keys: Array, low: int, mapping: Array) -> Array:
    """`mapping[keys - low]`, for keys known to be in range."""
    codes = np.empty(len(keys), mapping.dtype)
    over_rows(lambda rows: recode(contiguous(keys[rows]), as_int64(low), mapping, codes[rows]), len(keys))
    return codes


def _as_bytes(keys: Array) -> tuple[Array, int]:
    """Small keys as a uint8 copy, so that wide ones are read only once, and their number if a sample shows no gaps.

    Others come back as they are.
    """
    sample, narrow = keys[:: len(keys) // _FEW_SAMPLE | 1].copy(), np.empty(len(keys), np.uint8)
    if narrow_integers(sample, narrow) == BYTE_CODES:
        return keys, 0
    n_seen = int(np.count_nonzero(np.bincount(narrow[: len(sample)])))
    greatest = max(over_rows(lambda rows: narrow_integers(contiguous(keys[rows]), narrow[rows]), len(keys)))
    return (keys, 0) if greatest == BYTE_CODES else (narrow, n_seen if n_seen == greatest + 1 else 0)


def number_few(keys: Array) -> tuple[Array, Array] | None:
    """`number_keys`, if a sample holds all the keys and they are few."""
    keys, present = contiguous(keys), np.empty(_FEW_KEYS, keys.dtype)
    present = present[: sample_keys(keys, len(keys) // _FEW_SAMPLE | 1, present)]
    codes = np.empty(len(keys), np.uint8)
    is_matched = len(present) and all(over_rows(lambda rows: match_keys(keys[rows], present, codes[rows]), len(keys)))
    return (codes, present) if is_matched else None


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Codes from 0 without gaps, in `code_type`, and the ascending keys that they stand for.

    Kernels index by these codes unchecked. They are therefore a copy, and in range even if a thread changes `keys`.
    """
    if not len(keys):
        return np.empty(0, np.uint8), keys
    if len(keys) <= THREAD_ROWS:
        codes, present = np.empty(len(keys), np.uint8), np.empty(256, keys.dtype)
        if n_present := encode_few(contiguous(keys), codes, present):
            return codes, present[:n_present]
        if (few := number_few(keys)) is not None:
            return few

    given, (keys, n_seen) = keys, _as_bytes(keys)
    if n_seen:
        return keys, np.arange(n_seen, dtype=given.dtype)
    table = count_dense(None, keys, None)
    if table is None:
        if (few := number_few(keys)) is not None:
            return few
        codes, entries = hash_items(keys)
        present, order = sort_together(entries[:, HEAD].astype(keys.dtype), np.arange(len(entries)))
        keys, span = codes, Span(0, len(entries))
    else:
        (order,), span = (table.counts > 0).nonzero(), table.classes  # booleans are searched with vectors
        present = (order + as_int64(span.low)).astype(given.dtype, copy=False)
        if keys is not given and present[-1] == len(present) - 1:
            return keys, present
    mapping: Array = np.zeros(span.size, code_type(len(present)))
    mapping[order] = np.arange(len(present))
    return recoded(keys, span.low, mapping), present
