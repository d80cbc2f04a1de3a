"""The bucket search for floats that seldom repeat, and classes without weights.

Keeping each bucket's extremes takes twice as long as counting, and pays only where a bucket holds one value. Here every
bucket is taken to hold several, and those on both sides of a cut that could win are opened. `counts` are classes x
groups x GROUP buckets, and the last group holds the missing rows.

The search narrows in three rounds: groups, their buckets, and finer buckets. Each round's *places* are the parts of
what the one before left open, and the closed stretches between those.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import address_of, array_at, lesser, stack_array, take, window
from ..._numba.keys import order_key
from ..._numba.simd import lane_sum, load
from ..count.counters import add_four, read_ahead
from ..sort.bucket_map import BucketMap, linear_bucket
from ..sort.radix import KEY, ROW, radix_sort, spare_length
from .bounds import OPEN, SKIP, mark_buckets
from .nodes import Node, Rule, take_histogram, take_node
from .refine import Boundary, best_boundary

_STRIDE = 256  # rows that are fetched ahead together
_GROUP_BITS = 4
GROUP = 1 << _GROUP_BITS  # buckets, and the finer ones in each


@kernel
def count_in_buckets(values: Array, labels: Array, bucket_map: BucketMap, counts: Array) -> None:
    cells, flat = stack_array(_STRIDE, np.uint32), array_at(address_of(counts), (counts.size,), counts)
    n_buckets = counts.shape[1] * GROUP
    for cell in range(len(flat)):
        flat[cell] = 0
    for start in range(0, len(values), _STRIDE):
        block, classes = window(values, start, start + _STRIDE), window(labels, start, start + _STRIDE)
        for i in range(len(block)):
            bucket = linear_bucket(np.float64(block[i]), bucket_map) if block[i] == block[i] else n_buckets - 1
            cells[i] = np.uint32(bucket) + np.uint32(n_buckets) * classes[i]
        for i in range(0, len(block) - 7, 8):
            read_ahead(block, i, 8)
            add_four(flat, cells, i, 0)
            add_four(flat, cells, i + 4, 0)
        for i in range(len(block) & -8, len(block)):
            flat[cells[i]] += 1


class _Places(NamedTuple):
    counts: Array  # classes x places, the missing rows last
    is_open: Array  # before `_mark`, whether it may be


@step
def _take_places(free: Array, n_classes: int, n_places: int) -> tuple[_Places, Array]:
    counts, free = take(free, (n_classes, n_places), np.uint32)
    is_open, free = take(free, n_places, np.bool_)
    return _Places(counts, is_open), free


@kernel
def _mark(places: _Places, like: Array, rule: Rule, floor: float, free: Array) -> tuple[Node, Array, Array]:
    """Close the places that cannot hold the best cut. Returns a node of those that hold rows, and their marks."""
    (counts, is_open), (n_classes, n_places) = places, places.counts.shape
    kept, free = take(free, n_places, np.uint32)
    n_kept = 0
    for place in range(n_places):
        kept[n_kept], is_kept = place, place == n_places - 1
        for c in range(n_classes):
            is_kept |= counts[c, place] != 0
        n_kept, is_open[place] = n_kept + is_kept, is_open[place] & is_kept
    histogram, free = take_histogram(free, n_classes, n_kept, 0, like)
    for i in range(n_kept):
        size = 0
        for c in range(n_classes):
            histogram.counts[c, i] = counts[c, kept[i]]
            size += counts[c, kept[i]]
        histogram.sizes[i], histogram.extremes[i, 0], histogram.extremes[i, 1] = size, 2 * i, 2 * i + is_open[kept[i]]
    node, free = take_node(free, histogram, rule)
    marks, free = take(free, n_kept, np.uint8)
    mark_buckets(node, floor if node.parent.impurity else math.inf, marks, free)
    for i in range(n_kept - 1):
        is_open[kept[i]] &= (marks[i] | marks[i + 1]) != SKIP
        marks[i] = OPEN if is_open[kept[i]] else SKIP
    return node, marks, free


@kernel
def _cut_up(places: _Places, n_parts: int, free: Array) -> tuple[_Places, Array, Array]:
    """Make each open place `n_parts` empty ones, and join the closed ones. Also returns where each now starts."""
    (counts, is_open), n_finer = places, 0
    starts, free = take(free, len(is_open), np.uint32)
    for place in range(len(is_open)):
        joins = 0 < place < len(is_open) - 1 and not (is_open[place] or is_open[place - 1])
        starts[place], n_finer = n_finer - joins, n_finer + (n_parts if is_open[place] else 1 - joins)
    finer, free = _take_places(free, len(counts), n_finer)
    for place in range(n_finer):
        finer.is_open[place] = True
    for c in range(len(counts)):
        for place in range(n_finer):
            finer.counts[c, place] = 0
        for place in range(len(is_open)):
            if not is_open[place]:
                finer.counts[c, starts[place]] += counts[c, place]
                finer.is_open[starts[place]] = False
    return finer, starts, free


@step
def _take_groups(free: Array, counts: Array) -> tuple[_Places, Array]:
    groups, free = _take_places(free, len(counts), counts.shape[1])
    for c in range(len(counts)):
        for group in range(counts.shape[1]):
            groups.counts[c, group] = lane_sum(load(counts[c], group * GROUP, GROUP))
    return groups, free


@step
def _take_buckets(free: Array, counts: Array, groups: _Places) -> tuple[_Places, Array, Array]:
    """Those of the open groups, and where each group starts."""
    buckets, starts, free = _cut_up(groups, GROUP, free)
    for group in range(len(starts)):
        for c in range(len(counts) if groups.is_open[group] else 0):
            for i in range(GROUP):
                buckets.counts[c, starts[group] + i] = counts[c, group, i]
    return buckets, starts, free


@kernel
def choose_buckets(counts: Array, like: Array, rule: Rule, floor: float, is_open: Array, workspace: Array) -> int:
    """Set the cleared `is_open` where the best cut could be, and return the rows there. `like` has the values' type."""
    groups, free = _take_groups(workspace, counts)
    for group in range(len(groups.is_open)):
        groups.is_open[group] = group < len(groups.is_open) - 1
    _mark(groups, like, rule, floor, free)
    buckets, starts, free = _take_buckets(free, counts, groups)
    _mark(buckets, like, rule, floor, free)
    n_open = 0
    for group in range(len(starts)):
        for i in range(GROUP if groups.is_open[group] else 0):
            is_open[group * GROUP + i] = buckets.is_open[starts[group] + i]
            for c in range(len(counts)):
                n_open += counts[c, group, i] * buckets.is_open[starts[group] + i]
    return n_open


