"""The impurity of windows of labels: slices, rolling windows and the neighbourhoods of pixels.

A label that enters or leaves a window changes one `class_term`. Those are tabulated in fixed point, so their running
sum is an integer: it never drifts, and is the same wherever the window started.

Rows that do not count have the code `absent`. They are tallied like any class, and taken off when a window is scored.
Codes index the tables unchecked, so they must be a private copy.
"""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bit_length, float_of, signed, stack_array, window
from ..base.sums import EMPTY_SUM, add, rounded
from ..score.criteria import ENTROPY, GINI, class_term, impurity_of
from .counters import FEW_CELLS, count_few

# The terms of the counts from 0 to the window's size, each one's rise to the next, what a mass of 1 sums to, and the
# criterion. A plain tuple is the quickest to pass.
Terms = tuple[Array, Array, float, int]

_REMAINDER_UNIT = 2.0**24
_STEPS = 512  # of a rolling window, whose sums are then scored together
_VECTOR_ROWS = 256  # in a slice, from which few classes are counted with vectors


@kernel
def tabulate_terms(criterion: int, is_remainder: bool, terms: Array, rises: Array) -> float:
    """Returns their unit. The table of remainders holds what the other one rounded away."""
    size = len(rises)
    n_bits = bit_length(np.uint64(size * bit_length(np.uint64(size))))  # of the greatest sum of terms
    unit = 1.0 if criterion == GINI else float_of((1023 + 62 - n_bits) << 52)
    for count in range(len(terms)):
        exact = class_term(count, size, ENTROPY) * unit
        term = np.rint((exact - np.rint(exact)) * _REMAINDER_UNIT if is_remainder else exact)
        terms[count] = -count * count if criterion == GINI else np.int64(term)  # a float would round large squares
    for count in range(size):
        rises[count] = terms[count + 1] - terms[count]
    return unit * _REMAINDER_UNIT if is_remainder else unit


@step
def _enter(code: int, counts: Array, rises: Array) -> int:
    """Count a label in, and return what that adds to the sum of terms."""
    count = counts[code]
    counts[code] = count + np.uint32(1)
    return rises[count]


@step
def _exchange(leaving: int, entering: int, counts: Array, rises: Array) -> int:
    count = np.uint32(counts[leaving] - np.uint32(1))
    counts[leaving] = count
    return _enter(entering, counts, rises) - rises[count]


@step
def _impurity(total: int, n_absent: int, table: Terms) -> float:
    """NaN for an empty window."""
    terms, rises, unit, criterion = table
    size = len(rises) - np.int64(n_absent)
    mass = total - terms[n_absent] - terms[np.uint64(size)]
    return mass / (size * (float(size) if criterion == GINI else unit))


@step
def _sum_afresh(codes: Array, absent: int, counts: Array, table: Terms) -> tuple[int, int]:
    """The sum of terms and the number of absent rows. Leaves `counts` zeroed, as it finds them."""
    terms, rises, _, _ = table
    total = 0
    if len(counts) > 2 * len(codes):
        for i in range(len(codes)):
            total += _enter(codes[i], counts, rises)
        n_absent = counts[absent]
        for i in range(len(codes)):
            counts[codes[i]] = 0
        return total, n_absent
    if len(counts) <= FEW_CELLS and len(codes) >= _VECTOR_ROWS:
        count_few(None, codes, (0, 1, 0, len(counts)), counts)
    else:
        for i in range(len(codes)):
            counts[codes[i]] += np.uint32(1)
    n_absent = counts[absent]
    for code in range(len(counts)):
        total += terms[counts[code]]
        counts[code] = 0
    return total, n_absent


@kernel
def score_apart(codes: Array, stride: int, absent: int, counts: Array, table: Terms, out: Array) -> None:
    """Count each window on its own. They start `stride` codes apart."""
    size = len(table[1])
    for i in range(len(out)):
        total, n_absent = _sum_afresh(window(codes, i * stride, i * stride + size), absent, counts, table)
        out[i] = _impurity(total, n_absent, table)


@kernel
def score_rolling(codes: Array, stride: int, absent: int, counts: Array, table: Terms, out: Array) -> None:
    """`score_apart` for windows that overlap, each made from the one before."""
    rises, total = table[1], 0
    later, n_absent = window(codes, len(rises), len(codes)), window(counts, absent, absent + 1)
    for i in range(len(rises)):
        total += _enter(codes[i], counts, rises)
    out[0], n_scored, due = _impurity(total, n_absent[0], table), np.uint64(1), stride
    for i in range((len(out) - 1) * stride):
        total += _exchange(codes[i], later[i], counts, rises)
        due -= 1
        if not due:
            out[n_scored], due = _impurity(total, n_absent[0], table), stride
            n_scored += np.uint64(1)


@kernel
def score_every_window(codes: Array, counts: Array, table: Terms, out: Array) -> None:
    """`score_rolling` for a stride of 1 and no absent rows, where the divisions vectorise."""
    rises, total, totals = table[1], 0, stack_array(_STEPS, np.int64)
    for i in range(len(rises)):
        total += _enter(codes[i], counts, rises)
    out[0] = _impurity(total, 0, table)
    for start in range(0, len(out) - 1, _STEPS):
        leaving, entering = window(codes, start, len(codes)), window(codes, start + len(rises), len(codes))
        some = window(out, start + 1, start + 1 + _STEPS)
        for i in range(len(some)):
            totals[i] = total = total + _exchange(leaving[i], entering[i], counts, rises)
        for i in range(len(some)):
            some[i] = _impurity(totals[i], 0, table)


@kernel
def score_neighbourhoods(
    codes: Array,
    starts: Array,
    offsets: tuple[Array, Array, Array],
    absent: int,
    counts: Array,
    table: Terms,
    out: Array,
) -> None:
    """Slide a footprint along lines of pixels, from each of `starts`. An empty neighbourhood gives 0.

    `offsets` lead from a pixel to all of its footprint, to those that leave it, and to those that enter the next one's.
    """
    (inside, leaving, entering), rises, length = offsets, table[1], len(out) // len(starts)
    for line in range(len(starts)):
        total = 0
        for k in range(len(inside)):
            total += _enter(codes[starts[line] + signed(inside[k])], counts, rises)
        for i in range(length):
            near, n_absent = window(codes, starts[line] + i, len(codes)), counts[absent]
            out[line * length + i] = _impurity(total, n_absent, table) if n_absent < len(rises) else 0.0
            for k in range(len(leaving)):
                total += _exchange(near[leaving[k]], near[entering[k]], counts, rises)
        for k in range(len(inside)):
            counts[codes[starts[line] + length + signed(inside[k])]] = 0


@kernel
def score_weighted(
    codes: Array, weights: Array, absent: int, sums: Array, present: Array, criterion: int, out: Array
) -> None:
    """Slices that lie end to end, each as long as `present`. `sums` are zeroed, and one for each code."""
    size = len(present)
    for i in range(len(out)):
        labels, amounts = window(codes, i * size, (i + 1) * size), window(weights, i * size, (i + 1) * size)
        for j in range(size):
            sums[labels[j]] = add(sums[labels[j]], amounts[j])
        sums[absent], n_present = EMPTY_SUM, 0
        for j in range(min(size, len(sums))):
            code = np.uint64(labels[j]) if size < len(sums) else np.uint64(j)
            present[n_present], sums[code] = rounded(sums[code]), EMPTY_SUM
            n_present += present[n_present] > 0
        out[i] = impurity_of(window(present, 0, n_present), criterion)
