"""Lists of classes in the data frame libraries."""

import numpy as np

from .._columns.libraries import Foreign, library
from .._numba.decorators import Array


def pandas_index(classes: Array, name: str) -> Foreign:
    return library("pandas").Index(classes, name=name, tupleize_cols=False)


def polars_series(classes: Array) -> Foreign:
    """The missing class is null. Polars has no column for tuples or mixed types, so those become strings."""
    polars = library("polars")
    if classes.dtype.kind in "mM" and classes.dtype != "M8[D]":  # Polars has no unit longer than a millisecond
        classes = classes.astype(np.promote_types(classes.dtype, f"{classes.dtype.kind}8[ms]"))
    if classes.dtype != object:
        return polars.Series(classes, nan_to_null=True)
    items = classes.tolist()
    kinds = set(map(type, items)) - {type(None)}
    if len(kinds) > 1 or kinds == {tuple}:
        items = [item if item is None else str(item) for item in items]
    return polars.Series(items)
