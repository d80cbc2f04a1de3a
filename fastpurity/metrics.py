"""Counts and impurities of one column."""

from typing import Any, overload

import numpy as np

from ._arrays import Array, plain
from ._columns.kinds import Encoded
from ._columns.labels import as_labels, known_classes, number_classes
from ._columns.read import any_lazy, check_rows, read_column
from ._columns.target import no_rows_error
from ._columns.weights import read_weights
from ._dask import counts as lazy_counts
from ._impurity import impurity_along, impurity_by_level, impurity_of
from ._numbering import recoded
from ._options import Criterion, Missing, bits_per_digit, check_missing, read_criterion
from ._results.contingency import Contingency, listed_table
from ._results.counts import ClassCounts, listed_counts
from ._tables import count_labels, count_pair
from .kernels.counting import impurity_of_few
from .kernels.criteria import ENTROPY, GINI

_FEW_ROWS = 1 << 11
_INTEGERS = {np.dtype(code) for code in np.typecodes["AllInteger"]}


def encode(values: Any) -> Encoded:
    """Any values as categories: int32 codes, -1 where missing, and their classes. Encode once to reuse a column."""
    labels = as_labels(read_column(values, "values"))
    check_rows("values", len(labels))
    codes, classes, has_missing = number_classes(labels, labels.keys)
    mapping = np.arange(len(classes), dtype=np.int32)
    if has_missing:
        mapping[-1], classes = -1, known_classes(classes)
    return Encoded(recoded(codes, 0, mapping), classes)


def class_counts(labels: Any, *, sample_weight: Any = None, missing: Missing = "raise") -> ClassCounts:
    """The classes that occur, and the number of rows or the weight of each."""
    check_missing(missing)
    if any_lazy(labels, sample_weight):
        return lazy_counts.class_counts(labels, sample_weight, missing, None)
    column = as_labels(read_column(labels, "labels"))
    check_rows("labels", len(column))
    weights = read_weights(sample_weight, len(column))
    keys, counts = count_labels(column, weights.values, missing, "labels")
    if not len(keys):
        raise no_rows_error("labels")
    return listed_counts(column, keys, weights.restored(counts))


def _measure(labels: Any, criterion: int, axis: Any, sample_weight: Any, missing: Missing) -> Any:
    if type(labels) is np.ndarray and axis is None and sample_weight is None and missing == "raise":
        is_few = labels.ndim == 1 and 0 < len(labels) <= _FEW_ROWS and labels.dtype in _INTEGERS
        if is_few and (value := impurity_of_few(plain(labels), criterion)) >= 0:
            return value
    check_missing(missing)
    if axis is not None:
        return impurity_along(labels, criterion, axis, sample_weight, missing)
    if any_lazy(labels, sample_weight):
        return lazy_counts.impurity(labels, criterion, sample_weight, missing)
    return impurity_of(read_column(labels, "labels"), criterion, sample_weight, missing)


@overload
def entropy(
    labels: Any, *, base: float = 2, axis: None = None, sample_weight: Any = None, missing: Missing = "raise"
) -> float: ...


@overload
def entropy(
    labels: Any, *, base: float = 2, axis: int, sample_weight: Any = None, missing: Missing = "raise"
) -> Array: ...


def entropy(
    labels: Any, *, base: float = 2, axis: int | None = None, sample_weight: Any = None, missing: Missing = "raise"
) -> Any:
    """Shannon entropy of the labels, in bits by default. With `axis`, one for each slice along that axis."""
    bits = bits_per_digit(base)
    return _measure(labels, ENTROPY, axis, sample_weight, missing) / bits


@overload
def gini(labels: Any, *, axis: None = None, sample_weight: Any = None, missing: Missing = "raise") -> float: ...


@overload
def gini(labels: Any, *, axis: int, sample_weight: Any = None, missing: Missing = "raise") -> Array: ...


def gini(labels: Any, *, axis: int | None = None, sample_weight: Any = None, missing: Missing = "raise") -> Any:
    """Gini impurity of the labels. With `axis`, one for each slice along that axis."""
    return _measure(labels, GINI, axis, sample_weight, missing)


def impurity(
    labels: Any,
    criterion: Criterion = "entropy",
    *,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
    impurity_t: Criterion | None = None,
) -> float:
    """`entropy` or `gini`, by name. `impurity_t` is another spelling of `criterion`."""
    if impurity_t is not None and criterion not in ("entropy", impurity_t):
        raise ValueError(f"criterion={criterion!r} and impurity_t={impurity_t!r} disagree; pass only one")
    code, bits = read_criterion(criterion if impurity_t is None else impurity_t, base)
    return _measure(labels, code, None, sample_weight, missing) / bits


def grouped_impurity(
    labels: Any,
    by: Any,
    criterion: Criterion = "entropy",
    *,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
) -> tuple[Array, Array]:
    """The groups in `by`, and the impurity of each one's labels. Rows that miss `by` are the last group."""
    code, bits = read_criterion(criterion, base)
    check_missing(missing)

    def by_group(table: Contingency) -> tuple[Array, Array]:
        return table.levels, impurity_by_level(table.cells[0], table.cells[2], len(table.levels), code) / bits

    if any_lazy(labels, by, sample_weight):
        return lazy_counts.contingency(
            by, labels, sample_weight, missing, "keep", by_group, ("by", "labels"), are_compared=False
        )
    groups, column, _, cells = count_pair(by, labels, sample_weight, missing, ("by", "labels"), are_compared=False)
    return by_group(listed_table(groups, column, cells, cells.counts))
