"""The best subset of a categorical column's levels, from their table."""

import numpy as np

from ..._numba.decorators import Array
from ..._results.contingency import Contingency
from ..._results.split import Split
from ...kernels.base.sums import SUM, rounded_sums
from ...kernels.base.workspace import make_workspace
from ...kernels.split.nodes import Rule
from ...kernels.split.subsets import Levels, Subsets, search_subsets, sum_sides
from .contest import Contender


def best_subset(table: Contingency, level_rows: Array, rule: Rule, floor: float) -> Contender | None:
    """`level_rows` counts the rows of each level of `table`."""
    (cell_levels, cell_classes, counts), n_levels, n_classes = table.cells, len(table.levels), len(table.classes)
    starts = cell_levels.searchsorted(np.arange(n_levels + 1))
    levels = Levels(
        starts, cell_classes.astype(np.uint32), counts.astype(np.float64), level_rows, table.has_missing_level
    )
    weights, sums, gains = np.empty((3, n_levels))
    order, left, sides = np.empty(n_levels, np.int64), np.empty(n_levels, bool), np.zeros((2, n_classes), SUM)
    search = Subsets(levels, rule, np.empty(n_classes, SUM), weights, sums, order, gains, left)
    gain, peak, band, is_exact = search_subsets(search, floor, True, make_workspace(len(counts) // 4, n_classes))
    if gain < 0:
        return None

    n_left, n_known = sum_sides(search, sides), n_levels - table.has_missing_level
    n_right, children = int(level_rows.sum()) - n_left, rounded_sums(sides).astype(counts.dtype)
    missing_left = bool(left[-1]) if table.has_missing_level else n_left > n_right
    split = Split(None, missing_left, gain, table.classes, children[0], children[1], n_left, n_right, exact=is_exact)
    split.categories, split.right_categories = (
        table.levels[:n_known][left[:n_known]],
        table.levels[:n_known][~left[:n_known]],
    )
    return Contender(split, peak, band)
