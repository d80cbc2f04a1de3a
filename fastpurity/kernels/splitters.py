"""Public kernels that find splits."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from ._jit import Array, by_type, public_kernel, step
from ._machine import array_at, window
from .checks import (
    check_columns,
    check_workspace,
    checked_row,
    checked_rule,
    checked_weight,
    require_room_for,
)
from .criteria import ENTROPY
from .nodes import Histogram, count_blocks
from .presorted import claim_node, count_known, search_histogram, search_sorted
from .refine import Choice, no_choice
from .rows import sort_rows
from .scan import scan_rows
from .sums import add, row_at, zero_for
from .workspace import bounds_of, claim, claim_histogram, claim_scratch, claim_weights


class Cut(NamedTuple):
    """A split, if `found`: `x <= threshold` goes left, and the missing rows too if `missing_left`."""

    found: bool
    threshold: Any
    gain: float
    missing_left: bool


@step
def _as_cut(choice: Choice) -> Cut:
    return Cut(choice.gain >= 0, choice.threshold, choice.gain if choice.gain >= 0 else 0.0, choice.missing_left)


@by_type
def _rows_with_weight(rows: Any, weights: Any, free: Any) -> Any:
    def listed(rows: Any, weights: Any, free: Any) -> Any:
        address, free = claim(free, 8 * len(rows))
        kept, n_kept, total = array_at(address, (len(rows),), np.int64), 0, 0.0
        for position in range(len(rows)):
            kept[n_kept] = row = checked_row(rows, position, len(weights))
            n_kept += checked_weight(weights[row]) > 0
            total += weights[row]
        checked_weight(total)
        return window(kept, 0, n_kept), free

    return (lambda rows, weights, free: (rows, free)) if weights == types.none else listed


@step
def _check_children(children: Array, weights: Any) -> None:
    require_room_for(weights, children)
    if len(children) != 2:
        raise ValueError("children must have the shape (2, n_classes)")


@public_kernel
def best_split_sorted(
    x: Array, codes: Array, rows: Array, children: Array, workspace: Array, criterion: int = ENTROPY,
    weights: Any = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of `rows`, which `sort_rows` has ordered by `x`.

    If one is found, `children`, of shape `(2, n_classes)`, gets the class counts of the left and the right branch.
    Splits that gain less than `min_gain` are not looked for, so passing the best gain so far skips most of the work.
    """
    check_columns(x, codes, weights, rows)
    _check_children(children, weights)
    check_workspace(workspace, len(rows), children.shape[1])
    rule = checked_rule(criterion, min_samples_leaf, min_weight_leaf)
    kept, free = _rows_with_weight(rows, weights, bounds_of(workspace))
    rest = array_at(free[0], (free[1] - free[0],), np.uint8)
    return _as_cut(search_sorted(x, codes, weights, kept, rule, np.float64(min_gain), children, rest))


