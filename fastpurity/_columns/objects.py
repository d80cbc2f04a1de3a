"""Python objects: lists, iterators and object arrays."""

import array
import datetime
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from .._arrays import Array
from .._numbering import recoded
from .kinds import Column, Labels, Values

_FLOATS = {float, np.float64, np.float32, np.float16}
_NEVER_MISSING = {str, bytes, int, bool, tuple, np.str_, np.int64}
_ORDERED = (Real, Decimal, datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


def object_array(items: Sequence[Any]) -> Array:
    """One element an item, even where the items are tuples."""
    return np.fromiter(items, object, len(items))


def as_list(values: Array) -> list[Any]:
    """Python's own numbers and strings, but NumPy's dates, which keep their precision."""
    return list(values) if values.dtype.kind in "mM" else values.tolist()


def _is_missing(item: Any) -> bool:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return isinstance(item, (*_ORDERED, complex, np.complexfloating)) and bool(item != item)


def narrowed(items: Array) -> Array:
    """In a NumPy dtype, where one holds them all exactly."""
    types = set(map(type, items))
    if len(types) == 1 and issubclass(kind := types.pop(), (int, float, np.number, np.bool_)):
        with suppress(OverflowError):
            if kind in (int, float, bool) or issubclass(kind, np.generic):
                return np.array(items.tolist(), kind)
    return items


def _read_numbers(items: Sequence[Any]) -> Values | None:
    """The quick ways for lists of plain integers or floats."""
    if type(items[0]) is int:
        with suppress(TypeError, ValueError):
            return Values(np.frombuffer(bytearray(items), np.uint8).astype(np.int64))
        with suppress(TypeError, OverflowError):
            return Values(np.frombuffer(array.array("q", items), np.int64))
    if type(items[0]) in (float, np.float64, int, type(None)):
        types = set(map(type, items))
        if types & _FLOATS and types <= {float, np.float64, int, type(None)}:
            with suppress(OverflowError):
                values = np.array(items, np.float64)
                if int not in types or not (np.abs(values) >= 2.0**52).any():
                    return Values(values)
    return None


def _number_items(items: Sequence[Any]) -> tuple[Array, list[Any]]:
    code_of: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.frombuffer(bytearray(map(code_of.__getitem__, items)), np.uint8)
    except ValueError:  # a 257th class
        codes = np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))
    return codes, list(code_of)


def read_objects(items: Sequence[Any], name: str) -> Column:
    if items and (numbers := _read_numbers(items)) is not None:
        return numbers
    try:
        codes, distinct = _number_items(items)
    except TypeError as error:
        if any(item is np.ma.masked for item in items):
            return read_objects([None if item is np.ma.masked else item for item in items], name)
        raise TypeError(f"{name} must hold hashable values, such as numbers, strings or tuples ({error})") from None

    classes, types, missing = object_array(distinct), set(map(type, distinct)), None
    if not types <= _NEVER_MISSING and (absent := np.fromiter(map(_is_missing, distinct), bool)).any():
        missing = int(absent.argmax())
        codes = recoded(codes, 0, np.where(absent, missing, np.arange(len(absent))).astype(codes.dtype))
        distinct = classes[~absent].tolist()
        types = set(map(type, distinct))
    floats = (float, np.floating)
    continuous = any(issubclass(kind, floats) for kind in types) and any(
        isinstance(item, floats) and np.floor(item) < item for item in distinct
    )
    ordered = types != {bool} and all(issubclass(kind, _ORDERED) for kind in types)
    return Labels(codes, lambda keys: narrowed(classes[keys]), missing, False, continuous, ordered)
