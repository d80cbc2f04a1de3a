"""The columns of pandas, Polars and PyArrow. A library is only ever used through an object that the user passed."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from .arrow import read_arrow
from .kinds import Column, Labels, Values
from .numpy import read_vector
from .objects import object_array, read_objects


def is_a(value: Any, module: str, *names: str) -> bool:
    """`isinstance`, without importing the module."""
    kind: Any = type(value)
    return _derives_from(kind, module, names)


@lru_cache(1024)
def _derives_from(kind: Any, module: str, names: tuple[str, ...]) -> bool:
    return issubclass(kind, tuple(getattr(sys.modules.get(module), name, ()) for name in names))


def _read_pyarrow(column: Any, name: str) -> Column:
    is_chunked = is_a(column, "pyarrow", "ChunkedArray")
    if is_chunked and column.num_chunks == 1:
        return _read_pyarrow(column.chunk(0), name)
    if is_a(column, "pyarrow", "IntegerArray", "FloatingPointArray") and not column.null_count:
        return Values(column.to_numpy())  # the same memory, sooner than by exporting it
    chunks = column if is_chunked else sys.modules["pyarrow"].chunked_array([column])
    return read_arrow(chunks, chunks.to_pylist, name)


def _read_categorical(values: Any, name: str) -> Column:
    categories = values.categories
    if categories.inferred_type.startswith("mixed"):  # these may have no order but that of their first rows
        labels = read_objects(values.astype(object).tolist(), name)
        if isinstance(labels, Labels):
            labels.continuous = labels.ordered = False
            return labels

    def decode(keys: Any) -> Any:
        used = categories.array[keys]
        if used.dtype.kind == "M" and getattr(used, "tz", None):
            return used.tz_convert(None).to_numpy()
        return np.asarray(used) if used.dtype.kind in "iufbmM" else object_array(list(used))

    return Labels(values.codes, decode, -1, ascending=False)


def _read_pandas(column: Any, name: str) -> Column:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, np.dtype):
        return read_vector(column.to_numpy(), name)
    values = getattr(column, "array", column)
    if isinstance(values, pandas.Categorical):
        return _read_categorical(values, name)
    if isinstance(values, pandas.arrays.ArrowExtensionArray):
        return _read_pyarrow(values.__arrow_array__(), name)
    if isinstance(values, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray):
        mask = values._mask  # the public ways to the data copy it
        return Values(values._data, mask if mask.any() else None)
    if isinstance(values.dtype, pandas.DatetimeTZDtype):
        return Values(values.tz_convert(None).to_numpy())
    if isinstance(values, pandas.arrays.PeriodArray | pandas.arrays.IntervalArray):
        return _read_categorical(pandas.Categorical(values), name)
    return read_vector(np.asarray(values), name)


def read_series(column: Any, name: str) -> Column | None:
    """`None` if `column` is from none of the three libraries."""
    if is_a(column, "pandas", "Series", "Index") or is_a(column, "pandas.api.extensions", "ExtensionArray"):
        return _read_pandas(column, name)
    if is_a(column, "polars", "Series"):
        if column.dtype == sys.modules["polars"].Object:
            return read_objects(column.to_list(), name)
        return read_arrow(column, column.to_list, name)
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return _read_pyarrow(column, name)
    return None
