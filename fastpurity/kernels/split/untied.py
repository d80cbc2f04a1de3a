"""The bucket search for floats that seldom repeat, and classes without weights.

Keeping each bucket's extremes takes twice as long as counting, and pays only where a bucket holds one value. Here every
bucket is taken to hold several, and those on both sides of a cut that could win are opened. `counts` are buckets x
classes, with the missing rows last.
"""

import math

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import address_of, array_at, distance, lesser, signed, stack_array, take, window
from ..._numba.keys import order_key, value_of
from ..._numba.simd import compress, count_true, lane_numbers, load_where, store
from ..count.counters import add_four, read_ahead
from ..sort.bucket_map import BucketMap, linear_bucket, open_stretch
from ..sort.radix import KEY, ROW, radix_sort, spare_length
from .bounds import OPEN, SKIP, mark_buckets
from .nodes import Node, Rule, take_histogram, take_node
from .refine import Boundary, best_boundary

_BLOCK = 1 << 11  # rows, whose buckets stay in the first-level cache
_STRIDE = 256  # rows that are fetched ahead together
_LANES = 16
_BLOCK_ROOM = _BLOCK + _LANES
FINER_BITS = 4  # an open bucket is counted again in this many more


@kernel
def count_in_buckets(values: Array, labels: Array, bucket_map: BucketMap, counts: Array) -> None:
    cells, flat = stack_array(_STRIDE, np.uint32), array_at(address_of(counts), (counts.size,), counts)
    n_classes = np.uint32(counts.shape[1])
    for cell in range(len(flat)):
        flat[cell] = 0
    for start in range(0, len(values), _STRIDE):
        block, classes = window(values, start, start + _STRIDE), window(labels, start, start + _STRIDE)
        for i in range(len(block)):
            bucket = linear_bucket(np.float64(block[i]), bucket_map) if block[i] == block[i] else bucket_map.missing
            cells[i] = np.uint32(bucket) * n_classes + classes[i]
        for i in range(0, len(block) - 7, 8):
            read_ahead(block, i, 8)
            add_four(flat, cells, i, 0)
            add_four(flat, cells, i + 4, 0)
        for i in range(len(block) & -8, len(block)):
            flat[cells[i]] += 1


@kernel
def _mark(
    counts: Array, may_open: Array, like: Array, rule: Rule, floor: float, free: Array
) -> tuple[Node, Array, Array]:
    """A node of the buckets that hold rows, and their marks. `may_open` is left true where they are open."""
    kept, free = take(free, len(counts), np.uint32)
    n_kept, n_classes = 0, counts.shape[1]
    for bucket in range(len(counts)):
        kept[n_kept], is_kept = bucket, bucket == len(counts) - 1
        for c in range(n_classes):
            is_kept |= counts[bucket, c] != 0
        n_kept += is_kept
    histogram, free = take_histogram(free, n_classes, n_kept, 0, like)
    for i in range(n_kept):
        size = 0
        for c in range(n_classes):
            histogram.counts[c, i] = counts[kept[i], c]
            size += counts[kept[i], c]
        histogram.sizes[i], histogram.extremes[i, 0], histogram.extremes[i, 1] = size, 2 * i, 2 * i + may_open[kept[i]]
    node, free = take_node(free, histogram, rule)
    marks, free = take(free, n_kept, np.uint8)
    mark_buckets(node, floor if node.parent.impurity else math.inf, marks, free)
    for i in range(n_kept - 1):
        marks[i] = OPEN if (marks[i] | marks[i + 1]) and may_open[kept[i]] else SKIP
    for bucket in range(len(may_open)):
        may_open[bucket] = False
    for i in range(n_kept - 1):
        may_open[kept[i]] = marks[i] == OPEN
    return node, marks, free


@step
def _join(counts: Array, places: Array, free: Array) -> tuple[Array, Array]:
    """Add up the buckets that have the same place. Places ascend from 0."""
    joined, free = take(free, (places[len(counts) - 1] + 1, counts.shape[1]), np.uint32)
    for place in range(len(joined)):
        for c in range(counts.shape[1]):
            joined[place, c] = 0
    for bucket in range(len(counts)):
        for c in range(counts.shape[1]):
            joined[places[bucket], c] += counts[bucket, c]
    return joined, free


@step
def _spread_out(is_open: Array, room: int, places: Array, may_open: Array) -> None:
    """Give each open bucket `room` places, and the closed ones between them one place together."""
    n_places = 0
    for bucket in range(len(is_open)):
        joins = 0 < bucket < len(is_open) - 1 and not (is_open[bucket] or is_open[bucket - 1])
        places[bucket] = n_places - joins
        for _ in range(room if is_open[bucket] else 1 - joins):
            may_open[n_places], n_places = is_open[bucket], n_places + 1


