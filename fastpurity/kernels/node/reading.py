"""A node's weights and targets, read once for all its columns."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..base.checks import checked_code
from ..base.rows import OptionalArray, is_quantity, weight_of
from ..score.criteria import GINI, ROUNDING, TIE_BAND, TINY, unit_for
from ..split.nodes import Rule
from .classes import Classes, mass_from, node_purity
from .means import Residuals, take_residuals
from .standing import Limits, Standing

_PLAIN = 2.0**100  # weights that add up to between this and its inverse are squared as they are


class NodeRows(NamedTuple):
    """A node's rows as one of the two searches needs them."""

    by_means: bool
    residuals: Residuals
    classes: Classes
    purity: float
    limits: Limits
    gain_per_score: float
    impurity: float


@step
def _take_classes(free: Array, codes: Array, weights: Array, n_classes: int, criterion: int) -> tuple[Classes, Array]:
    labels, free = take(free, len(codes), np.uint32)
    totals, free = take(free, 2 * n_classes, np.float64)
    code_of, free = take(free, n_classes, np.uint32)
    for c in range(len(totals)):
        totals[c] = 0.0
    for i in range(len(labels)):  # neighbours add to different copies, so that repeats wait half as long
        labels[i] = label = np.uint64(np.uint32(codes[i]))
        totals[label + label + np.uint64(i & 1)] += weights[i]
    n_present = 0
    for c in range(n_classes):
        code_of[c], totals[n_present] = n_present, totals[2 * c] + totals[2 * c + 1]
        n_present += totals[n_present] > 0
    for i in range(len(labels) if 1 < n_present < n_classes else 0):
        labels[i] = code_of[labels[i]]
    return Classes(labels, weights, window(totals, 0, n_present), criterion), free


@step
def _gather(
    y: Array, rows: Array, weights: OptionalArray, n_classes: int, amounts: Array, targets: Array
) -> tuple[float, float]:
    """Copy the weights, and the targets or codes as floats. Returns the total weight and the mean target.

    Numbers have the first one subtracted, so that a large offset costs their mean no digits.
    """
    offset, total, moment, lightest, highest = (
        np.float64(y[rows[0]]) if is_quantity(y) else 0.0,
        0.0,
        0.0,
        math.inf,
        np.uint64(0),
    )
    for i in range(len(amounts)):
        weight, label = np.float64(weight_of(weights, rows[i])), y[rows[i]]
        amounts[i], targets[i] = weight, label - offset if is_quantity(y) else label
        total, moment, lightest = total + weight, moment + weight * targets[i], lesser(lightest, weight)
        if not is_quantity(y):
            highest = greater(highest, np.uint64(signed(label)))
    if not is_quantity(y):
        checked_code(highest, n_classes)
    if not (lightest > 0 and total < math.inf):
        raise ValueError("the weights of a node's rows must be positive, with a finite sum; leave out rows of weight 0")
    return total, moment / total


@step
def take_node_rows(
    free: Array, y: Array, rows: Array, n_rows: int, n_classes: int, weights: OptionalArray, rule: Rule
) -> tuple[NodeRows, Array]:
    amounts, free = take(free, n_rows, np.float64)
    targets, free = take(free, n_rows, np.float64)
    total, mean = _gather(y, rows, weights, n_classes, amounts, targets)
    unit = 1.0 if 1 / _PLAIN < total < _PLAIN else unit_for(total)
    for i in range(n_rows if unit != 1 else 0):
        amounts[i] *= unit
    total *= unit

    by_means = is_quantity(y) or (rule.criterion == GINI and n_classes == 2)
    classes, free = _take_classes(
        free, window(targets, 0, 0 if by_means else n_rows), amounts, 0 if by_means else n_classes, rule.criterion
    )
    if rule.criterion == GINI and len(classes.totals) == 2:  # deep in a tree, few of the classes are left
        by_means, mean = True, classes.totals[1] / total
        for i in range(n_rows):
            targets[i] = classes.labels[i]
    residuals, free = take_residuals(free, window(targets, 0, n_rows if by_means else 0), amounts, total, mean)
    if by_means:
        purity, gain_per_score = 0.0, 2.0 if rule.criterion == GINI else 1.0
        impurity = residuals.variance * gain_per_score
    else:
        purity, gain_per_score = node_purity(classes, total), 1 / total
        impurity = greater(mass_from(purity, total, rule.criterion) / total, TINY) * (len(classes.totals) > 1)
    min_weight = greater(rule.min_leaf_weight * unit - ROUNDING * total, TINY)
    limits = Limits(n_rows, total, rule.min_leaf_rows, min_weight, TIE_BAND * impurity / gain_per_score)
    return NodeRows(by_means, residuals, classes, purity, limits, gain_per_score, impurity), free


@step
def gain_of(node: NodeRows, best: Standing) -> float:
    gain = best.score * node.gain_per_score
    return gain if gain > ROUNDING * node.impurity else 0.0
