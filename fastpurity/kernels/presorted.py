"""The best cut of sorted rows: count them in blocks, bound the blocks, and scan those that survive."""

import math
from typing import Any

import numpy as np

from ._jit import Array, kernel, step
from ._machine import array_at, most
from .bounds import BOUND_LANES, OPEN, mark_buckets
from .nodes import Histogram, Node, Rule, count_blocks, sum_up
from .refine import Choice, best_cut, no_choice
from .sums import rounded, row_at, weight_of, zero_for
from .workspace import bounds_of, claim, claim_histogram, claim_scratch, claim_weights

_MIN_BLOCK = 16


@step
def count_known(values: Array, rows: Any, n_rows: int) -> int:
    """How many sorted rows come before the missing ones."""
    while n_rows:
        row = row_at(rows, n_rows - 1)
        if row >= np.uint64(len(values)):
            raise IndexError("a row is out of range")
        if values[row] == values[row]:
            break
        n_rows -= 1
    return n_rows


@step
def claim_node(free: tuple[int, int], histogram: Histogram, rule: Rule) -> Any:
    address, free = claim(free, 16 * len(histogram.counts))
    totals = array_at(address, (len(histogram.counts),), histogram.counts)
    parent, n_known = sum_up(histogram, rule.criterion, totals)
    return Node(parent, histogram, totals, n_known, rule), free


@step
def search_histogram(
    histogram: Histogram, values: Array, labels: Array, weights: Any, rows: Any, rule: Rule, floor: float,
    children: Array, free: tuple[int, int],
) -> Choice:  # fmt: skip
    """The buckets are consecutive stretches of the sorted `rows`."""
    node, free = claim_node(free, histogram, rule)
    if node.parent.impurity == 0:
        return no_choice(values)
    n_classes, n_edges = histogram.counts.shape
    lanes, free = claim(free, (8 * BOUND_LANES + 1) * n_edges)
    marks = array_at(lanes + 8 * BOUND_LANES * n_edges, (n_edges,), np.uint8)
    n_open = mark_buckets(node, floor, array_at(lanes, (BOUND_LANES, n_edges), np.float64), marks)

    address, free = claim(free, 12 * n_open)
    open_values = array_at(address, (n_open,), values)
    open_labels = array_at(address + 8 * n_open, (n_open,), np.uint32)
    open_weights, free = claim_weights(free, n_open, weights)
    start = taken = 0
    for bucket in range(n_edges):
        if marks[bucket] == OPEN:
            for position in range(start, start + histogram.sizes[bucket]):
                row, place = row_at(rows, position), np.uint64(taken)
                open_values[place], open_labels[place] = values[row], labels[row]
                if weights is not None:
                    open_weights[place] = weight_of(weights, row)
                taken += 1
        start += histogram.sizes[bucket]

    scratch, free = claim_scratch(free, n_classes, zero_for(weights))
    sums = array_at(claim(free, 32 * n_classes)[0], (2, n_classes), histogram.counts)
    choice = best_cut(node, marks, open_values, open_labels, open_weights, floor, scratch, sums)
    if choice.gain >= 0:
        for c in range(n_classes):
            children[0, c], children[1, c] = rounded(sums[0, c]), rounded(sums[1, c])
    return choice


@kernel
def search_sorted(
    values: Array, labels: Array, weights: Any, rows: Any, rule: Rule, floor: float, children: Array, workspace: Array
) -> Choice:
    """`rows`, or else the arrays, are sorted by value with the missing last. No weight is 0. Fills `children`."""
    n_rows, n_classes = len(values) if rows is None else len(rows), children.shape[1]
    n_known = count_known(values, rows, n_rows)
    if n_known == 0:
        return no_choice(values)
    block = most(most(int(math.sqrt(n_known)) >> 1, 2 * n_classes), _MIN_BLOCK)
    n_edges = (n_known + block - 1) // block + 1
    histogram, free = claim_histogram(bounds_of(workspace), n_classes, n_edges, zero_for(weights), values)
    count_blocks(values, labels, weights, rows, n_rows, n_known, block, histogram)
    return search_histogram(histogram, values, labels, weights, rows, rule, floor, children, free)
