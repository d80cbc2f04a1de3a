"""The best cut of sorted rows: count them in blocks, bound the blocks, and scan those that survive."""

import math

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, take
from ..base.checks import checked_label, checked_row
from ..base.rows import OptionalArray, zero_for_labels
from ..base.workspace import take_labels, take_weights
from .bounds import OPEN, mark_buckets
from .nodes import Histogram, Rule, count_blocks, take_histogram, take_node
from .refine import Boundary, best_boundary, no_boundary

_MIN_BLOCK = 16  # rows; bounding fewer costs more than scanning them


@step
def count_known_rows(values: Array, rows: OptionalArray, n_rows: int) -> int:
    """How many sorted rows come before the missing ones."""
    while n_rows:
        row = checked_row(rows, n_rows - 1, len(values))
        if values[row] == values[row]:
            break
        n_rows -= 1
    return n_rows


@step
def search_histogram(
    histogram: Histogram, values: Array, labels: Array, weights: OptionalArray, rows: OptionalArray, rule: Rule,
    floor: float, children: Array, free: Array,
) -> Boundary:  # fmt: skip
    """The buckets are consecutive stretches of the sorted `rows`."""
    node, free = take_node(free, histogram, rule)
    if node.parent.impurity == 0:
        return no_boundary(values)
    n_classes, n_buckets = histogram.counts.shape
    marks, free = take(free, n_buckets, np.uint8)
    n_open = mark_buckets(node, floor, marks, free)

    open_values, free = take(free, n_open, values)
    open_labels, free = take_labels(free, n_open, labels)
    open_weights, free = take_weights(free, n_open, weights)
    start = taken = 0
    for bucket in range(n_buckets):
        if marks[bucket] == OPEN:
            for position in range(start, start + histogram.sizes[bucket]):
                row, place = checked_row(rows, position, len(values)), np.uint64(taken)
                open_values[place], open_labels[place] = values[row], checked_label(labels[row], n_classes)
                if weights is not None:
                    open_weights[place] = weights[row]
                taken += 1
        start += histogram.sizes[bucket]
    return best_boundary(node, marks, open_values, open_labels, open_weights, floor, children, free)


@kernel
def search_sorted(
    values: Array,
    labels: Array,
    weights: OptionalArray,
    rows: OptionalArray,
    rule: Rule,
    floor: float,
    children: Array,
    workspace: Array,
) -> Boundary:
    """`rows`, or else the arrays, are sorted by value with the missing last. No weight is 0. Fills `children`."""
    n_rows, n_classes = len(values) if rows is None else len(rows), children.shape[1]
    n_known = count_known_rows(values, rows, n_rows)
    if n_known == 0:
        return no_boundary(values)
    block = greater(greater(int(math.sqrt(n_known)) >> 1, 2 * n_classes), _MIN_BLOCK)
    n_edges = (n_known + block - 1) // block + 1
    histogram, free = take_histogram(workspace, n_classes, n_edges, zero_for_labels(labels, weights), values)
    count_blocks(values, labels, weights, rows, n_rows, n_known, block, histogram)
    return search_histogram(histogram, values, labels, weights, rows, rule, floor, children, free)
