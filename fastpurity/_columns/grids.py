"""Arrays of several dimensions, as columns of all their elements."""

import math
from collections.abc import Iterable, Sequence, Sized
from contextlib import suppress
from itertools import chain
from types import ModuleType

import numpy as np

from .._arrays.counting import count_rows
from .._arrays.threads import run
from .._arrays.tiles import Axes, Tile, end_to_end, in_memory_order, tile_size, tiles
from .._arrays.tuning import BATCH_ROWS
from .._numba.decorators import Array
from .kinds import Values
from .libraries import Foreign, type_of
from .numpy import read_vector
from .objects import object_array, read_objects
from .refusals import Fractions, fractions_in, fractions_of, refuse_probabilities, sums_to_one
from .tensors import as_numpy, is_tensor, is_tensor_type, unwrapped
from .weights import Weights, read_floats


def _is_nested(values: Foreign) -> bool:
    """A list of tuples is not: those are labels."""
    is_filled = isinstance(values, (list, tuple)) and values
    return bool(is_filled and (isinstance(values[0], list) or getattr(values[0], "ndim", 0)))


def may_be_grid(values: Foreign) -> bool:
    if isinstance(values, np.ndarray):
        return values.ndim > 1
    return values is not None and (is_tensor_type(type_of(values)) or _is_nested(values))


def _stacked(rows: Sequence[Foreign], name: str) -> Array:
    """Nested lists, without rounding any element to fit a common dtype."""
    shape = [len(rows)]
    while _is_nested(rows):
        rows = [as_numpy(row) if is_tensor(row) else row for row in rows]
        lengths = {len(row) if isinstance(row, Sized) and not isinstance(row, str) else None for row in rows}
        if len(lengths) > 1:
            raise ValueError(f"the rows of {name} differ in length")
        if all(type(row) is np.ndarray and (row.dtype, row.shape) == (rows[0].dtype, rows[0].shape) for row in rows):
            return np.stack(rows).reshape(*shape, *rows[0].shape)
        shape, rows = [*shape, len(rows[0])], list(chain.from_iterable(rows))
    column = read_objects(rows, name)
    return (column.array if isinstance(column, Values) and column.mask is None else object_array(rows)).reshape(shape)


def read_grid(values: Foreign, name: str) -> Foreign:
    """Tensors, buffers and nested lists as NumPy arrays. Anything else comes back as it is."""
    if isinstance(values, np.ndarray):
        return np.asarray(values) if isinstance(values, np.matrix) else values
    if is_tensor(values):
        return as_numpy(values) if is_tensor(values := unwrapped(values)) else values
    return _stacked(values, name) if _is_nested(values) else values


def read_axes(axis: int | Axes | None, n_dimensions: int) -> Axes:
    if type(axis) is int and -n_dimensions <= axis < n_dimensions:
        return (axis % n_dimensions,)
    axes = range(n_dimensions) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if not all(hasattr(each, "__index__") for each in axes):
        raise TypeError(f"axis must be a whole number or a tuple of them, not {axis!r}")
    return np.lib.array_utils.normalize_axis_tuple(tuple(axes), n_dimensions, "axis")


def refuse_one_hot(grid: Foreign, name: str, xp: ModuleType = np) -> None:
    """`xp` is the array's library. The first rows tell nearly all other matrices apart."""
    if grid.ndim != 2 or grid.shape[1] < 2 or not grid.shape[0] > 0:  # Dask's may be NaN
        return
    if isinstance(grid.dtype, np.dtype) and grid.dtype.kind not in "iufb":
        return
    for rows in (grid[:1, :], grid):
        if not xp.all(xp.count_nonzero(rows == 1, axis=1) == 1) or xp.count_nonzero(rows) != rows.shape[0]:
            return
    raise ValueError(
        f"{name} looks like a one-hot matrix, whose elements are not its labels; pass .argmax(axis=1) for those, "
        ".ravel() to count the elements, or axis= to entropy or gini for a value per slice"
    )


