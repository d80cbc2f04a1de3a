"""Thresholds among users' values: placing one between two, and comparing a column with some, without rounding."""

import decimal
import math
import sys
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

import numpy as np

from .._numba.decorators import Array
from ..kernels.base.values import Value
from .objects import object_array
from .times import TIME_TYPES, Exact, exact, in_even_units, is_latest, latest_like, tick_of, time_between

_FEW_CUTS = 64  # comparing whole vectors with each beats a binary search
_UNROUNDED = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])


def infinity_like(value: Value) -> Value:
    if isinstance(value, TIME_TYPES):
        return latest_like(value)
    if isinstance(value, np.integer):
        return np.iinfo(value.dtype).max
    return Decimal("Infinity") if isinstance(value, Decimal) else math.inf


def threshold_between(below: Value, above: Value) -> Value:
    """For the values that no kernel can hold."""
    if isinstance(below, TIME_TYPES):
        return time_between(below, above)
    if isinstance(below, Integral) and isinstance(above, Integral):
        middle: Value = (int(below) + int(above)) // 2
    elif isinstance(below, Decimal) and isinstance(above, Decimal):
        middle = _UNROUNDED.multiply(_UNROUNDED.add(below, above), Decimal("0.5"))
    elif isinstance(below, np.floating):
        middle = below / 2 + above / 2
    elif math.inf in (abs(below), abs(above)):
        return below
    else:
        middle = (Fraction(below) + Fraction(above)) / 2
    return middle if middle == middle and below <= middle < above else below


def thresholds_between(below: Array, above: Array, is_last: Array) -> Array:
    """`is_last` marks a threshold that no value is above."""
    with np.errstate(invalid="ignore"):
        sides = zip(below, above, is_last, strict=True)
        middles = (infinity_like(low) if last else threshold_between(low, high) for low, high, last in sides)
        return np.fromiter(middles, below.dtype, len(below))


def _exactly(cut: Value, tick: Exact | None) -> Fraction | float:
    """A cut as a number, or as a number of ticks where the column holds times. Only infinity stays a float."""
    is_time = isinstance(cut, TIME_TYPES)
    if is_time != (tick is not None) or (tick and exact(cut).kind != tick.kind):
        raise TypeError("one is a date, a duration or a number, and the other is not")
    if tick:
        return math.inf if is_latest(cut) else Fraction(exact(cut).amount, tick.amount)
    if isinstance(cut, Integral):
        return Fraction(int(cut))
    return float(cut) if abs(cut) == math.inf else Fraction(*cut.as_integer_ratio())


def _float_below(number: Fraction | float) -> float:
    is_finite = -sys.float_info.max <= number <= sys.float_info.max
    nearest = float(number) if is_finite else math.inf if number > 0 else -math.inf
    return nearest if nearest <= number else math.nextafter(nearest, -math.inf)


def _in_one_type(cuts: Array, values: Array) -> tuple[Array, Array, int]:
    """Cuts rounded down to the values' type, which changes no comparison, and how many lie below all of that type."""
    tick = None
    if values.dtype.kind in "mM":
        values = in_even_units(values)
        values, tick = values.view(np.int64), tick_of(values.dtype)
    elif len(values) and isinstance(values[0], TIME_TYPES):
        values, tick = object_array([exact(time).amount for time in values]), Exact(exact(values[0]).kind, 1)
    numbers = [_exactly(cut, tick) for cut in cuts]
    if values.dtype == object or values.itemsize > 8:
        return object_array(numbers), object_array([_exactly(value, None) for value in values]), 0
    if values.dtype.kind == "f":
        return np.array(list(map(_float_below, numbers))), values, 0
    limits = np.iinfo(values.dtype)
    floors = [math.floor(min(number, limits.max)) for number in numbers if number >= limits.min]
    return np.array(floors, values.dtype), values, len(cuts) - len(floors)


def count_below(cuts: Array, values: Array) -> Array:
    """How many of the ascending cuts are below each value."""
    n_below_all = 0
    if len(values) and not cuts.dtype.kind == values.dtype.kind == "f":
        cuts, values, n_below_all = _in_one_type(cuts, values)
    if len(cuts) > _FEW_CUTS and len(values):
        return cuts.searchsorted(values) + n_below_all
    bins = np.full(len(values), n_below_all, np.min_scalar_type(len(cuts) + n_below_all))
    for cut in cuts if len(values) else ():  # as NumPy scalars: a plain float would be rounded to the column's type
        bins += values > cut
    return bins
