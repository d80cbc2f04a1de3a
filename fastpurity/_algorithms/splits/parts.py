"""The bucket search's steps on one part of a column, and the merging of what they find."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._arrays.bucketing import bucket_of, fit_map, sample_of
from ..._arrays.sorting import sort_together
from ..._columns.labels import places_in, union_of
from ..._numba.decorators import Array
from ..._sources.protocol import Part, Rows, rows_changed_error
from ...kernels.sort.bucket_map import BucketMap, gather_open
from ...kernels.split.bounds import EDGE
from ...kernels.split.nodes import Histogram
from .contest import Goal
from .histograms import boundary_among, count_rows, mark, merge_histograms, new_node, without_empty

_SURVIVAL = 32  # at worst, about one row in this many survives an even map
_CHANCE_TIES = 8
_NEAR_BUCKETS = 1 << 10
GATHERED_ROWS = 1 << 21  # at a time: they fit any worker, and are scanned before Ctrl-C is missed


class Sample(NamedTuple):
    spread: Array  # sorted values from all over the column
    near: Array  # values from where its best threshold probably lies, if knowing that can save a pass
    n_rows: float
    classes: Array  # of the part that has most
    is_untied: bool  # floats with hardly a tie, classes without weights, and counts that fit 32 bits


def _known_rows(part: Part) -> Rows:
    return part.rows if part.mask is None else part.rows.at(~part.mask)


def take_sample(criterion: int, part: Part) -> Sample:
    rows = _known_rows(part)
    spread, n_rows = sample_of(rows.values), len(part.rows.values) * part.n_alike
    is_untied = spread.dtype.kind == "f" != rows.labels.dtype.kind and rows.weights is None
    near, n_ties = spread[:0], int(np.count_nonzero(spread[1:] == spread[:-1]))
    if part.n_alike > 1 and n_rows > _SURVIVAL * GATHERED_ROWS and len(part.classes) > 1 and len(spread):
        node = new_node(without_empty(count_part([fit_map(spread, _NEAR_BUCKETS)], part).histogram), Goal(criterion))
        boundary, _ = boundary_among(node, np.minimum(mark(node, 0.0), EDGE), 0.0)
        reach = len(spread) // 50  # 2% of the rows on either side
        at = int(spread.searchsorted(boundary.below))
        near = spread[max(at - reach, 0) : at + reach] if boundary.gain >= 0 else near
    return Sample(spread, near, n_rows, part.classes, is_untied and n_rows < 1 << 32 and n_ties <= _CHANCE_TIES)


def merge_samples(parts: list[Sample]) -> Sample:
    spread, near, n_rows, lists, _ = zip(*parts, strict=True)
    all_spread, all_near = (np.sort(np.concatenate(each)) for each in (spread, near))
    return Sample(all_spread, all_near, sum(n_rows), max(lists, key=len), False)


def _buckets(maps: Sequence[BucketMap], part: Part, rows: slice) -> Array:
    """The sum of several maps is ordered too, and has the edges of them all."""
    buckets = bucket_of(part.rows.values[rows], maps[0])
    for finer in maps[1:]:
        buckets += bucket_of(part.rows.values[rows], finer)
    if part.mask is not None:
        buckets[part.mask[rows]] = sum(each.missing for each in maps)
    return buckets


class Counted(NamedTuple):
    classes: Array
    histogram: Histogram


def count_part(maps: Sequence[BucketMap], part: Part) -> Counted:
    n_buckets = sum(each.missing for each in maps) + 1
    return Counted(part.classes, count_rows(partial(_buckets, maps, part), part.rows, len(part.classes), n_buckets))


def merge_counted(parts: list[Counted]) -> Counted:
    lists, histograms = zip(*parts, strict=True)
    if all(classes is lists[0] for classes in lists):
        return Counted(lists[0], merge_histograms(histograms))
    classes, places = union_of(lists)

    def widened(histogram: Histogram, places: Array) -> Histogram:
        counts = np.zeros((len(classes), len(histogram.sizes)), histogram.counts.dtype)
        counts[places] = histogram.counts
        return histogram._replace(counts=counts)

    return Counted(classes, merge_histograms(list(map(widened, histograms, places))))


class Wanted(NamedTuple):
    """The rows whose values lie in some ranges, each of which lies in one bucket of a map."""

    bucket_map: BucketMap
    ranges: Array  # ascending, each (least, greatest)
    n_rows: int | None  # given where each range is all that its bucket holds, so no value needs a second look
    classes: Array


def range_of(values: Array, ranges: Array) -> Array:
    """Which range each value lies in, or -1."""
    if not len(ranges):
        return np.full(len(values), -1)
    found = ranges[:, 0].copy().searchsorted(values, "right") - 1
    return np.where(values <= ranges[:, 1][found], found, -1)


def rows_in_buckets(bucket_map: BucketMap, is_open: Array, most_rows: int, part: Part) -> Rows:
    """At most one more than `most_rows`, which shows that the rows have changed."""
    rows = _known_rows(part)
    out = Rows._make([None if column is None else np.empty(most_rows + 2, column.dtype) for column in rows])
    return out.at(slice(min(gather_open(*rows, bucket_map, is_open, *out), most_rows + 1)))


def gather_part(wanted: Wanted, part: Part) -> Rows:
    bucket_map, ranges, n_rows, classes = wanted
    is_open = np.zeros(bucket_map.missing + 1, np.uint8)
    is_open[bucket_of(ranges[:, 0].copy(), bucket_map)] = True
    rows = rows_in_buckets(bucket_map, is_open, len(part.rows.values) if n_rows is None else n_rows, part)
    if n_rows is None:
        rows = Rows(*sort_together(*rows))  # sorted values are found ten times sooner
        rows = rows.at(range_of(rows.values, ranges) >= 0)
    if part.classes is classes or rows.labels.dtype.kind == "f":
        return rows
    if (places := places_in(classes, part.classes)).min() < 0:
        raise rows_changed_error()
    return rows._replace(labels=places.astype(np.uint32)[rows.labels])


def join_rows(parts: list[Rows]) -> Rows:
    values, labels, weights = zip(*parts, strict=True)
    return Rows(np.concatenate(values), np.concatenate(labels), None if weights[0] is None else np.concatenate(weights))


def count_in_ranges(rows: Rows, ranges: Array, n_classes: int) -> Histogram:
    """A bucket for each range, and a last one for the rows outside them."""
    n_buckets = len(ranges) + 1
    return count_rows(lambda some: range_of(rows.values[some], ranges) % n_buckets, rows, n_classes, n_buckets)


def recount_part(wanted: Wanted, part: Part) -> Histogram:
    return count_in_ranges(gather_part(wanted, part), wanted.ranges, len(wanted.classes))
