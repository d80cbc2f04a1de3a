"""Ordered buckets for unsorted values. Any map that never decreases is correct; an even one prunes best."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bits_of, distance, greater, lesser, signed, stack_array, window
from ..._numba.keys import HIGHEST_KEY, LOWEST_KEY, order_key, value_of
from ..._numba.simd import compress, count_true, lane_numbers, load, store
from ..base.rows import OptionalArray
from ..base.values import Value, roughly
from ..count.counters import read_ahead

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_LANES, _WIDE = 16, 256
_NEAR_ROWS = 1 << 13  # enough that the processor waits for several of their labels at once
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
def probe(values: Array, sample: Array) -> None:
    """Take rows that are evenly spread, yet in step with no period."""
    for i in range(len(sample)):
        turns = i * _GOLDEN_RATIO
        sample[i] = values[np.uint64((turns - np.floor(turns)) * len(values))]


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


@step
def _bucket_at(value: float, bucket_map: BucketMap) -> int:
    return linear_bucket(value, bucket_map) + (value >= bucket_map.mode) + (value > bucket_map.mode)


@kernel
def assign_buckets(values: Array, bucket_map: BucketMap, buckets: Array) -> None:
    for i in range(len(values)):
        buckets[i] = _bucket_at(roughly(values[i]), bucket_map) if values[i] == values[i] else bucket_map.missing


@step
def _least_in(bucket: int, bucket_map: BucketMap) -> float:
    """The least value in this bucket or a later one, or infinity."""
    value = stack_array(1, np.float64)
    low, high = order_key(-math.inf), order_key(math.inf)
    while low < high:
        middle = low + signed(distance(low, high) >> np.uint64(1))
        is_past = _bucket_at(value_of(middle, value), bucket_map) >= bucket
        low, high = (low, middle) if is_past else (middle + 1, high)
    return value_of(low, value)


@step
def _open_stretch(is_open: Array) -> tuple[int, int]:
    """The first and the last open bucket, going round so as to leave out the widest gap."""
    first = last = widest = 0
    lowest = previous = -1
    for start in range(0, len(is_open), _WIDE):
        some, n_open = window(is_open, start, start + _WIDE), 0
        for i in range(len(some)):
            n_open += some[i]
        for bucket in range(start, start + len(some) if n_open else start):
            if is_open[bucket]:
                if previous >= 0 and bucket - previous > widest:
                    first, last, widest = bucket, previous, bucket - previous
                lowest, previous = bucket if lowest < 0 else lowest, bucket
    return (first, last) if widest > lowest + len(is_open) - previous else (lowest, previous)


@kernel
def gather_open(
    values: Array, labels: Array, weights: OptionalArray, bucket_map: BucketMap, is_open: Array, own_values: Array,
    own_labels: Array, own_weights: OptionalArray,
) -> int:  # fmt: skip
    """Copy the rows of the open buckets, and return their number. The copies' last place is spare.

    Two comparisons rule out most rows, and only the others are given their buckets.
    """
    first, last = _open_stretch(is_open)
    limits = stack_array(2, roughly(stack_array(1, values)[0]))  # rounding them to the values' type loses none
    limits[0], limits[1] = _least_in(first, bucket_map), _least_in(last + 1, bucket_map)
    least, greatest, goes_round = limits[0], limits[1], last < first
    are_near, places = stack_array(_WIDE, np.uint8), stack_array(_NEAR_ROOM, np.uint32)
    near, buckets, found = stack_array(_NEAR_ROWS, values), stack_array(_NEAR_ROWS, np.uint32), np.uint64(0)
    for start in range(0, len(values), _NEAR_ROWS):
        block, n_near = window(values, start, start + _NEAR_ROWS), 0
        for at in range(0, len(block), _WIDE):
            some = window(block, at, at + _WIDE)
            read_ahead(some, 0, _WIDE)
            for i in range(len(some)):
                is_above, is_below = roughly(some[i]) >= least, roughly(some[i]) <= greatest
                are_near[i] = is_above | is_below if goes_round else is_above & is_below
            for i in range(0, len(some), _LANES):
                lanes = lane_numbers(_LANES) + i
                chosen = (load(are_near, i, _LANES) != 0) & (lanes < len(some))
                store(places, n_near, compress(chosen, lanes + at))
                n_near += count_true(chosen)
        for i in range(n_near):
            near[i] = block[places[i]]
        assign_buckets(window(near, 0, n_near), bucket_map, buckets)
        for i in range(n_near):
            place, row = lesser(found, len(own_values) - 1), np.uint64(start + places[i])
            own_values[place], own_labels[place] = near[i], labels[row]
            if weights is not None:
                own_weights[place] = weights[row]
            found += np.uint64(is_open[buckets[i]])
    return signed(found)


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
