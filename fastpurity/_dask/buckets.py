"""The steps of the bucket search that run on a piece of an ordered column, and the merging of their results."""

from typing import NamedTuple

import numpy as np

from .._arrays import Array, part, plain
from .._buckets import bucket_of, sample_of
from .._columns.kinds import Values, unchanged
from .._columns.ordered import Ordered, as_ordered
from .._columns.target import Target
from .._results.counts import ClassCounts, merge_counts, union_of
from .._search.buckets import merge_histograms, rows_in
from .._search.found import Rows
from .._search.thresholds import best_threshold
from .._sorting import sort_together
from ..kernels.buckets import BucketMap
from ..kernels.nodes import Histogram, Rule


def read_ordered(column: Values, keep: Array | None, title: str) -> tuple[Ordered, Array | None]:
    """In a type that depends on the dtype alone, so that pieces agree; and a mask, where that type has no NaN."""
    if column.array.dtype.kind in "iu" and column.array.itemsize == 8:
        rows = slice(None) if keep is None else keep
        decode = None if column.decode is unchanged else column.decode
        return Ordered(plain(column.array[rows]), decode=decode), part(column.mask, rows)
    return as_ordered(column, keep, title), None


class Piece(NamedTuple):
    rows: Rows
    buckets: Array
    n_buckets: int


def deal(values: Array, mask: Array | None, target: Target, *maps: BucketMap) -> Piece:
    """The sum of several maps is ordered too, and has the edges of them all."""
    buckets, missing = bucket_of(values, maps[0]), sum(each.missing for each in maps)
    for finer in maps[1:]:
        buckets += bucket_of(values, finer)
    if mask is not None:
        buckets[mask] = missing
    return Piece(Rows(values, target.codes, target.weights), buckets, missing + 1)


def near_best(rows: Rows, n_classes: int, criterion: int) -> Array:
    """The values of a sample that lie within about 2% of the rows from their best threshold."""
    sample = np.sort(sample_of(rows.values))
    cut = best_threshold(rows, n_classes, Rule(criterion, 1, 0.0), 0.0) if n_classes > 1 and len(sample) else None
    if cut is None or cut[0].gain < 0:
        return sample[:0]
    at, reach = int(sample.searchsorted(cut[0].below)), len(sample) // 50
    return sample[max(at - reach, 0) : at + reach]


def rows_within(piece: Piece, bucket_map: BucketMap, ranges: Array) -> tuple[Rows, Array]:
    """The rows whose values lie in one of the ascending `(least, greatest)` ranges, and in which."""
    lows, highs = ranges[:, 0].copy(), ranges[:, 1]
    is_open = np.zeros(piece.n_buckets, bool)
    is_open[bucket_of(lows, bucket_map)] = True
    positions = rows_in(piece.buckets, is_open, len(piece.buckets))
    values, positions = sort_together(piece.rows.values[positions], positions)  # sorted ones are found ten times sooner
    found = lows.searchsorted(values, "right") - 1
    inside = (found >= 0) & (values <= highs[found])
    return piece.rows.at(positions[inside]), found[inside]


def renumbered(rows: Rows, own_classes: Array, all_classes: Array) -> Rows:
    return rows._replace(labels=union_of([all_classes, own_classes])[1][1].astype(np.uint32)[rows.labels])


class Counted(NamedTuple):
    labels: ClassCounts
    histograms: list[Histogram]  # one for each column


def merge_counted(parts: list[Counted]) -> Counted:
    classes, places = union_of([each.labels.classes for each in parts])

    def widened(histogram: Histogram, places: Array) -> Histogram:
        counts = np.zeros((len(classes), len(histogram.sizes)), histogram.counts.dtype)
        counts[places] = histogram.counts
        return histogram._replace(counts=counts)

    by_column = zip(*(each.histograms for each in parts), strict=True)
    merged = [merge_histograms(list(map(widened, histograms, places))) for histograms in by_column]
    return Counted(merge_counts([each.labels for each in parts]), merged)


def join_rows(parts: list[Rows]) -> Rows:
    values, labels, weights = zip(*parts, strict=True)
    return Rows(np.concatenate(values), np.concatenate(labels), None if weights[0] is None else np.concatenate(weights))
