"""Public kernels that find splits."""

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import array_at, lesser, take, window
from ..base.checks import check_columns, checked_code, checked_row, checked_weight, require_room_for, residue_in
from ..base.rows import OptionalArray, zero_for
from ..base.sums import EMPTY_SUM, add, rounded
from ..base.workspace import check_workspace, take_weights
from ..score.criteria import ENTROPY
from ..sort.row_lists import sort_rows
from .cut import Cut, new_cut, no_split
from .nodes import Histogram, checked_rule, count_blocks, take_histogram, take_node
from .presorted import count_known_rows, search_histogram, search_sorted
from .refine import Boundary, no_boundary
from .scan import Candidates, scan_rows


@step
def _as_cut(boundary: Boundary, has_missing: bool, children: Array) -> Cut:
    if boundary.gain < 0:
        return no_split(boundary.threshold)
    excess = EMPTY_SUM
    for c in range(children.shape[1]):
        excess = add(add(excess, float(children[0, c])), -float(children[1, c]))
    missing_left = boundary.missing_left if has_missing else rounded(excess) > 0
    return new_cut(boundary.threshold, boundary.gain, missing_left, boundary.n_left, 0)


@by_type
def _rows_with_weight(rows: types.Type, weights: types.Type, free: types.Type) -> Body:
    def listed(rows: Array, weights: OptionalArray, free: Array) -> tuple[Array, Array]:
        kept, free = take(free, len(rows), np.int64)
        n_kept, total = 0, 0.0
        for position in range(len(rows)):
            kept[n_kept] = row = checked_row(rows, position, len(weights))
            n_kept += checked_weight(weights[row]) > 0
            total += weights[row]
        checked_weight(total)
        return window(kept, 0, n_kept), free

    return (lambda rows, weights, free: (rows, free)) if weights == types.none else listed


