"""Sample weights, and counts that the caller already has."""

from typing import NamedTuple

import numpy as np

from .._arrays.layout import contiguous, converted
from .._arrays.threads import over_rows
from .._numba.decorators import Array
from ..kernels.encode.conversions import check_weights
from .kinds import Values
from .read import read_column

OVERFLOW = "sample_weight adds up to more than a float64 can hold; scale the weights down"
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
    values = contiguous(values) if values.dtype == np.float64 else converted(values, np.float64)
    invalid, zero, huge = map(sum, zip(*over_rows(lambda rows: check_weights(values[rows]), len(values)), strict=True))
    if invalid:
        raise ValueError(f"{name} must be finite and not negative; {invalid:,} of {len(values):,} are not")
    if huge and are_summed:
        return Weights(np.maximum(values * _SHRINK, np.minimum(values, 5e-324)), 1 / _SHRINK, zero > 0)
    return Weights(values, 1.0, zero > 0)


def read_amounts(amounts: object, name: str, are_summed: bool = True) -> Weights:
    column = read_column(amounts, name)
    values = column.array if isinstance(column, Values) else column.keys
    if isinstance(column, Values) and column.mask is not None and column.mask.any():
        raise ValueError(f"{name} has missing values; fill them in or leave those rows out")
    if not isinstance(column, Values) and column.missing is not None and (values == column.missing).any():
        raise ValueError(f"{name} has missing values; fill them in or leave those rows out")
    values = column.decode(values)
    if values.dtype.kind not in "iufb" and not (values.dtype == object and getattr(column, "ordered", True)):
        raise TypeError(f"{name} must hold numbers")
    try:
        return checked_amounts(values, name, are_summed)
    except (TypeError, OverflowError) as error:
        raise TypeError(f"{name} must hold numbers that fit a float64 ({error})") from None


def read_weights(sample_weight: object, n_rows: int) -> Weights:
    if sample_weight is None:
        return UNWEIGHTED
    if isinstance(sample_weight, str):
        raise TypeError(
            f"sample_weight is the name {sample_weight!r}, which only works beside a data frame; pass the column"
        )
    weights = read_amounts(sample_weight, "sample_weight")
    assert weights.values is not None
    if len(weights.values) != n_rows:
        raise ValueError(f"sample_weight has {len(weights.values):,} rows, but the labels have {n_rows:,}")
    return weights