def _as_floats(grid: Array) -> Array | None:
    """With NaN for missing, or `None` if these cannot be probabilities."""
    if grid.dtype.kind == "f":
        return np.ma.filled(grid, np.nan)
    first = grid[(0,) * (grid.ndim - 1)]
    if grid.dtype != object or fractions_of(read_vector(first, "labels")).total == math.inf:
        return None
    with suppress(TypeError):
        return read_floats(grid.reshape(-1), "labels").reshape(grid.shape)
    return None


def refuse_probability_slices(grid: Array, choices: Iterable[Axes]) -> None:
    """Refuse an array whose slices all sum to 1, along any of these choices of axes."""
    if not grid.size or (floats := _as_floats(grid)) is None:
        return
    for axes in choices:
        first = floats[tuple(slice(None) if axis in axes else 0 for axis in range(floats.ndim))]
        if first.size > 1 and sums_to_one(fractions_in(first.reshape(-1))) and np.fmin.reduce(floats, None) >= 0:
            n_fractional = int(np.count_nonzero((floats > 0) & (floats < 1)))
            refuse_probabilities(Fractions(np.nansum(floats, axes, np.float64), n_fractional))


def fractions_down(values: Foreign) -> Fractions:
    """Along an array's first axis, where a piece holds only a part of each slice."""
    floats = _as_floats(values) if isinstance(values, np.ndarray) and values.ndim > 1 and values.size else None
    return Fractions() if floats is None else fractions_in(np.moveaxis(floats, 0, -1))


def has_several_columns(labels: Foreign) -> bool:
    """Whether these are an array of any library, or nested lists, with more than one element to a row."""
    if not hasattr(labels, "shape"):
        return may_be_grid(labels) and np.size(labels[0]) > 1
    return hasattr(labels, "dtype") and tuple(labels.shape[1:]) not in ((), (1,))


def _check_shapes(arguments: dict[str, Foreign]) -> None:
    shapes = {name: each.shape if isinstance(each, np.ndarray) else None for name, each in arguments.items()}
    if len(set(shapes.values())) > 1:
        found = ", ".join(f"{name} is {shape or 'no array'}" for name, shape in shapes.items())
        raise ValueError(
            f"arrays pair up element by element, so they must have one shape, but {found}. To pair an array with a "
            "column, pass its .ravel(); for the columns of a table, use joint or rank_features"
        )


def _counted(grids: list[Array]) -> tuple[list[Array], Weights]:
    """Integers whose elements lie apart, as the distinct rows of each tile and how often they occur."""

    def count(tile: Tile) -> tuple[Array, ...]:
        columns = [end_to_end(grid[tile].reshape(-1, grid[tile].shape[-1])) for grid in grids]
        return count_rows([column.view(np.uint8) if column.dtype == bool else column for column in columns], None)

    *keys, counts = map(np.concatenate, zip(*run(count, tiles(grids[0].shape, tile_size(grids[0].size))), strict=True))
    return [column.astype(grid.dtype) for column, grid in zip(keys, grids, strict=True)], Weights(counts)


def flattened(columns: dict[str, Foreign], sample_weight: Foreign) -> tuple[list[Foreign], Foreign]:
    """What `read_grid` gave, as columns whose rows pair up and their weights. The rows come in any order."""
    if not any(isinstance(each, np.ndarray) and has_several_columns(each) for each in columns.values()):
        return list(columns.values()), sample_weight
    weights = read_grid(sample_weight, "sample_weight")
    _check_shapes(columns if weights is None else columns | {"sample_weight": weights})
    grids = list(columns.values())
    are_objects = any(grid.dtype == object for grid in grids)  # which may have no order but that of their first rows
    order = range(grids[0].ndim) if are_objects else in_memory_order(grids[0], range(grids[0].ndim))
    grids = [grid.transpose(order) for grid in grids]
    if weights is not None:
        return [grid.reshape(-1) for grid in grids], weights.transpose(order).reshape(-1)
    are_keys = all(not np.ma.isMaskedArray(grid) and grid.dtype.kind in "iub" and grid.dtype.isnative for grid in grids)
    if are_keys and grids[0].size > BATCH_ROWS and not all(grid.flags.c_contiguous for grid in grids):
        return _counted([np.asarray(grid) for grid in grids])
    return [grid.reshape(-1) for grid in grids], None
