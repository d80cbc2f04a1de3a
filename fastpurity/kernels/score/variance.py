"""Squared error, defined once.

Where the other criteria count each class, this one sums four moments of the labels, which here are residuals: values
less their mean. Any centre gives the same gains, but only one near the mean keeps their digits and a tight bound.
"""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import address_of, array_at, bits_of, float_of, greater, stack_array, window
from ..base.rows import OptionalArray, weight_of
from ..base.sums import LANE_FLOATS, SUM_LANES, Sum, add, rounded
from .criteria import ROUNDING, SQUARED_ERROR, TINY, Parent, describe, gain_from, unit_for

TOTAL_WEIGHT, ABOVE, BELOW, SQUARED = range(4)  # w; w * r where r > 0; -w * r where r < 0; w * r^2
N_MOMENTS = 4


@by_type
def add_row(counts: types.Type, label: types.Type, weight: types.Type) -> Body:
    """Add a row to its class's count or, where its label is a float, to the moments."""

    def to_class(counts: Array, label: int, weight: float) -> None:
        counts[label] = add(counts[label], weight)

    def to_moments(counts: Array, label: float, weight: float) -> None:
        side, amount = np.uint64(ABOVE + (label < 0)), weight * math.fabs(label)
        counts[TOTAL_WEIGHT], counts[side] = add(counts[TOTAL_WEIGHT], weight), add(counts[side], amount)
        counts[SQUARED] = add(counts[SQUARED], amount * math.fabs(label))

    return to_moments if isinstance(label, types.Float) else to_class


@step
def residual_sum(moments: Array) -> Sum:
    return add(moments[ABOVE], -moments[BELOW])


@step
def describe_sums(totals: Array, criterion: int) -> Parent:
    """`describe` for class counts or for moments."""
    if criterion != SQUARED_ERROR:
        return describe(totals, criterion)
    weight = greater(rounded(totals[TOTAL_WEIGHT]), TINY)
    mean, unit = rounded(residual_sum(totals)) / weight, unit_for(weight)
    variance = gain_from(rounded(totals[SQUARED]) / weight, mean * mean)
    return Parent(criterion, -1, unit, weight * unit, variance)


@step
def variance_gain(parent: Parent, left_weight: float, left_sum: float, right_weight: float, right_sum: float) -> float:
    """The variance between the branches. Both sides are given, since a light one would drown in a subtraction."""
    gap = left_sum / greater(left_weight, TINY) - right_sum / greater(right_weight, TINY)
    scale = parent.unit / parent.size
    gain = (left_weight * scale * gap) * (right_weight * scale * gap)
    return gain if gain > ROUNDING * parent.impurity else 0.0


@kernel
def summarise_values(values: Array, weights: OptionalArray, origin: float) -> tuple[float, float, float]:
    """The weight, and the weighted sum and greatest absolute value of the distances from `origin`."""
    lanes, widest = array_at(address_of(stack_array(LANE_FLOATS, np.float64)), (2, SUM_LANES), np.float64), 0
    for i in range(SUM_LANES):
        lanes[0, i] = lanes[1, i] = 0.0
    for start in range(0, len(values), SUM_LANES):
        block, amounts = window(values, start, start + SUM_LANES), window(weights, start, start + SUM_LANES)
        for i in range(len(block)):
            lanes[0, i] += weight_of(amounts, i)
            lanes[1, i] += weight_of(amounts, i) * (block[i] - origin)
            widest = greater(widest, bits_of(math.fabs(block[i] - origin)))  # as integers, which vectorise
    weight = total = 0.0
    for i in range(SUM_LANES):
        weight, total = weight + lanes[0, i], total + lanes[1, i]
    return weight, total, float_of(widest)


@kernel
def write_residuals(values: Array, centre: float, scale: float, out: Array) -> None:
    for i in range(len(values)):
        out[i] = (values[i] - centre) * scale


@kernel
def sum_moments(buckets: OptionalArray, residuals: Array, weights: OptionalArray, moments: Array) -> None:
    """Add each row to `moments[bucket]`, or with no buckets to `moments[0]`."""
    for i in range(len(residuals)):
        add_row(moments[0 if buckets is None else buckets[i]], residuals[i], weight_of(weights, i))
