"""The two forms that every container is read into."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._arrays.layout import key_range
from .._numba.decorators import Array

Decoder = Callable[[Array], Array]


def unchanged(values: Array) -> Array:
    return values


@dataclass(slots=True)
class Values:
    """Numbers, booleans, dates or durations in a NumPy dtype. NaN and NaT are missing, as is all that `mask` marks."""

    array: Array
    mask: Array | None = None
    decode: Decoder = unchanged  # to the user's values, where `array` only stands for them in the same order

    def __len__(self) -> int:
        return len(self.array)


@dataclass(slots=True)
class Labels:
    """Integer keys that are equal where the values are. Decoding waits until someone asks for classes."""

    keys: Array
    decode: Decoder = unchanged
    missing: int | None = None  # the key of missing values, which need not occur
    ascending: bool = True  # keys are in the order of their classes
    continuous: bool = False  # there are floats with a fractional part
    ordered: bool = False  # the values are numbers, dates or durations that no NumPy dtype holds
    declared_order: Callable[[], Array] | None = None  # lists all levels of an ordered categorical, used or not

    def __len__(self) -> int:
        return len(self.keys)


Column = Values | Labels


@dataclass(frozen=True, eq=False, slots=True)
class Encoded:
    """A column as categories, from `encode`. It is accepted wherever a column is, and indexing selects rows.

    Attributes
    ----------
    codes : ndarray of int32
        Row `i` holds `classes[codes[i]]`, or is missing where the code is -1.
    classes : ndarray
        The distinct values.
    """

    codes: Array
    classes: Array

    def __post_init__(self) -> None:
        codes, classes = self.codes, self.classes
        if not (isinstance(codes, np.ndarray) and isinstance(classes, np.ndarray) and codes.dtype.kind == "i"):
            raise TypeError("Encoded takes an array of signed integer codes and an array of classes; use encode()")
        if codes.ndim != 1 or not codes.dtype.isnative:
            raise ValueError("Encoded codes must be one-dimensional, in native byte order")
        if len(codes) and not -1 <= (limits := key_range(codes))[0] <= limits[1] < len(classes):
            raise ValueError(f"Encoded codes must be from -1 to {len(classes) - 1}")

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Array) -> "Encoded":
        """Some of the rows, with the same classes."""
        return type(self)(self.codes[rows], self.classes)
