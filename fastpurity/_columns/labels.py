"""Any column as categories."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .._arrays.layout import contiguous, converted, key_range
from .._arrays.numbering import number_keys, recoded
from .._arrays.threads import over_rows
from .._numba.decorators import Array
from .._numba.keys import LOWEST_KEY
from ..kernels.encode.conversions import NO_CODE, canonical_floats, fill_masked, fill_no_code, narrow_floats
from .kinds import Column, Decoder, Labels, Values
from .numpy import read_vector
from .objects import as_list, narrowed, object_array
from .times import comparable

_NAN_KEY = int(np.float64("nan").view(np.int64))


def _float_labels(values: Array, mask: Array | None) -> Labels:
    dtype = values.dtype
    if mask is not None:
        values = np.where(mask, dtype.type("nan"), values)
    if dtype.itemsize > 8:
        distinct, codes = np.unique(values, return_inverse=True)
        missing = len(distinct) - 1 if np.isnan(distinct[-1:]).any() else None
        return Labels(codes, distinct.__getitem__, missing, continuous=bool((np.floor(distinct) < distinct).any()))
    values = contiguous(values) if dtype.itemsize > 2 else converted(values, np.float32)
    small = np.empty(len(values), np.int16)
    fits, lows, highs = zip(*over_rows(lambda rows: narrow_floats(values[rows], small[rows]), len(small)), strict=True)
    if all(fits):
        missing = max(highs) + 1 if NO_CODE in lows else None
        if missing is not None:  # next to the others, so that their table stays small
            fill_no_code(small, missing)
        return Labels(small, lambda keys: keys.astype(dtype), missing)
    canonical = np.empty(len(values))
    continuous = any(over_rows(lambda rows: canonical_floats(values[rows], canonical[rows]), len(values)))
    return Labels(
        canonical.view(np.int64), lambda keys: keys.view(np.float64).astype(dtype), _NAN_KEY, False, continuous
    )


def _with_missing(keys: Array, mask: Array, decode: Decoder) -> Labels:
    """Give the masked rows a key of their own, next to the others."""
    high = key_range(keys)[1] if len(keys) else 0
    if high == np.iinfo(keys.dtype).max:
        codes, present = number_keys(keys)
        return _with_missing(codes.astype(np.int64), mask, lambda keys: decode(present[keys]))
    out = np.empty(len(keys), keys.dtype)
    over_rows(
        lambda rows: fill_masked(contiguous(keys[rows]), contiguous(mask[rows]), keys.dtype.type(high + 1), out[rows]),
        len(keys),
    )
    return Labels(out, decode, high + 1)


def as_labels(column: Column) -> Labels:
    if not isinstance(column, Values):
        return column
    values, mask, decode = column.array, column.mask, column.decode
    dtype = values.dtype
    if dtype.kind == "f":
        return _float_labels(values, mask)
    if dtype.kind in "mM":
        ticks = values.view(np.int64) if mask is None else np.where(mask, LOWEST_KEY, values.view(np.int64))
        return Labels(ticks, lambda keys: keys.view(dtype), LOWEST_KEY)
    if dtype.kind == "b":
        values, decode = values.view(np.uint8), lambda keys: keys.astype(bool)
        if len(values) and key_range(values)[1] > 1:  # any byte but 0 is true
            values = np.minimum(values, 1)
    return Labels(values, decode) if mask is None else _with_missing(values, mask, decode)


def _order_of(classes: Array) -> Array | None:
    """The ascending order, or `None` where the classes have none."""
    if classes.dtype != object:
        return classes.argsort()
    try:
        items = comparable(classes.tolist())
        order = sorted(range(len(items)), key=items.__getitem__)
        is_total = type(items[0]) is str or all(items[a] < items[b] for a, b in pairwise(order))  # sets sort loosely
    except TypeError:
        return None
    return np.array(order) if is_total else None


def _with_missing_class(classes: Array) -> Array:
    if classes.dtype.kind in "fmM":
        return np.concatenate([classes, np.array([None], classes.dtype)])
    return object_array([*as_list(classes), None])


def known_classes(classes: Array) -> Array:
    """Without the missing class that ends them, and in their own dtype again."""
    return narrowed(classes[:-1]) if classes.dtype == object else classes[:-1]


def list_classes(labels: Labels, keys: Array) -> tuple[Array, Array | slice]:
    """The classes of ascending `keys` as users see them, and the index that brings the keys into that order."""
    if labels.missing is not None and np.count_nonzero(is_missing := keys == labels.missing):
        known = (~is_missing).nonzero()[0]
        classes, order = list_classes(labels, keys[known])
        is_in_order = isinstance(order, slice) and is_missing[-1]
        return _with_missing_class(classes), order if is_in_order else np.append(known[order], is_missing.argmax())
    classes = labels.decode(keys)
    ascent = None if labels.ascending or len(keys) < 2 else _order_of(classes)
    return (classes, slice(None)) if ascent is None else (classes[ascent], ascent)


def ends_with_missing(labels: Labels, keys: Array) -> bool:
    return labels.missing is not None and labels.missing in keys[-1:].tolist()


def number_classes(labels: Labels, keys: Array) -> tuple[Array, Array, bool]:
    """Codes for some of a column's `keys`, their classes, and whether the last of those is the missing one."""
    codes, present = number_keys(keys)
    classes, order = list_classes(labels, present)
    if not isinstance(order, slice):
        codes, present = recoded(codes, 0, order.argsort().astype(codes.dtype)), present[order]
    return codes, classes, ends_with_missing(labels, present)


def count_missing(labels: Labels, weights: Array | None) -> int:
    """How many rows with weight are missing."""
    if labels.missing is None:
        return 0
    missing = labels.keys == labels.missing
    return int(np.count_nonzero(missing if weights is None else missing & (weights > 0)))


def joined_classes(lists: Sequence[Array]) -> Labels:
    """Several lists of classes, end to end, as one column. No value is rounded to fit a common dtype."""
    lists = [classes for classes in lists if len(classes)] or lists
    kinds = {classes.dtype if classes.dtype.kind in "mM" else classes.dtype.kind for classes in lists}
    if len(kinds) == 1 or (kinds == {"i", "u"} and np.result_type(*lists).kind == "i"):
        return as_labels(read_vector(np.concatenate(lists), "classes"))
    return as_labels(read_vector(object_array([item for classes in lists for item in as_list(classes)]), "classes"))


def union_of(lists: Sequence[Array]) -> tuple[Array, list[Array]]:
    """The classes in any of the lists, and where each list's stand among them."""
    labels = joined_classes(lists)
    codes, classes, _ = number_classes(labels, labels.keys)
    return classes, np.split(codes, np.cumsum([len(classes) for classes in lists[:-1]], dtype=np.intp))


def places_in(known: Array, wanted: Array) -> Array:
    """The first position of each wanted class among the known ones, or -1."""
    classes, (known_codes, wanted_codes) = union_of([known, wanted])
    places = np.full(len(classes), -1)
    places[known_codes[::-1]] = np.arange(len(known))[::-1]
    return places[wanted_codes]
