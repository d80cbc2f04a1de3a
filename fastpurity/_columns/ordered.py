"""Numbers, dates and durations as the split kernels take them, and thresholds as users get them back."""

import datetime
import decimal
import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from .._arrays import Array, converted, key_range, part, plain
from .._numbering import recoded
from .._threads import over_rows
from ..kernels.values import fill_masked
from .kinds import Column, Decoder, Labels, Values, unchanged
from .labels import as_labels, number_classes

EXACT_INTEGERS = 1 << 52
_FEW_CUTS = 64
_TICKS = np.dtype("M8[ns]")  # every unit of date and duration is compiled as this one
_UNROUNDED = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])
_NUMPY_DATES = {datetime.date: "M8[D]", datetime.datetime: "M8[us]", datetime.timedelta: "m8[us]", np.datetime64: "M8"}


def _midpoint(below: Any, above: Any) -> Any:
    """For the values that no kernel can hold."""
    if isinstance(below, datetime.date | datetime.timedelta | np.datetime64 | np.timedelta64):
        middle = below + (above - below) // 2
    elif isinstance(below, Integral) and isinstance(above, Integral):
        middle = (int(below) + int(above)) // 2
    elif isinstance(below, decimal.Decimal) and isinstance(above, decimal.Decimal):
        middle = _UNROUNDED.multiply(_UNROUNDED.add(below, above), decimal.Decimal("0.5"))
    elif isinstance(below, np.floating):
        middle = below / 2 + above / 2
    elif math.inf in (abs(below), abs(above)):
        return below
    else:
        middle = (Fraction(below) + Fraction(above)) / 2
    return middle if middle == middle and below <= middle < above else below


@dataclass(slots=True)
class Ordered:
    """`values` are plain float32, float64, 64-bit integers or dates, with NaN or NaT where missing."""

    values: Array
    dates: Any = None  # the column's own dtype, for dates and durations
    decode: Decoder | None = None  # to the user's values, where `values` only stand for them

    def thresholds(self, middles: Array, below: Any, above: Any) -> Array:
        """The user's thresholds, from the kernels' and, if there is a `decode`, the values that each separates."""
        if self.decode is None:
            return middles if self.dates is None else middles.view(self.dates)
        below, above = self.decode(below), self.decode(above)
        with np.errstate(invalid="ignore"):
            if below.dtype == np.float16:
                return np.where(middles.astype(np.float16) < above, middles, below)
            return np.fromiter(map(_midpoint, below, above), below.dtype, len(below))

    def threshold(self, middle: Any, below: Any, above: Any) -> Any:
        if self.decode is None:
            return middle if self.dates is None else middle.view(self.dates)
        pair = np.array([below, above], self.values.dtype)
        return self.thresholds(np.array([middle]), pair[:1], pair[1:]).item()

    def bins(self, cuts: Array) -> tuple[Array, Array]:
        """How many of the ascending `cuts` are below each row's value, and which rows are missing."""
        missing = self.values != self.values
        if self.decode is None:
            return _count_below(cuts, self.values if self.dates is None else self.values.view(self.dates)), missing
        distinct, codes = np.unique(self.values[~missing], return_inverse=True)
        bins = np.zeros(len(missing), np.intp)
        bins[~missing] = _count_below(cuts, self.decode(distinct))[codes]
        return bins, missing


def _count_below(cuts: Array, values: Array) -> Array:
    if len(cuts) > _FEW_CUTS and cuts.dtype.kind == values.dtype.kind:
        return cuts.searchsorted(values)
    bins = np.zeros(len(values), np.min_scalar_type(len(cuts)))
    for cut in cuts:  # as NumPy scalars: a plain float would be rounded to the column's type
        bins += values > cut
    return bins


def is_ordered(column: Column) -> bool:
    """Whether a column is split by thresholds unless the caller says otherwise."""
    return column.array.dtype.kind != "b" if isinstance(column, Values) else column.ordered


def categories_error(name: str) -> TypeError:
    return TypeError(f"{name} holds categories, which have no thresholds; use best_split or information_gain")


def _masked(values: Array, mask: Array | None) -> Array:
    values = plain(values)
    if mask is None:
        return values
    filler, out = (
        values.dtype.type("NaT", "ns") if values.dtype == _TICKS else values.dtype.type("nan"),
        np.empty_like(values),
    )
    over_rows(lambda rows: fill_masked(values[rows], plain(mask[rows]), filler, out[rows]), len(values))
    return out


def _by_rank(labels: Labels, keep: Array | None, name: str) -> Ordered:
    codes, classes, has_missing = number_classes(labels, labels.keys if keep is None else labels.keys[keep])
    known = classes[: len(classes) - has_missing]
    if known.dtype == object:
        types = set(map(type, known))
        if types <= {int} and all(abs(value) <= EXACT_INTEGERS for value in known):
            known = known.astype(np.float64)
        elif len(types) == 1 and (kind := types.pop()) in _NUMPY_DATES and not getattr(known[0], "tzinfo", None):
            known = np.array(known.tolist(), _NUMPY_DATES[kind])
        else:
            try:
                (known[:-1] < known[1:]).all()
            except TypeError as error:
                raise TypeError(f"{name} mixes values that have no order ({error}); treat it as categorical") from None
    is_plain = known.dtype != object and known.itemsize <= 8 and len(known) > 0
    if is_plain and (known.dtype.kind not in "iu" or not has_missing):
        values = known.take(codes, mode="clip")
        return as_ordered(Values(values, codes == len(known) if has_missing else None), None, name)
    ranks = np.append(np.arange(len(known), dtype=np.float64), np.nan)
    return Ordered(recoded(codes, 0, ranks), decode=lambda ranks: known[ranks.astype(np.intp)])


def as_ordered(column: Column, keep: Array | None, name: str) -> Ordered:
    """The rows that `keep` marks, or all."""
    if not isinstance(column, Values):
        if not column.ordered:
            raise categories_error(name)
        return _by_rank(column, keep, name)
    values, mask = (column.array, column.mask) if keep is None else (column.array[keep], part(column.mask, keep))
    kind, width = values.dtype.kind, values.itemsize
    if kind == "f" and width in (4, 8):
        return Ordered(_masked(values, mask))
    if kind == "f" and width == 2:
        return Ordered(_masked(converted(values, np.float32), mask), decode=lambda values: values.astype(np.float16))
    if kind in "mM":
        return Ordered(_masked(values.view(_TICKS), mask), dates=values.dtype)
    decode = None if column.decode is unchanged else column.decode
    if kind != "f":
        known = values if mask is None or width < 8 else values[~mask]
        if width < 8 or not len(known) or max(map(abs, key_range(known))) <= EXACT_INTEGERS:
            return Ordered(_masked(converted(values, np.float32 if width <= 2 else np.float64), mask), decode=decode)
        if mask is None:
            return Ordered(plain(values), decode=decode)
    return _by_rank(as_labels(Values(values, mask, column.decode)), None, name)
