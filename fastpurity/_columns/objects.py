"""Python objects: lists, iterators and object arrays."""

import array
import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from .._arrays.numbering import recoded
from .._numba.decorators import Array
from .kinds import Column, Labels, Values
from .times import NUMPY_TIMES, TIME_TYPES, as_times, exact, mixes_times

_FLOATS = {float, np.float64, np.float32, np.float16}
_NEVER_MISSING = {str, bytes, int, bool, tuple, np.str_, np.int64}
_ORDERED = (Real, Decimal, *TIME_TYPES)


def object_array(items: Sequence[Any]) -> Array:
    """One element an item, even where the items are tuples."""
    return np.fromiter(items, object, len(items))


def as_list(values: Array) -> list[Any]:
    """Python's own numbers and strings, but NumPy's dates, which keep their precision."""
    return list(values) if values.dtype.kind in "mM" else values.tolist()


def _is_missing(item: object) -> bool:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return isinstance(item, (*_ORDERED, complex, np.complexfloating)) and bool(item != item)


def narrowed(items: Array) -> Array:
    """In a NumPy dtype, where one holds them all exactly."""
    kinds = set(map(type, items))
    if not kinds.isdisjoint(NUMPY_TIMES):
        times = as_times(items.tolist()) if all(issubclass(kind, TIME_TYPES) for kind in kinds) else None
        return items if times is None else times
    if len(kinds) == 1 and issubclass(kind := kinds.pop(), (int, float, np.number, np.bool_)):
        with suppress(OverflowError):
            if kind in (int, float, bool) or issubclass(kind, np.generic):
                return np.array(items.tolist(), kind)
    return items


def _read_numbers(items: Sequence[Any]) -> Values | None:
    """The quick ways for lists of plain integers or floats."""
    if type(items[0]) is int:
        try:
            return Values(np.frombuffer(bytearray(items), np.uint8).astype(np.int64))
        except (TypeError, ValueError):  # `suppress` would take as long as a short list does
            pass
        with suppress(TypeError, OverflowError):
            return Values(np.frombuffer(array.array("q", items), np.int64))
    if type(items[0]) in (float, np.float64, int, type(None)):
        kinds = set(map(type, items))
        if kinds & _FLOATS and kinds <= {float, np.float64, int, type(None)}:
            with suppress(OverflowError):
                values = np.array(items, np.float64)
                if int not in kinds or not (np.abs(values) >= 2.0**52).any():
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
        raise TypeError(
            f"{name} must hold hashable values; each item of the argument must be a string, "
            f"a number, a tuple or the like ({error})"
        ) from None

    classes, kinds, missing = object_array(distinct), set(map(type, distinct)), None
    if not kinds <= _NEVER_MISSING:
        absent = list(map(_is_missing, distinct))
        missing = absent.index(True) if any(absent) else None
        distinct = classes[~np.array(absent)].tolist()
        kinds = set(map(type, distinct))
        if (has_times := mixes_times(kinds)) or absent.count(True) > 1:
            codes = recoded(codes, 0, _first_equals(classes, absent, has_times).astype(codes.dtype))
    if kinds and kinds <= {bool, np.bool_}:
        truths = np.array([item is True or item is np.True_ for item in classes])
        return Values(truths[codes], None if missing is None else codes == missing)
    floats = (float, np.floating)
    continuous = any(issubclass(kind, floats) for kind in kinds) and any(
        isinstance(item, floats) and np.floor(item) < item for item in distinct
    )
    ordered = all(issubclass(kind, _ORDERED) for kind in kinds)
    return Labels(codes, lambda keys: narrowed(classes[keys]), missing, False, continuous, ordered)


def _first_equals(classes: Array, absent: list[bool], has_times: bool) -> Array:
    """Each class's first equal, where a dict sees none: all that is missing is one class, and so is one instant."""
    first_of: dict[Hashable, int] = {}
    identities = (
        None if is_absent else exact(item) if has_times and isinstance(item, TIME_TYPES) else code
        for code, (item, is_absent) in enumerate(zip(classes, absent, strict=True))
    )
    return np.array([first_of.setdefault(identity, code) for code, identity in enumerate(identities)])


def code_points(text: str) -> Array:
    if text.isascii():
        return np.frombuffer(bytearray(text, "ascii"), np.uint8)
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)
