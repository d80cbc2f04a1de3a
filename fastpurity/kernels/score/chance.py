"""The conditional entropy to expect when labels are shuffled."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import greater, lesser, stack_array
from ..base.sums import EMPTY_SUM, add, rounded
from .criteria import ENTROPY, share

_SERIES_VARIANCE = 400.0  # from here on, the series is within 1e-9 bits
_NEGLIGIBLE = 1e-14
_TERMS = 16  # at a time, so that their divisions and logarithms vectorise; those past the last count have odds of 0


class Chance(NamedTuple):
    """The `n` rows that are shuffled.

    Where they weigh the same, `n_classes[j]` classes have the size `class_sizes[j]`, and the expectation is exact.
    Otherwise it is interpolated: a level with the log-odds `knots[i]` of holding a row adds `exp(log_gains[i])` bits.
    """

    n: float
    entropy: float
    class_sizes: Array
    n_classes: Array
    knots: Array
    log_gains: Array
    memo: Array  # the expected entropy in a level of each size, or 0; threads that share it write equal values


@step
def _expected_share(drawn: float, marked: float, n: float) -> float:
    """The mean of a class's `share` in a level, when its count there is hypergeometric."""
    mean, p, unseen = drawn * marked / n, marked / n, (n - drawn) / n
    variance = mean * (1 - p) * unseen * n / greater(n - 1, 1.0)
    if variance >= _SERIES_VARIANCE:
        # Taylor's series of x*ln(x) to the sixth central moment; the higher ones take their leading terms.
        third = variance * (n - 2 * marked) * (n - 2 * drawn) / (n * (n - 2))
        both = drawn * (n - drawn) * marked * (n - marked)
        skews = n * (n + 1) - 6 * drawn * (n - drawn) - 6 * marked * (n - marked)
        fourth = 3 * variance * variance + variance * (skews + 6 * both * (5 * n - 6) / (n * n * (n - 1))) / (
            (n - 2) * (n - 3)
        )
        fifth, sixth = 10 * variance * third, 15 * variance * variance * variance
        loss = (
            variance / 2 - (third / 6 - (fourth / 12 - (fifth / 20 - sixth / 30 / mean) / mean) / mean) / mean
        ) / mean
        return share(mean, drawn - mean, ENTROPY) - loss / math.log(2)

    mode = math.floor((drawn + 1) * (marked + 1) / (n + 2))
    count = lesser(greater(float(mode), drawn + marked - n), lesser(drawn, marked))
    total, expected = 1.0, share(count, drawn - count, ENTROPY)
    ratios, shares = stack_array(_TERMS, np.float64), stack_array(_TERMS, np.float64)
    for direction in (1.0, -1.0):
        first, odds = count + direction, 1.0
        while odds > _NEGLIGIBLE:
            for i in range(_TERMS):
                x = first + direction * i
                lower = x - 1 if direction > 0 else x
                rising, falling = (drawn - lower) * (marked - lower), (lower + 1) * (n - drawn - marked + lower + 1)
                ratios[i] = (rising if direction > 0 else falling) / (falling if direction > 0 else rising)
                shares[i] = share(x, drawn - x, ENTROPY)
            for i in range(_TERMS):
                odds *= ratios[i]
                total, expected = total + odds, expected + odds * shares[i]
            first += direction * _TERMS
    return expected / total


@step
def _interpolated_gain(level_size: float, chance: Chance) -> float:
    knots, log_gains, odds = chance.knots, chance.log_gains, math.log(level_size / (chance.n - level_size))
    i = 1
    while i < len(knots) - 1 and knots[i] < odds:
        i += 1
    along = (odds - knots[i - 1]) / (knots[i] - knots[i - 1])
    return math.exp(log_gains[i - 1] + along * (log_gains[i] - log_gains[i - 1]))


@step
def _expected_entropy(level_size: int, chance: Chance) -> float:
    remembered = level_size < len(chance.memo)
    if level_size < 2 or (remembered and chance.memo[level_size]):
        return chance.memo[level_size]
    if len(chance.knots):
        entropy = chance.entropy - _interpolated_gain(float(level_size), chance) * chance.n / level_size
    else:
        mass = EMPTY_SUM
        for j in range(len(chance.class_sizes)):
            mass = add(mass, chance.n_classes[j] * _expected_share(float(level_size), chance.class_sizes[j], chance.n))
        entropy = rounded(mass) / level_size
    if remembered:
        chance.memo[level_size] = entropy
    return entropy


@step
def expected_conditional_entropy(level_rows: Array, chance: Chance) -> float:
    """For two or more levels with these numbers of rows."""
    entropy = EMPTY_SUM
    for level in range(len(level_rows)):
        n_rows = lesser(rounded(level_rows[level]), chance.n - 1)
        entropy = add(entropy, n_rows * _expected_entropy(int(n_rows), chance))
    return rounded(entropy) / chance.n
