"""Scoring a vector of cuts at once, where a column has few keys or the node few rows.

Each lane has a *top*: the highest key that goes left. A row adds itself to the lanes whose top it exceeds, so nothing
is sorted, and no branch depends on the keys.
"""

import math

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import greater, signed, take, window
from ..._numba.simd import (
    Vector,
    cast_lanes,
    count_true,
    lane_max,
    lane_min,
    lane_numbers,
    lane_sum,
    load,
    spread,
    store,
    where,
)
from .means import Residuals
from .own_rows import ROW_LANES, are_rows
from .reading import NodeRows
from .standing import Limits, Standing, is_admissible, offered, preferred

CUT_LANES = 16
_LONG_RUN = 12  # rows to a class, from which a loop for each class repays its mispredicted end
_NOTHING = -0.0  # adding it changes no bit, so LLVM may skip the lane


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
def _sum_rows(keys: Array, tops: Vector, weights: Array, labels: Array, sums: Array) -> None:
    """For each class, the weight on the right of it and all classes before it. The rows come class by class."""
    total = cast_lanes(spread(0.0, CUT_LANES), weights)
    for i in range(len(labels)):
        total += _on_right(keys, tops, weights, i)
        store(sums, labels[i] * CUT_LANES, total)


@step
def _sum_runs(keys: Array, tops: Vector, weights: Array, ends: Array, sums: Array) -> None:
    """The same with a loop for each class, in which no addition waits for the one before."""
    first = second = third = fourth = cast_lanes(spread(0.0, CUT_LANES), weights)
    row = 0
    for c in range(len(ends)):
        last = signed(ends[c])
        while row + 3 <= last:
            first += _on_right(keys, tops, weights, row)
            second += _on_right(keys, tops, weights, row + 1)
            third += _on_right(keys, tops, weights, row + 2)
            fourth += _on_right(keys, tops, weights, row + 3)
            row += 4
        first += _on_right(keys, tops, weights, last) * np.float32(row <= last)
        second += _on_right(keys, tops, weights, greater(last - 1, 0)) * np.float32(row <= last - 1)
        third += _on_right(keys, tops, weights, greater(last - 2, 0)) * np.float32(row <= last - 2)
        store(sums, c * CUT_LANES, first + second + (third + fourth))
        row = last + 1


@step
def _score_classes(keys: Array, tops: Vector, weights: Array, node: NodeRows, free: Array) -> tuple[Vector, Vector]:
    (labels, _, totals, _), n_rows, size = node.classes, node.limits.n_rows, node.limits.weight
    sums, _ = take(free, len(totals) * CUT_LANES, weights)
    if n_rows > _LONG_RUN * len(totals):
        _sum_runs(keys, tops, weights, window(node.class_ends, 0, len(totals)), sums)
    else:
        _sum_rows(keys, tops, weights, window(labels, 0, n_rows), sums)
    weight, before = cast_lanes(load(sums, len(sums) - CUT_LANES, CUT_LANES), np.float64), spread(0.0, CUT_LANES)
    share, deviation = weight * (1 / size), before
    for c in range(len(totals)):
        after = cast_lanes(load(sums, c * CUT_LANES, CUT_LANES), np.float64)
        excess = after - before - share * totals[c]
        deviation, before = deviation + excess * excess, after
    return deviation * size / (weight * (size - weight)), weight


@step
def score_classes(keys: Array, tops: Vector, node: NodeRows, free: Array) -> tuple[Vector, Vector]:
    """Like `score_means`, for Gini."""
    if len(node.narrow_weights):
        return _score_classes(keys, tops, node.narrow_weights, node, free)
    return _score_classes(keys, tops, node.classes.weights, node, free)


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
