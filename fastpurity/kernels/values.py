"""Feature values: floats, integers, dates and durations. NaN and NaT, which differ from themselves, are missing."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ._jit import Array, by_type, intrinsic, kernel
from ._machine import WORD, least, most, window

LOWEST_KEY, HIGHEST_KEY = -(1 << 63), (1 << 63) - 1
NO_CODE = -(1 << 15)
_CHECKED_ROWS = 1 << 10


def _mirrored(builder: Any, bits: Any) -> Any:
    """Sign and magnitude as two's complement, or the other way round."""
    negated = builder.sub(bits.type(-1 << bits.type.width - 1), bits)
    return builder.select(builder.icmp_signed("<", bits, bits.type(0)), negated, bits)


@intrinsic
def order_key(_: Any, value: Any) -> Any:
    """An int64 that orders as the value does. The two float zeros share one."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if isinstance(value, types.Float):
            return builder.sext(_mirrored(builder, builder.bitcast(arguments[0], ir.IntType(value.bitwidth))), WORD)
        if value == types.uint64:
            return builder.xor(arguments[0], WORD(LOWEST_KEY))
        return (
            context.cast(builder, arguments[0], value, types.int64) if value in types.integer_domain else arguments[0]
        )

    return types.int64(value), generate


@intrinsic
def value_of(_: Any, key: Any, like: Any) -> Any:
    """The inverse of `order_key`, in the type of the array `like`."""
    kind = like.dtype

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        word = builder.trunc(arguments[0], ir.IntType(getattr(kind, "bitwidth", 64)))
        if isinstance(kind, types.Float):
            return builder.bitcast(_mirrored(builder, word), context.get_value_type(kind))
        return builder.xor(word, WORD(LOWEST_KEY)) if kind == types.uint64 else word

    return kind(types.int64, like), generate


@intrinsic
def _floored_mean(_: Any, below: Any, above: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        halve = builder.ashr if getattr(below, "signed", True) else builder.lshr
        return builder.add(builder.and_(*arguments), halve(builder.xor(*arguments), arguments[0].type(1)))

    return below(below, below), generate


@by_type
def midpoint(below: Any, above: Any) -> Any:
    """The threshold between two values: a float64 for floats, and otherwise floored in their own type."""
    if not isinstance(below, types.Float):
        return lambda below, above: _floored_mean(below, above)
    own_type = below

    def between_floats(below: Any, above: Any) -> float:
        low, high = np.float64(below), np.float64(above)
        middle = (low + high) * 0.5
        middle = middle if math.fabs(middle) < math.inf else low * 0.5 + high * 0.5
        return middle if own_type(middle) < above else low

    return between_floats


@by_type
def roughly(value: Any) -> Any:
    """A float64 that never decreases as the value grows."""
    if isinstance(value, types.Float):
        return lambda value: np.float64(value)
    return lambda value: np.float64(order_key(value))


@kernel
def count_steps(values: Array) -> tuple[int, int]:
    """How many values are above the one before, and how many are out of ascending order with the missing last."""
    earlier, later = values[:-1], values[1:]
    rises = disorders = 0
    for i in range(len(later)):
        rises += earlier[i] < later[i]
        disorders += (later[i] == later[i]) & (not earlier[i] <= later[i])
    return rises, disorders


@kernel
def narrow_floats(values: Array, codes: Array) -> tuple[bool, Any, Any]:
    """Write floats as int16, with NO_CODE for NaN. Returns whether all were whole numbers that fit, and the extremes.

    The greatest int16 is left free.
    """
    fits, low, high = True, np.int32(0), np.int32(NO_CODE)
    for start in range(0, len(values), _CHECKED_ROWS):
        block, out = window(values, start, start + _CHECKED_ROWS), window(codes, start, len(codes))
        for i in range(len(block)):
            out[i] = code = np.int32(least(most(block[i], NO_CODE), -NO_CODE - 2))
            fits &= ((code == block[i]) & (code != NO_CODE)) | (block[i] != block[i])
            low, high = least(low, code), most(high, code)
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
def check_weights(weights: Array) -> tuple[int, int, int]:
    """How many weights are invalid, zero, and so large that a sum of them could overflow."""
    invalid = zero = huge = 0
    for i in range(len(weights)):
        invalid += not (weights[i] >= 0) & (weights[i] < math.inf)
        zero += weights[i] == 0
        huge += weights[i] > 2.0**960
    return invalid, zero, huge


@kernel
def fill_masked(values: Array, mask: Array, filler: Any, out: Array) -> None:
    for i in range(len(values)):
        out[i] = filler if mask[i] else values[i]


@kernel
def midpoints(below: Array, above: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = midpoint(below[i], above[i])
