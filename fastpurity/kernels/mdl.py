"""Fayyad and Irani's recursive binning, which keeps a cut while it shortens the description of the labels."""

import math
from typing import Any

import numpy as np

from ._jit import Array, kernel, step
from ._machine import array_at, most, window
from .criteria import ENTROPY, describe
from .nodes import Rule
from .presorted import search_sorted
from .sums import add, rounded, weight_of
from .workspace import bounds_of, claim


@step
def _effective_size(n_rows: int, weights: Any, repeats: Any, unit: float) -> float:
    if weights is None:
        return float(n_rows)
    total = squares = 0j
    for i in range(n_rows):
        weight = weights[i] * unit
        total, squares = add(total, weight), add(squares, weight / weight_of(repeats, i) * weight)
    return rounded(total) / rounded(squares) * rounded(total)


@step
def _n_present(counts: Array) -> int:
    n_present = 0
    for c in range(len(counts)):
        n_present += counts[c] > 0
    return n_present


@step
def _is_worthwhile(gain: float, counts: Array, n_rows: int, weights: Any, repeats: Any) -> bool:
    """`counts` has a row for each branch, and a third for their sum."""
    for c in range(counts.shape[1]):
        counts[2, c] = counts[0, c] + counts[1, c]
    parent, k = describe(counts[2], ENTROPY), _n_present(counts[2])
    saved = k * parent.impurity
    for side in range(2):
        saved -= _n_present(counts[side]) * describe(counts[side], ENTROPY).impurity
    n = _effective_size(n_rows, weights, repeats, parent.unit)
    n_labellings = k * math.log2(3.0) + math.log2(1 - 2 * 3.0 ** -float(k))  # log2(3^k - 2), without 3^k
    return gain > 0 and gain > (math.log2(most(n - 1, 1e-300)) + n_labellings - saved) / n


@kernel
def mdl_edges(
    values: Array, labels: Array, weights: Any, repeats: Any, n_classes: int, edges: Array, workspace: Array
) -> int:
    """Write where each bin of the sorted, known rows ends. Returns the number of bins.

    An entry may stand for several rows: `repeats` is then their effective number, and its weight their sum.
    `edges` has an element per row. The ends still to be visited are stacked from its far end.
    """
    address, free = claim(bounds_of(workspace), 24 * n_classes)
    counts, rest = array_at(address, (3, n_classes), np.float64), array_at(free[0], (free[1] - free[0],), np.uint8)
    n_bins, start, top = 0, 0, len(values) - 1
    edges[top] = len(values)
    while start < len(values):
        stop = edges[top]
        part, amounts = window(values, start, stop), window(weights, start, stop)
        choice = search_sorted(
            part, window(labels, start, stop), amounts, None, Rule(ENTROPY, 1, 0.0), 0.0, counts, rest
        )
        if choice.gain > 0 and _is_worthwhile(choice.gain, counts, stop - start, amounts, window(repeats, start, stop)):
            top -= 1
            edges[top] = start + choice.n_left
        else:
            edges[n_bins] = start = stop
            n_bins, top = n_bins + 1, top + 1
    return n_bins
