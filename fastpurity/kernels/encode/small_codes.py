"""Small codes for integer keys."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import distance, greater, is_outside, lesser, signed, stack_array, window
from ..count.counters import BYTE_CODES, read_ahead
from ..count.few import offset_keys

_STRIDE, _LOOK = 128, 512  # rows between two looks at whether to stop


@kernel
def encode_few(keys: Array, codes: Array, present: Array) -> int:
    """Number the keys that occur, in ascending order. Returns how many, or 0 if they lie far apart."""
    low, size = offset_keys(keys, codes)
    if size > BYTE_CODES:
        return 0
    code_of, start, n_present = stack_array(BYTE_CODES, np.uint8), 0, 0
    for offset in range(size):
        code_of[offset] = 0
    while start < len(codes) and n_present < size:  # without gaps, the offsets are the codes
        for row in range(start, lesser(start + _LOOK, len(codes))):
            code_of[codes[np.uint64(row)]] = 1
        start, n_present = start + _LOOK, 0
        for offset in range(size):
            n_present += code_of[offset]
    n_present = 0
    for offset in range(size):
        is_present, code_of[offset], present[n_present] = code_of[offset], n_present, signed(low) + offset
        n_present += is_present
    for row in range(len(codes) if n_present < size else 0):
        codes[row] = code_of[codes[row]]
    return n_present


@kernel
def sample_keys(keys: Array, stride: int, present: Array) -> int:
    """List the distinct ones of `keys[::stride]` in ascending order. Returns how many, or 0 if they do not fit."""
    n_present = 0
    for row in range(0, len(keys), stride):
        is_known = False
        for i in range(n_present):
            is_known |= present[i] == keys[row]
        if not is_known:
            if n_present == len(present):
                return 0
            place, n_present = n_present, n_present + 1
            while place and present[place - 1] > keys[row]:
                present[place], place = present[place - 1], place - 1
            present[place] = keys[row]
    return n_present


@step
def _match_rows(keys: Array, start: int, n_rows: int, present: Array, codes: Array) -> bool:
    found, strays = stack_array(_STRIDE, np.uint64), np.uint64(0)
    for i in range(n_rows):
        found[i] = BYTE_CODES
    for code in range(len(present)):
        key = present[code]
        for i in range(n_rows):
            found[i] = np.uint64(code) if keys[np.uint64(start + i)] == key else found[i]
    for i in range(n_rows):
        codes[np.uint64(start + i)], strays = found[i], strays | found[i]
    return signed(strays) < BYTE_CODES


@kernel
def match_keys(keys: Array, present: Array, codes: Array) -> bool:
    """Write each key's position among a few, by comparing whole vectors. Returns whether all are among them."""
    for start in range(0, len(keys) - _STRIDE + 1, _STRIDE):
        read_ahead(keys, start, _STRIDE)
        if not _match_rows(keys, start, _STRIDE, present, codes):
            return False
    return _match_rows(keys, len(keys) & -_STRIDE, len(keys) % _STRIDE, present, codes)


@kernel
def narrow_integers(keys: Array, out: Array) -> int:
    """Write keys as bytes. Returns the greatest, or BYTE_CODES unless all fit."""
    greatest, strays = np.uint8(0), False
    for start in range(0, len(keys), _STRIDE):
        read_ahead(keys, start, _STRIDE)
        block, narrow = window(keys, start, start + _STRIDE), window(out, start, start + _STRIDE)
        for i in range(len(block)):
            narrow[i] = block[i]
            strays |= is_outside(0, BYTE_CODES, block[i])
        for i in range(len(block)):
            greatest = greater(greatest, narrow[i])
    return BYTE_CODES if strays else signed(greatest)


@kernel
def recode(keys: Array, low: int, mapping: Array, out: Array) -> None:
    """`mapping[keys - low]`. A key outside it, which another thread may have written, gets the last code."""
    for i in range(len(keys)):
        out[i] = mapping[lesser(distance(low, keys[i]), np.uint64(len(mapping) - 1))]
