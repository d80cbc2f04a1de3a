"""Public kernels that count classes and score counts."""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import lesser, signed, stack_array, window
from ..base.checks import (
    check_columns,
    checked_code,
    checked_row,
    checked_weight,
    require_integers,
    require_room_for,
    residue_in,
)
from ..base.rows import Index, OptionalArray, weight_of, zero_for
from ..base.sums import add, rounded
from ..score.criteria import ENTROPY, GINI, describe
from .choice import count_cells
from .counters import SOME_CELLS, count_each

_MANY_ROWS = 1 << 13  # fewer do not repay the vector counters' start


@step
def _count_columns(
    bins: OptionalArray, codes: Array, weights: OptionalArray, n_bins: int, n_classes: int, sums: Array
) -> int:
    grid = (0, n_bins, 0, n_classes)
    if len(codes) >= _MANY_ROWS:
        return count_cells(bins, codes, grid, weights, sums)
    return count_each(bins, codes, grid, weights, sums)


@by_type
def _add_to(counts: types.Type, level: types.Type, label: types.Type, amount: types.Type) -> Body:
    def to_classes(counts: Array, level: Index, label: Index, amount: float) -> None:
        counts[label] += amount

    def to_table(counts: Array, level: Index, label: Index, amount: float) -> None:
        counts[level, label] += amount

    return to_classes if counts.ndim == 1 else to_table


@by_type
def _bin_of(bins: types.Type, row: types.Type, n_bins: types.Type) -> Body:
    def checked(bins: Array, row: int, n_bins: int) -> np.uint64:
        level = np.uint64(signed(bins[row]))
        if level >= np.uint64(n_bins):
            raise IndexError("a bin is out of range")
        return level

    return (lambda bins, row, n_bins: np.uint64(0)) if bins == types.none else checked


@step
def _count(bins: OptionalArray, codes: Array, counts: Array, weights: OptionalArray, rows: OptionalArray) -> None:
    """Small tables are summed exactly on the stack and added at the end; larger ones are added to row by row."""
    require_integers(bins)
    require_integers(codes)
    require_room_for(weights, counts)
    n_bins, n_classes = 1 if counts.ndim == 1 else len(counts), counts.shape[-1]
    is_small = 0 < n_bins * n_classes <= lesser(4 * len(codes), SOME_CELLS)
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
            _add_to(counts, level, label, weight)
    for level_index in range(n_bins if is_small else 0):
        for c in range(n_classes):
            _add_to(counts, level_index, c, rounded(sums[level_index * n_classes + c]))


@public_kernel
def count_classes(codes: Array, counts: Array, weights: OptionalArray = None, rows: OptionalArray = None) -> None:
    """Add each row, or its weight, to `counts[code]`.

    Parameters
    ----------
    codes : ndarray of int
        Each row's class, from 0 to `n_classes - 1`.
    counts : ndarray
        float64, or int64 without weights.
    weights : ndarray, optional
        Each row's weight.
    rows : ndarray of int, optional
        The row numbers to count, which may repeat. The default is all.
    """
    check_columns(codes, codes, weights, rows)
    _count(None, codes, counts, weights, rows)


@public_kernel
def build_histogram(
    bins: Array, codes: Array, histogram: Array, weights: OptionalArray = None, rows: OptionalArray = None
) -> None:
    """Add each row, or its weight, to `histogram[bin, code]`.

    Parameters
    ----------
    bins : ndarray of int
        Each row's bin, from 0.
    codes : ndarray of int
        Each row's class, from 0 to `n_classes - 1`.
    histogram : ndarray of shape (n_bins, n_classes)
        float64, or int64 without weights.
    weights : ndarray, optional
        Each row's weight.
    rows : ndarray of int, optional
        The row numbers to count, which may repeat. The default is all.
    """
    check_columns(bins, codes, weights, rows)
    _count(bins, codes, histogram, weights, rows)


@step
def _impurity(counts: Array, criterion: int) -> float:
    valid = True
    for c in range(len(counts)):
        valid &= (counts[c] >= 0) & (counts[c] < math.inf)
    if not valid:  # only what a subtraction left over may pass
        lowest = total = 0.0
        for c in range(len(counts)):
            lowest, total = lesser(lowest, counts[c]), total + counts[c]
        residue_in(lowest, total)
    return describe(counts, criterion).impurity


@public_kernel
def entropy_from_counts(counts: Array) -> float:
    """A node's entropy in bits, or 0 if it is empty.

    Parameters
    ----------
    counts : ndarray
        A node's class counts or weights. What a subtraction left just below 0 counts as 0.

    Returns
    -------
    float
    """
    return _impurity(counts, ENTROPY)


@public_kernel
def gini_from_counts(counts: Array) -> float:
    """A node's Gini impurity, or 0 if it is empty.

    Parameters
    ----------
    counts : ndarray
        A node's class counts or weights. What a subtraction left just below 0 counts as 0.

    Returns
    -------
    float
    """
    return _impurity(counts, GINI)