@public_kernel
def best_split_unsorted(
    x: Array, codes: Array, rows: Array, children: Array, workspace: Array, criterion: int = ENTROPY,
    weights: Any = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """`best_split_sorted` for `rows` in any order. They are left sorted by `x`."""
    sort_rows(x, rows, workspace)
    return best_split_sorted(
        x, codes, rows, children, workspace, criterion, weights, min_samples_leaf, min_weight_leaf, min_gain
    )


@public_kernel
def best_split_histogram(
    histogram: Array, children: Array, workspace: Array, criterion: int = ENTROPY, last_bin_missing: bool = False,
    min_weight_leaf: float = 0.0, min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a bins x classes histogram of counts or weights. The threshold is a bin number.

    Where no row is missing, `missing_left` names the heavier side.
    """
    n_bins, n_classes = histogram.shape
    _check_children(children, _weights_in(histogram))
    if children.shape[1] != n_classes:
        raise ValueError("children must have the shape (2, n_classes)")
    check_workspace(workspace, n_bins * n_classes, n_classes)
    rule = checked_rule(criterion, 1, min_weight_leaf)
    no_values, no_labels, no_weights = array_at(0, (0,), np.int64), array_at(0, (0,), np.uint32), array_at(0, (0,), 0.0)
    if n_classes < 2:
        return _as_cut(no_choice(no_values))

    address, free = claim(bounds_of(workspace), 8 * n_bins)
    filled, n_filled, total = array_at(address, (n_bins,), np.int64), 0, 0.0
    for level in range(n_bins):
        weight = 0.0
        for c in range(n_classes):
            weight += checked_weight(histogram[level, c])
        filled[n_filled] = level
        n_filled += weight > 0
        total += weight
    checked_weight(total)
    has_missing = last_bin_missing and n_filled > 0 and filled[n_filled - 1] == n_bins - 1
    buckets, free = claim_histogram(free, n_classes, n_filled + (not has_missing), 0j, no_values)
    _copy_bins(histogram, window(filled, 0, n_filled), buckets)

    cut = _as_cut(
        search_histogram(buckets, no_values, no_labels, no_weights, None, rule, float(min_gain), children, free)
    )
    if has_missing or not cut.found:
        return cut
    excess = 0j
    for c in range(n_classes):
        excess = add(add(excess, float(children[0, c])), -float(children[1, c]))
    return Cut(True, cut.threshold, cut.gain, excess.real + excess.imag > 0)


@by_type
def _weights_in(histogram: Any) -> Any:
    return (lambda histogram: None) if isinstance(histogram.dtype, types.Integer) else (lambda histogram: 0.0)


@step
def _copy_bins(histogram: Array, filled: Array, buckets: Histogram) -> None:
    """Each bin becomes a bucket of one value, which never needs opening."""
    for bucket in range(len(buckets.sizes)):
        is_filled = bucket < len(filled)
        buckets.sizes[bucket] = is_filled
        buckets.extremes[bucket, 0] = buckets.extremes[bucket, 1] = filled[bucket] if is_filled else 0
        for c in range(len(buckets.counts)):
            buckets.counts[c, bucket] = float(histogram[filled[bucket], c]) if is_filled else 0.0


@public_kernel
def scan_sorted(
    x: Array, codes: Array, rows: Array, n_classes: int, thresholds: Array, gains: Array, workspace: Array,
    criterion: int = ENTROPY, weights: Any = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0,
) -> int:  # fmt: skip
    """Write every admissible threshold of the sorted `rows`, and its gain. Returns their number.

    `thresholds` and `gains` need an element per row. Missing rows count on the side where they gain more.
    """
    check_columns(x, codes, weights, rows)
    if n_classes < 1 or len(thresholds) < len(rows) or len(gains) < len(rows):
        raise ValueError("thresholds and gains need an element per row, and n_classes must be positive")
    check_workspace(workspace, len(rows), n_classes)
    rule = checked_rule(criterion, min_samples_leaf, min_weight_leaf)
    kept, free = _rows_with_weight(rows, weights, bounds_of(workspace))
    n_known = count_known(x, kept, len(kept))
    if n_known == 0:
        return 0
    histogram, free = claim_histogram(free, n_classes, 2, zero_for(weights), x)
    count_blocks(x, codes, weights, kept, len(kept), n_known, n_known, histogram)
    node, free = claim_node(free, histogram, rule)

    address, free = claim(free, 21 * n_known)
    values, n_left = array_at(address, (n_known,), x), array_at(address + 8 * n_known, (n_known,), np.int64)
    labels = array_at(address + 16 * n_known, (n_known,), np.uint32)
    missing_left = array_at(address + 20 * n_known, (n_known,), np.bool_)
    amounts, free = claim_weights(free, n_known, weights)
    for position in range(n_known):
        row = row_at(kept, position)
        values[position], labels[position] = x[row], codes[row]
        if weights is not None:
            amounts[position] = weights[row]
    scratch, free = claim_scratch(free, n_classes, zero_for(weights))
    for c in range(n_classes):
        scratch.before[c] = 0
    out = (thresholds, gains, n_left, missing_left)
    n_admissible = 0
    for i in range(scan_rows(node, values, labels, amounts, 0, n_known + (n_known < len(kept)), scratch, out)):
        thresholds[n_admissible], gains[n_admissible] = thresholds[i], gains[i]
        n_admissible += gains[i] >= 0
    return n_admissible
