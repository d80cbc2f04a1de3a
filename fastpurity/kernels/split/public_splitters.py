"""Public kernels that split one column of numbers."""

import numpy as np

from ..._numba.decorators import Array, public_kernel
from ..._numba.intrinsics import take
from ..base.checks import (
    check_columns,
    checked_label,
    checked_row,
)
from ..base.rows import OptionalArray, is_quantity, zero_for_labels
from ..base.workspace import check_workspace, take_labels, take_weights
from ..score.criteria import ENTROPY
from ..score.variance import N_MOMENTS
from ..sort.row_lists import sort_rows
from .calls import as_cut, check_children, rows_with_weight, take_residuals_of, take_sides, write_means
from .cut import Cut
from .few_rows import FEW_ROWS, are_alike, split_few
from .nodes import checked_rule, count_blocks, take_histogram, take_node
from .presorted import count_known_rows, search_sorted
from .scan import Candidates, scan_rows


@public_kernel
def best_split_sorted(
    x: Array, codes: Array, rows: Array, children: Array, workspace: Array, criterion: int = ENTROPY,
    weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a node whose rows `sort_rows` has ordered by `x`.

    Parameters
    ----------
    x : ndarray
        The feature: floats, integers, booleans or dates. NaN and NaT are missing.
    codes : ndarray
        Each row's class, from 0 to `n_classes - 1`, or for squared error its target as a float.
    rows : ndarray of int
        The node's row numbers, which may repeat.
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
    """
    check_columns(x, codes, weights, rows)
    check_children(children, codes, weights)
    check_workspace(workspace, len(rows), children.shape[1])
    rule = checked_rule(codes, criterion, min_samples_leaf, min_weight_leaf)
    kept, free = rows_with_weight(rows, weights, workspace)
    has_missing = count_known_rows(x, kept, len(kept)) < len(kept)
    if len(kept) <= FEW_ROWS and not has_missing and are_alike(weights, kept):
        return split_few(x, codes, weights, kept, rule, np.float64(min_gain), children, free)
    values, labels, amounts, order, centre, free = take_residuals_of(free, x, codes, weights, kept)
    sides, free = take_sides(free, codes, children)
    boundary = search_sorted(values, labels, amounts, order, rule, np.float64(min_gain), sides, free)
    if is_quantity(codes) and boundary.gain >= 0:
        write_means(sides, centre, children)
    return as_cut(boundary, has_missing, codes, children)


@public_kernel
def best_split_unsorted(
    x: Array, codes: Array, rows: Array, children: Array, workspace: Array, criterion: int = ENTROPY,
    weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a node whose rows are in any order. They are left sorted by `x`.

    Parameters
    ----------
    x : ndarray
        The feature: floats, integers, booleans or dates. NaN and NaT are missing.
    codes : ndarray
        Each row's class, from 0 to `n_classes - 1`, or for squared error its target as a float.
    rows : ndarray of int
        The node's row numbers, which may repeat.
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
    """
    sort_rows(x, rows, workspace)
    return best_split_sorted(
        x, codes, rows, children, workspace, criterion, weights, min_samples_leaf, min_weight_leaf, min_gain
    )


@public_kernel
def scan_sorted(
    x: Array, codes: Array, rows: Array, n_classes: int, thresholds: Array, gains: Array, workspace: Array,
    criterion: int = ENTROPY, weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0,
) -> int:  # fmt: skip
    """Every admissible threshold of a node whose rows are sorted by `x`, and its gain.

    Missing rows count on the side where they gain more.

    Parameters
    ----------
    x : ndarray
        The feature: floats, integers, booleans or dates. NaN and NaT are missing.
    codes : ndarray
        Each row's class, from 0 to `n_classes - 1`, or for squared error its target as a float.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    n_classes : int
        The number of classes.
    thresholds : ndarray
        Receives them. It needs an element per row.
    gains : ndarray
        The same for their gains.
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

    Returns
    -------
    int
        The number of thresholds.
    """
    check_columns(x, codes, weights, rows)
    if (n_classes < 1 and not is_quantity(codes)) or len(thresholds) < len(rows) or len(gains) < len(rows):
        raise ValueError("thresholds and gains need an element per row, and n_classes must be positive")
    rule = checked_rule(codes, criterion, min_samples_leaf, min_weight_leaf)
    kept, free = rows_with_weight(rows, weights, workspace)
    n_known, n_sums = count_known_rows(x, kept, len(kept)), N_MOMENTS if is_quantity(codes) else n_classes
    if n_known == 0:
        return 0
    column, targets, row_weights, order, _, free = take_residuals_of(free, x, codes, weights, kept)
    histogram, free = take_histogram(free, n_sums, 2, zero_for_labels(codes, weights), x)
    count_blocks(column, targets, row_weights, order, len(kept), n_known, n_known, histogram)
    node, free = take_node(free, histogram, rule)

    values, free = take(free, n_known, x)
    labels, free = take_labels(free, n_known, codes)
    amounts, free = take_weights(free, n_known, weights)
    for position in range(n_known):
        row = checked_row(order, position, len(column))
        values[position], labels[position] = column[row], checked_label(targets[row], n_classes)
        if weights is not None:
            amounts[position] = row_weights[row]
    before, free = take(free, n_sums, histogram.counts)
    for c in range(n_sums):
        before[c] = 0
    n_left, free = take(free, n_known, np.int64)
    missing_left, free = take(free, n_known, np.bool_)
    out, n_admissible = Candidates(thresholds, gains, n_left, missing_left), 0
    for i in range(scan_rows(node, values, labels, amounts, 0, n_known + (n_known < len(kept)), before, out, free)):
        thresholds[n_admissible], gains[n_admissible] = thresholds[i], gains[i]
        n_admissible += gains[i] >= 0
    return n_admissible
