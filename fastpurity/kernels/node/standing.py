"""The best cut of a column so far, and what a cut needs to be admissible."""

import math
from typing import NamedTuple

from ..._numba.decorators import step
from ..._numba.intrinsics import greater, lesser
from ..score.criteria import ROUNDING, TIE_BAND, TINY
from ..split.nodes import Rule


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
def limits_for(rule: Rule, n_rows: int, weight: float, unit: float, top_score: float) -> Limits:
    """`weight` is the node's, times `unit`. A perfect cut would have `top_score`."""
    min_weight = greater(rule.min_leaf_weight * unit - ROUNDING * weight, TINY)
    return Limits(n_rows, weight, lesser(rule.min_leaf_rows, n_rows), min_weight, TIE_BAND * top_score)


@step
def preferred(best: Standing, limits: Limits, score: float, cut: int, right_weight: float) -> Standing:
    """For an admissible cut. Of tied ones, the lowest stays."""
    if not (score >= best.bar and (score > best.score + limits.band or cut < best.cut)):
        return best
    score = greater(score, best.score)
    return Standing(greater(score - limits.band, best.bar), score, cut, right_weight)


@step
def is_admissible(limits: Limits, right_rows: int, right_weight: float) -> bool:
    """Of one cut, or of a vector of them."""
    has_rows = (right_rows >= limits.min_rows) & (limits.n_rows - right_rows >= limits.min_rows)
    return has_rows & (right_weight >= limits.min_weight) & (limits.weight - right_weight >= limits.min_weight)


@step
def offered(best: Standing, limits: Limits, score: float, cut: int, right_rows: int, right_weight: float) -> Standing:
    return (
        preferred(best, limits, score, cut, right_weight) if is_admissible(limits, right_rows, right_weight) else best
    )