@step
def _count_finer(
    counts: Array, is_open: Array, bucket_map: BucketMap, values: Array, labels: Array, places: Array, free: Array
) -> tuple[_Places, Array]:
    """Count the rows of the open buckets again. Writes the place of each."""
    groups, free = _take_groups(free, counts)
    for group in range(len(groups.is_open)):
        groups.is_open[group] = lane_sum(load(is_open, group * GROUP, GROUP)) > 0
    buckets, group_starts, free = _take_buckets(free, counts, groups)
    for group in range(len(group_starts)):
        for i in range(GROUP if groups.is_open[group] else 0):
            buckets.is_open[group_starts[group] + i] = is_open[group * GROUP + i] != 0
    knee, low, high, shift, mode, missing = bucket_map
    n_bits = lesser(shift, _GROUP_BITS)
    finer, starts, free = _cut_up(buckets, 1 << n_bits, free)
    for i in range(len(places)):
        places[i] = linear_bucket(np.float64(values[i]), BucketMap(knee, low, high, shift - n_bits, mode, missing))
    for i in range(len(places)):
        bucket = group_starts[places[i] >> n_bits + _GROUP_BITS] + (places[i] >> n_bits & GROUP - 1)
        places[i] = starts[bucket] + (places[i] & (1 << n_bits) - 1)
        finer.counts[labels[i], places[i]] += 1
    return finer, free


@kernel
def search_open(
    counts: Array, is_open: Array, bucket_map: BucketMap, values: Array, labels: Array, rule: Rule, floor: float,
    children: Array, workspace: Array,
) -> Boundary:  # fmt: skip
    """`values` and `labels` are the rows of the open buckets. The last round leaves few of them to sort."""
    places, free = take(workspace, len(values), np.uint32)
    finer, free = _count_finer(counts, is_open, bucket_map, values, labels, places, free)
    node, marks, free = _mark(finer, values, rule, floor, free)
    items, free = take(free, (len(values) + 1, 2), np.int64)
    n_rows = 0
    for i in range(len(values)):
        items[np.uint64(n_rows), ROW], n_rows = i, n_rows + finer.is_open[places[i]]
    for i in range(n_rows):
        items[i, KEY] = order_key(values[items[i, ROW]])
    radix_sort(window(items, 0, n_rows), take(free, (spare_length(n_rows), 2), np.int64)[0])
    open_values, free = take(free, n_rows, values)
    open_labels, free = take(free, n_rows, np.uint32)
    for i in range(n_rows):
        open_values[i], open_labels[i] = values[items[i, ROW]], labels[items[i, ROW]]

    (_, sizes, extremes), start = node.histogram, 0
    for i in range(len(marks)):
        extremes[i, 0] = extremes[i, 1] = math.nan  # no cut borders on a closed bucket
        if marks[i] == OPEN:
            extremes[i, 0], extremes[i, 1], start = (
                open_values[start],
                open_values[start + sizes[i] - 1],
                start + sizes[i],
            )
    return best_boundary(node, marks, open_values, open_labels, None, floor, children, free)
