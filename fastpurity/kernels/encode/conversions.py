"""Floats as keys, masks as fillers, and the check of weights."""

import math

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import bits_of, greater, lesser, window
from ..base.values import Value

NO_CODE = -(1 << 15)
_CHECKED_ROWS = 1 << 10


@kernel
def narrow_floats(values: Array, codes: Array) -> tuple[bool, Value, Value]:
    """Write floats as int16, with NO_CODE for NaN. Returns whether all were whole numbers that fit, and the extremes.

    The greatest int16 is left free.
    """
    fits, low, high = True, np.int32(0), np.int32(NO_CODE)
    for start in range(0, len(values), _CHECKED_ROWS):
        block, out = window(values, start, start + _CHECKED_ROWS), window(codes, start, len(codes))
        for i in range(len(block)):
            out[i] = code = np.int32(lesser(greater(block[i], NO_CODE), -NO_CODE - 2))
            fits &= ((code == block[i]) & (code != NO_CODE)) | (block[i] != block[i])
            low, high = lesser(low, code), greater(high, code)
        if not fits:
            break
    return fits, low, high


@kernel
def fill_no_code(codes: Array, filler: int) -> None:
    for i in range(len(codes)):
        codes[i] = np.int16(filler) if codes[i] == NO_CODE else codes[i]


@kernel
def canonical_floats(values: Array, out: Array) -> bool:
    """Copy with one zero and one NaN, so that equal bits mean equal labels. Returns whether any has a fraction."""
    fractional = False
    for i in range(len(values)):
        out[i] = values[i] + 0.0 if values[i] == values[i] else math.nan
        fractional |= np.floor(values[i]) < values[i]
    return fractional


@kernel
def check_weights(weights: Array) -> tuple[bool, bool, bool]:
    """Whether any weight is invalid, is zero, and is so large that a sum of them could overflow."""
    least, greatest = np.uint32(1), np.uint32(0)
    for i in range(len(weights)):
        bits = bits_of(weights[i] + 0.0)
        least, greatest = lesser(least, bits | bits >> 32), greater(greatest, bits >> 32)  # 32 bits vectorise best
    sign_and_exponent = int(greatest >> 20)
    return sign_and_exponent >= 2047, bool(least == 0), sign_and_exponent >= 1023 + 960


@kernel
def fill_masked(values: Array, mask: Array, filler: Value, out: Array) -> None:
    for i in range(len(values)):
        out[i] = filler if mask[i] else values[i]
