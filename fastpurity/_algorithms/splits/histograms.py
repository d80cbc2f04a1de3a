"""Histograms of rows in ordered buckets: counting, merging, bounding and scanning them."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ..._arrays.threads import blocks, over_slices
from ..._columns.weights import OVERFLOW
from ..._numba.decorators import Array
from ..._sources.protocol import Rows
from ...kernels.base.sums import SUM
from ...kernels.base.workspace import make_workspace
from ...kernels.score.criteria import SQUARED_ERROR
from ...kernels.split.bounds import mark_buckets
from ...kernels.split.nodes import Histogram, Node, add_histogram, count_buckets, sum_up
from ...kernels.split.refine import Boundary, best_boundary
from .contest import Goal

_DEALT_ROWS = 1 << 18  # whose buckets stay in the second-level cache


@cache
def _inverted_extremes(dtype: np.dtype) -> Array:
    if dtype.kind == "f":
        return np.array([np.inf, -np.inf], dtype)
    limits = np.iinfo(dtype if dtype.kind == "u" else np.int64)
    return np.array([limits.max, limits.min + (dtype.kind == "M")], limits.dtype).view(dtype)  # the least date is NaT


def count_rows(buckets_of: Callable[[slice], Array], rows: Rows, n_classes: int, n_buckets: int) -> Histogram:
    """Empty buckets are kept, so that the histograms of different rows line up."""
    # Unweighted rows count exactly, and a bucket's residuals are too few to drift. Its moments share a cache line.
    is_plain = rows.labels.dtype.kind == "f" and rows.weights is None
    counts = np.empty((n_buckets, n_classes)).T if is_plain else np.empty((n_classes, n_buckets), rows.sum_type)
    histogram = Histogram(counts, np.empty(n_buckets, np.int64), np.empty((n_buckets, 2), rows.values.dtype))
    for some in blocks(max(len(rows.values), 1), _DEALT_ROWS):
        count_buckets(buckets_of(some), some.start, *rows, _inverted_extremes(rows.values.dtype), *histogram)
    return histogram._replace(counts=counts.astype(SUM, order="C")) if is_plain else histogram


def merge_histograms(parts: Sequence[Histogram]) -> Histogram:
    total = Histogram(*(array.copy() for array in parts[0]))

    def merge(buckets: slice) -> None:
        for other in parts[1:]:
            add_histogram(tuple(total), tuple(other), buckets.start, buckets.stop)

    over_slices(merge, len(total.sizes), total.counts.size * len(parts) // 4)
    return total


def without_empty(histogram: Histogram) -> Histogram:
    """The buckets that hold rows, then that of the missing ones."""
    filled = histogram.sizes > 0
    filled[-1] = True
    kept = filled.nonzero()[0]
    return Histogram(histogram.counts.take(kept, 1), histogram.sizes[kept], histogram.extremes.take(kept, 0))


def new_node(histogram: Histogram, goal: Goal) -> Node:
    totals = np.empty(len(histogram.counts), histogram.counts.dtype)
    parent, n_known = sum_up(histogram, goal.criterion, totals)
    if not parent.size / parent.unit < math.inf:
        raise ValueError(OVERFLOW)
    return Node(
        parent, histogram, totals, n_known, goal.rule(n_known + int(histogram.sizes[-1]), parent.size / parent.unit)
    )


def mark(node: Node, floor: float) -> Array:
    """What to scan of each bucket."""
    marks = np.empty(len(node.histogram.sizes), np.uint8)
    mark_buckets(node, floor, marks, make_workspace(len(marks), 0))
    return marks


def boundary_among(node: Node, marks: Array, floor: float, rows: Rows | None = None) -> tuple[Boundary, Array]:
    """The best boundary, and its children's counts. `rows` are those of the open buckets, sorted."""
    n_classes, is_quantity = len(node.totals), node.rule.criterion == SQUARED_ERROR
    is_whole = node.totals.dtype.kind == "i"
    values, labels, weights = rows or Rows(
        np.empty(0, node.histogram.extremes.dtype), marks[:0], None if is_whole or is_quantity else np.empty(0)
    )
    labels, children = (
        labels.astype(np.float64 if is_quantity else np.uint32, copy=False),
        np.empty((2, n_classes), np.int64 if is_whole else np.float64),
    )
    return best_boundary(node, marks, values, labels, weights, floor, children, make_workspace(0, n_classes)), children
