"""Public kernels that count classes and score counts."""

import math
from typing import Any

import numpy as np
from numba import types

from ._jit import Array, by_type, public_kernel, step
from ._machine import least, signed, stack_array, window
from .checks import check_columns, checked_code, checked_row, checked_weight, require_integers, require_room_for
from .counting import FEW_CELLS, SOME_CELLS, count_each, count_few, count_some
from .criteria import ENTROPY, GINI, describe
from .sums import add, rounded, weight_of, zero_for

_MANY_ROWS = 1 << 13


@step
def _count_columns(bins: Any, codes: Array, weights: Any, n_bins: int, n_classes: int, sums: Array) -> int:
    grid = (0, n_bins, 0, n_classes)
    if weights is None and len(codes) >= _MANY_ROWS:
        return count_few(bins, codes, grid, sums) if len(sums) <= FEW_CELLS else count_some(bins, codes, grid, sums)
    return count_each(bins, codes, grid, weights, sums)


@by_type
def _as_table(counts: Any) -> Any:
    """`counts` as `(table, n_bins, n_classes)`."""
    if counts.ndim == 1:
        return lambda counts: (counts[None], 1, len(counts))
    return lambda counts: (counts, counts.shape[0], counts.shape[1])


@by_type
def _bin_of(bins: Any, row: Any, n_bins: Any) -> Any:
    def checked(bins: Any, row: Any, n_bins: Any) -> Any:
        if np.uint64(signed(bins[row])) >= np.uint64(n_bins):
            raise IndexError("a bin is out of range")
        return np.uint64(bins[row])

    return (lambda bins, row, n_bins: np.uint64(0)) if bins == types.none else checked


@step
def _count(bins: Any, codes: Array, counts: Array, weights: Any, rows: Any) -> None:
    """Small tables are summed exactly on the stack and added at the end; larger ones are added to row by row."""
    require_integers(bins)
    require_room_for(weights, counts)
    table, n_bins, n_classes = _as_table(counts)
    is_small = 0 < n_bins * n_classes <= least(4 * len(codes), SOME_CELLS)
    sums = window(stack_array(SOME_CELLS, zero_for(weights)), 0, n_bins * n_classes if is_small else 0)
    for cell in range(len(sums)):
        sums[cell] = 0
    done = 0
    if rows is None and is_small:
        if weights is not None:
            for row in range(len(weights)):
                checked_weight(weights[row])
        done = _count_columns(bins, codes, weights, n_bins, n_classes, sums)
    for position in range(done, len(codes) if rows is None else len(rows)):
        row = checked_row(rows, position, len(codes))
        level, label = _bin_of(bins, row, n_bins), checked_code(codes[row], n_classes)
        weight = checked_weight(weight_of(weights, row))
        if is_small:
            cell = signed(level) * n_classes + signed(label)
            sums[cell] = add(sums[cell], weight)
        else:
            table[level, label] += weight
    for level_index in range(n_bins if is_small else 0):
        for c in range(n_classes):
            table[level_index, c] += rounded(sums[level_index * n_classes + c])


@public_kernel
def count_classes(codes: Array, counts: Array, weights: Any = None, rows: Any = None) -> None:
    """Add each row, or its weight, to `counts[code]`. `rows` selects rows by number and may repeat them."""
    check_columns(codes, codes, weights, rows)
    _count(None, codes, counts, weights, rows)


@public_kernel
def build_histogram(bins: Array, codes: Array, histogram: Array, weights: Any = None, rows: Any = None) -> None:
    """Add each row, or its weight, to `histogram[bin, code]`."""
    check_columns(bins, codes, weights, rows)
    _count(bins, codes, histogram, weights, rows)


@step
def _impurity(counts: Array, criterion: int) -> float:
    valid = True
    for c in range(len(counts)):
        valid &= (counts[c] >= 0) & (counts[c] < math.inf)
    checked_weight(0.0 if valid else -1.0)
    return describe(counts, criterion).impurity


@public_kernel
def entropy_from_counts(counts: Array) -> float:
    """Entropy in bits of one node's class counts or weights. An empty node has 0."""
    return _impurity(counts, ENTROPY)


@public_kernel
def gini_from_counts(counts: Array) -> float:
    """Gini impurity of one node's class counts or weights. An empty node has 0."""
    return _impurity(counts, GINI)
