"""What the public kernels demand of their arguments."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError

from ._jit import Array, by_type, public_kernel, step
from ._machine import signed
from .criteria import ENTROPY, GINI
from .nodes import Rule
from .sums import row_at
from .workspace import TOO_SMALL, bounds_of, workspace_size


@by_type
def require_integers(array: Any) -> Any:
    if array != types.none and not isinstance(array.dtype, types.Integer):
        raise TypingError(f"codes, bins and rows must be arrays of integers, not of {array.dtype}")
    return lambda array: None


@by_type
def require_room_for(weights: Any, counts: Any) -> Any:
    """Narrower counts would overflow or round, and integers would truncate weights."""
    if counts.dtype != types.float64 and (weights != types.none or counts.dtype != types.int64):
        raise TypingError(f"counts must be float64, or int64 where there are no weights, not {counts.dtype}")
    return lambda weights, counts: None


@step
def checked_row(rows: Any, position: int, n_rows: int) -> Any:
    row = row_at(rows, position)
    if row >= np.uint64(n_rows):
        raise IndexError("a row is out of range")
    return row


@step
def checked_code(code: Any, n_classes: int) -> Any:
    if np.uint64(signed(code)) >= np.uint64(n_classes):
        raise IndexError("a class code is out of range")
    return np.uint64(code)


@step
def checked_weight(weight: Any) -> Any:
    if not 0 <= weight < math.inf:
        raise ValueError("weights and counts must be finite and not negative")
    return weight


@step
def checked_rule(criterion: int, min_samples_leaf: int, min_weight_leaf: float) -> Rule:
    if criterion != ENTROPY and criterion != GINI:
        raise ValueError("criterion must be kernels.ENTROPY or kernels.GINI")
    if not (min_samples_leaf >= 1 and min_weight_leaf >= 0):
        raise ValueError("min_samples_leaf must be at least 1, and min_weight_leaf at least 0")
    return Rule(signed(criterion), signed(min_samples_leaf), np.float64(min_weight_leaf))


@step
def check_columns(x: Array, codes: Array, weights: Any, rows: Any) -> None:
    require_integers(codes)
    require_integers(rows)
    if len(x) != len(codes):
        raise ValueError("the feature and the codes differ in length")
    if weights is not None and len(weights) != len(codes):
        raise ValueError("the weights and the codes differ in length")


@step
def check_workspace(workspace: Array, n_rows: int, n_classes: int) -> None:
    start, end = bounds_of(workspace)
    if end - start < workspace_size(n_rows, n_classes):
        raise ValueError(TOO_SMALL)


@public_kernel
def check_inputs(x: Array, codes: Array, rows: Array, n_classes: int, workspace: Array, weights: Any = None) -> None:
    """Raise whatever a kernel would raise about this data, for these rows or any subset of them.

    Call it once before a `prange` loop, where Numba can lose an exception. `x` is a column, or a table with a row per
    code.
    """
    check_columns(x, codes, weights, rows)
    check_workspace(workspace, len(rows), n_classes)
    for position in range(len(rows)):
        row = checked_row(rows, position, len(codes))
        checked_code(codes[row], n_classes)
        if weights is not None:
            checked_weight(weights[row])
