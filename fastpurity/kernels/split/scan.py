"""The scan: the gain at every position in a run of sorted rows, in O(1) each. All threshold gains come from here."""

from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import address_of, array_at, greater, lesser, signed, stack_array, window
from ..._numba.simd import load, spread, store
from ..base.rows import OptionalArray, weight_of, zero_for
from ..base.sums import EMPTY_SUM, SUM, Sum, add, rounded
from ..base.values import above_all, midpoint
from ..score.criteria import ROUNDING, TIE_BAND, Parent, branch_mass, class_term, gain_from
from ..score.variance import ABOVE, BELOW, TOTAL_WEIGHT, residual_sum, variance_gain
from .nodes import Node, Scratch, take_scratch

INADMISSIBLE = -1.0
_BLOCK = 256  # rows whose intermediate values fit on the stack
_BLOCK_TERMS = 4 * _BLOCK


class Admitted(NamedTuple):
    """The positions of a sweep that leave enough rows in each branch, and the weight that each needs."""

    first: int
    last: int
    min_weight: float


class Candidates(NamedTuple):
    """An element for each threshold."""

    thresholds: Array
    gains: Array
    n_left: Array
    missing_left: Array


@step
def _write_terms(row: Array, left: int | Sum, total: int | Sum, is_minor: bool, parent: Parent) -> None:
    """A class's term in the left and in the right branch, each as a coarse part and the rest.

    The coarse parts are multiples of one power of two, so their running sum is exact, and the rests are too small to
    drift. A gain therefore depends only on the counts, not on where the scan started.
    """
    criterion, _, unit, size, impurity = parent
    ceiling = 4 * impurity * size * size  # above any sum of terms
    on_left = class_term(rounded(left) * unit * is_minor, size, criterion)
    on_right = class_term(rounded(add(total, -left)) * unit * is_minor, size, criterion)
    coarse_left, coarse_right = (on_left + ceiling) - ceiling, (on_right + ceiling) - ceiling
    row[0], row[1], row[2], row[3] = coarse_left, on_left - coarse_left, coarse_right, on_right - coarse_right


@step
def sweep(
    parent: Parent,
    totals: Array,
    labels: Array,
    weights: OptionalArray,
    admitted: Admitted,
    scratch: Scratch,
    gains: Array,
) -> None:
    """`gains[i]` is the gain once `i` rows have joined the left branch, which starts at `scratch.counts`.

    The steps that depend on the row before are kept in loops of their own, so that the logarithms vectorise.
    """
    criterion, major_class, unit, size, impurity = parent
    counts, terms = scratch.counts, scratch.terms
    min_weight = admitted.min_weight * unit - ROUNDING * size
    major = minor = major_total = minor_total = zero_for(weights)
    running = spread(0.0, 4)
    for c in range(len(counts)):
        _write_terms(terms[c], counts[c], totals[c], c != major_class, parent)
    for c in range(len(counts)):
        running += load(terms, 4 * c, 4)
        if c == major_class:
            major, major_total = counts[c], totals[c]
        else:
            minor, minor_total = add(minor, counts[c]), add(minor_total, totals[c])

    majors, minors = stack_array(_BLOCK, counts), stack_array(_BLOCK, counts)
    moved, moved_totals = stack_array(_BLOCK, counts), stack_array(_BLOCK, counts)
    left_terms, right_terms = stack_array(_BLOCK, np.float64), stack_array(_BLOCK, np.float64)
    moves = array_at(address_of(stack_array(_BLOCK_TERMS, np.float64)), (_BLOCK, 4), np.float64)
    for start in range(0, len(gains), _BLOCK):
        classes, amounts = window(labels, start, start + _BLOCK), window(weights, start, start + _BLOCK)
        out = window(gains, start, start + _BLOCK)
        for i in range(len(classes)):
            c, amount = classes[i], weight_of(amounts, i)
            majors[i], minors[i], moved_totals[i] = major, minor, totals[c]
            counts[c] = moved[i] = add(counts[c], amount)
            to_minor = amount * (c != major_class)
            major, minor = add(major, amount - to_minor), add(minor, to_minor)
        for i in range(len(classes)):
            _write_terms(moves[i], moved[i], moved_totals[i], classes[i] != major_class, parent)
        for i in range(len(classes)):  # a move replaces its class's terms, and gives way to their sums before it
            new, old = load(moves, 4 * i, 4), load(terms, 4 * classes[i], 4)
            store(terms, 4 * classes[i], new)
            store(moves, 4 * i, running)
            running += new - old
        for i in range(len(classes), len(out)):
            majors[i], minors[i] = major, minor
            store(moves, 4 * i, running)
        for i in range(len(out)):
            left_terms[i], right_terms[i] = moves[i, 0] + moves[i, 1], moves[i, 2] + moves[i, 3]
        for i in range(len(out)):
            left = rounded(majors[i]) * unit, rounded(minors[i]) * unit
            right = rounded(add(major_total, -majors[i])) * unit, rounded(add(minor_total, -minors[i])) * unit
            mass = branch_mass(left[0], left[1], left_terms[i], size, criterion)
            mass += branch_mass(right[0], right[1], right_terms[i], size, criterion)
            is_heavy = lesser(left[0] + left[1], right[0] + right[1]) >= min_weight
            admissible = (admitted.first <= start + i) & (start + i <= admitted.last) & is_heavy
            out[i] = gain_from(impurity, mass * (1 / size)) if admissible else INADMISSIBLE


