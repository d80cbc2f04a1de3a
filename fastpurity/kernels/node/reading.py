"""A node's weights and targets, read once for all its columns."""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..._numba.simd import (
    cast_lanes,
    compress,
    count_true,
    gather,
    lane_numbers,
    lane_sum,
    load,
    predecessors,
    running_sums,
    spread,
    store,
    where,
)
from ..base.rows import OptionalArray, is_quantity
from ..score.criteria import GINI, ROUNDING, TINY, unit_for
from ..split.nodes import Rule
from .classes import Classes, mass_from, node_purity
from .means import Residuals, take_residuals
from .own_rows import ROW_LANES, are_rows
from .standing import Limits, limits_for

_WHOLE = 2.0**24  # a float32 holds every whole number up to here
_PLAIN = 2.0**100  # weights that add up to between this and its inverse are squared as they are


class NodeRows(NamedTuple):
    """A node's rows as one of the two searches needs them."""

    by_means: bool
    residuals: Residuals
    classes: Classes
    narrow_weights: Array  # as float32, where classes are counted and all sums are exact in it; or else empty
    class_ends: Array  # each class's last row
    purity: float
    limits: Limits
    gain_per_score: float
    impurity: float


@by_type
def _weights_at(weights: types.Type, rows: types.Type, start: types.Type) -> Body:
    if weights == types.none:
        return lambda weights, rows, start: spread(1.0, ROW_LANES)
    return lambda weights, rows, start: cast_lanes(gather(weights, rows, start, ROW_LANES), np.float64)


@step
def _gather(
    y: Array, rows: Array, n_rows: int, weights: OptionalArray, n_classes: int, own_weights: Array, targets: Array
) -> tuple[float, float]:
    """Copy the weights, and the targets or codes as floats. Returns the total weight and the mean target.

    The first one is subtracted, so that a large offset costs their mean no digits.
    """
    offset, n_weighty = np.float64(y[rows[0]]), 0
    totals = moments = spread(0.0, ROW_LANES)
    for start in range(0, n_rows, ROW_LANES):
        weight = where(are_rows(start, n_rows), _weights_at(weights, rows, start), 0.0)
        target = cast_lanes(gather(y, rows, start, ROW_LANES), np.float64)
        if not is_quantity(y) and count_true((target < 0) | (target >= n_classes)):
            raise IndexError("a class code is out of range")
        target -= offset
        store(own_weights, start, weight)
        store(targets, start, target)
        totals, moments, n_weighty = totals + weight, moments + weight * target, n_weighty + count_true(weight > 0)
    total = lane_sum(totals)
    if not (n_weighty == n_rows and total < math.inf):
        raise ValueError("the weights of a node's rows must be positive, with a finite sum; leave out rows of weight 0")
    return total, lane_sum(moments) / total


@step
def rescale(weights: Array, total: float) -> float:
    """Multiply weights that could not be squared by a power of two, and return it."""
    unit = 1.0 if 1 / _PLAIN < total < _PLAIN else unit_for(total)
    for i in range(len(weights) if unit != 1 else 0):
        weights[i] *= unit
    return unit


@step
def _group_by_class(y: Array, rows: Array, n_classes: int, free: Array) -> None:
    """A split keeps the order, so in a tree only the root needs this."""
    places, free = take(free, n_classes + 1, np.int64)
    given, free = take(free, len(rows), np.uint32)
    for c in range(len(places)):
        places[c] = 0
    for i in range(len(rows)):
        given[i] = rows[i]
        places[signed(y[rows[i]]) + 1] += 1
    for c in range(n_classes):
        places[c + 1] += places[c]
    for i in range(len(rows)):
        c = signed(y[given[i]])
        rows[places[c]], places[c] = given[i], places[c] + 1


