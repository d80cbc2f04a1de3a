"""Counts and impurities of one column."""

from typing import Any, overload

import numpy as np

from ._algorithms.slices import impurity_along, impurity_by_level
from ._arrays.layout import contiguous
from ._arrays.numbering import recoded
from ._columns.kinds import Encoded
from ._columns.labels import as_labels, known_classes, number_classes
from ._columns.options import bits_per_digit, check_missing, read_criterion
from ._columns.read import read_column
from ._columns.refusals import check_rows
from ._columns.several import as_one
from ._numba.decorators import Array
from ._results.contingency import Contingency
from ._results.counts import ClassCounts
from ._sources import source_of
from ._sources.protocol import Given
from .kernels.count.counters import impurity_of_few
from .kernels.score.criteria import ENTROPY, GINI
from .typing import Criterion, IntoColumn, IntoTable, Missing

_FEW_ROWS = 1 << 11  # up to here, reading them twice in one call is quicker than any other route
_INTEGERS = {np.dtype(code) for code in np.typecodes["AllInteger"]}


def encode(values: IntoColumn) -> Encoded:
    """Declare any values categories, and number them. Encode once to reuse a column.

    Parameters
    ----------
    values : column
        Hashable values.

    Returns
    -------
    Encoded
        int32 codes, -1 where missing, and their classes.

    Examples
    --------
    >>> encoded = fp.encode(["b", None, "a", "b"])
    >>> encoded.codes.tolist(), encoded.classes.tolist()
    ([1, -1, 0, 1], ['a', 'b'])
    """
    labels = as_labels(read_column(values, "values"))
    check_rows("values", len(labels))
    codes, classes, has_missing = number_classes(labels, labels.keys)
    mapping = np.arange(len(classes), dtype=np.int32)
    if has_missing:
        mapping[-1], classes = -1, known_classes(classes)
    return Encoded(recoded(codes, 0, mapping), classes)


def class_counts(
    labels: IntoColumn, *, sample_weight: IntoColumn | None = None, missing: Missing = "raise"
) -> ClassCounts:
    """Count the rows, or the weight, of each class that occurs.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    ClassCounts

    Examples
    --------
    >>> fp.class_counts([7, 3, 7])
    ClassCounts(classes=array([3, 7]), counts=array([1, 2]))
    """
    return source_of(Given(labels, sample_weight, missing, y_name="labels")).class_counts()


def _measure(labels: object, criterion: int, axis: int | None, sample_weight: object, missing: Missing) -> Any:
    if type(labels) is np.ndarray and axis is None and sample_weight is None and missing == "raise":
        is_few = labels.ndim == 1 and 0 < len(labels) <= _FEW_ROWS and labels.dtype in _INTEGERS
        if is_few and (value := impurity_of_few(contiguous(labels), criterion)) >= 0:
            return value
    if axis is None:
        return source_of(Given(labels, sample_weight, missing, y_name="labels")).impurity(criterion)
    check_missing(missing)
    return impurity_along(labels, criterion, axis, sample_weight, missing)


@overload
def entropy(
    labels: IntoColumn,
    *,
    base: float = 2,
    axis: None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> float: ...


@overload
def entropy(
    labels: IntoColumn | IntoTable,
    *,
    base: float = 2,
    axis: int,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> Array: ...


def entropy(
    labels: IntoColumn | IntoTable,
    *,
    base: float = 2,
    axis: int | None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> float | Array:
    """Shannon entropy of labels. For counts or probabilities, use `entropy_from_counts`.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    axis : int, optional
        Give a value for each slice along this axis.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    float or ndarray
        With `axis`, an array without that axis.

    Examples
    --------
    >>> fp.entropy(["carp", "carp", "pike", "perch"])
    1.5
    """
    bits = bits_per_digit(base)
    return _measure(labels, ENTROPY, axis, sample_weight, missing) / bits


@overload
def gini(
    labels: IntoColumn, *, axis: None = None, sample_weight: IntoColumn | None = None, missing: Missing = "raise"
) -> float: ...


@overload
def gini(
    labels: IntoColumn | IntoTable, *, axis: int, sample_weight: IntoColumn | None = None, missing: Missing = "raise"
) -> Array: ...


def gini(
    labels: IntoColumn | IntoTable,
    *,
    axis: int | None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> float | Array:
    """Gini impurity of labels: the chance that two rows, drawn with replacement, differ.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    axis : int, optional
        Give a value for each slice along this axis.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    float or ndarray
        With `axis`, an array without that axis.

    Examples
    --------
    >>> fp.gini(["carp", "pike"])
    0.5
    """
    return _measure(labels, GINI, axis, sample_weight, missing)


def impurity(
    labels: IntoColumn,
    criterion: Criterion | None = None,
    *,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    impurity_t: Criterion | None = None,
) -> float:
    """`entropy` or `gini`, by name.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    impurity_t : str, optional
        Another spelling of `criterion`.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.impurity("aabb", "gini")
    0.5
    """
    if None not in (criterion, impurity_t) and criterion != impurity_t:
        raise ValueError(f"criterion={criterion!r} and impurity_t={impurity_t!r} disagree; pass only one")
    name = impurity_t if criterion is None else criterion
    code, bits = read_criterion("entropy" if name is None else name, base)
    return _measure(labels, code, None, sample_weight, missing) / bits


def grouped_impurity(
    labels: IntoColumn,
    by: IntoColumn | IntoTable,
    criterion: Criterion = "entropy",
    *,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> tuple[Array, Array]:
    """The impurity of the labels within each group.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    by : column or table
        Each row's group; of a table, the `joint` of its columns. Rows that miss it are the last group.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    groups, values : ndarray
        The distinct values of `by`, and each one's impurity.

    Examples
    --------
    >>> fp.grouped_impurity([0, 1, 1, 1], by=[5, 5, 6, 6])
    (array([5, 6]), array([1., 0.]))
    """
    code, bits = read_criterion(criterion, base)

    def by_group(table: Contingency) -> tuple[Array, Array]:
        levels, _, counts = table.cells
        return table.levels, impurity_by_level(levels, counts, len(table.levels), code) / bits

    return source_of(Given(labels, sample_weight, missing, as_one(by, "by"), "by", "labels")).contingency(
        by_group, are_compared=False
    )
