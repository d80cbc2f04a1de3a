"""What every split search starts from: a column's rows, counted by class in ordered buckets."""

from typing import Any, NamedTuple

import numpy as np

from ._jit import Array, kernel, step
from ._machine import least, most, signed
from .criteria import Parent, describe
from .sums import add, row_at, weight_of, zero_for


class Histogram(NamedTuple):
    """No value in a bucket is above one in the next. The last bucket holds the missing rows; only it may be empty."""

    counts: Array  # classes x buckets: rows, or pairs of weights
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
    return describe(totals, criterion), n_known


@step
def _label_at(labels: Array, row: Any) -> Any:
    if row >= np.uint64(len(labels)):
        raise IndexError("a row is out of range")
    return np.uint64(signed(labels[row]))


@step
def _count_in_register(labels: Array, rows: Any, start: int, stop: int, counts: Array) -> Any:
    """For up to eight classes, a byte each, so that repeats do not wait on memory. Returns the highest label."""
    highest = np.uint64(0)
    for first in range(start, stop, 255):
        packed = np.uint64(0)
        for position in range(first, least(first + 255, stop)):
            row = row_at(rows, position)
            label = np.uint64(labels[row]) if rows is None else _label_at(labels, row)
            packed += np.uint64(1) << (label << np.uint64(3) & np.uint64(63))
            highest = most(highest, label)
        for c in range(len(counts)):
            counts[c] += signed(packed >> np.uint64(8 * c)) & 255
    return highest


@step
def count_blocks(
    values: Array, labels: Array, weights: Any, rows: Any, n_rows: int, n_known: int, block: int, histogram: Histogram
) -> None:
    """Fill a histogram from sorted rows, `block` to a bucket."""
    counts, sizes, extremes = histogram
    n_classes, missing = np.uint64(len(counts)), len(sizes) - 1
    for c in range(len(counts)):
        for bucket in range(len(sizes)):
            counts[c, bucket] = zero_for(weights)
    for bucket in range(len(sizes)):
        start = n_known if bucket == missing else bucket * block
        stop = n_rows if bucket == missing else least(start + block, n_known)
        if weights is None and len(counts) <= 8:
            if _count_in_register(labels, rows, start, stop, counts[:, bucket]) >= n_classes:
                raise IndexError("a class code is out of range")
        else:
            for position in range(start, stop):
                row = row_at(rows, position)
                label = _label_at(labels, row)
                if label >= n_classes:
                    raise IndexError("a class code is out of range")
                counts[label, bucket] = add(counts[label, bucket], weight_of(weights, row))
        sizes[bucket] = stop - start
        if bucket != missing:
            extremes[bucket, 0], extremes[bucket, 1] = values[row_at(rows, start)], values[row_at(rows, stop - 1)]
