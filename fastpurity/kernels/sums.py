"""Sums that do not drift.

Rows are counted in int64. Weights are summed in a complex128 that serves as a pair: the real part is the plain sum,
and the imaginary part collects what each addition rounded away. That carries about 30 digits, so a sum can be
subtracted from, and rounds to the same float64 in whatever order it was added up.
"""

from typing import Any

import numpy as np
from numba import types

from ._jit import Array, by_type, kernel, step
from ._machine import least, polynomial, signed

SUM_LANES = 128  # a long sum is split into independent ones, which vectorise
LANE_FLOATS = 2 * SUM_LANES  # their real parts, and then their imaginary parts


@by_type
def add(total: Any, amount: Any) -> Any:
    """`total + amount`, without rounding error where `total` is a pair."""
    if not isinstance(total, types.Complex):
        return lambda total, amount: total + amount

    def add_to_pair(total: Any, amount: Any) -> complex:
        rough = total.real + amount.real
        taken = rough - total.real
        lost = (total.real - (rough - taken)) + (amount.real - taken)
        return complex(rough, total.imag + (lost + amount.imag))

    return add_to_pair


@by_type
def rounded(total: Any) -> Any:
    """A count, a weight or a pair as a float64."""
    if isinstance(total, types.Complex):
        return lambda total: total.real + total.imag
    return lambda total: float(total)


@step
def add_to_lane(lanes: Array, start: int, lane: int, amount: complex) -> None:
    """Add item `start + lane` of a long sum. The first items overwrite the lanes, so those need no clearing."""
    total = add(complex(lanes[lane], lanes[lane + SUM_LANES]), amount) if start else amount
    lanes[lane], lanes[lane + SUM_LANES] = total.real, total.imag


@step
def total_of(lanes: Array, n_items: int) -> complex:
    total = 0j
    for lane in range(least(n_items, SUM_LANES)):
        total = add(total, complex(lanes[lane], lanes[lane + SUM_LANES]))
    return total


@step
def product(first: float, second: float) -> complex:
    """As a pair."""
    rough = first * second
    return complex(rough, polynomial(first, (-rough, second)))


@step
def divided(total: complex, size: float) -> float:
    """A pair over a number, rounded once rather than twice."""
    quotient = total.real / size
    return quotient + (polynomial(-quotient, (total.real, size)) + total.imag) / size


@by_type
def zero_for(weights: Any) -> Any:
    """The zero from which rows with these weights are summed."""
    return (lambda weights: 0) if weights == types.none else (lambda weights: 0j)


@by_type
def weight_of(weights: Any, row: Any) -> Any:
    return (lambda weights, row: 1) if weights == types.none else (lambda weights, row: weights[row])


@by_type
def row_at(rows: Any, position: Any) -> Any:
    """A row number, unsigned so that one comparison checks its range. `None` stands for all rows."""
    if rows == types.none:
        return lambda rows, position: np.uint64(position)
    return lambda rows, position: np.uint64(signed(rows[np.uint64(position)]))


@kernel
def add_into(totals: Array, amounts: Array) -> None:
    for i in range(len(totals)):
        totals[i] = add(totals[i], amounts[i])


@kernel
def add_runs(keys: Array, amounts: Array | None, run_keys: Array, totals: Array) -> int:
    """Sum each run of equal keys into the zeroed `totals`. Returns the number of runs."""
    run = 0
    for i in range(len(keys)):
        run += i > 0 and keys[i] != keys[i - 1]
        run_keys[run] = keys[i]
        totals[run] = add(totals[run], weight_of(amounts, i))
    return run + 1 if len(keys) else 0
