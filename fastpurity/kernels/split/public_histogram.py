"""The public kernel that splits a histogram."""

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import array_at, lesser, take, window
from ..base.checks import checked_weight, residue_in
from ..base.sums import EMPTY_SUM
from ..base.workspace import check_workspace
from ..score.criteria import ENTROPY
from .calls import as_cut, check_children
from .cut import Cut, new_cut, no_split
from .nodes import Histogram, checked_rule, take_histogram
from .presorted import search_histogram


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
    no_values, no_labels, no_weights = array_at(0, (0,), np.int64), array_at(0, (0,), np.uint32), array_at(0, (0,), 0.0)
    check_children(children, no_labels, _weights_in(histogram))
    if children.shape[1] != n_classes:
        raise ValueError("children must have the shape (2, n_classes)")
    check_workspace(workspace, n_bins * n_classes, n_classes)
    rule = checked_rule(no_labels, criterion, 1, min_weight_leaf)
    if n_classes < 2:
        return no_split(0)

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
    cut = as_cut(boundary, has_missing, no_labels, children)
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
