"""The impurity of each slice of an array or a data frame of labels."""

import math
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from .._arrays.layout import contiguous
from .._arrays.threads import available, run
from .._arrays.tiles import Axes, end_to_end, map_slices
from .._arrays.tuning import HEAVY_THREAD_ROWS
from .._columns.grids import read_axes, read_grid, refuse_probability_slices
from .._columns.kinds import Column, Labels, Values
from .._columns.labels import as_labels, count_missing, number_classes
from .._columns.libraries import Foreign
from .._columns.numpy import read_vector
from .._columns.objects import as_list, object_array
from .._columns.read import Table, read_column, read_table
from .._columns.refusals import Fractions, check_rows, fractions_of, missing_labels_error, refuse_probabilities
from .._columns.tallies import class_sizes
from .._columns.tensors import is_on_device, unwrapped
from .._columns.weights import read_weights
from .._numba.decorators import Array
from .._sources.device.namespace import beside, holds_keys
from .._sources.device.slices import label_slices_on_device
from .._sources.memory.source import MemorySource
from .._sources.protocol import Given
from ..kernels.base.sums import SUM
from ..kernels.count.windows import score_weighted
from ..kernels.score.criteria import impurity_of
from .windows import score_windows, terms_for, window_codes

_LONG_SLICE = 1 << 16  # labels, from which a slice is worth counting on its own


def _as_array(table: Table) -> Array:
    """A frame, in one dtype if all columns share it, and otherwise as the objects that they hold."""
    positions = range(len(table.names))
    columns = list(map(table.read(positions), positions))
    whole = [column for column in columns if isinstance(column, Values) and column.mask is None]
    if len(whole) == len(columns) and len({(column.array.dtype, column.decode) for column in whole}) == 1:
        return np.stack([column.array for column in whole]).T
    array = np.empty((table.n_rows, len(columns)), object)
    for position, column in enumerate(columns):
        categories = as_labels(column)
        codes, classes, _ = number_classes(categories, categories.keys)
        array[:, position] = object_array(as_list(classes))[codes]
    return array


def _weights_along(sample_weight: Foreign, shape: Axes, axes: Axes) -> Array:
    """In the labels' shape, from weights of that shape or of a slice's."""
    weights, slice_shape = read_grid(sample_weight, "sample_weight"), tuple(shape[axis] for axis in axes)
    is_grid = np.ndim(weights) > 1
    weights = np.asanyarray(weights) if is_grid else weights
    if (weights.shape not in (shape, slice_shape)) if is_grid else len(axes) != 1:
        raise ValueError(f"sample_weight must have the labels' shape {shape}, or a slice's, {slice_shape}")
    given_shape = weights.shape if is_grid else slice_shape
    values = cast(Array, read_weights(weights.reshape(-1) if is_grid else weights, math.prod(given_shape)).values)
    if given_shape == shape:
        return values.reshape(shape)
    spread = values.reshape(slice_shape + (1,) * (len(shape) - len(axes)))
    return np.broadcast_to(np.moveaxis(spread, range(len(axes)), axes), shape)


@dataclass(slots=True)
class _Scorer:
    """Missing labels that the policy refuses are added up over all slices, for one error at the end."""

    criterion: int
    missing: str
    n_refused: list[int] = field(default_factory=list)

    def _read(self, column: Column, weights: Array | None) -> tuple[Labels, str]:
        labels = as_labels(column)
        if self.missing != "raise":
            return labels, self.missing
        self.n_refused.append(count_missing(labels, weights))
        return labels, "keep"

    def of_column(self, column: Column, weights: Array | None) -> float:
        labels, missing = self._read(column, weights)
        return impurity_of(class_sizes(labels, weights, missing), self.criterion)

    def of_rows(self, rows: Array, weights: Array | None = None) -> Array:
        column, width = read_vector(end_to_end(rows), "labels"), rows.shape[1]
        weights = None if weights is None else contiguous(end_to_end(weights))
        if width >= _LONG_SLICE:
            return np.array([self.of_column(column, weights)])
        labels, missing = self._read(column, weights)
        codes, out = window_codes(labels.keys, labels.missing if missing == "drop" else None), np.empty(len(rows))
        if weights is None:
            return score_windows(codes, width, terms_for(width, self.criterion), out)
        sums = np.zeros(codes.n_codes, SUM)
        score_weighted(codes.values, weights, codes.absent, sums, np.empty(width), self.criterion, out)
        return out

    def checked(self, values: Array) -> Array:
        if any(self.n_refused):
            raise missing_labels_error("labels", sum(self.n_refused))
        return values


