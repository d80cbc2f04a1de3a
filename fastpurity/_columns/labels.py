"""Any column as categories."""

from itertools import pairwise
from typing import Any

import numpy as np

from .._arrays import Array, converted, key_range, plain
from .._numbering import number_keys, recoded
from .._threads import over_rows
from ..kernels.values import LOWEST_KEY, NO_CODE, canonical_floats, fill_masked, fill_no_code, narrow_floats
from .kinds import Column, Decoder, Labels, Values
from .objects import as_list, narrowed, object_array

_NAN_KEY = int(np.float64("nan").view(np.int64))


def _float_labels(values: Array, mask: Array | None) -> Labels:
    dtype = values.dtype
    if mask is not None:
        values = np.where(mask, dtype.type("nan"), values)
    if dtype.itemsize > 8:
        distinct, codes = np.unique(values, return_inverse=True)
        missing = len(distinct) - 1 if np.isnan(distinct[-1:]).any() else None
        return Labels(codes, distinct.__getitem__, missing, continuous=bool((np.floor(distinct) < distinct).any()))
    values = plain(values) if dtype.itemsize > 2 else converted(values, np.float32)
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
        lambda rows: fill_masked(plain(keys[rows]), plain(mask[rows]), keys.dtype.type(high + 1), out[rows]), len(keys)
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
    return Labels(values, decode) if mask is None else _with_missing(values, mask, decode)


def _order_of(classes: Array) -> Array | None:
    """The ascending order, or `None` where the classes have none."""
    if classes.dtype != object:
        return classes.argsort()
    items = classes.tolist()
    try:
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


def list_classes(labels: Labels, keys: Array) -> tuple[Array, Any]:
    """The classes of ascending `keys` as users see them, and the index that brings the keys into that order."""
    if labels.missing is not None and np.count_nonzero(is_missing := keys == labels.missing):
        known = (~is_missing).nonzero()[0]
        classes, order = list_classes(labels, keys[known])
        is_in_order = isinstance(order, slice) and is_missing[-1]
        return _with_missing_class(classes), order if is_in_order else np.append(known[order], is_missing.argmax())
    classes = labels.decode(keys)
    order = None if labels.ascending or len(keys) < 2 else _order_of(classes)
    return (classes, slice(None)) if order is None else (classes[order], order)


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


def missing_labels_error(name: str, n_missing: int) -> ValueError:
    return ValueError(
        f"{name} has {n_missing:,} missing value{'s' * (n_missing != 1)}; pass missing='drop' to leave those rows out, "
        "or missing='keep' to count them as a class"
    )


def refuse_continuous(labels: Labels, name: str) -> Labels:
    if labels.continuous:
        raise ValueError(
            f"{name} has floats with a fractional part, and each distinct one would count as a category; use "
            "best_split or mdl_cuts on a continuous feature, or encode() to declare the values categories"
        )
    return labels


def refuse_probabilities(values: Array, counts: Any = 1) -> None:
    """SciPy's `entropy` takes probabilities, and counting them as labels would silently give another number.

    Each row of `values` is one column's values, or its classes with their `counts`.
    """
    if values.dtype.kind != "f" or not 0 <= values.flat[0] <= 1 or not 0 <= values.min() <= values.max() <= 1:
        return
    totals, tolerance = np.sum(values * counts, -1, np.float64), 1e-6 + 4 * np.finfo(values.dtype).eps
    if (np.abs(totals - 1) < tolerance).all() and (values % 1).any():
        raise ValueError(
            "labels are fractions that sum to 1, so they are probably probabilities; pass those to "
            "entropy_from_counts, or use encode() to count each distinct value as a class"
        )
