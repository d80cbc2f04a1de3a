"""The impurity of slices of counts that are already known."""

from collections.abc import Callable

import numpy as np

from .._arrays.layout import contiguous
from .._arrays.threads import over_slices
from .._arrays.tiles import Axes, end_to_end, map_slices
from .._arrays.tuning import SMALL
from .._numba.decorators import Array
from ..kernels.base.sums import SUM
from ..kernels.score.cell_scores import gain_of_rows
from ..kernels.score.count_rows import SHORT_ROW, score_long_rows, score_short_rows
from ..kernels.score.criteria import impurities

_READ_AS_THEY_ARE = {np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64)}


def _impurity_between(counts: Array, starts: Array, criterion: int) -> Array:
    """The impurity of each `counts[starts[i] : starts[i + 1]]`."""
    out = np.empty(len(starts) - 1)
    over_slices(lambda some: impurities(counts, starts[some.start :], criterion, out[some]), len(out), len(counts))
    return out


def impurity_by_level(levels: Array, counts: Array, n_levels: int, criterion: int) -> Array:
    """`levels` ascend."""
    return _impurity_between(counts, np.bincount(levels + np.intp(1), minlength=n_levels + 1).cumsum(), criterion)


def impurity_of_rows(rows: Array, criterion: int, check: Callable[[Array], object] | None = None) -> Array:
    """NaN where a row has no finite, positive total. `check` is shown all counts that may be invalid."""
    if rows.dtype not in _READ_AS_THEY_ARE or not rows.flags.aligned:
        rows = rows.astype(np.float64)
    out, width = np.empty(len(rows)), rows.shape[1]
    if width <= SHORT_ROW:
        score_short_rows(rows, criterion, out)
    else:
        score_long_rows(contiguous(end_to_end(rows)), criterion, out)
    if np.count_nonzero(is_unusual := np.isnan(out)):
        unusual = rows[is_unusual].astype(np.float64).reshape(-1)
        if check is not None:
            check(unusual)
        out[is_unusual] = _impurity_between(unusual, np.arange(0, len(unusual) + 1, width), criterion)
    return out


def impurity_of_counts(
    counts: Array, axes: Axes, criterion: int, check: Callable[[Array], object] | None = None
) -> Array:
    """`impurity_of_rows` for the slices along `axes`, on all cores."""
    if axes == (1,) and counts.ndim == 2 and counts.size <= SMALL:
        return impurity_of_rows(counts, criterion, check)
    return map_slices(lambda rows: impurity_of_rows(rows, criterion, check), [counts], axes)


def gain_of_table(table: Array, criterion: int, check: Callable[[Array], object]) -> float:
    """`gain_of_rows`, which needs no list of cells. `check` is as for `impurity_of_rows`."""
    table = table if table.dtype in _READ_AS_THEY_ARE else table.astype(np.float64)
    of_rows, class_sizes = impurity_of_counts(table, (1,), criterion, check), np.zeros(table.shape[1], SUM)
    return gain_of_rows(contiguous(end_to_end(table)), of_rows, class_sizes, criterion)