@kernel
def choose_buckets(counts: Array, like: Array, rule: Rule, floor: float, is_open: Array, workspace: Array) -> int:
    """Set `is_open` where the best cut could be, and return the rows there. `like` has the values' type.

    A first round on groups of buckets spares most of them their logarithms.
    """
    places, free = take(workspace, len(counts), np.uint32)
    may_open, free = take(free, len(counts), np.bool_)
    for bucket in range(len(counts)):
        places[bucket], may_open[bucket] = (bucket >> FINER_BITS) + (bucket == len(counts) - 1), True
    for is_last in range(2):
        joined, rest = _join(counts, places, free)
        _mark(joined, window(may_open, 0, len(joined)), like, rule, floor, rest)
        for bucket in range(len(counts)):
            is_open[bucket] = may_open[places[bucket]]
        if not is_last:
            _spread_out(is_open, 1, places, may_open)
    n_open = 0
    for bucket in range(len(counts)):
        for c in range(counts.shape[1] if is_open[bucket] else 0):
            n_open += counts[bucket, c]
    return n_open


@step
def _least_in(bucket: int, bucket_map: BucketMap) -> float:
    """The least value in this bucket or a later one, or infinity."""
    value = stack_array(1, np.float64)
    low, high = order_key(-math.inf), order_key(math.inf)
    while low < high:
        middle = low + signed(distance(low, high) >> np.uint64(1))
        is_past = linear_bucket(value_of(middle, value), bucket_map) >= bucket
        low, high = (low, middle) if is_past else (middle + 1, high)
    return value_of(low, value)


@kernel
def gather_open(values: Array, labels: Array, bucket_map: BucketMap, is_open: Array, out: tuple[Array, Array]) -> int:
    """Copy the rows of the open buckets, and return their number. The last place of `out` is spare."""
    first, reach = open_stretch(is_open)
    least, greatest = _least_in(first, bucket_map), _least_in(first + reach + 1, bucket_map)
    places, buckets = stack_array(_BLOCK_ROOM, np.uint32), stack_array(_BLOCK, np.uint32)
    near, (own_values, own_labels), found = stack_array(_BLOCK, values), out, np.uint64(0)
    for start in range(0, len(values), _BLOCK):
        block, n_near = window(values, start, start + _BLOCK), 0
        for i in range(0, len(block), _LANES):
            read_ahead(block, i, _LANES)
            some = load_where(block, i, lane_numbers(_LANES) + i < len(block), math.nan)
            are_near = (some >= least) & (some <= greatest) if reach >= 0 else (some >= least) | (some <= greatest)
            store(places, n_near, compress(are_near, lane_numbers(_LANES) + i))
            n_near += count_true(are_near)
        for i in range(n_near):
            near[i] = block[places[i]]
        for i in range(n_near):
            buckets[i] = linear_bucket(np.float64(near[i]), bucket_map)
        for i in range(n_near):
            place = lesser(found, len(own_values) - 1)
            own_values[place], own_labels[place] = near[i], labels[np.uint64(start + places[i])]
            found += np.uint64(is_open[buckets[i]])
    return signed(found)


@step
def _count_finer(
    counts: Array, is_open: Array, bucket_map: BucketMap, values: Array, labels: Array, buckets: Array, free: Array
) -> tuple[Array, Array, Array]:
    """Cut up the open buckets, and join the closed ones between them. Returns their counts, and which may be opened."""
    knee, low, high, shift, mode, missing = bucket_map
    n_bits = lesser(shift, FINER_BITS)
    places, free = take(free, len(counts), np.uint32)
    may_open, free = take(free, len(counts) << n_bits, np.bool_)
    _spread_out(is_open, 1 << n_bits, places, may_open)
    finer, free = _join(counts, places, free)
    for bucket in range(len(counts)):
        for c in range(counts.shape[1] if is_open[bucket] else 0):
            finer[places[bucket], c] = 0
    for i in range(len(buckets)):
        buckets[i] = linear_bucket(np.float64(values[i]), BucketMap(knee, low, high, shift - n_bits, mode, missing))
    for i in range(len(buckets)):
        buckets[i] = places[buckets[i] >> n_bits] + (buckets[i] & (1 << n_bits) - 1)
        finer[buckets[i], labels[i]] += 1
    return finer, window(may_open, 0, len(finer)), free


@kernel
def search_open(
    counts: Array, is_open: Array, bucket_map: BucketMap, values: Array, labels: Array, rule: Rule, floor: float,
    children: Array, workspace: Array,
) -> Boundary:  # fmt: skip
    """`values` and `labels` are the rows of the open buckets. A second round leaves few of them to sort."""
    buckets, free = take(workspace, len(values), np.uint32)
    finer, is_open, free = _count_finer(counts, is_open, bucket_map, values, labels, buckets, free)
    node, marks, free = _mark(finer, is_open, values, rule, floor, free)
    items, free = take(free, (len(values) + 1, 2), np.int64)
    n_rows = 0
    for i in range(len(values)):
        items[np.uint64(n_rows), ROW], n_rows = i, n_rows + is_open[buckets[i]]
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
