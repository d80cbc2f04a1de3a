"""Scoring a vector of cuts at once, where a column has few keys or the node few rows.

Each lane has a *top*: the highest key that goes left. A row adds itself to the lanes whose top it exceeds, so nothing
is sorted, and no branch depends on the keys.
"""

import math

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import signed, take
from ..._numba.simd import Vector, count_true, lane_max, lane_min, lane_numbers, lane_sum, load, spread, store, where
from .means import Residuals
from .own_rows import ROW_LANES, are_rows
from .reading import NodeRows
from .standing import Limits, Standing, is_admissible, offered, preferred

CUT_LANES = 16
_NOTHING = -0.0  # adding it changes no bit, so LLVM may skip the lane
_LONG_RUN = 12  # rows to a class, from which a loop for each class repays its mispredicted end


@step
def tops_from(keys: Array, start: int, low: int, high: int, n_rows: int) -> Vector:
    """Every key from `low`, or the rows' own if those are fewer."""
    return lane_numbers(CUT_LANES) + (low + start) if high - low < n_rows else load(keys, start, CUT_LANES)


@step
def _on_right(keys: Array, tops: Vector, amounts: Array, i: int) -> Vector:
    return where(keys[np.uint64(i)] > tops, spread(amounts[np.uint64(i)], CUT_LANES), _NOTHING)


@step
def score_means(keys: Array, tops: Vector, node: NodeRows) -> tuple[Vector, Vector]:
    """The scores, and the weights on the right."""
    weight = total = spread(0.0, CUT_LANES)
    for i in range(node.limits.n_rows):
        weight += _on_right(keys, tops, node.residuals.weights, i)
        total += _on_right(keys, tops, node.residuals.amounts, i)
    return total * total / (weight * (node.limits.weight - weight)), weight


@step
def _sum_classes(keys: Array, tops: Vector, node: NodeRows, sums: Array) -> None:
    """For each class, the weight on the right of it and all classes before it. The rows come class by class."""
    labels, weights, totals, _ = node.classes
    even = odd = spread(0.0, CUT_LANES)
    if node.limits.n_rows <= _LONG_RUN * len(totals):
        for i in range(node.limits.n_rows):
            even += _on_right(keys, tops, weights, i)
            store(sums, labels[i] * CUT_LANES, even)
        return
    row = 0
    for c in range(len(totals)):
        last = signed(node.class_ends[c])
        while row < last:
            even, odd = even + _on_right(keys, tops, weights, row), odd + _on_right(keys, tops, weights, row + 1)
            row += 2
        even, row = even + _on_right(keys, tops, weights, last) * np.float64(row == last), last + 1
        store(sums, c * CUT_LANES, even + odd)


@step
def score_classes(keys: Array, tops: Vector, node: NodeRows, free: Array) -> tuple[Vector, Vector]:
    """Like `score_means`, for Gini."""
    totals, size = node.classes.totals, node.limits.weight
    sums, _ = take(free, len(totals) * CUT_LANES, np.float64)
    _sum_classes(keys, tops, node, sums)
    weight, before = load(sums, len(sums) - CUT_LANES, CUT_LANES), spread(0.0, CUT_LANES)
    share, deviation = weight * (1 / size), before
    for c in range(len(totals)):
        after = load(sums, c * CUT_LANES, CUT_LANES)
        excess = after - before - share * totals[c]
        deviation, before = deviation + excess * excess, after
    return deviation * size / (weight * (size - weight)), weight


@step
def best_lane(
    keys: Array, tops: Vector, high: int, scores: Vector, weights: Vector, limits: Limits, best: Standing
) -> Standing:
    contend = (tops < high) & (scores >= best.bar)
    if not count_true(contend):
        return best
    n_right = spread(np.uint32(limits.min_rows == 1), CUT_LANES)  # any cut leaves one row on either side
    for i in range(limits.n_rows if limits.min_rows > 1 else 0):
        n_right = where(keys[i] > tops, n_right + 1, n_right)
    contend &= is_admissible(limits, n_right, weights)
    if not count_true(contend):
        return best
    score = lane_max(where(contend, scores, -math.inf))
    top = lane_min(where(contend & (scores >= score - limits.band), tops, high))
    return preferred(best, limits, score, signed(top) + 1, lane_max(where(tops == top, weights, 0.0)))


@step
def search_two_keys(keys: Array, high: int, node: Residuals, limits: Limits, best: Standing) -> Standing:
    """With only one cut, the lanes take rows."""
    weights = amounts = spread(0.0, ROW_LANES)
    n_right = 0
    for start in range(0, limits.n_rows, ROW_LANES):
        go_right = load(keys, start, ROW_LANES) == high  # lanes past the rows weigh nothing
        weights += where(go_right, load(node.weights, start, ROW_LANES), _NOTHING)
        amounts += where(go_right, load(node.amounts, start, ROW_LANES), _NOTHING)
        n_right += count_true(go_right & are_rows(start, limits.n_rows))
    weight, total = lane_sum(weights), lane_sum(amounts)
    score = total * total / (weight * (limits.weight - weight))
    return offered(best, limits, score, high, n_right, weight) if score >= best.bar else best
