"""The public kernel that splits a column of categories."""

import math

import numpy as np

from ..._numba.decorators import Array, public_kernel, step
from ..._numba.intrinsics import signed, take, window
from ..base.checks import check_columns, checked_label, checked_row, require_integers
from ..base.rows import OptionalArray, is_quantity, weight_of
from ..base.sums import EMPTY_SUM, SUM, rounded
from ..base.workspace import check_workspace
from ..score.criteria import ENTROPY
from ..score.variance import N_MOMENTS, add_row
from ..sort.radix import KEY, ROW, radix_sort, spare_length
from .calls import check_children, is_heavier_left, rows_with_weight, take_residuals_of, take_sides, write_means
from .cut import Cut, new_cut, no_split
from .nodes import Rule, checked_rule
from .subsets import Levels, Subsets, search_subsets, sum_sides


@step
def _take_levels(
    free: Array,
    x: Array,
    labels: Array,
    weights: OptionalArray,
    rows: OptionalArray,
    n_rows: int,
    n_levels: int,
    n_sums: int,
) -> tuple[Levels, Array, Array]:
    """The levels that occur, and each one's code, which is `n_levels` for the missing one."""
    room = n_rows * (N_MOMENTS if is_quantity(labels) else 1)
    starts, free = take(free, n_rows + 1, np.int64)
    classes, free = take(free, room, np.uint32)
    amounts, free = take(free, room, np.float64)
    level_rows, free = take(free, n_rows, np.int64)
    sums, free = take(free, n_sums, SUM)
    codes, kept = take(free, n_rows, np.uint32)
    items, free = take(kept, (n_rows, 2), np.int64)
    spare, free = take(free, (spare_length(n_rows), 2), np.int64)
    for i in range(n_rows):
        row = checked_row(rows, i, len(x))
        level = signed(x[row])
        if not -1 <= level < n_levels:
            raise IndexError("a level is out of range")
        items[i, KEY], items[i, ROW] = n_levels if level < 0 else level, row
    radix_sort(items, spare)

    for c in range(n_sums):
        sums[c] = EMPTY_SUM
    n_present = n_cells = first = 0
    for i in range(n_rows):
        label = checked_label(labels[items[i, ROW]], n_sums)
        add_row(sums, label, weight_of(weights, items[i, ROW]))
        spare[i, KEY] = 0 if is_quantity(labels) else signed(label)
        if i + 1 == n_rows or items[i + 1, KEY] != items[i, KEY]:
            starts[n_present], level_rows[n_present], codes[n_present] = n_cells, i + 1 - first, items[i, KEY]
            for j in range(N_MOMENTS if is_quantity(labels) else i + 1 - first):
                c = j if is_quantity(labels) else spare[first + j, KEY]
                if sums[c] != 0:
                    classes[n_cells], amounts[n_cells], sums[c], n_cells = c, rounded(sums[c]), EMPTY_SUM, n_cells + 1
            n_present, first = n_present + 1, i + 1
    starts[n_present], has_missing = n_cells, n_present > 0 and codes[n_present - 1] == n_levels
    classes, amounts = window(classes, 0, n_cells), window(amounts, 0, n_cells)
    return Levels(starts, classes, amounts, window(level_rows, 0, n_present), has_missing), codes, kept


@step
def _take_search(free: Array, levels: Levels, rule: Rule, n_sums: int) -> tuple[Subsets, Array]:
    totals, free = take(free, n_sums, SUM)
    weights, free = take(free, len(levels.rows), np.float64)
    sums, free = take(free, len(levels.rows), np.float64)
    order, free = take(free, len(levels.rows), np.int64)
    gains, free = take(free, len(levels.rows), np.float64)
    goes_left, free = take(free, len(levels.rows), np.bool_)
    return Subsets(levels, rule, totals, weights, sums, order, gains, goes_left), free


@public_kernel
def best_split_subset(
    x: Array, codes: Array, rows: Array, goes_left: Array, children: Array, workspace: Array, criterion: int = ENTROPY,
    weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a node into two sets of categories.

    It is optimal up to 12 levels in the node, and beyond that for squared error or two classes unless a leaf limit
    excludes the best subset.

    Parameters
    ----------
    x : ndarray of int
        Each row's level, from 0, or -1 where it is missing.
    codes : ndarray
        Each row's class, from 0 to `n_classes - 1`, or for squared error its target as a float.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    goes_left : ndarray of bool
        An element per level, which receives its side if there is a split. Levels that the node lacks go to the heavier
        side.
    children : ndarray of shape (2, n_classes)
        Receives the left and the right class counts, if there is a split: float64, or int64 without weights. For
        squared error it is float64 of shape (2, 2), and receives each side's weight and mean.
    workspace : ndarray
        From `make_workspace`.
    criterion : int, default ENTROPY
        `ENTROPY`, `GINI` or `SQUARED_ERROR`.
    weights : ndarray, optional
        Each row's weight.
    min_samples_leaf : int, default 1
        The fewest rows in a branch.
    min_weight_leaf : float, default 0
        The least weight in a branch.
    min_gain : float, default 0
        Splits that gain less are not looked for, so passing the best gain so far skips most of the work.

    Returns
    -------
    Cut
        Its threshold is NaN.
    """
    require_integers(x)
    check_columns(x, codes, weights, rows)
    check_children(children, codes, weights)
    check_workspace(workspace, len(rows), children.shape[1])
    rule = checked_rule(codes, criterion, min_samples_leaf, min_weight_leaf)
    kept, free = rows_with_weight(rows, weights, workspace)
    values, labels, amounts, order, centre, free = take_residuals_of(free, x, codes, weights, kept)
    sides, free = take_sides(free, codes, children)
    n_sums = sides.shape[1]
    levels, level_codes, free = _take_levels(free, values, labels, amounts, order, len(kept), len(goes_left), n_sums)
    search, free = _take_search(free, levels, rule, n_sums)
    gain = search_subsets(search, np.float64(min_gain), min_samples_leaf > 1 or min_weight_leaf > 0, free).gain
    if gain < 0:
        return no_split(math.nan)

    sums, free = take(free, (2, n_sums), SUM)
    for c in range(n_sums):
        sums[0, c] = sums[1, c] = EMPTY_SUM
    n_left = sum_sides(search, sums)
    for c in range(n_sums):
        sides[0, c], sides[1, c] = rounded(sums[0, c]), rounded(sums[1, c])
    if is_quantity(codes):
        write_means(sides, centre, children)
    heavier_left = is_heavier_left(codes, children)
    for level in range(len(goes_left)):
        goes_left[level] = heavier_left
    for i in range(len(levels.rows) - levels.has_missing):
        goes_left[level_codes[i]] = search.goes_left[i]
    return new_cut(math.nan, gain, search.goes_left[-1] if levels.has_missing else heavier_left, n_left, 0)
