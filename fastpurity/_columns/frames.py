"""The columns of pandas, Polars and PyArrow. A library is only ever used through an object that the user passed."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from .._numba.decorators import Array
from .arrow import read_arrow
from .arrow_stream import export
from .kinds import Column, Labels, Values
from .labels import as_labels
from .libraries import Foreign, derives_from, is_a, type_of
from .numpy import read_vector
from .objects import object_array, read_objects

_POLARS_NUMBERS = {"Float32", "Float64", *(f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64))}


def _read_pyarrow(column: Foreign, name: str) -> Column:
    is_chunked = is_a(column, "pyarrow", "ChunkedArray")
    if is_chunked and column.num_chunks == 1:
        return _read_pyarrow(column.chunk(0), name)
    if is_a(column, "pyarrow", "IntegerArray", "FloatingPointArray") and not column.null_count:
        return Values(column.to_numpy())  # the same memory, sooner than by exporting it
    chunks = column if is_chunked else sys.modules["pyarrow"].chunked_array([column])
    return read_arrow(export(chunks), name, chunks.to_pylist)


def _read_categorical(values: Foreign, name: str) -> Column:
    categories = values.categories

    def decode(keys: Array) -> Array:
        used = categories.array[keys]
        if used.dtype.kind == "M" and getattr(used, "tz", None):
            return used.tz_convert(None).to_numpy()
        return np.asarray(used) if used.dtype.kind in "iufbmM" else object_array(list(used))

    labels = Labels(values.codes, decode, -1, ascending=False)
    if categories.inferred_type.startswith("mixed"):  # these may have no order but that of their first rows
        labels = replace(as_labels(read_objects(values.astype(object).tolist(), name)), continuous=False, ordered=False)
    if values.ordered:
        labels.declared_order = lambda: decode(np.arange(len(categories)))
    return labels


def _read_pandas(column: Foreign, name: str) -> Column:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, np.dtype):
        return read_vector(column.to_numpy(), name)
    values: Foreign = getattr(column, "array", column)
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


def _read_polars(column: Foreign, name: str) -> Column:
    dtype = type(column.dtype).__name__
    if dtype in _POLARS_NUMBERS and not column.null_count() and column.n_chunks() == 1:
        return Values(column.to_numpy())  # the same memory, sooner than by exporting it
    if dtype == "Object":
        return read_objects(column.to_list(), name)
    read = read_arrow(export(column), name, column.to_list)
    if isinstance(read, Labels):
        read.declared_order = None  # an Enum only names its values
    return read


@lru_cache(1024)
def _reader_of(kind: type) -> Callable[[Foreign, str], Column] | None:
    if derives_from(kind, "pandas", ("Series", "Index")):
        return _read_pandas
    if derives_from(kind, "pandas.api.extensions", ("ExtensionArray",)):
        return _read_pandas
    if derives_from(kind, "polars", ("Series",)):
        return _read_polars
    return _read_pyarrow if derives_from(kind, "pyarrow", ("Array", "ChunkedArray")) else None


def read_series(column: Foreign, name: str) -> Column | None:
    """`None` if `column` is from none of the three libraries."""
    read = _reader_of(type_of(column))
    return None if read is None else read(column, name)


def is_series(column: object) -> bool:
    return (
        is_a(column, "pandas", "Series") or is_a(column, "polars", "Series") or is_a(column, "pyarrow", "ChunkedArray")
    )
