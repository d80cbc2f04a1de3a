"""Counts and impurities of one column."""

from typing import Any, overload

import numpy as np

from ._algorithms.count_slices import impurity_by_level
from ._algorithms.slices import impurity_along
from ._arrays.counting import count_keys
from ._arrays.layout import contiguous, converted
from ._arrays.numbering import recoded
from ._arrays.tiles import Axes
from ._arrays.tuning import FEW_ROWS
from ._columns.grids import may_be_grid, read_grid, refuse_one_hot
from ._columns.kinds import Encoded
from ._columns.labels import known_classes, number_classes
from ._columns.objects import code_points
from ._columns.options import bits_per_digit, check_missing, read_criterion
from ._columns.read import is_integer_vector, read_labels
from ._columns.refusals import check_rows
from ._columns.several import as_one
from ._numba.decorators import Array
from ._results.contingency import Contingency
from ._results.counts import ClassCounts
from ._results.grouped import GroupedImpurity
from ._sources import source_of
from ._sources.protocol import Given
from .kernels.base.rows import OptionalArray
from .kernels.count.few import impurity_of_few
from .kernels.score.criteria import ENTROPY, GINI
from .typing import Criterion, IntoColumn, IntoTable, Missing


def encode(values: IntoColumn) -> Encoded:
    """Declare any values categories, and number them. Encode once to reuse a column.

    Parameters
    ----------
    values : column
        Hashable values. Of an array, all its elements in row-major order.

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
    if may_be_grid(values) and isinstance(values := read_grid(values, "values"), np.ndarray) and values.ndim > 1:
        refuse_one_hot(values, "values")
        values = values.reshape(-1)
    labels = read_labels(values, "values")
    check_rows("values", len(labels.keys))
    codes, classes, has_missing = number_classes(labels, labels.keys)
    if not has_missing:
        return Encoded(codes.view(np.int32) if codes.itemsize == 4 else converted(codes, np.int32), classes)
    mapping = np.arange(len(classes), dtype=np.int32)
    mapping[-1] = -1
    return Encoded(recoded(codes, 0, mapping), known_classes(classes))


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
    if sample_weight is None and missing == "raise" and is_integer_vector(labels) and len(labels):
        return ClassCounts(*count_keys(labels, None))
    return source_of(Given(labels, sample_weight, missing, None, "x", "labels")).class_counts()


def _few_characters(text: object) -> OptionalArray:
    if not isinstance(text, (str, bytes)) or not 0 < len(text) <= FEW_ROWS:
        return None
    return code_points(text) if isinstance(text, str) else np.frombuffer(bytearray(text), np.uint8)


def _measure(
    labels: object, criterion: int, bits: float, axis: int | Axes | None, sample_weight: object, missing: Missing
) -> Any:
    if axis is not None:
        check_missing(missing)
        values = impurity_along(labels, criterion, axis, sample_weight, missing)
        return values if bits == 1 else values / bits
    if sample_weight is None and missing == "raise":
        keys = labels if is_integer_vector(labels) else _few_characters(labels)
        is_few = keys is not None and 0 < len(keys) <= FEW_ROWS
        if is_few and (value := impurity_of_few(contiguous(keys), criterion)) >= 0:
            return value / bits
    return source_of(Given(labels, sample_weight, missing, None, "x", "labels")).impurity(criterion) / bits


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
    axis: int | tuple[int, ...],
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> Array: ...


def entropy(
    labels: IntoColumn | IntoTable,
    *,
    base: float = 2,
    axis: int | tuple[int, ...] | None = None,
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
    axis : int or tuple of int, optional
        Give a value for each slice along these axes. Without it, an array is all its elements.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    float or ndarray
        With `axis`, an array without those axes, which is NaN for a slice in which no label counts.

    Examples
    --------
    >>> fp.entropy(["carp", "carp", "pike", "perch"])
    1.5
    """
    return _measure(labels, ENTROPY, bits_per_digit(base), axis, sample_weight, missing)


@overload
def gini(
    labels: IntoColumn, *, axis: None = None, sample_weight: IntoColumn | None = None, missing: Missing = "raise"
) -> float: ...


@overload
def gini(
    labels: IntoColumn | IntoTable,
    *,
    axis: int | tuple[int, ...],
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> Array: ...


def gini(
    labels: IntoColumn | IntoTable,
    *,
    axis: int | tuple[int, ...] | None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> float | Array:
    """Gini impurity of labels: the chance that two rows, drawn with replacement, differ.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    axis : int or tuple of int, optional
        Give a value for each slice along these axes. Without it, an array is all its elements.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    float or ndarray
        With `axis`, an array without those axes, which is NaN for a slice in which no label counts.

    Examples
    --------
    >>> fp.gini(["carp", "pike"])
    0.5
    """
    return _measure(labels, GINI, 1.0, axis, sample_weight, missing)


@overload
def impurity(
    labels: IntoColumn,
    criterion: Criterion | None = None,
    *,
    base: float = 2,
    axis: None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    impurity_t: Criterion | None = None,
) -> float: ...


@overload
def impurity(
    labels: IntoColumn | IntoTable,
    criterion: Criterion | None = None,
    *,
    base: float = 2,
    axis: int | tuple[int, ...],
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    impurity_t: Criterion | None = None,
) -> Array: ...


def impurity(
    labels: IntoColumn | IntoTable,
    criterion: Criterion | None = None,
    *,
    base: float = 2,
    axis: int | tuple[int, ...] | None = None,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    impurity_t: Criterion | None = None,
) -> float | Array:
    """`entropy` or `gini`, by name.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a pandas, Polars or PyArrow column, or a Dask collection.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    axis : int or tuple of int, optional
        Give a value for each slice along these axes. Without it, an array is all its elements.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    impurity_t : str, optional
        Another spelling of `criterion`.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> fp.impurity("aabb", "gini")
    0.5
    """
    if None not in (criterion, impurity_t) and criterion != impurity_t:
        raise ValueError(f"criterion={criterion!r} and impurity_t={impurity_t!r} disagree; pass only one")
    name = impurity_t if criterion is None else criterion
    code, bits = read_criterion("entropy" if name is None else name, base)
    return _measure(labels, code, bits, axis, sample_weight, missing)


def grouped_impurity(
    labels: IntoColumn,
    by: IntoColumn | IntoTable,
    criterion: Criterion = "entropy",
    *,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
) -> GroupedImpurity:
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
    GroupedImpurity
        The pair `(groups, values)`: the distinct values of `by`, and each one's impurity, or NaN if no row counts.

    Examples
    --------
    >>> fp.grouped_impurity([0, 1, 1, 1], by=[5, 5, 6, 6])
    GroupedImpurity(groups=array([5, 6]), values=array([1., 0.]))
    """
    code, bits = read_criterion(criterion, base)

    def by_group(table: Contingency) -> GroupedImpurity:
        levels, _, counts = table.cells
        return GroupedImpurity(table.levels, impurity_by_level(levels, counts, len(table.levels), code) / bits)

    return source_of(Given(labels, sample_weight, missing, as_one(by, "by", labels), "by", "labels")).contingency(
        by_group, are_compared=False
    )
