"""The best cut of a column so far, and what a cut needs to be admissible."""

import math
from typing import NamedTuple

from ..._numba.decorators import step
from ..._numba.intrinsics import greater, lesser


class Limits(NamedTuple):
    n_rows: int
    weight: float
    min_rows: int
    min_weight: float
    band: float  # of ties, in units of score


class Standing(NamedTuple):
    """A score is a gain times a constant of the node. Rows whose keys are at least `cut` go right."""

    bar: float  # no cut that scores less is of interest
    score: float
    cut: int  # -1 until there is one
    right_weight: float


@step
def no_cut(bar: float) -> Standing:
    return Standing(bar, -math.inf, -1, 0.0)


@step
def offered(best: Standing, limits: Limits, score: float, cut: int, right_rows: int, right_weight: float) -> Standing:
    """For a cut that reaches the bar. Of tied ones, the lowest stays."""
    n_rows, weight, min_rows, min_weight, band = limits
    is_admissible = (
        lesser(right_rows, n_rows - right_rows) >= min_rows
        and lesser(right_weight, weight - right_weight) >= min_weight
    )
    if not (is_admissible and (score > best.score + band or cut < best.cut)):
        return best
    score = greater(score, best.score)
    return Standing(greater(score - band, best.bar), score, cut, right_weight)