@step
def _sweep_moments(
    parent: Parent,
    totals: Array,
    labels: Array,
    weights: OptionalArray,
    admitted: Admitted,
    scratch: Scratch,
    gains: Array,
) -> None:
    counts, all_sum = scratch.counts, residual_sum(totals)
    min_weight = admitted.min_weight - ROUNDING * parent.size / parent.unit
    left_weights, left_sums = stack_array(_BLOCK, SUM), stack_array(_BLOCK, SUM)
    weight, total = counts[TOTAL_WEIGHT], residual_sum(counts)
    for start in range(0, len(gains), _BLOCK):
        out, residuals = (
            window(gains, start, start + _BLOCK),
            window(labels, lesser(start, len(labels)), start + _BLOCK),
        )
        for i in range(len(out)):
            left_weights[i], left_sums[i] = weight, total
            if i < len(residuals):
                amount = weight_of(weights, np.uint64(start + i))
                weight, total = add(weight, amount), add(total, amount * residuals[i])
        for i in range(len(out)):
            left, right = rounded(left_weights[i]), rounded(add(totals[TOTAL_WEIGHT], -left_weights[i]))
            gain = variance_gain(parent, left, rounded(left_sums[i]), right, rounded(add(all_sum, -left_sums[i])))
            admissible = (
                (admitted.first <= start + i) & (start + i <= admitted.last) & (lesser(left, right) >= min_weight)
            )
            out[i] = gain if admissible else INADMISSIBLE
    counts[TOTAL_WEIGHT], counts[ABOVE], counts[BELOW] = weight, total, EMPTY_SUM  # all that a later sweep reads


@by_type
def _sweep_any(parent: types.Type, totals: types.Type, labels: types.Type, *_: types.Type) -> Body:
    return _sweep_moments if isinstance(labels.dtype, types.Float) else sweep


@step
def scan_piece(
    node: Node, rows_before: int, labels: Array, weights: OptionalArray, n_positions: int, scratch: Scratch
) -> None:
    """Score the cuts that leave 0, 1, ... `n_positions - 1` of these rows on the left, with `scratch.before`.

    Writes `scratch.gains[0]` and `scratch.missing_left`, and adds the rows to `scratch.before`.
    """
    before, counts, _, gains, missing_left = scratch
    missing, n_missing = node.histogram.counts[:, -1], node.histogram.sizes[-1]
    impurity, min_rows = node.parent.impurity, node.rule.min_leaf_rows
    n_lanes = (n_positions + 7) & -8  # whole vectors are quicker than a scalar remainder
    for side in range(n_missing > 0, -1, -1):  # 1 sends the missing rows left
        for c in range(len(counts)):
            counts[c] = add(before[c], missing[c]) if side else before[c]
        first = greater(min_rows - side * n_missing, 1) - rows_before
        last = node.n_known + (1 - side) * n_missing - min_rows - rows_before
        admitted = Admitted(first, last, node.rule.min_leaf_weight)
        _sweep_any(node.parent, node.totals, labels, weights, admitted, scratch, window(gains[side], 0, n_lanes))
    for c in range(len(counts)):
        before[c] = counts[c]

    if n_missing:
        for i in range(n_positions):
            missing_left[i] = gains[1, i] > gains[0, i] + TIE_BAND * impurity
            gains[0, i] = gains[1, i] if missing_left[i] else gains[0, i]
    else:
        for i in range(n_positions):
            missing_left[i] = 2 * (rows_before + i) > node.n_known


@kernel
def scan_rows(
    node: Node,
    values: Array,
    labels: Array,
    weights: OptionalArray,
    start: int,
    stop: int,
    before: Array,
    out: Candidates,
    free: Array,
) -> int:
    """Write the candidates that lie just before the sorted rows `start` to `stop`. Returns their number.

    `before` counts the rows before `start`. The position after the last known row is the candidate that sets the
    missing rows against all others.
    """
    thresholds, gains, n_left, missing_left = out
    scratch, free = take_scratch(free, len(before), before)
    for c in range(len(before)):
        scratch.before[c] = before[c]
    n_known, n_missing, piece = node.n_known, node.histogram.sizes[-1], len(scratch.missing_left)
    middles = stack_array(_BLOCK, midpoint(values[0], values[0]))
    written = np.uint64(0)
    for first in range(start, stop, piece):
        last = lesser(first + piece, stop)
        known = lesser(last, n_known)
        scan_piece(node, first, window(labels, first, known), window(weights, first, known), last - first, scratch)
        for position in range(first + (first == 0), last, _BLOCK):
            below = window(values, position - 1, last - 1)
            above = window(values, position, lesser(known, position + _BLOCK))
            n_positions = lesser(len(below), _BLOCK)
            for i in range(len(above)):
                middles[i] = midpoint(below[i], above[i])
            if len(above) < n_positions:
                middles[len(above)] = above_all(below[0])
            gains_here = window(scratch.gains[0], position - first, piece)
            sides_here = window(scratch.missing_left, position - first, piece)
            for i in range(n_positions):
                if (i == len(above) or below[i] < above[i]) and written < np.uint64(len(gains)):
                    thresholds[written], gains[written] = middles[i], gains_here[i]
                    missing_left[written], n_left[written] = sides_here[i], position + i + n_missing * sides_here[i]
                    written += np.uint64(1)
    return signed(written)
