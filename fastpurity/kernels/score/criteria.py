"""Entropy and Gini impurity, each defined once.

The *mass* of a node is its size times its impurity, and is the sum of its classes' `share`. `branch_mass` is that sum
factored so that moving one row changes one `class_term`. It keeps a class with most of the weight (the *major* one)
apart from the others (the *minor* weight), so a nearly pure node's mass is exact relative to itself rather than to 1.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bits_of, float_of, greater, polynomial, stack_array, window
from ..base.sums import (
    EMPTY_SUM,
    LANE_FLOATS,
    SUM_LANES,
    Sum,
    add_to_lane,
    divided,
    product,
    rounded,
    total_of,
    without,
)

ENTROPY = 0
GINI = 1
SQUARED_ERROR = 2
TIE_BAND = 1e-12  # gains this close, relative to the parent's impurity, are tied
ROUNDING = 2.0**-46  # a gain this small, relative to the parent's impurity, is zero

_SIZE = -1
TINY = 1e-300  # stands in for 0 below a division or in a logarithm
_EXPONENT = -1 << 52
# log2((1 + t) / (1 - t)) / t as a polynomial in t^2, fitted at Chebyshev nodes for |t| <= 0.2
_LOG2_SERIES = (
    2.8853900817779268, 0.9617966939259796, 0.577078016345852, 0.4121985869778125,
    0.3205983230217522, 0.26234878414615687, 0.22048958358240045, 0.21818302999367387,
)  # fmt: skip


class Parent(NamedTuple):
    """The node that gains are measured against."""

    criterion: int
    major: int  # the class with over half of the weight, or -1
    unit: float  # a power of two that brings weights near 1, where squares neither overflow nor vanish
    size: float  # the total weight, times `unit`
    impurity: float


@step
def reduce_ratio(top: float, bottom: float, excess: float) -> tuple[float, float]:
    """`top / bottom` as `2^doublings * (1 + tanh) / (1 - tanh)`, with a small `tanh`."""
    top, bottom = greater(top, TINY), greater(bottom, TINY)
    doublings = (bits_of(top) - bits_of(bottom) + (1 << 51)) & _EXPONENT
    bottom = float_of(bits_of(bottom) + doublings)
    return float(np.int32(doublings >> 52)), (excess if doublings == 0 else top - bottom) / (top + bottom)


@step
def log2_reduced(doublings: float, tanh: float) -> float:
    return doublings + tanh * polynomial(tanh * tanh, _LOG2_SERIES)


@step
def log2_ratio(top: float, bottom: float, excess: float) -> float:
    """`log2(top / bottom)`, given `excess = top - bottom`. Exact near 1, finite at 0, and it vectorises."""
    doublings, tanh = reduce_ratio(top, bottom, excess)
    return log2_reduced(doublings, tanh)


@step
def _rarity(own: float, others: float, criterion: int) -> float:
    """Impurity is the mean of this over a node's rows."""
    if criterion == GINI:
        return others / greater(own + others, TINY)
    return log2_ratio(own + others, own, others)


@step
def share(own: float, others: float, criterion: int) -> float:
    """One class's part of a node's mass. It is concave in `(own, others)`."""
    return own * _rarity(own, others, criterion)


@step
def class_term(weight: float, parent_size: float, criterion: int) -> float:
    if criterion == GINI:
        return weight * weight
    return weight * log2_ratio(parent_size, weight, parent_size - weight)


@step
def branch_mass(major: float, minor: float, minor_terms: float, parent_size: float, criterion: int) -> float:
    size = major + minor
    if criterion == GINI:
        return greater(minor * (size + major) - greater(minor_terms, 0.0), 0.0) / greater(size, TINY)
    rescaled = minor_terms - minor * log2_ratio(parent_size, size, parent_size - size)
    return greater(share(major, minor, ENTROPY) + rescaled, 0.0)


@step
def gain_from(impurity: float, remaining: float) -> float:
    gain = impurity - remaining
    return gain if gain > ROUNDING * impurity else 0.0


@step
def share_within(total: Sum, own: float, unit: float, criterion: int) -> Sum:
    """The `share` of a class in a node of size `total`, times `unit`."""
    return product(own * unit, _rarity(own * unit, without(total, own) * unit, criterion))


@step
def unit_for(weight: float) -> float:
    """The power of two that brings a weight to between 1 and 2."""
    return float_of(greater((2046 << 52) - (bits_of(weight) & _EXPONENT), 1 << 52))


@step
def _sum_classes(counts: Array, unit: float, size: Sum, criterion: int) -> Sum:
    """Their shares of a node of that `size` or, for the criterion _SIZE, their weights."""
    lanes = stack_array(LANE_FLOATS, np.float64)
    for start in range(0, len(counts), SUM_LANES):
        block = window(counts, start, start + SUM_LANES)
        for c in range(len(block)):
            own = greater(0.0, rounded(block[c]) * unit)
            add_to_lane(lanes, start, c, Sum(own) if criterion == _SIZE else share_within(size, own, 1.0, criterion))
    return total_of(lanes, len(counts))


@kernel
def describe(counts: Array, criterion: int) -> Parent:
    """Score class counts: integers, floats or sums. Negative ones count as 0."""
    largest = 0
    for c in range(len(counts)):
        largest = greater(largest, bits_of(rounded(counts[c])))  # as integers, which vectorise
    unit = unit_for(float_of(largest))

    size = _sum_classes(counts, unit, EMPTY_SUM, _SIZE)
    total = _sum_classes(counts, unit, size, GINI) if criterion == GINI else _sum_classes(counts, unit, size, ENTROPY)
    major = -1
    if float_of(largest) * unit * 2 > rounded(size):  # so that the order of equal classes cannot matter
        for c in range(len(counts)):
            major = greater(major, c if bits_of(rounded(counts[c])) == largest else -1)
    return Parent(criterion, major, unit, rounded(size), divided(total, greater(rounded(size), TINY)))


@kernel
def impurity_of(counts: Array, criterion: int) -> float:
    """NaN where the counts have no finite, positive total."""
    node = describe(counts, criterion)
    return node.impurity if 0 < node.size < math.inf else math.nan


@kernel
def impurities(counts: Array, starts: Array, criterion: int, out: Array) -> None:
    """Of each `counts[starts[i] : starts[i + 1]]`."""
    for i in range(len(out)):
        out[i] = impurity_of(window(counts, starts[i], starts[i + 1]), criterion)
