"""The scan: the gain at every position in a run of sorted rows, in O(1) each. All threshold gains come from here."""

import math
from typing import Any

import numpy as np

from ._jit import Array, kernel, step
from ._machine import least, stack_array, window
from .criteria import ROUNDING, TIE_BAND, branch_mass, class_term, gain_from
from .nodes import Node, Scratch
from .sums import add, rounded, weight_of, zero_for
from .values import midpoint

INADMISSIBLE = -1.0
_BLOCK = 256


@step
def _sweep(node: Node, labels: Array, weights: Any, sign: int, counts: Array, terms: Array, masses: Array) -> None:
    """Add to `masses[i]` the mass of a branch that starts at `counts`, once `i` rows have joined it or left it.

    The steps that depend on the row before are kept in loops of their own, so that the logarithms vectorise.
    The running sum of terms is a pair, so it depends only on the counts and not on where the scan started.
    """
    criterion, major_class, unit, parent_size, _ = node.parent
    min_weight = node.rule.min_leaf_weight * unit - ROUNDING * parent_size
    major = minor = zero_for(weights)
    term_sum = 0j
    for c in range(len(counts)):
        terms[c] = class_term(rounded(counts[c]) * unit * (c != major_class), parent_size, criterion)
    for c in range(len(counts)):
        if c == major_class:
            major = counts[c]
        else:
            minor, term_sum = add(minor, counts[c]), add(term_sum, terms[c])

    majors, minors = stack_array(_BLOCK, np.float64), stack_array(_BLOCK, np.float64)
    moved, term_sums = stack_array(_BLOCK, np.float64), stack_array(_BLOCK, np.float64)
    for start in range(0, len(masses), _BLOCK):
        classes, amounts = window(labels, start, start + _BLOCK), window(weights, start, start + _BLOCK)
        out = window(masses, start, start + _BLOCK)
        for i in range(len(classes)):
            majors[i], minors[i] = rounded(major), rounded(minor)
            c, amount = classes[i], sign * weight_of(amounts, i)
            to_minor = amount * (c != major_class)
            counts[c] = count = add(counts[c], amount)
            major, minor = add(major, amount - to_minor), add(minor, to_minor)
            moved[i] = rounded(count)
        for i in range(len(classes)):
            moved[i] = class_term(moved[i] * unit * (classes[i] != major_class), parent_size, criterion)
        for i in range(len(classes)):
            term_sums[i] = rounded(term_sum)
            term_sum = add(term_sum, _change(terms[classes[i]], moved[i], weights))
            terms[classes[i]] = moved[i]
        for i in range(len(classes), len(out)):
            majors[i], minors[i], term_sums[i] = rounded(major), rounded(minor), rounded(term_sum)
        for i in range(len(out)):
            mass = branch_mass(majors[i] * unit, minors[i] * unit, term_sums[i], parent_size, criterion)
            out[i] += mass if (majors[i] + minors[i]) * unit >= min_weight else math.inf


@step
def _change(old: float, new: float, weights: Any) -> Any:
    """`new - old`, exactly. The terms of neighbouring whole counts are close enough for one subtraction."""
    if weights is None:
        return new - old
    return add(complex(new, 0.0), -old)


@kernel
def scan_piece(node: Node, rows_before: int, labels: Array, weights: Any, n_positions: int, scratch: Scratch) -> None:
    """Score the cuts that leave 0, 1, ... `n_positions - 1` of these rows on the left, with `scratch.before`.

    Writes `scratch.gains[0]` and `scratch.missing_left`, and adds the rows to `scratch.before`.
    """
    before, counts, terms, gains, missing_left = scratch
    missing, n_missing = node.histogram.counts[:, -1], node.histogram.sizes[-1]
    _, _, _, size, impurity = node.parent
    for side in range(n_missing > 0, -1, -1):  # 1 sends the missing rows left
        out = window(gains[side], 0, n_positions)
        for i in range(len(out)):
            out[i] = 0.0
        for sign in range(-1, 2, 2):  # the right branch, then the left
            for c in range(len(counts)):
                left = add(before[c], missing[c]) if side else before[c]
                counts[c] = left if sign > 0 else add(node.totals[c], -left)
            _sweep(node, labels, weights, sign, counts, terms, out)
        first = node.rule.min_leaf_rows - rows_before - side * n_missing
        last = node.n_known + (1 - side) * n_missing - node.rule.min_leaf_rows - rows_before
        for i in range(len(out)):
            admissible = (first <= i) & (i <= last) & (rows_before + i > 0) & (out[i] < math.inf)
            out[i] = gain_from(impurity, out[i] * (1 / size)) if admissible else INADMISSIBLE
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
    node: Node, values: Array, labels: Array, weights: Any, start: int, stop: int, scratch: Scratch, out: Any
) -> int:
    """Write the candidates that lie just before the sorted rows `start` to `stop`. Returns their number.

    `out` is `(thresholds, gains, n_left, missing_left)`, and `scratch.before` counts the rows before `start`.
    The position after the last known row is the candidate that sets the missing rows against all others.
    """
    thresholds, gains, n_left, missing_left = out
    n_known, n_missing, piece = node.n_known, node.histogram.sizes[-1], len(scratch.missing_left)
    written = np.uint64(0)
    for first in range(start, stop, piece):
        last = least(first + piece, stop)
        known = least(last, n_known)
        scan_piece(node, first, window(labels, first, known), window(weights, first, known), last - first, scratch)
        for position in range(first + (first == 0), last):
            i, row = np.uint64(position - first), np.uint64(position)
            below = values[row - np.uint64(1)]
            above = values[row] if position < n_known else below
            if below < above or position == n_known:
                thresholds[written], gains[written] = midpoint(below, above), scratch.gains[0, i]
                missing_left[written] = scratch.missing_left[i]
                n_left[written] = position + n_missing * scratch.missing_left[i]
                written += np.uint64(1)
    return np.int64(written)
