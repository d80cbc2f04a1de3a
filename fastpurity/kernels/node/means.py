"""The best cut of a column for squared error, and for Gini on two classes, which is twice that of a 0/1 target.

With residuals from the node's mean, a right branch of weight `w` and weighted sum `s` scores `s^2 / (w (W - w))`,
which is the gain. Scores are compared as cross-multiplied fractions, so only a new best is divided.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import address_of, array_at, bit_length, greater, lesser, stack_array, take, window
from ..._numba.simd import lane_max, lane_sum, load, spread, store, where
from ..base.checks import BAD_TARGETS
from .keys import Keys, key_of, pick, sort_picked
from .own_rows import ROW_LANES
from .standing import Limits, Standing, offered

_WEIGHT, _SUM, _MAGNITUDE, _ROWS = range(4)  # what a row adds: w, w * residual, its absolute value, and 1
_SUMS = 4
_MAX_BUCKETS = 1024  # their sums fill the first-level cache
_WINDOWS = 8  # the open buckets are gathered in at most this many stretches
_MAX_STRETCHES = 32  # each reads all the node's keys, so where near ties open more than these, the rest are sorted
_MAX_WAITING = _MAX_STRETCHES + 2 * _WINDOWS
_WAITING_ROOM = 4 * _MAX_WAITING
SORTED_KEYS = 40  # up to here, sorting is quicker than bounding buckets


class Residuals(NamedTuple):
    weights: Array
    amounts: Array  # each row's weight times its residual
    addends: Array  # what each row adds to its bucket. It starts with 0 until a column needs it
    variance: float
    widest: float  # the greatest absolute residual


@step
def take_residuals(
    free: Array, targets: Array, mean: float, scale: float, weights: Array, n_rows: int, total: float
) -> tuple[Residuals, Array]:
    """The targets are overwritten."""
    squares = widest = spread(0.0, ROW_LANES)
    for start in range(0, n_rows, ROW_LANES):
        residual = (load(targets, start, ROW_LANES) - mean) * scale
        amount, square = load(weights, start, ROW_LANES) * residual, residual * residual
        store(targets, start, amount)
        squares, widest = squares + amount * residual, where(square > widest, square, widest)
    if not lane_sum(squares) * total < math.inf:
        raise ValueError(BAD_TARGETS)
    addends, free = take(free, _SUMS * n_rows + 1, np.float64)
    addends[0] = 0.0
    return Residuals(weights, targets, addends, lane_sum(squares) / total, math.sqrt(lane_max(widest))), free


@step
def _fill_addends(node: Residuals, n_rows: int) -> None:
    for i in range(0 if node.addends[0] else n_rows):
        own, amount = window(node.addends, _SUMS * i, _SUMS * i + _SUMS), node.amounts[i]
        own[_WEIGHT], own[_SUM], own[_MAGNITUDE], own[_ROWS] = node.weights[i], amount, math.fabs(amount), 1.0


@step
def scan_means(
    items: Array, weights: Array, amounts: Array, right: tuple[float, float, int], limits: Limits, best: Standing
) -> Standing:
    """`right` is the weight, the sum and the rows of all that lies above the sorted items."""
    weight, total, n_right = right
    for i in range(len(items) - 1, -1, -1):
        item = items[np.uint64(i)]
        weight, total = weight + weights[np.uint32(item)], total + amounts[np.uint32(item)]
        balance = weight * (limits.weight - weight)
        if total * total >= best.bar * balance and (i == 0 or key_of(items[np.uint64(i - 1)]) != key_of(item)):
            best = offered(best, limits, total * total / balance, key_of(item), n_right + len(items) - i, weight)
    return best


@step
def _could_reach(bar: float, sums: Array, bucket: int, size: float, widest: float) -> bool:
    """Whether a cut inside a bucket could. `sums` have been added up from the top, except for the magnitudes.

    The bucket's positive and negative residuals bound the sum, and `w (W - w)` is least at one of its edges. Near the
    ends of the column, where that is 0, the sum is still at most `widest` times either branch's weight.
    """
    upper, lower = sums[bucket + 1], sums[bucket]
    reach = 0.5 * (lower[_MAGNITUDE] + math.fabs(upper[_SUM] + lower[_SUM]))
    balance = lesser(upper[_WEIGHT] * (size - upper[_WEIGHT]), lower[_WEIGHT] * (size - lower[_WEIGHT]))
    heavier = greater(upper[_WEIGHT], size - lower[_WEIGHT])
    return (reach * reach >= bar * balance) & (reach * widest >= bar * heavier) & (lower[_ROWS] > upper[_ROWS] + 1)


@step
def search_means(
    column: Keys, low: int, high: int, node: Residuals, limits: Limits, best: Standing, free: Array
) -> Standing:
    """Count the rows in buckets of keys. Stretches of buckets that could hold a better cut are searched in turn."""
    ranges = array_at(address_of(stack_array(_WAITING_ROOM, np.int64)), (_MAX_WAITING, 2), np.int64)
    rights = array_at(address_of(stack_array(_WAITING_ROOM, np.float64)), (_MAX_WAITING, 4), np.float64)
    ranges[0, 0], ranges[0, 1], n_waiting, n_searched = low + 1, high, 1, 0
    rights[0, _WEIGHT] = rights[0, _SUM] = rights[0, _ROWS] = 0.0
    while n_waiting:
        n_waiting, n_searched = n_waiting - 1, n_searched + 1
        low, high = ranges[n_waiting, 0], ranges[n_waiting, 1]
        weight, total, n_right = rights[n_waiting, _WEIGHT], rights[n_waiting, _SUM], rights[n_waiting, _ROWS]
        n_picked = pick(column, low, high)
        if n_picked <= lesser(2 * (high - low), SORTED_KEYS) or n_searched + n_waiting > _MAX_STRETCHES:
            sort_picked(column, n_picked, low, high)
            best = scan_means(
                window(column.items, 0, n_picked),
                node.weights,
                node.amounts,
                (weight, total, int(n_right)),
                limits,
                best,
            )
            continue

        _fill_addends(node, limits.n_rows)
        wanted = lesser(int(4 * math.sqrt(n_picked)), _MAX_BUCKETS)  # finer than the noise in a sum of residuals
        shift = 0 if high - low < lesser(n_picked, _MAX_BUCKETS) else bit_length((high - low) // wanted)
        n_buckets = (high - low >> shift) + 1
        sums = array_at(address_of(take(free, (n_buckets + 1, 4), np.float64)[0]), (n_buckets + 1, 4), np.float64)
        for bucket in range(n_buckets):
            sums[bucket, _WEIGHT] = sums[bucket, _SUM] = sums[bucket, _MAGNITUDE] = sums[bucket, _ROWS] = 0.0
        for i in range(n_picked):
            at = _SUMS * (column.picked_keys[i] - low >> shift)
            store(sums, at, load(sums, at, _SUMS) + load(node.addends, _SUMS * column.picked[i], _SUMS))
        sums[n_buckets, _WEIGHT], sums[n_buckets, _SUM], sums[n_buckets, _ROWS] = weight, total, n_right
        for bucket in range(n_buckets - 1, -1, -1):
            own = sums[np.uint64(bucket)]
            weight, total, n_right = weight + own[_WEIGHT], total + own[_SUM], n_right + own[_ROWS]
            own[_WEIGHT], own[_SUM], own[_ROWS] = weight, total, n_right
            balance = weight * (limits.weight - weight)
            if total * total >= best.bar * balance:
                best = offered(best, limits, total * total / balance, low + (bucket << shift), int(n_right), weight)

        window_end = n_buckets
        for bucket in range(n_buckets - 1 if shift else -1, -1, -1):
            if _could_reach(best.bar - limits.band, sums, bucket, limits.weight, node.widest):
                if bucket < window_end:
                    window_end, upper = bucket - n_buckets // _WINDOWS, sums[bucket + 1]
                    ranges[n_waiting, 1] = lesser(low + (bucket + 1 << shift) - 1, high)
                    rights[n_waiting, _WEIGHT], rights[n_waiting, _SUM], rights[n_waiting, _ROWS] = (
                        upper[_WEIGHT],
                        upper[_SUM],
                        upper[_ROWS],
                    )
                    n_waiting += 1
                ranges[n_waiting - 1, 0] = low + (bucket << shift)
    return best
