"""What the public kernels demand of their arguments."""

import math

import numpy as np
from numba import TypingError, types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import greater, signed
from .rows import Index, OptionalArray, row_at, weight_of
from .workspace import check_workspace

BAD_TARGETS = "targets must be finite, and small enough to square"
_LARGEST_TARGET = 1e100
_RESIDUE = 2.0**-40  # of a total: 4,096 roundings, as a child gathers when it is got by subtracting from its parent
_MOST_NEGATIVE = 2.0**-20  # of a total: a count below this is a mistake, not a residue


@by_type
def require_integers(array: types.Type) -> Body:
    if array != types.none and not isinstance(array.dtype, types.Integer):
        raise TypingError(f"codes, bins and rows must be arrays of integers, not of {array.dtype}")
    return lambda array: None


@by_type
def require_room_for(weights: types.Type, counts: types.Type) -> Body:
    """Narrower counts would overflow or round, and integers would truncate weights."""
    if counts.dtype != types.float64 and (weights != types.none or counts.dtype != types.int64):
        raise TypingError(f"counts must be float64, or int64 where there are no weights, not {counts.dtype}")
    return lambda weights, counts: None


@step
def checked_row(rows: OptionalArray, position: int, n_rows: int) -> Index:
    row = row_at(rows, position)
    if row >= np.uint64(n_rows):
        raise IndexError("a row is out of range")
    return row


@step
def checked_code(code: Index, n_classes: int) -> Index:
    if np.uint64(signed(code)) >= np.uint64(n_classes):
        raise IndexError("a class code is out of range")
    return np.uint64(code)


@step
def checked_weight(weight: float) -> float:
    if not 0 <= weight < math.inf:
        raise ValueError("weights and counts must be finite and not negative, and so must their sum")
    return weight


@step
def check_lengths(n_rows: int, codes: Array, weights: OptionalArray) -> None:
    if n_rows != len(codes):
        raise ValueError("the feature and the codes differ in length")
    if weights is not None and len(weights) != len(codes):
        raise ValueError("the weights and the codes differ in length")


@step
def check_columns(x: Array, codes: Array, weights: OptionalArray, rows: OptionalArray) -> None:
    require_integers(rows)
    check_lengths(len(x), codes, weights)


@step
def residue_in(lowest: float, total: float) -> float:
    """The size up to which a count is taken for what a subtraction left over, given the lowest count and their sum."""
    checked_weight(total)
    checked_weight(lowest + _MOST_NEGATIVE * total)
    return greater(_RESIDUE * total, -8 * lowest)  # residues of either sign are about equally large


@public_kernel
def check_inputs(
    x: Array, codes: Array, rows: Array, n_classes: int, workspace: Array, weights: OptionalArray = None
) -> None:
    """Raise whatever a kernel would raise about this data, for these rows or any subset of them.

    Call it once before a `prange` loop, where Numba can lose an exception.

    Parameters
    ----------
    x : ndarray
        A column, or a table with a row per code.
    codes : ndarray
        Each row's class, from 0 to `n_classes - 1`, or its target as a float.
    rows : ndarray of int
        The row numbers that will be used.
    n_classes : int
        The number of classes.
    workspace : ndarray
        From `make_workspace`.
    weights : ndarray, optional
        Each row's weight.

    Raises
    ------
    IndexError
        If a row or a code is out of range.
    ValueError
        If lengths differ, the workspace is too small, a weight or their sum is negative or not finite, or a target is
        beyond 1e100.
    """
    check_columns(x, codes, weights, rows)
    check_workspace(workspace, len(rows), n_classes)
    total = 0.0
    for position in range(len(rows)):
        row = checked_row(rows, position, len(codes))
        if not math.fabs(checked_label(codes[row], n_classes)) < _LARGEST_TARGET:
            raise ValueError(BAD_TARGETS)
        total += checked_weight(weight_of(weights, row))
    checked_weight(total)


@by_type
def checked_label(label: types.Type, n_classes: types.Type) -> Body:
    """A residual as it is, or a checked code."""
    return (
        (lambda label, n_classes: label)
        if isinstance(label, types.Float)
        else (lambda label, n_classes: checked_code(label, n_classes))
    )


@step
def are_equal(y: Array, rows: Array) -> bool:
    """Whether one or more rows all have the same value."""
    first, i = y[checked_row(rows, 0, len(y))], 1
    while i < len(rows) and y[checked_row(rows, i, len(y))] == first:
        i += 1
    return i == len(rows)
