"""Impurities and gains of counts, weights or probabilities that the caller already has."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, key_range, plain
from ._columns.read import read_table
from ._columns.weights import read_amounts
from ._counting import cells_of
from ._impurity import axis_last, impurity_of_rows, read_axis
from ._options import Criterion, bits_per_digit, read_criterion
from ._tables import score_table
from .kernels.criteria import ENTROPY, GINI, describe


def _read_counts(counts: Any, name: str) -> Array:
    """As int64 or float64, in their own shape. Of a mapping, such as a `Counter`, the values."""
    if type(counts) is np.ndarray and counts.dtype == np.int64 and counts.ndim and counts.size:
        flat = plain(counts.ravel())
        if key_range(flat)[0] >= 0:
            return flat.reshape(counts.shape)
    if isinstance(counts, Mapping):
        counts = list(counts.values())
    elif not isinstance(counts, np.ndarray) and read_table(counts, name) is not None:
        counts = np.asarray(counts)
    is_array = isinstance(counts, np.ndarray) and counts.ndim > 1
    values: Any = read_amounts(np.ravel(counts) if is_array else counts, name).values
    if not len(values):
        raise ValueError(f"{name} is empty; pass at least one count")
    return values.reshape(counts.shape) if is_array else values


def _no_total(name: str) -> ValueError:
    return ValueError(f"{name} add up to 0, which has no impurity; at least one must be positive")


def _impurity(counts: Any, criterion: int, axis: int) -> Any:
    counts = _read_counts(counts, "counts")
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


def entropy_from_counts(counts: Any, *, base: float = 2, axis: int = -1) -> Any:
    """Entropy of counts, weights or probabilities: a float for one row, and otherwise an array without `axis`."""
    bits = bits_per_digit(base)
    return _impurity(counts, ENTROPY, axis) / bits


def gini_from_counts(counts: Any, *, axis: int = -1) -> Any:
    """Gini impurity of counts, weights or probabilities: a float for one row, and otherwise an array without `axis`."""
    return _impurity(counts, GINI, axis)


def gain_from_counts(table: Any, criterion: Criterion = "entropy", *, base: float = 2) -> float:
    """The gain of a split whose `table` has a row per branch and a column per class."""
    code, bits = read_criterion(criterion, base)
    table = _read_counts(table, "table")
    if table.ndim != 2:
        raise ValueError(f"table must have a row per branch and a column per class, not the shape {table.shape}")
    if not len((cells := cells_of(table)).counts):
        raise _no_total("the table's counts")
    scores = score_table(cells)
    return scores.gini_gain if code == GINI else scores.information_gain / bits
