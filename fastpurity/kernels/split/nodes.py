"""What every split search starts from: a column's rows, counted by class in ordered buckets."""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..base.checks import checked_code, checked_label, checked_row
from ..base.rows import OptionalArray, is_quantity, row_at, weight_of
from ..base.sums import Sum, add, add_into, rounded
from ..base.workspace import PIECE
from ..score.criteria import ENTROPY, GINI, SQUARED_ERROR, Parent
from ..score.variance import add_row, describe_sums


class Histogram(NamedTuple):
    """No value in a bucket is above one in the next. The last bucket holds the missing rows; only it may be empty."""

    counts: Array  # classes x buckets: rows, or each a Sum of weights; for squared error, moments x buckets
    sizes: Array  # rows in each bucket
    extremes: Array  # buckets x 2: the least and the greatest value


class Rule(NamedTuple):
    """How splits are scored, and which are admissible."""

    criterion: int
    min_leaf_rows: int
    min_leaf_weight: float


class Node(NamedTuple):
    parent: Parent
    histogram: Histogram
    totals: Array  # of each class, missing rows included
    n_known: int
    rule: Rule


class Scratch(NamedTuple):
    """Working memory for a scan: three arrays with an element per class, and two that set the length of a piece."""

    before: Array  # of each class, left of the scan
    counts: Array
    terms: Array  # classes x 4
    gains: Array  # 2 x piece
    missing_left: Array


@kernel
def sum_up(histogram: Histogram, criterion: int, totals: Array) -> tuple[Parent, int]:
    """Fill `totals`. Returns the parent and the number of rows that are not missing."""
    counts, sizes, _ = histogram
    for c in range(len(totals)):
        total = counts[c, 0]
        for bucket in range(1, len(sizes)):
            total = add(total, counts[c, np.uint64(bucket)])
        totals[c] = total
    n_known = 0
    for bucket in range(len(sizes) - 1):
        n_known += sizes[bucket]
    return describe_sums(totals, criterion), n_known


@step
def count_stretch(
    labels: Array, weights: OptionalArray, rows: OptionalArray, start: int, stop: int, counts: Array
) -> None:
    """Add the rows at positions `start` to `stop` to their classes' counts."""
    if weights is not None or is_quantity(labels) or len(counts) > 8:
        for position in range(start, stop):
            row = checked_row(rows, position, len(labels))
            add_row(counts, checked_label(labels[row], len(counts)), weight_of(weights, row))
        return
    highest = np.uint64(0)
    for first in range(start, stop, 255):  # a byte for each class in one register, so repeats do not wait on memory
        packed = np.uint64(0)
        for position in range(first, lesser(first + 255, stop)):
            row = row_at(rows, position) if rows is None else checked_row(rows, position, len(labels))
            label = np.uint64(signed(labels[row]))
            packed += np.uint64(1) << (label << np.uint64(3) & np.uint64(63))
            highest = greater(highest, label)
        for c in range(len(counts)):
            counts[c] += signed(packed >> np.uint64(8 * c)) & 255
    if stop > start:
        checked_code(highest, len(counts))


@step
def count_blocks(
    values: Array,
    labels: Array,
    weights: OptionalArray,
    rows: OptionalArray,
    n_rows: int,
    n_known: int,
    block: int,
    histogram: Histogram,
) -> None:
    """Fill a histogram from sorted rows, `block` to a bucket."""
    counts, sizes, extremes = histogram
    missing = len(sizes) - 1
    for c in range(len(counts)):
        for bucket in range(len(sizes)):
            counts[c, bucket] = 0
    for bucket in range(len(sizes)):
        start = n_known if bucket == missing else bucket * block
        stop = n_rows if bucket == missing else lesser(start + block, n_known)
        count_stretch(labels, weights, rows, start, stop, counts[:, bucket])
        sizes[bucket] = stop - start
        if bucket != missing:
            extremes[bucket, 0], extremes[bucket, 1] = values[row_at(rows, start)], values[row_at(rows, stop - 1)]