@step
def _number_classes(
    codes: Array, weights: Array, n_rows: int, labels: Array, totals: Array, ends: Array, free: Array
) -> int:
    """Returns how many classes there are, or 0 unless the rows come class by class."""
    sums, free = take(free, len(weights), np.float64)
    code = total = spread(0.0, ROW_LANES)
    label, n_changes = spread(np.uint32(0), ROW_LANES), 0
    for start in range(0, n_rows, ROW_LANES):
        earlier, code = code, load(codes, start, ROW_LANES)
        previous, exist = predecessors(earlier, code), are_rows(start, n_rows)
        if count_true((code < previous) & exist):
            return 0
        changes = (code > previous) & exist
        label = running_sums(label, cast_lanes(changes, np.uint32))
        total = running_sums(total, load(weights, start, ROW_LANES))
        store(labels, start, label)
        store(sums, start, total)
        store(ends, n_changes, compress(changes, lane_numbers(ROW_LANES) + (start - 1)))
        n_changes += count_true(changes)
    ends[n_changes], before = n_rows - 1, 0.0
    for c in range(n_changes + 1):
        totals[c], before = sums[ends[c]] - before, sums[ends[c]]
    return n_changes + 1


@step
def _take_narrow(free: Array, weights: Array) -> tuple[Array, Array]:
    narrow, free = take(free, len(weights), np.float32)
    n_fractions = 0
    for start in range(0, len(weights), ROW_LANES):
        weight = load(weights, start, ROW_LANES)
        n_fractions += count_true(cast_lanes(cast_lanes(weight, np.int32), np.float64) != weight)
        store(narrow, start, cast_lanes(weight, np.float32))
    return window(narrow, 0, 0 if n_fractions else len(narrow)), free


@step
def take_node_rows(
    free: Array, y: Array, rows: Array, n_rows: int, n_classes: int, weights: OptionalArray, rule: Rule
) -> tuple[NodeRows, Array]:
    """`rows` are from `take_own_rows`. Where their classes will be counted, they are put in the order of those."""
    own_weights, free = take(free, len(rows), np.float64)
    targets, free = take(free, len(rows), np.float64)
    by_means = is_quantity(y) or (rule.criterion == GINI and n_classes == 2)
    labels, free = take(free, len(rows), np.uint32)
    totals, free = take(free, lesser(n_rows, n_classes), np.float64)
    ends, free = take(free, len(totals) + ROW_LANES, np.uint32)
    while True:
        total, mean = _gather(y, rows, n_rows, weights, n_classes, own_weights, targets)
        unit = rescale(own_weights, total)
        n_present = 0 if by_means else _number_classes(targets, own_weights, n_rows, labels, totals, ends, free)
        if by_means or n_present:
            break
        _group_by_class(y, window(rows, 0, n_rows), n_classes, free)

    total *= unit
    classes, scale = Classes(labels, own_weights, window(totals, 0, n_present), rule.criterion), 1.0
    if rule.criterion == GINI and n_present == 2:  # deep in a tree, few of the classes are left
        by_means, scale = True, 1 / targets[n_rows - 1]
    residuals, free = take_residuals(free, targets, mean, scale, own_weights, n_rows if by_means else 0, total)
    may_narrow = not by_means and total <= _WHOLE
    narrow_weights, free = _take_narrow(free, window(own_weights, 0, len(rows) * may_narrow))
    if by_means:
        purity, gain_per_score = 0.0, 2.0 if rule.criterion == GINI else 1.0
        impurity = residuals.variance * gain_per_score
    else:
        purity, gain_per_score = node_purity(classes, total), 1 / total
        impurity = greater(mass_from(purity, total, rule.criterion) / total, TINY) * (n_present > 1)
    limits = limits_for(rule, n_rows, total, unit, impurity / gain_per_score)
    return NodeRows(by_means, residuals, classes, narrow_weights, ends, purity, limits, gain_per_score, impurity), free


@step
def gain_of(score: float, gain_per_score: float, impurity: float) -> float:
    return score * gain_per_score if score * gain_per_score > ROUNDING * impurity else 0.0
