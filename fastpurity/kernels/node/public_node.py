"""The public kernel that splits a whole node."""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..._numba.key_vectors import KEY_LANES
from ..._numba.keys import HIGHEST_KEY
from ..base.checks import check_lengths, checked_code, require_integers
from ..base.rows import OptionalArray, row_at, weight_of
from ..base.values import midpoint
from ..base.workspace import check_workspace
from ..score.criteria import ENTROPY, GINI, ROUNDING, TIE_BAND, TINY, unit_for
from ..split.cut import Cut, new_cut, no_split
from ..split.nodes import Rule, checked_rule
from .classes import Classes, mass_from, node_purity, search_classes
from .keys import Keys, item_of, move_rows, take_keys
from .means import Residuals, search_means, take_residuals
from .standing import Limits, Standing, no_cut
from .table import RankedTable, gather_ranks, value_at

_PLAIN = 2.0**100  # weights that add up to between this and its inverse are squared as they are


class _Node(NamedTuple):
    """A node's rows as one of the two searches needs them."""

    by_means: bool
    residuals: Residuals
    classes: Classes
    purity: float
    limits: Limits
    gain_per_score: float
    impurity: float


@step
def _read_weights(rows: Array, weights: OptionalArray, out: Array) -> tuple[float, float]:
    """Returns their sum, and the power of two by which they were scaled."""
    total, are_positive = 0.0, True
    for i in range(len(out)):
        out[i] = weight = weight_of(weights, rows[i])
        total, are_positive = total + weight, are_positive & (weight > 0)
    if not (are_positive and total < math.inf):
        raise ValueError("the weights of a node's rows must be positive, with a finite sum; leave out rows of weight 0")
    unit = 1.0 if 1 / _PLAIN < total < _PLAIN else unit_for(total)
    for i in range(len(out) if unit != 1 else 0):
        out[i] *= unit
    return total * unit, unit


@step
def _read_classes(
    y: Array, rows: Array, weights: Array, n_classes: int, criterion: int, free: Array
) -> tuple[Classes, Array]:
    labels, free = take(free, len(weights), np.uint32)
    totals, free = take(free, 2 * n_classes, np.float64)
    code_of, free = take(free, n_classes, np.uint32)
    for c in range(len(totals)):
        totals[c] = 0.0
    for i in range(len(labels)):  # neighbours add to different copies, so that repeats wait half as long
        labels[i] = label = checked_code(y[rows[i]], n_classes)
        totals[label + label + np.uint64(i & 1)] += weights[i]
    n_present = 0
    for c in range(n_classes):
        code_of[c], totals[n_present] = n_present, totals[2 * c] + totals[2 * c + 1]
        n_present += totals[n_present] > 0
    for i in range(len(labels) if 1 < n_present < n_classes else 0):
        labels[i] = code_of[labels[i]]
    return Classes(labels, weights, window(totals, 0, n_present), criterion), free


@by_type
def _read_targets(
    y: types.Type, rows: types.Type, weights: types.Type, n_classes: types.Type, criterion: types.Type, free: types.Type
) -> Body:
    """The node's classes, and its targets as numbers; either may be empty."""

    def of_numbers(
        y: Array, rows: Array, weights: Array, n_classes: int, criterion: int, free: Array
    ) -> tuple[Classes, Array, Array]:
        targets, free = take(free, len(weights), np.float64)
        for i in range(len(targets)):
            targets[i] = np.float64(y[rows[i]]) - np.float64(y[rows[0]])
        return Classes(window(rows, 0, 0), weights, window(weights, 0, 0), criterion), targets, free

    def of_classes(
        y: Array, rows: Array, weights: Array, n_classes: int, criterion: int, free: Array
    ) -> tuple[Classes, Array, Array]:
        classes, free = _read_classes(y, rows, weights, n_classes, criterion, free)
        targets, free = take(free, len(weights) * (criterion == GINI and len(classes.totals) == 2), np.float64)
        for i in range(len(targets)):
            targets[i] = classes.labels[i]
        return classes, targets, free

    return of_numbers if isinstance(y.dtype, types.Float) else of_classes


@step
def _take_node(
    free: Array, y: Array, rows: Array, n_rows: int, n_classes: int, weights: OptionalArray, rule: Rule
) -> tuple[_Node, Array]:
    amounts, free = take(free, n_rows, np.float64)
    total, unit = _read_weights(rows, weights, amounts)
    classes, targets, free = _read_targets(y, rows, amounts, n_classes, rule.criterion, free)
    residuals, free = take_residuals(free, targets, amounts, total)
    purity, gain_per_score = node_purity(classes, total), 2.0 if rule.criterion == GINI else 1.0
    if len(targets):
        impurity = residuals.variance * gain_per_score
    else:
        gain_per_score = 1 / total
        impurity = greater(mass_from(purity, total, rule.criterion) / total, TINY) * (len(classes.totals) > 1)
    min_weight = greater(rule.min_leaf_weight * unit - ROUNDING * total, TINY)
    limits = Limits(n_rows, total, rule.min_leaf_rows, min_weight, TIE_BAND * impurity / gain_per_score)
    return _Node(len(targets) > 0, residuals, classes, purity, limits, gain_per_score, impurity), free