@step
def _check_children(children: Array, weights: OptionalArray) -> None:
    require_room_for(weights, children)
    if len(children) != 2:
        raise ValueError("children must have the shape (2, n_classes)")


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
    codes : ndarray of int
        Each row's class, from 0 to `n_classes - 1`.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    children : ndarray of shape (2, n_classes)
        Receives the left and the right class counts, if there is a split. float64, or int64 without weights.
    workspace : ndarray
        From `make_workspace`.
    criterion : int, default ENTROPY
        `ENTROPY` or `GINI`.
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
    _check_children(children, weights)
    rule = checked_rule(codes, criterion, min_samples_leaf, min_weight_leaf)
    check_workspace(workspace, len(rows), children.shape[1])
    kept, free = _rows_with_weight(rows, weights, workspace)
    boundary = search_sorted(x, codes, weights, kept, rule, np.float64(min_gain), children, free)
    return _as_cut(boundary, count_known_rows(x, kept, len(kept)) < len(kept), children)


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
    codes : ndarray of int
        Each row's class, from 0 to `n_classes - 1`.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    children : ndarray of shape (2, n_classes)
        Receives the left and the right class counts, if there is a split. float64, or int64 without weights.
    workspace : ndarray
        From `make_workspace`.
    criterion : int, default ENTROPY
        `ENTROPY` or `GINI`.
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
def best_split_histogram(
    histogram: Array, children: Array, workspace: Array, criterion: int = ENTROPY, last_bin_missing: bool = False,
    min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a node that has been counted in bins.

    A float histogram may be the difference of two others: a cell within 2^-40 of the total, or about as small as the
    negative ones, counts as empty.

    Parameters
    ----------
    histogram : ndarray of shape (n_bins, n_classes)
        Counts or weights.
    children : ndarray of shape (2, n_classes)
        Receives the left and the right class counts, if there is a split. float64, or int64 without weights.
    workspace : ndarray
        From `make_workspace`.
    criterion : int, default ENTROPY
        `ENTROPY` or `GINI`.
    last_bin_missing : bool, default False
        Whether the last bin holds the missing rows.
    min_weight_leaf : float, default 0
        The least weight in a branch.
    min_gain : float, default 0
        Splits that gain less are not looked for, so passing the best gain so far skips most of the work.

    Returns
    -------
    Cut
        Its threshold is a bin number.
    """
    n_bins, n_classes = histogram.shape
    _check_children(children, _weights_in(histogram))
    if children.shape[1] != n_classes:
        raise ValueError("children must have the shape (2, n_classes)")
    check_workspace(workspace, n_bins * n_classes, n_classes)
    no_values, no_labels, no_weights = array_at(0, (0,), np.int64), array_at(0, (0,), np.uint32), array_at(0, (0,), 0.0)
    rule = checked_rule(no_labels, criterion, 1, min_weight_leaf)
    if n_classes < 2:
        return _as_cut(no_boundary(no_values), False, children)

    lowest = total = 0.0
    for level in range(n_bins):
        for c in range(n_classes):
            lowest, total = lesser(lowest, histogram[level, c]), total + histogram[level, c]
    residue = residue_in(lowest, total) if _weights_in(histogram) is not None else checked_weight(lowest)
    filled, free = take(workspace, n_bins, np.int64)
    n_filled = 0
    for level in range(n_bins):
        is_filled = False
        for c in range(n_classes):
            is_filled |= histogram[level, c] > residue
        filled[n_filled] = level
        n_filled += is_filled
    has_missing = last_bin_missing and n_filled > 0 and filled[n_filled - 1] == n_bins - 1
    buckets, free = take_histogram(free, n_classes, n_filled + (not has_missing), EMPTY_SUM, no_values)
    _copy_bins(histogram, window(filled, 0, n_filled), residue, buckets)

    boundary = search_histogram(buckets, no_values, no_labels, no_weights, None, rule, float(min_gain), children, free)
    cut = _as_cut(boundary, has_missing, children)
    threshold = lesser(cut.threshold, n_bins - 2)  # "above all" stays below the missing bin
    return new_cut(threshold, cut.gain, cut.missing_left, cut.n_left, 0) if cut.found else cut


@by_type
def _weights_in(histogram: types.Type) -> Body:
    return (lambda histogram: None) if isinstance(histogram.dtype, types.Integer) else (lambda histogram: 0.0)


@step
def _copy_bins(histogram: Array, filled: Array, residue: float, buckets: Histogram) -> None:
    """Each bin becomes a bucket of one value, which never needs opening."""
    for bucket in range(len(buckets.sizes)):
        is_filled = bucket < len(filled)
        buckets.sizes[bucket] = is_filled
        buckets.extremes[bucket, 0] = buckets.extremes[bucket, 1] = filled[bucket] if is_filled else 0
        for c in range(len(buckets.counts)):
            count = float(histogram[filled[bucket], c]) if is_filled else 0.0
            buckets.counts[c, bucket] = count if count > residue else 0.0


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
    codes : ndarray of int
        Each row's class, from 0 to `n_classes - 1`.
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
        `ENTROPY` or `GINI`.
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
    if n_classes < 1 or len(thresholds) < len(rows) or len(gains) < len(rows):
        raise ValueError("thresholds and gains need an element per row, and n_classes must be positive")
    rule = checked_rule(codes, criterion, min_samples_leaf, min_weight_leaf)
    check_workspace(workspace, len(rows), n_classes)
    kept, free = _rows_with_weight(rows, weights, workspace)
    n_known = count_known_rows(x, kept, len(kept))
    if n_known == 0:
        return 0
    histogram, free = take_histogram(free, n_classes, 2, zero_for(weights), x)
    count_blocks(x, codes, weights, kept, len(kept), n_known, n_known, histogram)
    node, free = take_node(free, histogram, rule)

    values, free = take(free, n_known, x)
    labels, free = take(free, n_known, np.uint32)
    amounts, free = take_weights(free, n_known, weights)
    for position in range(n_known):
        row = checked_row(kept, position, len(x))
        values[position], labels[position] = x[row], checked_code(codes[row], n_classes)
        if weights is not None:
            amounts[position] = weights[row]
    before, free = take(free, n_classes, zero_for(weights))
    for c in range(n_classes):
        before[c] = 0
    n_left, free = take(free, n_known, np.int64)
    missing_left, free = take(free, n_known, np.bool_)
    out, n_admissible = Candidates(thresholds, gains, n_left, missing_left), 0
    for i in range(scan_rows(node, values, labels, amounts, 0, n_known + (n_known < len(kept)), before, out, free)):
        thresholds[n_admissible], gains[n_admissible] = thresholds[i], gains[i]
        n_admissible += gains[i] >= 0
    return n_admissible
