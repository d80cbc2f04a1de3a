"""Weights and row numbers, either of which may be `None`. The choice is made at compile time."""

from typing import Any

import numpy as np
from numba import types

from ..._numba.decorators import Body, by_type
from ..._numba.intrinsics import signed
from .sums import EMPTY_SUM

Index = Any  # an integer of any type; NumPy and Numba skip the test for a negative index where it is unsigned
OptionalArray = Any  # an Array or None, which a type checker cannot follow through `by_type`


@by_type
def zero_for(weights: types.Type) -> Body:
    """The zero from which rows with these weights are summed."""
    return (lambda weights: 0) if weights == types.none else (lambda weights: EMPTY_SUM)


@by_type
def zero_for_labels(labels: types.Type, weights: types.Type) -> Body:
    """The same, where the labels may be residuals."""
    is_whole = weights == types.none and isinstance(labels.dtype, types.Integer)
    return (lambda labels, weights: 0) if is_whole else (lambda labels, weights: EMPTY_SUM)


@by_type
def is_quantity(labels: types.Type) -> Body:
    """Whether the labels are numbers to be averaged, which floats are, and not codes of classes."""
    are_floats = isinstance(labels.dtype, types.Float)
    return lambda labels: are_floats


@by_type
def weight_of(weights: types.Type, row: types.Type) -> Body:
    return (lambda weights, row: 1) if weights == types.none else (lambda weights, row: weights[row])


@by_type
def row_at(rows: types.Type, position: types.Type) -> Body:
    """A row number, unsigned so that one comparison checks its range. `None` stands for all rows."""
    if rows == types.none:
        return lambda rows, position: np.uint64(position)
    return lambda rows, position: np.uint64(signed(rows[np.uint64(position)]))