@by_type
def _search(
    y: types.Type,
    column: types.Type,
    low: types.Type,
    high: types.Type,
    node: types.Type,
    bar: types.Type,
    free: types.Type,
) -> Body:
    def of_numbers(y: Array, column: Keys, low: int, high: int, node: _Node, bar: float, free: Array) -> Standing:
        return search_means(column, low, high, node.residuals, node.limits, no_cut(bar), free)

    def of_classes(y: Array, column: Keys, low: int, high: int, node: _Node, bar: float, free: Array) -> Standing:
        if node.by_means:
            return search_means(column, low, high, node.residuals, node.limits, no_cut(bar), free)
        return search_classes(column, low, high, node.classes, node.purity, node.limits, no_cut(bar), free)

    return of_numbers if isinstance(y.dtype, types.Float) else of_classes


@step
def _key_range(keys: Array) -> tuple[int, int]:
    """Their length is a multiple of KEY_LANES."""
    low = high = keys[0]
    for i in range(len(keys)):
        low, high = lesser(low, keys[i]), greater(high, keys[i])
    return signed(low), signed(high)


@step
def _put_missing_first(keys: Array, missing: int) -> None:
    for i in range(len(keys)):
        keys[i] = 0 if keys[i] == missing else keys[i] + 1


@step
def _rows_around(keys: Array, rows: Array, cut: int) -> tuple[int, int]:
    """A row with the highest key below the cut, and one with the lowest key from it on."""
    below = above = np.uint64(HIGHEST_KEY)
    for i in range(len(keys)):
        below = lesser(below, item_of(np.uint32(cut - 1 - keys[i]), rows[i]))
        above = lesser(above, item_of(np.uint32(keys[i] - cut), rows[i]))
    return signed(np.uint32(below)), signed(np.uint32(above))


@public_kernel
def best_split_node(
    table: RankedTable, y: Array, rows: Array, columns: Array, is_constant: Array, n_classes: int, workspace: Array,
    criterion: int = ENTROPY, weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0,
    min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    require_integers(rows)
    require_integers(columns)
    check_lengths(table.n_rows, y, weights)
    check_workspace(workspace, len(rows), n_classes)
    rule = checked_rule(y, criterion, min_samples_leaf, min_weight_leaf)
    if len(is_constant) < len(columns):
        raise ValueError("is_constant needs an element for each of columns")
    for i in range(len(columns)):
        is_constant[i] = False
    if len(rows) < 2:
        return no_split(0.0)

    # Vectors read whole multiples of KEY_LANES. Copies of the first row fill the last, and change no range.
    n_rows, padded = len(rows), len(rows) + KEY_LANES - 1 & -KEY_LANES
    own_rows, free = take(workspace, padded, np.uint32)
    highest = np.uint64(0)
    for i in range(n_rows):
        row = row_at(rows, i)
        own_rows[i], highest = row, greater(highest, row)
    if highest >= np.uint64(table.n_rows):
        raise IndexError("a row is out of range")
    for i in range(n_rows, padded):
        own_rows[i] = own_rows[0]
    node, free = _take_node(free, y, own_rows, n_rows, n_classes, weights, rule)
    if not node.impurity:
        return no_split(0.0)

    column, free = take_keys(free, n_rows)
    keys, band = window(column.keys, 0, padded), node.limits.band
    bar = min_gain / node.gain_per_score if min_gain > 0 else -math.inf
    best, winner, missing_side = no_cut(bar), -1, 0  # -1 where the missing rows go left, and 1 where right
    for i in range(len(columns)):
        j = signed(columns[i])
        if not 0 <= j < len(table.ranks):
            raise IndexError("a column is out of range")
        gather_ranks(table, j, own_rows, keys)
        low, high = _key_range(keys)
        is_constant[i], has_missing = low == high, high == table.missing_ranks[j]
        for missing_first in range(0 if low == high else 1 + has_missing):
            if missing_first:
                _put_missing_first(keys, high)
            found = _search(y, column, 0 if missing_first else low, high, node, bar, free)
            if found.cut >= 0:
                best, winner, missing_side, bar = found, j, (1 - 2 * missing_first) * has_missing, found.score + band
    if winner < 0:
        return no_split(0.0)

    gather_ranks(table, winner, own_rows, keys)
    if missing_side < 0:
        _put_missing_first(keys, table.missing_ranks[winner])
    below_row, above_row = _rows_around(keys, own_rows, best.cut)
    below, above = value_at(table, below_row, winner), value_at(table, above_row, winner)
    if below != below:  # rounding let the mirror image of missing against the rest win
        gather_ranks(table, winner, own_rows, keys)
        best, missing_side, above = Standing(bar, best.score, table.missing_ranks[winner], 0.0), 1, below
    gain = best.score * node.gain_per_score
    missing_left = missing_side < 0 if missing_side else 2 * best.right_weight < node.limits.weight
    n_left = move_rows(column, own_rows, best.cut, rows)
    threshold = midpoint(below, above) if above == above else math.inf
    return new_cut(threshold, gain if gain > ROUNDING * node.impurity else 0.0, missing_left, n_left, winner)
