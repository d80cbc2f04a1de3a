"""The exact best threshold without a sort: count buckets, bound them, and scan only the rows that survive.

`docs/exact-splits.md` has the proof.
"""

import math
from functools import partial

import numpy as np

from ..._arrays.bucketing import MAX_BUCKETS, fit_map
from ..._arrays.sorting import sort_together
from ..._columns.ordered import EXACT_INTEGERS, Ordered
from ..._numba.decorators import Array
from ..._sources.protocol import Outline, Pass, Plan, Rows, Whole, rows_changed_error
from ...kernels.base.sums import rounded_sums
from ...kernels.sort.bucket_map import subdivide
from ...kernels.split.bounds import EDGE, OPEN, SKIP
from ...kernels.split.nodes import Histogram, Node
from .contest import Contender, Goal, first_tied, threshold_contender
from .histograms import boundary_among, mark, merge_histograms, new_node, without_empty
from .parts import (
    GATHERED_ROWS,
    Sample,
    Wanted,
    count_in_ranges,
    count_part,
    gather_part,
    join_rows,
    merge_counted,
    merge_samples,
    recount_part,
    take_sample,
)
from .untied import search_untied

MIN_BUCKETS = 32  # fewer prune too little
_MAX_WORDS = 1 << 20  # in the histograms of all columns that share a pass, unless that leaves each under MIN_BUCKETS


def _n_buckets(outline: Outline, n_classes: int) -> int:
    budget = MAX_BUCKETS if outline.n_rows else _MAX_WORDS // (outline.n_columns * (2 * n_classes + 3))
    return min(max(budget, MIN_BUCKETS), MAX_BUCKETS)


def _check_same_rows(counted: Histogram, recounted: Histogram, by_bucket: bool) -> None:
    """Kernels trust a histogram to describe the rows that go with it."""
    if by_bucket:
        is_same = np.array_equal(counted.sizes, recounted.sizes[:-1]) and not recounted.sizes[-1]
        is_same = is_same and np.array_equal(counted.extremes, recounted.extremes[:-1])
        first, second = rounded_sums(counted.counts), rounded_sums(recounted.counts[:, :-1])
    else:
        is_same = counted.sizes.sum() == recounted.sizes[:-1].sum() and not recounted.sizes[-1]
        first, second = rounded_sums(counted.counts).sum(1), rounded_sums(recounted.counts).sum(1)
    if not (is_same and np.allclose(first, second, rtol=1e-9 * (first.dtype.kind == "f"), atol=0)):
        raise rows_changed_error()


def _buckets_at(histogram: Histogram, chosen: Array) -> Histogram:
    return Histogram(histogram.counts.take(chosen, 1), histogram.sizes[chosen], histogram.extremes[chosen])


