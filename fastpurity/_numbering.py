"""Codes from 0, without gaps, for integer keys of any range."""

from typing import Any

import numpy as np

from ._arrays import Array, as_int64, converted, plain
from ._dense import Span, count_dense, keys_in
from ._hashing import hash_items
from ._sorting import sort_together
from ._threads import over_rows
from .kernels.hashing import HEAD
from .kernels.numbering import encode_few, match_keys, narrow_integers, recode, sample_keys

_SMALL = 1 << 12
_FEW_KEYS = 16
_FEW_SAMPLE = 1 << 8


def code_type(n_codes: int) -> Any:
    return np.uint8 if n_codes <= 256 else np.uint32


def recoded(keys: Array, low: int, mapping: Array) -> Array:
    """`mapping[keys - low]`, for keys known to be in range."""
    codes = np.empty(len(keys), mapping.dtype)
    over_rows(lambda rows: recode(plain(keys[rows]), as_int64(low), mapping, codes[rows]), len(keys))
    return codes


def _as_bytes(keys: Array) -> Array:
    """Small keys as uint8, so that the wide ones are read only once. Others come back as they are."""
    narrow = np.empty(len(keys), np.uint8)
    if keys.itemsize == 1 or not narrow_integers(plain(keys[:: len(keys) // 64 + 1]), narrow):
        return keys
    return narrow if all(over_rows(lambda rows: narrow_integers(plain(keys[rows]), narrow[rows]), len(keys))) else keys


def number_few(keys: Array) -> tuple[Array, Array] | None:
    """`number_keys`, if a sample holds all the keys and they are few."""
    keys, present = plain(keys), np.empty(_FEW_KEYS, keys.dtype)
    present = present[: sample_keys(keys, len(keys) // _FEW_SAMPLE | 1, present)]
    codes = np.empty(len(keys), np.uint8)
    is_matched = len(present) and all(over_rows(lambda rows: match_keys(keys[rows], present, codes[rows]), len(keys)))
    return (codes, present) if is_matched else None


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Codes from 0 without gaps, in `code_type`, and the ascending keys that they stand for."""
    if not len(keys):
        return np.empty(0, np.uint8), keys
    if len(keys) <= _SMALL:
        codes, present = np.empty(len(keys), np.uint8), np.empty(256, keys.dtype)
        if n_present := encode_few(plain(keys), codes, present):
            return codes, present[:n_present]
        if (few := number_few(keys)) is not None:
            return few

    dtype, keys = keys.dtype, _as_bytes(keys)
    table = count_dense(None, keys, None)
    if table is None:
        if (few := number_few(keys)) is not None:
            return few
        codes, entries = hash_items(keys)
        present, order = sort_together(entries[:, HEAD].astype(keys.dtype), np.arange(len(entries)))
        keys, span = codes, Span(0, len(entries))
    else:
        order, span = np.flatnonzero(table.counts), table.classes
        present = keys_in(span, dtype)[order]
        if present[0] == 0 and present[-1] == len(present) - 1:
            wanted = np.dtype(code_type(len(present)))
            return plain(keys).view(wanted) if keys.itemsize == wanted.itemsize else converted(keys, wanted), present
    mapping = np.empty(span.size, code_type(len(present)))
    mapping[order] = np.arange(len(present))
    return recoded(keys, span.low, mapping), present
