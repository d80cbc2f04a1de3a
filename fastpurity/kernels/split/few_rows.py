"""The best cut of a few sorted rows. Buckets and bounds would cost more than they save, so a node's scan does it."""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, step
from ..._numba.intrinsics import greater, lesser, stack_array, window
from ..base.checks import checked_code, checked_row
from ..base.rows import OptionalArray, is_quantity, weight_of
from ..base.values import midpoint
from ..node.classes import Classes, mass_from, node_purity, scan_classes, take_zeros
from ..node.keys import MOST_CUTS, item_of
from ..node.means import scan_means, take_residuals
from ..node.reading import gain_of, rescale
from ..node.standing import Standing, limits_for, no_cut
from .cut import Cut, new_cut, no_split
from .nodes import Rule
from .refine import no_boundary

FEW_ROWS = MOST_CUTS
_LIGHTEST = 2.0**-8  # beside the heaviest row; the scan's plain sums would lose the digits of a lighter one


_Found = tuple[Standing, float]


class _Few(NamedTuple):
    weight: float  # times `unit`
    unit: float
    n_classes: int
    rule: Rule
    min_gain: float


@step
def are_alike(weights: OptionalArray, rows: Array) -> bool:
    lightest, heaviest = math.inf, 0.0
    if weights is not None:
        for i in range(len(rows)):
            weight = weights[checked_row(rows, i, len(weights))]
            lightest, heaviest = lesser(lightest, weight), greater(heaviest, weight)
    return lightest >= _LIGHTEST * heaviest


@by_type
def _scan(codes: types.Type, *_: types.Type) -> Body:
    """The best cut and its gain. The items leave out the rows of the lowest value."""

    def of_numbers(codes: Array, rows: Array, items: Array, weights: Array, node: _Few, free: Array) -> _Found:
        targets, mean = stack_array(FEW_ROWS, np.float64), 0.0
        for i in range(FEW_ROWS):
            targets[i] = np.float64(codes[rows[i]]) - codes[rows[0]] if i < len(rows) else 0.0
            weights[i] = weights[i] if i < len(rows) else 0.0
            mean += weights[i] * targets[i]
        residuals, _ = take_residuals(free, targets, mean / node.weight, 1.0, weights, len(rows), node.weight)
        limits = limits_for(node.rule, len(rows), node.weight, node.unit, residuals.variance)
        best = no_cut(node.min_gain if residuals.variance else math.inf)
        best = scan_means(items, weights, residuals.amounts, (0.0, 0.0, 0), limits, best)
        return best, gain_of(best.score, 1.0, residuals.variance)

    def of_classes(codes: Array, rows: Array, items: Array, weights: Array, node: _Few, free: Array) -> _Found:
        labels, is_pure = stack_array(FEW_ROWS, np.uint32), True
        totals, free = take_zeros(free, node.n_classes)
        for i in range(len(rows)):
            labels[i] = checked_code(codes[rows[i]], len(totals))
            totals[labels[i]] += weights[i]
            is_pure &= labels[i] == labels[0]
        if is_pure:
            return no_cut(0.0), 0.0
        classes = Classes(labels, weights, totals, node.rule.criterion)
        purity = node_purity(classes, node.weight)
        mass = mass_from(purity, node.weight, node.rule.criterion)
        limits = limits_for(node.rule, len(rows), node.weight, node.unit, mass)
        best = scan_classes(items, classes, purity, limits, no_cut(node.min_gain * node.weight), free)
        return best, gain_of(best.score, 1 / node.weight, mass * (1 / node.weight))

    return of_numbers if isinstance(codes.dtype, types.Float) else of_classes


@step
def split_few(
    x: Array, codes: Array, weights: OptionalArray, rows: Array, rule: Rule, min_gain: float, children: Array,
    free: Array,
) -> Cut:  # fmt: skip
    """None of the rows is missing."""
    own_rows, items = window(stack_array(FEW_ROWS, np.uint64), 0, len(rows)), stack_array(FEW_ROWS, np.uint64)
    own_weights, total = stack_array(FEW_ROWS, np.float64), 0.0
    first = n_lowest = 0  # the first of the rows that have a value serves as their key
    for i in range(len(rows)):
        own_rows[i] = row = checked_row(rows, i, len(x))
        first = i if i and x[own_rows[i - 1]] < x[row] else first
        items[i], own_weights[i], n_lowest = item_of(first, i), weight_of(weights, row), n_lowest + (first == 0)
        total += own_weights[i]
    if len(rows) < 2:
        return no_split(no_boundary(x).threshold)
    unit = 1.0 if weights is None else rescale(window(own_weights, 0, len(rows)), total)
    node = _Few(total * unit, unit, children.shape[1], rule, min_gain if min_gain > 0 else -math.inf)
    best, gain = _scan(codes, own_rows, window(items, n_lowest, len(rows)), own_weights, node, free)
    if best.cut < 0:
        return no_split(no_boundary(x).threshold)

    for c in range(children.shape[1]):
        children[0, c] = children[1, c] = 0
    for i in range(len(rows)):
        side, label, weight = np.uint64(i >= best.cut), codes[own_rows[i]], weight_of(weights, own_rows[i])
        if is_quantity(codes):
            children[side, 0] += weight
            children[side, 1] += (label - children[side, 1]) * weight / children[side, 0]
        else:
            children[side, np.uint64(label)] += weight
    threshold = midpoint(x[own_rows[best.cut - 1]], x[own_rows[best.cut]])
    return new_cut(threshold, gain, 2 * best.right_weight < node.weight, best.cut, 0)
