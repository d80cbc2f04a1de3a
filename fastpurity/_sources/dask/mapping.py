"""A lazy column made from another, row for row."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._columns.libraries import Foreign, library
from ..._numba.decorators import Array
from .internals import is_array


def _as_series(function: Callable[[Foreign], Array], part: Foreign) -> Foreign:
    return library("pandas").Series(function(part) if len(part) else [], part.index, float)


def floats_from(column: Foreign, function: Callable[[Foreign], Array]) -> Foreign:
    """`function` of each part, in a collection of the same kind and partitions."""
    if is_array(column):
        return (column if column.ndim == 1 else column[:, 0]).map_blocks(function, meta=np.empty(0))
    return column.map_partitions(partial(_as_series, function), meta=(None, float))
