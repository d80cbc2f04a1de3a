"""Histograms of unsorted rows in ordered buckets, and the rows of the buckets that survive the bound."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Array, new_sums, plain
from ..kernels.bounds import BOUND_LANES, mark_buckets
from ..kernels.buckets import count_buckets, open_rows
from ..kernels.nodes import Histogram, Node
from ..kernels.sums import add_into
from .found import Rows


def _inverted_extremes(n_buckets: int, dtype: Any) -> Array:
    extremes = np.empty((n_buckets, 2), dtype)
    if dtype.kind == "f":
        extremes[:, 0], extremes[:, 1] = np.inf, -np.inf
    else:
        integers = extremes if dtype.kind == "u" else extremes.view(np.int64)
        limits = np.iinfo(integers.dtype)
        integers[:, 0], integers[:, 1] = limits.max, limits.min + (dtype.kind == "M")  # the least date is NaT
    return extremes


def count_rows(buckets: Array, rows: Rows, n_classes: int, n_buckets: int) -> Histogram:
    """Empty buckets are kept, so that the histograms of different rows line up."""
    counts, sizes = new_sums((n_classes, n_buckets), rows.weights), np.zeros(n_buckets, np.int64)
    histogram = Histogram(counts, sizes, _inverted_extremes(n_buckets, rows.values.dtype))
    count_buckets(buckets, *rows, histogram)
    return histogram


def merge_histograms(parts: Sequence[Histogram]) -> Histogram:
    counts, sizes, extremes = (array.copy() for array in parts[0])
    for other in parts[1:]:
        add_into(counts.ravel(), plain(other.counts.ravel()))
        sizes += other.sizes
        np.fmin(extremes[:, 0], other.extremes[:, 0], out=extremes[:, 0])
        np.fmax(extremes[:, 1], other.extremes[:, 1], out=extremes[:, 1])
    return Histogram(counts, sizes, extremes)


def without_empty(histogram: Histogram) -> tuple[Histogram, Array]:
    """The buckets that hold rows, then that of the missing ones; and where they stood."""
    filled = histogram.sizes > 0
    filled[-1] = True
    kept = filled.nonzero()[0]
    return Histogram(histogram.counts.take(kept, 1), histogram.sizes[kept], histogram.extremes.take(kept, 0)), kept


def mark(node: Node, floor: float) -> tuple[Array, int]:
    """What to scan of each bucket, and how many rows the open ones hold."""
    marks = np.empty(len(node.histogram.sizes), np.uint8)
    return marks, mark_buckets(node, floor, np.empty((BOUND_LANES, len(marks))), marks)


def rows_in(buckets: Array, is_open: Array, max_rows: int) -> Array:
    """The positions of the rows whose buckets are open."""
    positions = np.empty(max_rows + 1, np.intp)
    return positions[: open_rows(buckets, is_open, positions)]
