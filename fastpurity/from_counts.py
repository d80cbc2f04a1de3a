"""Impurities and gains of counts, weights or probabilities that the caller already has."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from ._algorithms.slices import axis_last, impurity_of_rows, read_axis
from ._arrays.counting import cells_of
from ._arrays.layout import contiguous, key_range
from ._columns.libraries import Foreign
from ._columns.options import bits_per_digit, read_criterion
from ._columns.read import Table, read_table
from ._columns.weights import read_amounts
from ._numba.decorators import Array
from ._results.scores import score_table
from .kernels.score.criteria import ENTROPY, GINI, describe
from .typing import Criterion, IntoCounts, IntoTable


def _stacked(table: Table, name: str) -> Array:
    columns = [
        read_amounts(table.source(position), name, are_summed=False).values for position in range(len(table.names))
    ]
    return np.column_stack(cast(list[Array], columns)) if columns else np.empty((0, 0))


def _read_counts(counts: Foreign, name: str) -> Array:
    """As int64 or float64, in their own shape. Of a mapping, such as a `Counter`, the values."""
    if type(counts) is np.ndarray and counts.dtype == np.int64 and counts.ndim and counts.size:
        flat = contiguous(counts.ravel())
        if key_range(flat)[0] >= 0:
            return flat.reshape(counts.shape)
    if isinstance(counts, Mapping):
        counts = list(counts.values())
    elif (not isinstance(counts, np.ndarray) or counts.dtype.names) and (table := read_table(counts, name)) is not None:
        counts = np.asarray(counts) if isinstance(counts, list | tuple) else _stacked(table, name)
    is_array = isinstance(counts, np.ndarray) and counts.ndim > 1
    values = cast(Array, read_amounts(np.ravel(counts) if is_array else counts, name, are_summed=False).values)
    if not len(values):
        raise ValueError(f"{name} is empty; pass at least one count")
    return values.reshape(counts.shape) if is_array else values


def _no_total(name: str) -> ValueError:
    return ValueError(f"{name} add up to 0, which has no impurity; at least one must be positive")


def _impurity(given: IntoCounts, criterion: int, axis: int) -> Array | float:
    counts = _read_counts(given, "counts")
    axis = read_axis(axis, counts.ndim)
    if counts.ndim == 1:
        if not (parent := describe(counts, criterion)).size:
            raise _no_total("counts")
        return parent.impurity
    moved = axis_last(counts, axis)
    values = impurity_of_rows(moved.reshape(-1, moved.shape[-1]), criterion)
    if np.count_nonzero(np.isnan(values)):
        raise _no_total("the counts of a slice")
    return values.reshape(moved.shape[:-1])


def entropy_from_counts(counts: IntoCounts, *, base: float = 2, axis: int = -1) -> Array | float:
    """Entropy of counts, weights or probabilities.

    Parameters
    ----------
    counts : array_like or mapping
        Counts, weights or probabilities, finite and not negative. Of a mapping, its values.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    axis : int, default -1
        The axis along which the classes lie.

    Returns
    -------
    float or ndarray
        A float for one row, and otherwise an array without `axis`.

    Examples
    --------
    >>> fp.entropy_from_counts([0.5, 0.25, 0.25])
    1.5
    """
    bits = bits_per_digit(base)
    return _impurity(counts, ENTROPY, axis) / bits


def gini_from_counts(counts: IntoCounts, *, axis: int = -1) -> Array | float:
    """Gini impurity of counts, weights or probabilities.

    Parameters
    ----------
    counts : array_like or mapping
        Counts, weights or probabilities, finite and not negative. Of a mapping, its values.
    axis : int, default -1
        The axis along which the classes lie.

    Returns
    -------
    float or ndarray
        A float for one row, and otherwise an array without `axis`.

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
    if not len((cells := cells_of(counts)).counts):
        raise _no_total("the table's counts")
    scores = score_table(cells)
    return scores.gini_gain if code == GINI else scores.information_gain / bits
