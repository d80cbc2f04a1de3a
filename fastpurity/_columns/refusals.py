"""Labels that are refused. Errors that hold a count let a source add it up over its pieces before it raises."""

import math
from typing import NamedTuple

import numpy as np

from .._arrays.counting import count_keys
from .._numba.decorators import Array
from .kinds import Column, Labels, Values, unchanged
from .labels import as_labels
from .objects import as_list
from .times import TIME_TYPES

_PROBABILITY_SLACK = 0.02 + 1e-9  # rounded probabilities miss 1 by up to this
_MANY_VALUES, _FEW_ROWS_EACH = 20, 5  # beyond both, numbers are seldom the names of classes
_FIRST_LOOK = 64  # values, which tell nearly all real labels from probabilities


def _with_count(error: ValueError, n_refused: int) -> ValueError:
    vars(error)["n_refused"] = n_refused
    return error


def n_refused_by(error: ValueError) -> int | None:
    """The missing labels behind either error below, or `None` for any other."""
    return vars(error).get("n_refused")


def missing_labels_error(name: str, n_missing: int) -> ValueError:
    message = (
        f"{name} has {n_missing:,} missing value{'s' * (n_missing != 1)}; pass missing='drop' to leave those rows out, "
        "or missing='keep' to count them as a class"
    )
    return _with_count(ValueError(message), n_missing)


def no_rows_error(name: str) -> ValueError:
    return _with_count(
        ValueError(f"no rows are left in {name}: each has a weight of zero, or is missing and was dropped"), 0
    )


def check_rows(name: str, n_rows: int, n_labels: int | None = None) -> None:
    if n_labels is not None and n_rows != n_labels:
        raise ValueError(f"{name} has {n_rows:,} rows, but the labels have {n_labels:,}; rows pair up by position")
    if not n_rows:
        raise ValueError(f"{name} is empty; pass at least one row")


def refuse_continuous(labels: Labels, name: str, is_feature: bool = False) -> Labels:
    if labels.continuous:
        advice = (
            "use quantile_bins, best_split or mdl_cuts" if is_feature else "bin a continuous target with quantile_bins"
        )
        raise ValueError(
            f"{name} has floats with a fractional part, and each distinct one would count as a category; {advice}, or "
            "use encode() to declare the values categories"
        )
    return labels


def refuse_quantity(n_values: int, n_rows: int) -> None:
    """For a numeric target. As classes, its values would be too rare for any column to tell anything about them."""
    if n_values > _MANY_VALUES and n_rows < _FEW_ROWS_EACH * n_values:
        raise ValueError(
            f"y has {n_values:,} distinct values in {n_rows:,} rows, so it is probably a quantity rather than classes; "
            "bin it with quantile_bins(y, n_bins), or use encode(y) to declare its values classes"
        )


class Fractions(NamedTuple):
    """Evidence that labels are really probabilities. That of several pieces adds up, field by field."""

    total: Array | float = math.inf  # of the known values, in each slice; infinite if any lies outside 0 to 1
    n_fractional: int = 0


def fractions_in(values: Array) -> Fractions:
    """Along the last axis of floats, with NaN for missing."""
    if values[(0,) * (values.ndim - 1)][:_FIRST_LOOK].sum(dtype=np.float64) > 1 + _PROBABILITY_SLACK:
        return Fractions()
    if np.fmin.reduce(values, None) < 0 or np.fmax.reduce(values, None) > 1:
        return Fractions()
    return Fractions(np.nansum(values, -1, np.float64), int(np.count_nonzero((values > 0) & (values < 1))))


def fractions_of(column: Column) -> Fractions:
    if isinstance(column, Values) and column.array.dtype.kind == "f":
        return fractions_in(column.array if column.mask is None else np.where(column.mask, np.nan, column.array))
    if (column.decode is unchanged) if isinstance(column, Values) else not column.ordered:
        return Fractions()
    labels = as_labels(column)  # decimals, or numbers as objects
    for keys in (labels.keys[:_FIRST_LOOK], labels.keys):
        keys, counts = count_keys(keys if labels.missing is None else keys[keys != labels.missing], None)
        classes = as_list(labels.decode(keys))
        if not all(not isinstance(item, TIME_TYPES) and 0 <= item <= 1 for item in classes):
            return Fractions()
    return Fractions(float(np.array(classes, float) @ counts), sum(0 < item < 1 for item in classes))


def sums_to_one(fractions: Fractions) -> bool:
    return bool(np.all(np.abs(fractions.total - 1) <= _PROBABILITY_SLACK))


def refuse_probabilities(fractions: Fractions) -> None:
    """SciPy's `entropy` takes probabilities, and counting them as labels would silently give another number."""
    if fractions.n_fractional and sums_to_one(fractions):
        raise ValueError(
            "labels are fractions that sum to 1, so they are probably probabilities; pass those to entropy_from_counts "
            "or gini_from_counts. If they really are labels, use encode(), and grouped_impurity for a value per slice"
        )


def check_features(n_features: int) -> None:
    if not n_features:
        raise ValueError("the table has no feature columns; pass at least one")
