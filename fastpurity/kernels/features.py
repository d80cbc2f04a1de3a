"""All the scores of a feature: of one table of counts, or of each column of a sparse matrix."""

from typing import Any

import numpy as np

from ._jit import Array, kernel, step
from ._machine import address_of, array_at, most, window
from .chance import Chance, expected_conditional_entropy
from .mdl import mdl_edges
from .ordering import radix_sort
from .sums import add, rounded
from .tables import gain_ratio, score_cells, symmetric_uncertainty
from .values import HIGHEST_KEY, midpoint, order_key
from .workspace import bounds_of, claim

MEASURES = ("information_gain", "adjusted_gain", "gain_ratio", "symmetric_uncertainty", "gini_gain")


@kernel
def score_feature(
    levels: Array, classes: Array, counts: Array, level_squares: Array, level_sizes: Array, class_sizes: Array,
    chance: Chance, out: Array,
) -> int:  # fmt: skip
    """Write the MEASURES, and return how many levels occur. Without weights, `level_squares` is `level_sizes`."""
    scores = score_cells(levels, classes, counts, level_sizes, class_sizes)
    n_levels = 0
    for level in range(len(level_sizes)):
        n_levels += level_sizes[level] != 0
    adjusted = 0.0
    if n_levels > 1 and scores.class_entropy:
        expected = expected_conditional_entropy(level_sizes, level_squares, chance)
        adjusted = expected - scores.conditional_entropy
    out[0], out[1], out[2] = scores.information_gain, adjusted, gain_ratio(scores)
    out[3], out[4] = symmetric_uncertainty(scores), scores.gini_gain
    return n_levels


@step
def _sorted_entries(stored: Array, rows: Array, target: Any, free: tuple[int, int]) -> Any:
    """A sparse column as sorted `(value, label, weight, repeats)`; each class's implicit zeros make one entry."""
    labels, weights, class_moments = target
    n_classes, n_stored = len(class_moments), len(rows)
    room = n_stored + n_classes
    address, free = claim(free, 48 * n_classes + 72 * room)
    zeros = array_at(address, (n_classes, 3), np.complex128)  # rows, weights and squared weights
    items = array_at(address + 48 * n_classes, (3 * room, 2), np.int64)
    numbers = array_at(address + 48 * n_classes + 48 * room, (3, room), np.float64)
    keys, order, spare = items[:, 0], items[:, 1], window(items, room, 3 * room)
    for c in range(n_classes):
        zeros[c, 0], zeros[c, 1], zeros[c, 2] = class_moments[c, 0], class_moments[c, 1], class_moments[c, 2]
    n_negative = n_missing = 0
    for i in range(n_stored):
        c, weight = labels[rows[i]], weights[rows[i]]
        zeros[c, 0] -= 1
        zeros[c, 1], zeros[c, 2] = add(zeros[c, 1], -weight), add(zeros[c, 2], -weight * weight)
        keys[i], order[i] = order_key(stored[i]) if stored[i] == stored[i] else HIGHEST_KEY, i
        n_negative, n_missing = n_negative + (stored[i] < 0), n_missing + (stored[i] != stored[i])
    radix_sort(window(items, 0, n_stored), spare)

    values, amounts, repeats = numbers[0], numbers[1], numbers[2]
    classes, n_zeros = array_at(address_of(spare), (room,), np.int64), 0
    for c in range(n_classes):
        if rounded(zeros[c, 0]) > 0:
            at, weight, squares = n_negative + n_zeros, most(rounded(zeros[c, 1]), 1e-300), rounded(zeros[c, 2])
            values[at], classes[at], amounts[at] = 0.0, c, weight
            repeats[at] = most(weight / squares * weight, 1.0) if squares > 0 else 1.0
            n_zeros += 1
    for i in range(n_stored):
        at, row = i if i < n_negative else i + n_zeros, rows[order[i]]
        values[at], classes[at], amounts[at], repeats[at] = stored[order[i]], labels[row], weights[row], 1.0
    return (values, classes, amounts, repeats), n_stored + n_zeros, n_missing, free


@step
def _score_bins(entries: Any, ends: Array, n_classes: int, chance: Chance, out: Array, free: tuple[int, int]) -> int:
    _, labels, weights, repeats = entries
    n_levels, room = len(ends), ends[len(ends) - 1]
    address, free = claim(free, 32 * (n_levels + n_classes) + 24 * room)
    sums = array_at(address, (2, n_levels + n_classes), np.complex128)
    cells = array_at(address + 32 * (n_levels + n_classes), (2, room), np.int64)
    counts = array_at(address + 32 * (n_levels + n_classes) + 16 * room, (room,), np.float64)
    for i in range(n_levels + n_classes):
        sums[0, i] = sums[1, i] = 0j
    squares, in_level = window(sums[0], 0, n_levels), window(sums[0], n_levels, n_levels + n_classes)
    n_cells = start = 0
    for level in range(n_levels):
        for i in range(start, ends[level]):
            in_level[labels[i]] = add(in_level[labels[i]], weights[i])
            squares[level] = add(squares[level], weights[i] / repeats[i] * weights[i])
        for i in range(start, ends[level]):
            if in_level[labels[i]] != 0:
                cells[0, n_cells], cells[1, n_cells], counts[n_cells] = level, labels[i], rounded(in_level[labels[i]])
                in_level[labels[i]] = 0j
                n_cells += 1
        start = ends[level]
    level_sizes, class_sizes = window(sums[1], 0, n_levels), window(sums[1], n_levels, n_levels + n_classes)
    return score_feature(cells[0], cells[1], window(counts, 0, n_cells), squares, level_sizes, class_sizes, chance, out)


@kernel
def score_sparse_columns(
    stored: Array, rows: Array, starts: Array, categorical: Array, target: Any, chance: Chance, scores: Array,
    sizes: Array, cuts: Array, workspace: Array,
) -> None:  # fmt: skip
    """Score CSC columns. `sizes[j]` gets the numbers of levels, missing rows and cuts; the cuts go to `starts[j]` on.

    `target` is the labels, the weights, and for each class the pairs that sum its rows, weights and squared weights.
    """
    n_classes = len(target[2])
    for j in range(len(scores)):
        first, last = starts[j], starts[j + 1]
        entries, n_entries, n_missing, free = _sorted_entries(
            window(stored, first, last), window(rows, first, last), target, bounds_of(workspace)
        )
        values, labels, weights, repeats = entries
        address, free = claim(free, 8 * n_entries)
        ends, n_known, n_bins = array_at(address, (n_entries,), np.int64), n_entries - n_missing, 0
        if categorical[j]:
            for i in range(1, n_known + 1):
                if i == n_known or values[i - 1] < values[i]:
                    ends[n_bins] = i
                    n_bins += 1
        elif n_known:
            rest = array_at(free[0], (free[1] - free[0],), np.uint8)
            n_bins = mdl_edges(window(values, 0, n_known), labels, weights, repeats, n_classes, ends, rest)
        n_cuts = 0 if categorical[j] else most(n_bins - 1, 0)
        for i in range(n_cuts):
            cuts[first + i] = midpoint(values[ends[i] - 1], values[ends[i]])
        if n_missing:
            ends[n_bins] = n_entries
            n_bins += 1
        sizes[j, 0] = _score_bins(entries, window(ends, 0, n_bins), n_classes, chance, scores[j], free)
        sizes[j, 1], sizes[j, 2] = n_missing, n_cuts
