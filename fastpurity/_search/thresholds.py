"""The best threshold of an ordered column. All three routes end in the same scan and give the same split."""

import math

import numpy as np

from .._arrays import Array
from .._buckets import MAX_BUCKETS, bucket_of, fit_map, sample_of
from .._sorting import sort_together
from .._threads import cut, row_parts, run
from ..kernels.bounds import OPEN
from ..kernels.nodes import Histogram, Rule
from ..kernels.presorted import search_sorted
from ..kernels.refine import Choice
from ..kernels.workspace import workspace_size
from .buckets import count_rows, mark, merge_histograms, rows_in, without_empty
from .found import Rows, cut_among, new_node
from .scan import scan_column

SORTED_ROWS = 1 << 12  # up to here, sorting is quicker than bucketing
MIN_BUCKETS = 32
THREAD_ROWS = 1 << 17
_WEIGHTED_PARTS = 8

Cut = tuple[Choice, Array]  # with the children's counts


def _by_sorting(rows: Rows, n_classes: int, rule: Rule, floor: float) -> Cut:
    values, labels, weights = rows
    children = np.empty((2, n_classes), np.int64 if weights is None else np.float64)
    workspace = np.empty(workspace_size(len(values), n_classes), np.uint8)
    return search_sorted(values, labels, weights, values.argsort(), rule, floor, children, workspace), children


def _by_scanning(rows: Rows, n_classes: int, rule: Rule, floor: float) -> Cut | None:
    scan = scan_column(rows, n_classes, rule)
    return scan and scan.best(floor)


def _by_buckets(rows: Rows, n_classes: int, n_buckets: int, rule: Rule, floor: float) -> Cut | None:
    values, _, weights = rows
    bucket_map = fit_map(sample_of(values), n_buckets)
    parts = row_parts(len(values), THREAD_ROWS)
    if weights is not None:  # the last bit of a sum of weights must not depend on the thread count
        parts = cut(len(values), min(len(values) // (2 * THREAD_ROWS), _WEIGHTED_PARTS))

    def count(span: slice) -> tuple[Array, Histogram]:
        buckets = bucket_of(values[span], bucket_map)
        return buckets, count_rows(buckets, rows.at(span), n_classes, bucket_map.missing + 1)

    buckets, histograms = zip(*run(count, parts), strict=True)
    histogram, kept = without_empty(merge_histograms(histograms))
    node = new_node(histogram, rule)
    marks, n_open = mark(node, floor)
    if not marks.any():
        return None
    if 2 * n_open > len(values):
        return _by_scanning(rows, n_classes, rule, floor)

    is_open = np.zeros(bucket_map.missing + 1, bool)
    is_open[kept] = marks == OPEN

    def survivors(index: int) -> Array:
        return rows_in(buckets[index], is_open, n_open) + parts[index].start

    positions = np.concatenate(run(survivors, range(len(parts)))) if n_open else kept[:0]
    return cut_among(node, marks, Rows(*sort_together(*rows.at(positions))), floor)


def best_threshold(rows: Rows, n_classes: int, rule: Rule, floor: float) -> Cut | None:
    """The first cut that is tied with the best and gains at least `floor`. The labels are not pure."""
    n_rows = len(rows.values)
    if n_rows <= SORTED_ROWS:
        return _by_sorting(rows, n_classes, rule, floor)
    # The bound tells buckets from noise once they hold well under sqrt(n) rows. Each costs a count per class.
    n_buckets = min(8 * math.isqrt(n_rows), n_rows // (4 * n_classes), MAX_BUCKETS)
    if n_buckets < MIN_BUCKETS:
        return _by_scanning(rows, n_classes, rule, floor)
    return _by_buckets(rows, n_classes, n_buckets, rule, floor)
