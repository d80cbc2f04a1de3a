"""Sample weights, and counts that the caller already has."""

from typing import NamedTuple

import numpy as np

from .._arrays.layout import contiguous, converted
from .._arrays.threads import over_rows
from .._arrays.tuning import THREAD_ROWS
from .._numba.decorators import Array
from ..kernels.encode.conversions import check_weights
from .kinds import Values
from .read import read_column

OVERFLOW = "sample_weight adds up to more than a float64 can hold; scale the weights down"
_FLOAT = np.dtype(np.float64)
_SHRINK = 2.0**-64  # leaves room to add up 2^63 weights


class Weights(NamedTuple):
    """Finite, not negative, and small enough to add up. `values * scale` are the caller's."""

    values: Array | None = None
    scale: float = 1.0
    has_zeros: bool = False

    def restored(self, counts: Array) -> Array:
        """Sums of `values` as sums of the caller's weights."""
        if self.scale == 1:
            return counts
        if (counts > np.finfo(np.float64).max / self.scale).any():
            raise ValueError(OVERFLOW)
        return counts * self.scale


UNWEIGHTED = Weights()


def checked_amounts(values: Array, name: str, are_summed: bool = True) -> Weights:
    """Amounts that are only scored keep their scale, which may differ by any factor from one slice to the next."""
    values = contiguous(values) if values.dtype == _FLOAT else converted(values, _FLOAT)
    has_invalid, has_zeros, has_huge = (
        check_weights(values)
        if len(values) <= THREAD_ROWS
        else map(any, zip(*over_rows(lambda rows: check_weights(values[rows]), len(values)), strict=True))
    )
    if has_invalid:
        n_invalid = len(values) - np.count_nonzero((values >= 0) & (values < np.inf))
        raise ValueError(
            f"{name} must be finite and not negative, with none missing; {n_invalid:,} of {len(values):,} are not"
        )
    if has_huge and are_summed:
        return Weights(np.maximum(values * _SHRINK, np.minimum(values, 5e-324)), 1 / _SHRINK, has_zeros)
    return Weights(values, 1.0, has_zeros)


def read_floats(numbers: object, name: str) -> Array:
    """Any column of numbers as float64, with NaN where it is missing."""
    if type(numbers) is np.ndarray and numbers.dtype == _FLOAT and numbers.ndim == 1:
        return contiguous(numbers)
    column = read_column(numbers, name)
    if isinstance(column, Values):
        values, absent = column.array, column.mask
    else:
        values, absent = column.keys, None if column.missing is None else column.keys == column.missing
    is_whole = absent is None or not absent.any()
    known = column.decode(values if absent is None or is_whole else values[~absent])
    if known.dtype.kind not in "iufb" and not (known.dtype == object and getattr(column, "ordered", True)):
        raise TypeError(f"{name} must hold numbers")
    try:
        known = contiguous(known) if known.dtype == np.float64 else converted(known, np.float64)
    except (TypeError, OverflowError) as error:
        raise TypeError(f"{name} must hold numbers that fit a float64 ({error})") from None
    if absent is None or is_whole:
        return known
    floats = np.full(len(values), np.nan)
    floats[~absent] = known
    return floats


def read_amounts(amounts: object, name: str, are_summed: bool = True) -> Weights:
    return checked_amounts(read_floats(amounts, name), name, are_summed)


def read_weights(sample_weight: object, n_rows: int) -> Weights:
    if sample_weight is None:
        return UNWEIGHTED
    if isinstance(sample_weight, Weights):  # of rows that a source has condensed
        return sample_weight
    if isinstance(sample_weight, str):
        raise TypeError(
            f"sample_weight is the name {sample_weight!r}, which only works beside a data frame; pass the column"
        )
    weights = read_amounts(sample_weight, "sample_weight")
    assert weights.values is not None
    if len(weights.values) != n_rows:
        raise ValueError(f"sample_weight has {len(weights.values):,} rows, but the labels have {n_rows:,}")
    return weights
