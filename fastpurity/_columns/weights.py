"""Sample weights, and counts that the caller already has."""

from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, converted, plain
from .._threads import over_rows
from ..kernels.values import check_weights
from .kinds import Values
from .read import read_column

_SHRINK = 2.0**-64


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
            raise ValueError("sample_weight adds up to more than a float64 can hold; scale the weights down")
        return counts * self.scale


UNWEIGHTED = Weights()


def checked_amounts(values: Array, name: str) -> Weights:
    values = plain(values) if values.dtype == np.float64 else converted(values, np.float64)
    invalid, zero, huge = map(sum, zip(*over_rows(lambda rows: check_weights(values[rows]), len(values)), strict=True))
    if invalid:
        raise ValueError(f"{name} must be finite and not negative; {invalid:,} of {len(values):,} are not")
    if huge:
        return Weights(np.maximum(values * _SHRINK, np.minimum(values, 5e-324)), 1 / _SHRINK, zero > 0)
    return Weights(values, 1.0, zero > 0)


def read_amounts(amounts: Any, name: str) -> Weights:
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
        return checked_amounts(values, name)
    except (TypeError, OverflowError) as error:
        raise TypeError(f"{name} must hold numbers that fit a float64 ({error})") from None


def read_weights(sample_weight: Any, n_rows: int) -> Weights:
    if sample_weight is None:
        return UNWEIGHTED
    weights = read_amounts(sample_weight, "sample_weight")
    assert weights.values is not None
    if len(weights.values) != n_rows:
        raise ValueError(f"sample_weight has {len(weights.values):,} rows, but the labels have {n_rows:,}")
    return weights
