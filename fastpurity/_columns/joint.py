"""Several columns as one, whose values are tuples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .._arrays.numbering import number_keys
from .._arrays.threads import over_rows
from .._numba.decorators import Array
from .kinds import Column, Encoded, Labels
from .labels import as_labels, known_classes, number_classes
from .libraries import Foreign
from .objects import as_list, object_array

_MAX_KEYS = 1 << 62


@dataclass(frozen=True, slots=True)
class Joint:
    """Columns that are joined when they are read, which on Dask happens piece by piece."""

    columns: tuple[Foreign, ...]
    keeps_missing: bool = False  # a missing part is a value like any other, instead of making the row missing


class Undeclared(Encoded):
    """Tuples with fractional floats in them. As with such floats alone, only `encode` makes them branches."""

    __slots__ = ()


def members_of(values: Foreign) -> list[Foreign]:
    """The caller's own columns in an argument."""
    return [member for each in values.columns for member in members_of(each)] if isinstance(values, Joint) else [values]


def with_members(values: Foreign, members: Iterator[Foreign]) -> Foreign:
    """The same argument, made of the next `members`."""
    if not isinstance(values, Joint):
        return next(members)
    return Joint(tuple(with_members(each, members) for each in values.columns), values.keeps_missing)


class _Digit(NamedTuple):
    """One column's place in a key."""

    classes: Array
    earlier: Array | None  # the keys of the columns before it, if they had to be numbered anew to make room


def _tuples(digits: list[_Digit], keys: Array) -> Array:
    parts, keys = [], keys.astype(np.int64)
    for classes, earlier in reversed(digits):
        keys, codes = np.divmod(keys, len(classes))
        is_shorter = len(classes) < len(codes)  # each class then becomes an object once
        parts.append((object_array(as_list(classes)) if is_shorter else classes)[codes])
        keys = keys if earlier is None else earlier[keys]
    return np.fromiter(zip(*map(as_list, reversed(parts)), strict=True), object, len(keys))


def _append_digit(keys: Array, codes: Array, base: int, n_keys: int) -> Array:
    """`keys * base + codes`, in the narrowest type that holds `n_keys` and -1."""
    out = np.empty(len(codes), np.int16 if n_keys < 1 << 15 else np.int32 if n_keys < 1 << 31 else np.int64)

    def fill(rows: slice) -> None:
        np.multiply(keys[rows], base, out[rows], dtype=out.dtype, casting="unsafe")
        np.add(out[rows], codes[rows], out[rows], dtype=out.dtype, casting="unsafe")

    over_rows(fill, len(out))
    return out


def join(columns: Iterable[Column], keeps_missing: bool, name: str) -> Labels:
    """A key's digits are the columns' codes, so the keys ascend as the tuples do. One column is held at a time."""
    keys, n_keys, digits = np.empty(0, np.int16), 1, list[_Digit]()
    is_missing, continuous = None, False
    for labels in map(as_labels, columns):
        if digits and len(labels) != len(keys):
            raise ValueError(
                f"the columns of {name} have {len(keys):,} and {len(labels):,} rows; they pair up by position"
            )
        codes, classes, has_missing = number_classes(labels, labels.keys)
        if has_missing:  # as None, since no NaN equals another inside a tuple
            classes = object_array([*as_list(known_classes(classes)), None])
        if has_missing and not keeps_missing:
            is_missing = codes == len(classes) - 1 if is_missing is None else is_missing | (codes == len(classes) - 1)
        earlier = None
        if n_keys * len(classes) > _MAX_KEYS:
            keys, earlier = number_keys(keys)
            n_keys = len(earlier)
        n_keys, continuous = n_keys * len(classes), continuous or labels.continuous
        keys = _append_digit(keys, codes, len(classes), n_keys) if digits else codes
        digits.append(_Digit(classes, earlier))
    if is_missing is not None:
        keys = np.where(is_missing, np.int8(-1), keys)
    return Labels(keys, partial(_tuples, digits), None if is_missing is None else -1, continuous=continuous)
