"""Scoring a vector of cuts at once, where a column has few keys or the node few rows.

Each row adds itself to the lanes whose cut it reaches. Nothing is sorted, and no branch depends on the data.
"""

import math

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import signed, take
from ..._numba.simd import Vector, count_true, lane_max, lane_min, lane_numbers, lane_sum, load, spread, store, where
from .classes import Classes
from .means import Residuals
from .own_rows import ROW_LANES, are_rows
from .standing import Limits, Standing, is_admissible, offered, preferred

CUT_LANES = 16


@step
def cuts_from(keys: Array, start: int, low: int, high: int, n_rows: int) -> Vector:
    """Every key above `low`, or else the rows' own."""
    return lane_numbers(CUT_LANES) + (low + 1 + start) if high - low < n_rows else load(keys, start, CUT_LANES)


@step
def score_means(keys: Array, cuts: Vector, node: Residuals, limits: Limits) -> tuple[Vector, Vector]:
    """The scores, and the weights on the right."""
    weight = total = spread(0.0, CUT_LANES)
    for i in range(limits.n_rows):
        go_right = keys[i] >= cuts
        weight += where(go_right, spread(node.weights[i], CUT_LANES), 0.0)
        total += where(go_right, spread(node.amounts[i], CUT_LANES), 0.0)
    return total * total / (weight * (limits.weight - weight)), weight


@step
def score_classes(keys: Array, cuts: Vector, node: Classes, limits: Limits, free: Array) -> tuple[Vector, Vector]:
    """The same for Gini. The rows come class by class, so one running sum serves all classes."""
    sums, _ = take(free, len(node.totals) * CUT_LANES, np.float64)
    weight = before = deviation = spread(0.0, CUT_LANES)
    for i in range(limits.n_rows):
        weight += where(keys[i] >= cuts, spread(node.weights[i], CUT_LANES), 0.0)
        store(sums, node.labels[i] * CUT_LANES, weight)
    share = weight * (1 / limits.weight)
    for c in range(len(node.totals)):
        after = load(sums, c * CUT_LANES, CUT_LANES)
        excess = after - before - share * node.totals[c]
        deviation, before = deviation + excess * excess, after
    return deviation * limits.weight / (weight * (limits.weight - weight)), weight


@step
def best_lane(
    keys: Array, cuts: Vector, low: int, high: int, scores: Vector, weights: Vector, limits: Limits, best: Standing
) -> Standing:
    contend = (cuts > low) & (cuts <= high) & (scores >= best.bar)
    if not count_true(contend):
        return best
    n_right = spread(np.uint32(limits.min_rows == 1), CUT_LANES)  # any cut leaves one row on either side
    for i in range(limits.n_rows if limits.min_rows > 1 else 0):
        n_right = where(keys[i] >= cuts, n_right + 1, n_right)
    contend &= is_admissible(limits, n_right, weights)
    if not count_true(contend):
        return best
    score = lane_max(where(contend, scores, -math.inf))
    cut = lane_min(where(contend & (scores >= score - limits.band), cuts, high))
    return preferred(best, limits, score, signed(cut), lane_max(where(cuts == cut, weights, 0.0)))


@step
def search_two_keys(keys: Array, high: int, node: Residuals, limits: Limits, best: Standing) -> Standing:
    """With only one cut, the lanes take rows."""
    weights = amounts = spread(0.0, ROW_LANES)
    n_right = 0
    for start in range(0, limits.n_rows, ROW_LANES):
        go_right = (load(keys, start, ROW_LANES) == high) & are_rows(start, limits.n_rows)
        weights += where(go_right, load(node.weights, start, ROW_LANES), 0.0)
        amounts += where(go_right, load(node.amounts, start, ROW_LANES), 0.0)
        n_right += count_true(go_right)
    weight, total = lane_sum(weights), lane_sum(amounts)
    score = total * total / (weight * (limits.weight - weight))
    return offered(best, limits, score, high, n_right, weight) if score >= best.bar else best
