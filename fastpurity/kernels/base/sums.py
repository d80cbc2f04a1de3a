"""Sums that do not drift.

Rows are counted in int64, and weights are added up in a compensated `Sum`: the plain sum, and what each addition
rounded away. That carries about 30 digits, so a sum can be subtracted from, and rounds to the same float64 in whatever
order it was added up.

A `Sum` is stored as a complex128, the one pair of floats that NumPy and Numba both hold in arrays and registers. Only
this module looks inside one.
"""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import bits_of, float_of, greater, lesser, polynomial, signed

Sum = complex
SUM = np.complex128
EMPTY_SUM = 0j

SUM_LANES = 128  # a long sum is split into independent ones, which vectorise
LANE_FLOATS = 2 * SUM_LANES  # their plain sums, and then their compensations


@by_type
def add(total: types.Type, amount: types.Type) -> Body:
    """`total + amount`, without rounding error where `total` is a `Sum`."""
    if not isinstance(total, types.Complex):
        return lambda total, amount: total + amount

    def compensated(total: Sum, amount: Sum) -> Sum:  # Knuth's two-sum
        rough = total.real + amount.real
        taken = rough - total.real
        lost = (total.real - (rough - taken)) + (amount.real - taken)
        return complex(rough, total.imag + (lost + amount.imag))

    return compensated


@by_type
def rounded(total: types.Type) -> Body:
    """A count, a weight or a `Sum` as a float64."""
    if isinstance(total, types.Complex):
        return lambda total: total.real + total.imag
    return lambda total: float(total)


@step
def without(total: Sum, amount: float) -> float:
    """`total - amount`, exact to the last digits even where `amount` is nearly all of it."""
    return (total.real - amount) + total.imag


@step
def add_to_lane(lanes: Array, start: int, lane: int, amount: Sum) -> None:
    """Add item `start + lane` of a long sum. The first items overwrite the lanes, so those need no clearing."""
    total = add(complex(lanes[lane], lanes[lane + SUM_LANES]), amount) if start else amount
    lanes[lane], lanes[lane + SUM_LANES] = total.real, total.imag


@step
def total_of(lanes: Array, n_items: int) -> Sum:
    total = EMPTY_SUM
    for lane in range(lesser(n_items, SUM_LANES)):
        total = add(total, complex(lanes[lane], lanes[lane + SUM_LANES]))
    return total


@step
def product(first: float, second: float) -> Sum:
    rough = first * second
    return complex(rough, polynomial(first, (-rough, second)))


@step
def divided(total: Sum, size: float) -> float:
    """Rounded once rather than twice."""
    quotient = total.real / size
    return quotient + (polynomial(-quotient, (total.real, size)) + total.imag) / size


@step
def exact_ceiling(weights: Array, n_bits: int) -> float:
    """What `parts_of` needs so that up to `2^n_bits` of these weights add up exactly, or 0 if they differ too much."""
    least, greatest = np.uint32(2047), np.uint32(0)  # exponents, in 32 bits since those vectorise best
    for i in range(len(weights)):
        bits = np.uint64(bits_of(math.fabs(np.float64(weights[i]))))
        least = lesser(least, bits - np.uint64(1) >> np.uint64(52))  # 0 wraps round, and so is never the least
        greatest = greater(greatest, bits >> np.uint64(52))
    low, high = signed(least), signed(greatest)
    return 1.5 * float_of(high + n_bits << 52) if high - low <= 54 - 2 * n_bits and high < 2000 else 0.0


@step
def parts_of(weight: float, ceiling: float) -> tuple[float, float]:
    """A multiple of the ceiling's last digit, and the rest."""
    coarse = (weight + ceiling) - ceiling
    return coarse, weight - coarse


@kernel
def add_into(totals: Array, amounts: Array) -> None:
    for i in range(len(totals)):
        totals[i] = add(totals[i], amounts[i])


def sum_type(weights: Array | None) -> type[np.number]:
    """To count rows or whole weights in, or to sum other weights in."""
    return np.int64 if weights is None or weights.dtype.kind == "i" else SUM


def new_sums(shape: int | tuple[int, ...], weights: Array | None) -> Array:
    return np.zeros(shape, sum_type(weights))


def rounded_sums(sums: Array) -> Array:
    """Counts as they are, and each `Sum` as a float."""
    return sums.real + sums.imag if sums.dtype.kind == "c" else sums