def _refine(node: Node, open_sizes: Array, wanted: Wanted, n_ranges: int) -> Plan[Histogram]:
    """Count the fullest open buckets again, in about `n_ranges` finer ones."""
    old = node.histogram
    chosen = np.sort(np.argsort(-open_sizes)[: min(np.count_nonzero(open_sizes), max(n_ranges // 8, 1))])
    ranges = np.empty((len(chosen), max(n_ranges // len(chosen), 2), 2), old.extremes.dtype)
    subdivide(old.extremes[chosen], ranges)
    (finer,) = yield [Pass(partial(recount_part, wanted._replace(ranges=ranges.reshape(-1, 2))), merge_histograms)]
    _check_same_rows(_buckets_at(old, chosen), finer, by_bucket=False)

    both = Histogram(
        np.hstack([old.counts, finer.counts]),
        np.append(old.sizes, finer.sizes),
        np.vstack([old.extremes, finer.extremes]),
    )
    missing = len(old.sizes) - 1
    kept = np.setdiff1d(np.flatnonzero(both.sizes), [*chosen, missing])
    return _buckets_at(both, np.append(kept[both.extremes[kept, 0].argsort()], missing))


def _scan(
    node: Node, marks: Array, floor: float, column: Ordered, classes: Array, must_check: bool, rows: Rows | None = None
) -> Contender | None:
    """`rows` are those of the buckets that `marks` opens, in any order."""
    _, sizes, extremes = node.histogram
    if rows is not None:
        rows = Rows(*sort_together(*rows))
        if must_check:
            counted = _buckets_at(node.histogram, np.flatnonzero(marks == OPEN))
            _check_same_rows(counted, count_in_ranges(rows, counted.extremes, len(classes)), by_bucket=True)
        elif len(rows.values) != sizes @ (marks == OPEN):
            raise rows_changed_error()
    boundary, children = boundary_among(node, marks, floor, rows)
    if extremes.dtype.kind in "iu" and -EXACT_INTEGERS <= int(extremes[0, 0]) <= int(extremes[-2, 1]) <= EXACT_INTEGERS:
        below, above = boundary.below, boundary.above  # only now is it known that floats hold this column's integers
        boundary = boundary._replace(threshold=(below + above) / 2 if below < above else math.inf)
    return threshold_contender(boundary, children, column, classes, int(sizes.sum()))


def search_buckets(goal: Goal, outline: Outline, column: Ordered, scan_whole: Whole) -> Plan[Contender | None]:
    """`scan_whole` is the way out for rows in memory, where buckets do not pay."""
    n_rows = outline.n_rows
    (sample,) = yield [Pass(partial(take_sample, goal.criterion), merge_samples, is_sample=True)]
    spread, near, n_expected, classes, is_untied = sample or Sample(
        column.values, column.values, 0, np.arange(2), False
    )
    n_classes = len(classes)
    # The bound tells buckets from noise once they hold well under sqrt(n) rows. Each costs a count per class.
    n_buckets = min(6 * math.isqrt(int(n_expected)), int(n_expected) // (4 * n_classes), _n_buckets(outline, n_classes))
    if n_rows and n_buckets < MIN_BUCKETS:
        return (yield [scan_whole])[0]
    n_buckets = max(n_buckets, MIN_BUCKETS)
    if is_untied and n_rows and (found := (yield from search_untied(goal, column, classes, spread, n_buckets, n_rows))):
        return found[0]
    maps = [fit_map(each, n_buckets // 2) for each in (spread, near)] if len(near) else [fit_map(spread, n_buckets)]
    ((classes, histogram),) = yield [Pass(partial(count_part, maps), merge_counted)]
    node, wanted, n_before = (
        new_node(without_empty(histogram), goal),
        Wanted(maps[0], histogram.extremes, None, classes),
        math.inf,
    )
    if not node.parent.impurity:
        return None
    while True:
        if outline.n_columns > 1:  # let the other columns know the gain that the buckets' edges already show
            goal.offer(_scan(node, np.minimum(mark(node, goal.floor), EDGE), goal.floor, column, classes, False))
            yield []
        marks = mark(node, goal.floor)
        open_sizes = node.histogram.sizes * (marks == OPEN)
        n_open = int(open_sizes.sum())
        if n_rows and 2 * n_open > n_rows:
            return (yield [scan_whole])[0]
        if n_open * outline.n_columns <= GATHERED_ROWS or (2 * n_open > n_before and open_sizes.max() <= GATHERED_ROWS):
            break
        histogram = yield from _refine(node, open_sizes, wanted, _n_buckets(outline, len(classes)))
        node, n_before = new_node(histogram, goal), n_open

    if not n_open:
        return _scan(node, marks, goal.floor, column, classes, False) if marks.any() else None
    are_whole_buckets = len(maps) == 1 and n_before == math.inf
    must_check, groups = not (n_rows and are_whole_buckets), [marks]
    if n_open > GATHERED_ROWS:
        group_of = (open_sizes.cumsum() - open_sizes) // GATHERED_ROWS
        groups = [marks * (group_of == group) for group in np.unique(group_of[marks != SKIP])]

    def gather(marks: Array) -> Pass:
        own = Wanted(maps[0], node.histogram.extremes[marks == OPEN], n_open if are_whole_buckets else None, classes)
        return Pass(
            partial(gather_part, own), join_rows, partial(_scan, node, marks, goal.floor, column, classes, must_check)
        )

    best = first_tied((yield list(map(gather, groups))))
    return best and best[1]