@step
def checked_rule(codes: Array, criterion: int, min_samples_leaf: int, min_weight_leaf: float) -> Rule:
    if not (criterion == SQUARED_ERROR if is_quantity(codes) else ENTROPY <= criterion <= GINI):
        raise ValueError(
            "criterion must be ENTROPY or GINI for integers, which are classes, and SQUARED_ERROR for floats"
        )
    if not (min_samples_leaf >= 1 and min_weight_leaf >= 0):
        raise ValueError("min_samples_leaf must be at least 1, and min_weight_leaf at least 0")
    return Rule(signed(criterion), signed(min_samples_leaf), np.float64(min_weight_leaf))


@step
def take_histogram(
    free: Array, n_classes: int, n_buckets: int, zero: int | Sum, values: Array
) -> tuple[Histogram, Array]:
    counts, free = take(free, (n_classes, n_buckets), zero)
    sizes, free = take(free, n_buckets, np.int64)
    extremes, free = take(free, (n_buckets, 2), values)
    return Histogram(counts, sizes, extremes), free


@step
def take_node(free: Array, histogram: Histogram, rule: Rule) -> tuple[Node, Array]:
    totals, free = take(free, len(histogram.counts), histogram.counts)
    parent, n_known = sum_up(histogram, rule.criterion, totals)
    return Node(parent, histogram, totals, n_known, rule), free


@step
def take_scratch(free: Array, n_classes: int, zero: int | Sum | Array) -> tuple[Scratch, Array]:
    piece = greater(8 * n_classes, PIECE)  # long enough to repay the O(classes) start of a piece
    before, free = take(free, n_classes, zero)
    counts, free = take(free, n_classes, zero)
    terms, free = take(free, (n_classes, 4), np.float64)
    gains, free = take(free, (2, piece), np.float64)
    missing_left, free = take(free, piece, np.bool_)
    return Scratch(before, counts, terms, gains, missing_left), free


@kernel
def count_buckets(
    buckets: Array, start: int, values: Array, labels: Array, weights: OptionalArray, inverted: Array, counts: Array,
    sizes: Array, extremes: Array,
) -> None:  # fmt: skip
    """Count the rows from `start` on in a histogram. The first call clears it, with these `inverted` extremes."""
    for bucket in range(0 if start else len(sizes)):
        sizes[bucket], extremes[bucket, 0], extremes[bucket, 1] = 0, inverted[0], inverted[1]
    for c in range(0 if start else len(counts)):
        for bucket in range(len(sizes)):
            counts[c, bucket] = 0
    for i in range(len(buckets)):
        bucket, row = buckets[i], np.uint64(start + i)
        add_row(counts[:, bucket], labels[row], weight_of(weights, row))
        least, greatest, value = extremes[bucket, 0], extremes[bucket, 1], values[row]
        extremes[bucket, 0], extremes[bucket, 1] = lesser(least, value), greater(greatest, value)
        if weights is not None:
            sizes[bucket] += 1
    if weights is None and start + len(buckets) == len(values):
        for c in range(1 if is_quantity(labels) else len(counts)):
            for bucket in range(len(sizes)):
                sizes[bucket] += signed(rounded(counts[c, bucket]))


@kernel
def add_histogram(total: tuple[Array, ...], other: tuple[Array, ...], first: int, last: int) -> None:
    """The buckets `first` to `last`."""
    (counts, sizes, extremes), (more_counts, more_sizes, other_extremes) = total, other
    for c in range(len(counts)):
        add_into(window(counts[c], first, last), window(more_counts[c], first, last))
    for bucket in range(first, last):
        sizes[bucket] += more_sizes[bucket]
        extremes[bucket, 0] = lesser(extremes[bucket, 0], other_extremes[bucket, 0])
        extremes[bucket, 1] = greater(extremes[bucket, 1], other_extremes[bucket, 1])
