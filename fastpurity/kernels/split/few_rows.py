"""The best cut of a few sorted rows. Buckets and bounds would cost more than they save, so a node's scan does it."""

import math

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import greater, lesser, stack_array, window
from ..base.checks import checked_code, checked_row
from ..base.rows import OptionalArray, is_quantity, weight_of
from ..base.values import midpoint
from ..node.classes import scan_classes
from ..node.keys import item_of
from ..node.means import scan_means
from ..node.reading import gain_of, take_node_rows
from ..node.standing import no_cut
from .cut import Cut, new_cut, no_split
from .nodes import Rule
from .refine import no_boundary

FEW_ROWS = 48
_LIGHTEST = 2.0**-8  # beside the heaviest row; the scan's plain sums would lose the digits of a lighter one


@step
def are_alike(weights: OptionalArray, rows: Array) -> bool:
    lightest, heaviest = math.inf, 0.0
    if weights is not None:
        for i in range(len(rows)):
            weight = weights[checked_row(rows, i, len(weights))]
            lightest, heaviest = lesser(lightest, weight), greater(heaviest, weight)
    return lightest >= _LIGHTEST * heaviest


@step
def split_few(
    x: Array,
    codes: Array,
    weights: OptionalArray,
    rows: Array,
    rule: Rule,
    min_gain: float,
    children: Array,
    free: Array,
) -> Cut:
    """None of the rows is missing."""
    own_rows, items, n_rows = stack_array(FEW_ROWS, np.uint64), stack_array(FEW_ROWS, np.uint64), len(rows)
    first = 0  # of the rows that have this value; it serves as their key
    for i in range(n_rows):
        own_rows[i] = checked_row(rows, i, len(x))
        first = i if i and x[own_rows[i - 1]] < x[own_rows[i]] else first
        items[i] = item_of(first, i)
    if n_rows < 2:
        return no_split(no_boundary(x).threshold)
    node, free = take_node_rows(free, codes, own_rows, n_rows, children.shape[1], weights, rule)
    best = no_cut(min_gain / node.gain_per_score if min_gain > 0 else -math.inf)
    if node.impurity and node.by_means:
        best = scan_means(window(items, 0, n_rows), node.residuals.amounts, (0.0, 0.0, 0), node.limits, best)
    elif node.impurity and not is_quantity(codes):
        best = scan_classes(window(items, 0, n_rows), node.classes, node.purity, node.limits, best, free)
    if best.cut < 0:
        return no_split(no_boundary(x).threshold)

    for c in range(children.shape[1]):
        children[0, c] = children[1, c] = 0
    for i in range(n_rows):
        side, label, weight = np.uint64(i >= best.cut), codes[own_rows[i]], weight_of(weights, own_rows[i])
        if is_quantity(codes):
            children[side, 0] += weight
            children[side, 1] += (label - children[side, 1]) * weight / children[side, 0]
        else:
            children[side, checked_code(label, children.shape[1])] += weight
    threshold = midpoint(x[own_rows[best.cut - 1]], x[own_rows[best.cut]])
    return new_cut(threshold, gain_of(node, best), 2 * best.right_weight < node.limits.weight, best.cut, 0)
