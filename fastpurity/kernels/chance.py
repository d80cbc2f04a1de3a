"""The conditional entropy to expect when labels are shuffled."""

import math
from typing import NamedTuple

from ._jit import Array, kernel, step
from ._machine import least, most
from .criteria import ENTROPY, share
from .sums import add, rounded

_SERIES_VARIANCE = 400.0
_NEGLIGIBLE = 1e-14


class Chance(NamedTuple):
    """The labels that are shuffled: `n` rows, with `n_classes[j]` classes of size `class_sizes[j]`."""

    class_sizes: Array
    n_classes: Array
    n: float
    memo: Array  # the expected entropy in a level of each size, or 0; threads that share it write equal values


@step
def _expected_share(drawn: float, marked: float, n: float) -> float:
    """The mean of a class's `share` in a level, when its count there is hypergeometric."""
    mean, p, unseen = drawn * marked / n, marked / n, (n - drawn) / n
    variance = mean * (1 - p) * unseen * n / most(n - 1, 1.0)
    if variance >= _SERIES_VARIANCE:
        # Taylor's series of x*ln(x) to the sixth central moment; the higher ones take their leading terms.
        third = variance * (n - 2 * marked) * (n - 2 * drawn) / (n * (n - 2))
        both = drawn * (n - drawn) * marked * (n - marked)
        skews = n * (n + 1) - 6 * drawn * (n - drawn) - 6 * marked * (n - marked)
        fourth = 3 * variance**2 + variance * (skews + 6 * both * (5 * n - 6) / (n * n * (n - 1))) / ((n - 2) * (n - 3))
        fifth, sixth = 10 * variance * third, 15 * variance * variance * variance
        loss = (
            variance / 2 - (third / 6 - (fourth / 12 - (fifth / 20 - sixth / 30 / mean) / mean) / mean) / mean
        ) / mean
        return share(mean, drawn - mean, ENTROPY) - loss / math.log(2)

    mode = math.floor((drawn + 1) * (marked + 1) / (n + 2))
    count = least(most(float(mode), drawn + marked - n), least(drawn, marked))
    total, expected = 1.0, share(count, drawn - count, ENTROPY)
    for direction in (1.0, -1.0):
        x, odds = count, 1.0
        while odds > _NEGLIGIBLE:
            lower = x if direction > 0 else x - 1
            rising, falling = (drawn - lower) * (marked - lower), (lower + 1) * (n - drawn - marked + lower + 1)
            odds *= rising / falling if direction > 0 else falling / rising
            x += direction
            total, expected = total + odds, expected + odds * share(x, drawn - x, ENTROPY)
    return expected / total


@step
def _expected_entropy(level_size: int, chance: Chance) -> float:
    remembered = level_size < len(chance.memo)
    if level_size < 2 or (remembered and chance.memo[level_size]):
        return chance.memo[level_size]
    mass = 0j
    for j in range(len(chance.class_sizes)):
        mass = add(mass, chance.n_classes[j] * _expected_share(float(level_size), chance.class_sizes[j], chance.n))
    if remembered:
        chance.memo[level_size] = rounded(mass) / level_size
    return rounded(mass) / level_size


@kernel
def expected_conditional_entropy(level_sizes: Array, level_squares: Array, chance: Chance) -> float:
    """Each level acts as a draw of its effective size from the labels; fractional sizes are interpolated."""
    entropy = total = 0j
    for level in range(len(level_sizes)):
        weight = rounded(level_sizes[level])
        size = least(most(weight / rounded(level_squares[level]) * weight, 1.0), chance.n) if weight else 1.0
        whole = int(size)
        expected = 0.0
        for up in range(1 + (size > whole)):
            part = (size - whole) * (whole + 1) / size  # linear in 1 / size, as the bias is
            expected += (part if up else 1 - part) * _expected_entropy(whole + up, chance)
        entropy, total = add(entropy, weight * expected), add(total, weight)
    return rounded(entropy) / rounded(total)
