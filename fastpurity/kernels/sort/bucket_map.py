"""Ordered buckets for unsorted values. Any map that never decreases is correct; an even one prunes best."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bits_of, distance, greater, lesser, signed, stack_array, window
from ..._numba.keys import HIGHEST_KEY, LOWEST_KEY, order_key, value_of
from ..._numba.simd import compress, count_true, lane_numbers, load_where, store
from ..base.values import Value, roughly

_LANES = 16
_NEAR_ROWS = 1 << 12
_NEAR_ROOM = _NEAR_ROWS + _LANES


class BucketMap(NamedTuple):
    """Linear in `spread`, between `low` and `high`. The commonest value gets a bucket to itself."""

    knee: float
    low: int
    high: int
    shift: int
    mode: float
    missing: int  # the last bucket


@step
def _spread(value: float, knee: float) -> int:
    """Grows like the value up to `knee` and like its logarithm beyond, so heavy tails spread out evenly."""
    magnitude = bits_of(math.fabs(value) + knee) - bits_of(knee)
    return magnitude if value >= 0 else -magnitude


@kernel
def fit_buckets(sample: Array, n_buckets: int, distinct: Array) -> BucketMap:
    """Fit a map to a sorted sample. `distinct` is scratch of the same length."""
    n_distinct = n_negative = run = longest = 0
    mode = 0.0
    for i in range(len(sample)):
        value = roughly(sample[i])
        if sample[i] == sample[i] and math.fabs(value) < math.inf:
            run = run + 1 if n_distinct and value == distinct[n_distinct - 1] else 1
            if run == 1:
                distinct[n_distinct] = value
                n_distinct, n_negative = n_distinct + 1, n_negative + (value < 0)
            if run > longest:
                longest, mode = run, value
    if n_distinct == 0:
        return BucketMap(0.0, 0, 0, 0, 0.0, 3)

    # The extreme percent may be outliers, so the range is set by the rest and then stretched a little.
    first, last = distinct[n_distinct // 100], distinct[n_distinct - 1 - n_distinct // 100]
    near_zero: Value = math.inf
    if n_negative:
        near_zero = -distinct[greater(n_negative - 1 - n_distinct // 40, 0)]
    if n_negative < n_distinct:
        near_zero = lesser(near_zero, distinct[lesser(n_negative + n_distinct // 40, n_distinct - 1)])
    knee = 4 * math.fabs(near_zero) if 8 * near_zero < greater(math.fabs(first), math.fabs(last)) else 0.0
    low, high = _spread(first, knee), _spread(last, knee)
    stretch = signed(distance(low, high) >> np.uint64(3))
    low, high = greater(low, LOWEST_KEY + stretch) - stretch, lesser(high, HIGHEST_KEY - stretch) + stretch
    shift = 0
    while distance(low, high) >> np.uint64(shift) >= np.uint64(n_buckets):
        shift += 1
    return BucketMap(knee, low, high, shift, mode, signed(distance(low, high) >> np.uint64(shift)) + 3)


@step
def linear_bucket(value: float, bucket_map: BucketMap) -> int:
    """Without the room that the mode gets."""
    knee, low, high, shift, _, _ = bucket_map
    return signed(distance(low, lesser(greater(_spread(value, knee), low), high)) >> np.uint64(shift))


@kernel
def assign_buckets(values: Array, bucket_map: BucketMap, buckets: Array) -> None:
    mode = bucket_map.mode
    for i in range(len(values)):
        value = roughly(values[i])
        bucket = linear_bucket(value, bucket_map) + (value >= mode) + (value > mode)
        buckets[i] = bucket if values[i] == values[i] else bucket_map.missing


@step
def open_stretch(is_open: Array) -> tuple[int, int]:
    """Where the open buckets start and how far they reach, going round so as to leave out the widest gap."""
    first, widest, previous = 0, 0, -1
    for position in range(2 * len(is_open)):
        bucket = position - len(is_open) * (position >= len(is_open))
        if is_open[bucket]:
            if previous >= 0 and position - previous > widest:
                first, widest = bucket, position - previous
            previous = position
    return first, (first - widest) % len(is_open) - first


@kernel
def open_rows(buckets: Array, is_open: Array, rows: Array) -> int:
    """List the rows of the open buckets, and return their number. The last place of `rows` is spare."""
    first, reach = open_stretch(is_open)
    near, found = stack_array(_NEAR_ROOM, np.uint32), np.uint64(0)
    for start in range(0, len(buckets), _NEAR_ROWS):
        block, n_near = window(buckets, start, start + _NEAR_ROWS), 0
        for i in range(0, len(block), _LANES):
            places = lane_numbers(_LANES) + i
            are_near = (load_where(block, i, places < len(block), 0) - first <= reach) & (places < len(block))
            store(near, n_near, compress(are_near, places))
            n_near += count_true(are_near)
        for i in range(n_near):
            rows[lesser(found, len(rows) - 1)] = start + near[i]
            found += np.uint64(is_open[block[near[i]]])
    return signed(lesser(found, len(rows) - 1))


@kernel
def subdivide(extremes: Array, ranges: Array) -> None:
    """Cut each bucket's `(least, greatest)` into `ranges[bucket]`, equally wide in keys. Spare ones repeat the last."""
    for bucket in range(len(extremes)):
        low, high = order_key(extremes[bucket, 0]), order_key(extremes[bucket, 1])
        reach = distance(low, high) // np.uint64(ranges.shape[1])
        for i in range(ranges.shape[1]):
            last = low + signed(lesser(reach, distance(low, high)))
            ranges[bucket, i, 0], ranges[bucket, i, 1] = value_of(low, extremes), value_of(last, extremes)
            low = last + 1 if last < high else low