def _of_frame_columns(table: Table, scorer: _Scorer, sample_weight: Foreign) -> Array:
    """Each column is counted in its own type, and never copied."""
    shape = table.n_rows, len(table.names)
    weights = None if sample_weight is None else _weights_along(sample_weight, shape, (0,))

    def score(position: int) -> tuple[float, Fractions]:
        column = table.read([position])(position)
        own_weights = None if weights is None else contiguous(weights[:, position])
        return scorer.of_column(column, own_weights), fractions_of(column)

    def holds_numbers(position: int) -> bool:
        return getattr(getattr(table.source(position), "dtype", None), "kind", "O") in "iufb"

    if table.n_rows > HEAVY_THREAD_ROWS and shape[1] >= 4 * available():
        order = sorted(range(shape[1]), key=holds_numbers)  # strings take longest, so they start first
        scored = [result for _, result in sorted(zip(order, run(score, order), strict=True))]
    else:  # each column takes all threads
        scored = list(map(score, range(shape[1])))
    values, fractions = zip(*scored, strict=True)
    totals, n_fractional = zip(*fractions, strict=True)
    refuse_probabilities(Fractions(np.array(totals), sum(n_fractional)))
    return np.array(values)


def _of_grid(grid: Array, axes: Axes, scorer: _Scorer, sample_weight: Foreign) -> Array:
    check_rows("labels", grid.size)
    refuse_probability_slices(grid, [axes])
    arrays = [grid] if sample_weight is None else [grid, _weights_along(sample_weight, grid.shape, axes)]
    width = math.prod(grid.shape[axis] for axis in axes)
    return map_slices(scorer.of_rows, arrays, axes, width if width >= _LONG_SLICE else None)


def _on_host(labels: Foreign, criterion: int, axis: int | Axes, sample_weight: Foreign, missing: str) -> Array:
    labels, scorer = read_grid(labels, "labels"), _Scorer(criterion, missing)
    if (not isinstance(labels, np.ndarray) or labels.dtype.names) and (table := read_table(labels, "labels")):
        check_rows("labels", table.n_rows * len(table.names))
        if read_axes(axis, 2) == (0,):
            return scorer.checked(_of_frame_columns(table, scorer, sample_weight))
        labels = _as_array(table)
    if isinstance(labels, np.ndarray) and labels.ndim > 1:
        return scorer.checked(_of_grid(labels, read_axes(axis, labels.ndim), scorer, sample_weight))
    column = read_column(labels, "labels")
    if not read_axes(axis, 1):
        raise ValueError("axis is an empty tuple; pass 0 or None for a column")
    return np.array(MemorySource(Given(column, sample_weight, missing, y_name="labels")).impurity(criterion))


def impurity_along(labels: Foreign, criterion: int, axis: int | Axes, sample_weight: Foreign, missing: str) -> Foreign:
    """An array without those axes, on the labels' device, or a float if none is left."""
    if is_on_device(labels := unwrapped(labels)):
        axes = read_axes(axis, labels.ndim)
        if sample_weight is None and holds_keys(labels) and 0 not in labels.shape and len(axes) < labels.ndim:
            return label_slices_on_device(labels, axes, criterion)
    values = _on_host(labels, criterion, axis, sample_weight, missing)
    return beside(labels, values) if values.ndim else values[()]
