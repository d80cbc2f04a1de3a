"""Numbers, dates and durations as the split kernels take them, and thresholds as users get them back."""

import datetime
from dataclasses import dataclass

import numpy as np

from .._arrays.layout import contiguous, converted, key_range, optional_rows
from .._arrays.numbering import recoded
from .._arrays.threads import over_rows
from .._numba.decorators import Array
from ..kernels.base.rows import OptionalArray
from ..kernels.base.values import Value
from ..kernels.encode.conversions import fill_masked
from .kinds import Column, Decoder, Labels, Values, unchanged
from .labels import as_labels, number_classes
from .objects import narrowed
from .thresholds import count_below, thresholds_between
from .times import TIME_TYPES, as_times, comparable

EXACT_INTEGERS = 1 << 52  # up to here, a float64 holds the integers and their midpoints
_TICKS = np.dtype("M8[ns]")  # every unit of date and duration is compiled as this one


@dataclass(slots=True)
class Ordered:
    """`values` are plain float32, float64, 64-bit integers or dates, with NaN or NaT where missing."""

    values: Array
    dates: np.dtype | None = None  # the column's own dtype, for dates and durations
    decode: Decoder | None = None  # to the user's values, where `values` only stand for them

    def thresholds(self, middles: Array, below: OptionalArray, above: OptionalArray) -> Array:
        """The user's thresholds, from the kernels' and, if there is a `decode`, the values that each separates."""
        if self.decode is None:
            return middles if self.dates is None else middles.view(self.dates)
        is_last, below, above = below == above, self.decode(below), self.decode(above)
        if below.dtype == np.float16:
            return np.where((middles.astype(np.float16) < above) | is_last, middles, below)
        return thresholds_between(below, above, is_last)

    def threshold(self, middle: Value, below: Value, above: Value) -> Value:
        if self.decode is None:
            return middle if self.dates is None else middle.view(self.dates)
        pair = np.array([below, above], self.values.dtype)
        return self.thresholds(np.array([middle]), pair[:1], pair[1:]).item()

    def bins(self, cuts: Array) -> tuple[Array, Array]:
        """How many of the ascending `cuts` are below each row's value, and which rows are missing."""
        missing = self.values != self.values
        if self.decode is None:
            return count_below(cuts, self.values if self.dates is None else self.values.view(self.dates)), missing
        distinct, codes = np.unique(self.values[~missing], return_inverse=True)
        bins = np.zeros(len(missing), np.intp)
        bins[~missing] = count_below(cuts, self.decode(distinct))[codes]
        return bins, missing


def is_ordered(column: Column) -> bool:
    """Whether a column is split by thresholds unless the caller says otherwise."""
    return column.array.dtype.kind != "b" if isinstance(column, Values) else column.ordered


def _masked(values: Array, mask: Array | None) -> Array:
    values = contiguous(values)
    if mask is None:
        return values
    filler, out = (
        values.dtype.type("NaT", "ns") if values.dtype == _TICKS else values.dtype.type("nan"),
        np.empty_like(values),
    )
    over_rows(lambda rows: fill_masked(values[rows], contiguous(mask[rows]), filler, out[rows]), len(values))
    return out


def _by_rank(labels: Labels, keep: Array | None, name: str) -> Ordered:
    codes, classes, has_missing = number_classes(labels, labels.keys if keep is None else labels.keys[keep])
    known = classes[: len(classes) - has_missing]
    if known.dtype == object:
        kinds = set(map(type, known))
        if kinds <= {int} and all(abs(value) <= EXACT_INTEGERS for value in known):
            known = known.astype(np.float64)
        elif kinds <= {int}:
            known = narrowed(known)
        else:
            try:
                sorted(comparable(known.tolist()))
            except TypeError as error:
                raise TypeError(f"{name} mixes values that have no order ({error}); treat it as categorical") from None
            has_dtype = isinstance(known[0], TIME_TYPES) and datetime.time not in kinds
            if has_dtype and not getattr(known[0], "tzinfo", None) and (times := as_times(known.tolist())) is not None:
                known = times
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
            raise TypeError(f"{name} holds categories, which have no thresholds; use best_split or information_gain")
        return _by_rank(column, keep, name)
    values, mask = (
        (column.array, column.mask) if keep is None else (column.array[keep], optional_rows(column.mask, keep))
    )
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
            return Ordered(contiguous(values), decode=decode)
    return _by_rank(as_labels(Values(values, mask, column.decode)), None, name)


def in_stable_type(column: Values, keep: Array | None, name: str) -> tuple[Ordered, Array | None]:
    """In a type that depends on the dtype alone, so that pieces agree; and a mask, where that type has no NaN."""
    if column.array.dtype.kind in "iu" and column.array.itemsize == 8:
        rows = slice(None) if keep is None else keep
        decode = None if column.decode is unchanged else column.decode
        return Ordered(contiguous(column.array[rows]), decode=decode), optional_rows(column.mask, rows)
    return as_ordered(column, keep, name), None
