"""Any container as a column or as a table of columns."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from .._arrays.threads import over_rows
from .._arrays.tuning import THREAD_ROWS
from .._numba.decorators import Array
from ..kernels.encode.transpose import copy_columns
from .arrow import read_arrow
from .arrow_stream import Stream, export
from .frames import is_series, read_series
from .joint import Joint, Undeclared, join
from .kinds import Column, Encoded, Labels
from .labels import as_labels
from .libraries import Foreign, is_a, is_lazy, is_sparse
from .numpy import read_vector
from .objects import code_points, object_array, read_objects
from .tensors import as_numpy, is_on_device, is_tensor, unwrapped

_SCALARS = (int, float, str)
_INTEGERS = {np.dtype(code) for code in np.typecodes["AllInteger"]}


def title_of(name: Hashable) -> str:
    """A column, in an error message."""
    return "x" if name is None else f"column {name!r}"


class Table(NamedTuple):
    names: Sequence[Hashable]  # a frame's column names, or an array's positions
    n_rows: int
    source: Callable[[int], Foreign]  # the column at a position, in the user's container
    array: Array | None = None

    def title(self, position: int) -> str:
        return title_of(self.names[position])

    def read(self, positions: Sequence[int]) -> Callable[[int], Column]:
        """What reads each of these columns. Neighbours in a row-major array are copied out now, in one pass."""
        array, first = self.array, positions[0]
        if array is None or not self.is_row_major or positions[-1] - first >= 2 * len(positions):
            return lambda position: read_column(self.source(position), self.title(position))
        words = array.view(f"u{array.itemsize}", np.ndarray)
        columns = np.empty((positions[-1] - first + 1, self.n_rows), words.dtype)
        min_rows = max(THREAD_ROWS // len(columns), 1)
        over_rows(lambda rows: copy_columns(words, first, rows.start, rows.stop, columns, 0), self.n_rows, min_rows)
        return lambda position: read_vector(columns[position - first].view(array.dtype), "x")

    @property
    def has_names(self) -> bool:
        return not isinstance(self.names, range)

    @property
    def is_row_major(self) -> bool:
        array = self.array
        if type(array) not in (np.ndarray, np.memmap) or array is None or array.dtype.kind not in "iufbmM":
            return False
        return array.flags.c_contiguous and array.flags.aligned and array.itemsize <= 8 and array.shape[1] > 1


def _rows_as_table(rows: Sequence[Any], name: str) -> Table:
    try:
        columns = list(zip(*rows, strict=True))
    except (TypeError, ValueError):
        raise ValueError(f"the rows of {name} differ in length") from None
    return Table(range(len(columns)), len(rows), columns.__getitem__)


def _tensor_as_table(tensor: Foreign, name: str) -> Table | None:
    if getattr(tensor, "ndim", 2) != 2 or is_lazy(tensor):
        return None
    if is_on_device(tensor):  # a column at a time crosses to the host
        return Table(range(tensor.shape[1]), tensor.shape[0], lambda position: tensor[:, position])
    return read_table(as_numpy(tensor), name)


def read_table(values: Foreign, name: str, row_types: tuple[type, ...] = (list, tuple, np.ndarray)) -> Table | None:
    """`None` if `values` is not two-dimensional."""
    if isinstance(values, np.ndarray):
        if values.dtype.names and values.ndim == 1:
            fields = values.dtype.names
            return Table(fields, len(values), lambda position: values[fields[position]])
        if values.ndim != 2:
            return None
        array = np.asarray(values) if isinstance(values, np.matrix) else values
        return Table(range(array.shape[1]), len(array), lambda position: array[:, position], array)
    if isinstance(values, (list, tuple)):
        is_nested = values and isinstance(values[0], row_types) and values[0] is not np.ma.masked
        return _rows_as_table(values, name) if is_nested else None
    if is_a(values, "pandas", "DataFrame"):
        return Table(list(values.columns), len(values), [column for _, column in values.items()].__getitem__)
    if is_a(values, "polars", "DataFrame"):
        return Table(values.columns, len(values), values.to_series)
    if is_a(values, "pyarrow", "Table", "RecordBatch"):
        return Table(values.schema.names, len(values), values.column)
    if is_tensor(values):
        return _tensor_as_table(unwrapped(values), name)
    if hasattr(type(values), "__arrow_c_stream__") and not is_series(values):
        stream = export(values)
        n_rows = sum(block.length for block in stream.blocks)
        if stream.field.layout != "+s":
            return Table([None], n_rows, lambda _: stream)
        return Table([column.name for column in stream.field.children], n_rows, stream.child)
    return None


def _refuse_unusable(values: Foreign, name: str) -> None:
    if isinstance(values, Mapping | Set):
        raise TypeError(
            f"{name} is a {type(values).__name__}, which has no rows; for counts that you already have, use "
            "entropy_from_counts or gini_from_counts"
        )
    if is_lazy(values):
        raise TypeError(
            f"{name} is a Dask collection, which this call would have to load whole; call .compute() on it if it fits "
            "in memory"
        )
    if is_sparse(values):
        raise TypeError(f"{name} is a sparse matrix, which is a table rather than a column; call .toarray() on it")
    if hasattr(values, "read") and hasattr(values, "readline"):
        raise TypeError(f"{name} is an open file; pass its .read() to count bytes, or its .readlines() to count lines")
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be an array, a series or an iterable of values, not {type(values).__name__}")


def read_column(values: Foreign, name: str) -> Column:
    if type(values) is np.ndarray and values.ndim == 1 and not values.dtype.names:
        return read_vector(values, name)
    if type(values) is list and values and isinstance(values[0], _SCALARS):
        return read_objects(values, name)
    if (column := read_series(values, name)) is not None:
        return column
    if isinstance(values, Column):
        return values
    if isinstance(values, Stream):
        return read_arrow(values, name)
    if isinstance(values, Encoded):
        return Labels(values.codes, values.classes.__getitem__, -1, continuous=isinstance(values, Undeclared))
    if isinstance(values, Joint):
        return join((read_column(each, name) for each in values.columns), values.keeps_missing, name)
    if isinstance(values, str):
        return Labels(code_points(values), lambda keys: object_array(list(map(chr, keys.tolist()))))
    if (table := read_table(values, name, (list, np.ndarray))) is not None:
        if len(table.names) != 1:
            raise ValueError(
                f"{name} has {len(table.names)} columns; pass one, or joint(table) to take them as one. For a value "
                "each, give axis=0 to entropy or gini, or use rank_features"
            )
        return read_column(table.source(0), name)
    if isinstance(values, (list, tuple)):
        return read_objects(values, name)
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise ValueError(f"{name} has {values.ndim} dimensions; pass a column")
        return read_vector(values, name)
    if is_tensor(values):
        values = unwrapped(values)
        return read_column(as_numpy(values) if is_tensor(values) else values, name)
    _refuse_unusable(values, name)
    return read_column(np.asarray(values) if hasattr(values, "__array__") else list(values), name)


def is_integer_vector(values: Foreign) -> TypeGuard[Array]:
    return type(values) is np.ndarray and values.dtype in _INTEGERS and values.ndim == 1


def read_labels(values: Foreign, name: str) -> Labels:
    return Labels(values) if is_integer_vector(values) else as_labels(read_column(values, name))
