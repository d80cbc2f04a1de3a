"""The impurity of each level of a table, and of each slice of an array."""

import math
import operator

import numpy as np

from .._arrays.layout import contiguous, optional_rows
from .._arrays.numbering import code_type
from .._arrays.threads import blocks, over_slices, run
from .._arrays.tuning import BATCH_ROWS
from .._columns.kinds import Labels, Values
from .._columns.labels import as_labels, count_missing, number_classes
from .._columns.libraries import Foreign
from .._columns.numpy import read_vector
from .._columns.objects import as_list, object_array
from .._columns.read import Table, read_column, read_table
from .._columns.refusals import (
    Fractions,
    check_rows,
    fractions_in,
    fractions_of,
    missing_labels_error,
    no_rows_error,
    refuse_probabilities,
)
from .._columns.tallies import class_sizes, count_table
from .._columns.weights import read_weights
from .._numba.decorators import Array
from .._sources.memory.source import MemorySource
from .._sources.protocol import Given
from ..kernels.score.criteria import impurities

_LONG_SLICE = 1 << 13  # labels, from which a slice is worth counting on its own


def impurity_between(counts: Array, starts: Array, criterion: int) -> Array:
    """The impurity of each `counts[starts[i] : starts[i + 1]]`."""
    out = np.empty(len(starts) - 1)
    over_slices(lambda some: impurities(counts, starts[some.start :], criterion, out[some]), len(out), len(counts))
    return out


def impurity_of_rows(counts: Array, criterion: int) -> Array:
    return impurity_between(contiguous(counts.ravel()), np.arange(0, counts.size + 1, counts.shape[1]), criterion)


def impurity_by_level(levels: Array, counts: Array, n_levels: int, criterion: int) -> Array:
    """`levels` ascend."""
    return impurity_between(counts, np.bincount(levels + np.intp(1), minlength=n_levels + 1).cumsum(), criterion)


def read_axis(axis: int, n_dimensions: int) -> int:
    if not hasattr(axis, "__index__"):
        raise TypeError(f"axis must be a whole number, not {axis!r}")
    return np.lib.array_utils.normalize_axis_index(operator.index(axis), n_dimensions)


def axis_last(array: Array, axis: int) -> Array:
    return array.transpose(*range(axis), *range(axis + 1, array.ndim), axis)  # `np.moveaxis` takes five times as long


def _as_array(table: Table) -> Array:
    """A frame or nested lists, in one dtype if all columns share it, and otherwise as the objects that they hold."""
    columns = table.read(range(len(table.names)))
    whole = [column for column in columns if isinstance(column, Values) and column.mask is None]
    if len(whole) == len(columns) and len({(column.array.dtype, column.decode) for column in whole}) == 1:
        return np.stack([column.array for column in whole], axis=1)
    array = np.empty((table.n_rows, len(columns)), object)
    for position, column in enumerate(columns):
        categories = as_labels(column)
        codes, classes, _ = number_classes(categories, categories.keys)
        array[:, position] = object_array(as_list(classes))[codes]
    return array


def _weights_along(sample_weight: Foreign, shape: tuple[int, ...], axis: int) -> Array | None:
    """As slices x rows, or as one row for all slices."""
    if sample_weight is None or np.ndim(sample_weight) < 2:
        return read_weights(sample_weight, shape[axis]).values
    if np.shape(sample_weight) != shape:
        raise ValueError(
            f"sample_weight must have the labels' shape {shape}, or one weight for each position on the axis"
        )
    weights = axis_last(np.asanyarray(sample_weight), axis).ravel()
    return read_weights(weights, len(weights)).values.reshape(-1, shape[axis])  # type: ignore[union-attr]


def _of_slices(slices: Array, criterion: int, weights: Array | None, missing: str) -> tuple[Array, int]:
    """The impurity of each row of `slices`, and how many missing labels the policy refuses."""
    labels = as_labels(read_vector(slices.reshape(-1), "labels"))
    weights = None if weights is None else contiguous(weights.reshape(-1))
    if missing == "raise" and (n_missing := count_missing(labels, weights)):
        return np.empty(0), n_missing
    if len(slices) == 1:
        values = impurity_of_rows(np.append(class_sizes(labels, weights, missing), 0)[None], criterion)
    else:
        groups = Labels(np.arange(len(slices), dtype=code_type(len(slices))).repeat(slices.shape[1]))
        cells = count_table(groups, labels, weights, missing, "labels")
        values = impurity_by_level(cells.level_keys[cells.levels], cells.counts, len(slices), criterion)
    if np.count_nonzero(np.isnan(values)):
        raise no_rows_error("a slice of labels")
    return values, 0


def _list_depth(values: object) -> int:
    return 1 + _list_depth(values[0]) if isinstance(values, list) and values else 0


def impurity_along(labels: Foreign, criterion: int, axis: int, sample_weight: Foreign, missing: str) -> Array | float:
    if isinstance(labels, list | tuple) and labels and _list_depth(labels[0]) > 1:
        labels = np.array(labels, object)
    elif (not isinstance(labels, np.ndarray) or labels.dtype.names) and (
        table := read_table(labels, "labels")
    ) is not None:
        check_rows("labels", table.n_rows * len(table.names))
        labels = _as_array(table)
    if not isinstance(labels, np.ndarray) or labels.ndim < 2:
        column = read_column(labels, "labels")
        read_axis(axis, 1)
        return np.float64(MemorySource(Given(column, sample_weight, missing, y_name="labels")).impurity(criterion))
    check_rows("labels", labels.size)
    axis = read_axis(axis, labels.ndim)
    moved = axis_last(np.asarray(labels) if isinstance(labels, np.matrix) else labels, axis)
    slices = moved.reshape(-1, moved.shape[-1])
    if slices.dtype.kind == "f":
        refuse_probabilities(fractions_in(np.ma.filled(slices, np.nan)))
    elif slices.dtype == object and fractions_of(read_vector(slices[0], "labels")).total < math.inf:
        totals, n_fractional = zip(*(fractions_of(read_vector(each, "labels")) for each in slices), strict=True)
        refuse_probabilities(Fractions(np.array(totals), sum(n_fractional)))
    weights = _weights_along(sample_weight, labels.shape, axis)
    weights = None if weights is None else np.broadcast_to(weights, slices.shape)

    one_by_one = slices.shape[1] >= _LONG_SLICE and slices.strides[1] == slices.itemsize
    batches = list(blocks(len(slices), 1 if one_by_one else max(BATCH_ROWS // slices.shape[1], 1)))
    values, refused = zip(
        *run(lambda batch: _of_slices(slices[batch], criterion, optional_rows(weights, batch), missing), batches),
        strict=True,
    )
    if any(refused):
        raise missing_labels_error("labels", sum(refused))
    return np.concatenate(values).reshape(moved.shape[:-1])
