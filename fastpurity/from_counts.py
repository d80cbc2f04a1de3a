"""Impurities and gains of counts, weights or probabilities that the caller already has."""

import math
from collections.abc import Mapping
from functools import partial
from typing import cast

import numpy as np

from ._algorithms.count_slices import gain_of_table, impurity_of_counts
from ._arrays.counting import cells_of
from ._arrays.layout import contiguous, key_range
from ._arrays.tiles import Axes
from ._arrays.tuning import SMALL
from ._columns.grids import read_axes, read_grid
from ._columns.libraries import Foreign
from ._columns.options import bits_per_digit, read_criterion
from ._columns.read import Table, read_table
from ._columns.tensors import is_on_device, unwrapped
from ._columns.weights import checked_amounts, read_floats
from ._numba.decorators import Array
from ._results.scores import score_table
from ._sources.device.namespace import beside
from ._sources.device.slices import are_valid_counts, count_slices_on_device
from .kernels.encode.conversions import check_weights
from .kernels.score.criteria import ENTROPY, GINI, impurity_of
from .typing import Criterion, IntoCounts, IntoTable


def _stacked(table: Table, name: str) -> Array:
    return np.array([read_floats(table.source(position), name) for position in range(len(table.names))]).T


def _read_counts(counts: Foreign, name: str) -> Array:
    """Numbers in their own shape, not yet checked. Of a mapping, such as a `Counter`, the values."""
    if type(counts) is np.ndarray and counts.dtype.kind in "iufb" and counts.ndim and counts.size:
        return counts
    counts = list(counts.values()) if isinstance(counts, Mapping) else read_grid(counts, name)
    is_array = isinstance(counts, np.ndarray) and not counts.dtype.names
    if not is_array and (table := read_table(counts, name)) is not None:
        counts = _stacked(table, name)
    elif not is_array or not counts.ndim:
        counts = read_floats(counts, name)
    elif counts.dtype.kind not in "iufb" or hasattr(counts, "mask"):
        counts = read_floats(counts.reshape(-1), name).reshape(counts.shape)
    if not counts.size:
        raise ValueError(f"{name} is empty; pass at least one count")
    return np.asarray(counts)


def _checked(counts: Array, name: str) -> Array:
    """Flat, as int64 or float64."""
    flat = contiguous(counts.ravel())
    if flat.dtype == np.int64 and key_range(flat)[0] >= 0:
        return flat
    return cast(Array, checked_amounts(flat, name, are_summed=False).values)


def _refuse_invalid(name: str, counts: Array) -> None:
    if check_weights(counts)[0]:
        raise ValueError(f"{name} must be finite and not negative, with none missing")


def _no_total(name: str) -> ValueError:
    return ValueError(f"{name} add up to 0, which has no impurity; at least one must be positive")


def _impurity(given: Foreign, criterion: int, axis: int | Axes | None) -> Foreign:
    if type(given) is not np.ndarray and is_on_device(given := unwrapped(given)):
        axes = read_axes(axis, given.ndim)
        if len(axes) < given.ndim and are_valid_counts(given):
            return count_slices_on_device(given, axes, criterion)
    counts = _read_counts(given, "counts")
    axes = read_axes(axis, counts.ndim)
    if len(axes) < counts.ndim:
        return beside(given, impurity_of_counts(counts, axes, criterion, partial(_refuse_invalid, "counts")))
    if counts.size > SMALL:
        value = float(impurity_of_counts(counts, axes, criterion, partial(_refuse_invalid, "counts")))
    else:
        value = impurity_of(_checked(counts, "counts"), criterion)
    if math.isnan(value):
        raise _no_total("counts")
    return value


def entropy_from_counts(
    counts: IntoCounts, *, base: float = 2, axis: int | tuple[int, ...] | None = -1
) -> Array | float:
    """Entropy of counts, weights or probabilities.

    Parameters
    ----------
    counts : array_like or mapping
        Counts, weights or probabilities, finite and not negative. Of a mapping, its values.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    axis : int, tuple of int or None, default -1
        Where the classes lie. `None` is all axes.

    Returns
    -------
    float or ndarray
        A float for one row, and otherwise an array without `axis`, which is NaN where the counts are all 0.

    Examples
    --------
    >>> fp.entropy_from_counts([0.5, 0.25, 0.25])
    1.5
    """
    bits = bits_per_digit(base)
    values = _impurity(counts, ENTROPY, axis)
    return values if bits == 1 else values / bits


def gini_from_counts(counts: IntoCounts, *, axis: int | tuple[int, ...] | None = -1) -> Array | float:
    """Gini impurity of counts, weights or probabilities.

    Parameters
    ----------
    counts : array_like or mapping
        Counts, weights or probabilities, finite and not negative. Of a mapping, its values.
    axis : int, tuple of int or None, default -1
        Where the classes lie. `None` is all axes.

    Returns
    -------
    float or ndarray
        A float for one row, and otherwise an array without `axis`, which is NaN where the counts are all 0.

    Examples
    --------
    >>> fp.gini_from_counts([[1, 1], [3, 0]])
    array([0.5, 0. ])
    """
    return _impurity(counts, GINI, axis)


def gain_from_counts(table: IntoTable, criterion: Criterion = "entropy", *, base: float = 2) -> float:
    """The gain of a split that has been counted.

    Parameters
    ----------
    table : array_like
        Counts or weights, with a row per branch and a column per class.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.gain_from_counts([[2, 0], [0, 2]])
    1.0
    """
    code, bits = read_criterion(criterion, base)
    counts = _read_counts(table, "table")
    if counts.ndim != 2:
        raise ValueError(f"table must have a row per branch and a column per class, not the shape {counts.shape}")
    if counts.size > SMALL and not math.isnan(gain := gain_of_table(counts, code, partial(_refuse_invalid, "table"))):
        return gain / bits
    if not len((cells := cells_of(_checked(counts, "table").reshape(counts.shape))).counts):
        raise _no_total("the table's counts")
    scores = score_table(cells)
    return scores.gini_gain if code == GINI else scores.information_gain / bits
