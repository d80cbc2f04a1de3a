"""Feature values: floats, integers, dates and durations. NaN and NaT, which differ from themselves, are missing."""

import math
from typing import Any

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel
from ..._numba.keys import floored_mean, greatest_like, order_key

Value = Any  # of a feature, in the column's own type


@by_type
def midpoint(below: types.Type, above: types.Type) -> Body:
    """The threshold between two values: a float64 for floats, and otherwise floored in their own type."""
    if isinstance(below, types.Boolean):
        return lambda below, above: 0
    if not isinstance(below, types.Float):
        return lambda below, above: floored_mean(below, above)
    own_type = below

    def between_floats(below: float, above: float) -> float:
        low, high = np.float64(below), np.float64(above)
        middle = (low + high) * 0.5
        middle = middle if math.fabs(middle) < math.inf else low * 0.5 + high * 0.5
        return middle if own_type(middle) < above else low

    return between_floats


@by_type
def above_all(value: types.Type) -> Body:
    """The threshold that sets the missing rows against all others, so that no unseen value follows them."""
    if isinstance(value, types.Boolean):
        return lambda value: 1
    return (lambda value: math.inf) if isinstance(value, types.Float) else (lambda value: greatest_like(value))


@by_type
def roughly(value: types.Type) -> Body:
    """A float that never decreases as the value grows."""
    if isinstance(value, types.Float):
        return lambda value: value
    return lambda value: np.float64(order_key(value))


@kernel
def count_steps(values: Array) -> tuple[int, int]:
    """How many values are above the one before, and how many are out of ascending order with the missing last."""
    earlier, later = values[:-1], values[1:]
    rises = disorders = 0
    for i in range(len(later)):
        rises += earlier[i] < later[i]
        disorders += (later[i] == later[i]) & (not earlier[i] <= later[i])
    return rises, disorders


@kernel
def midpoints(below: Array, above: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = midpoint(below[i], above[i])
