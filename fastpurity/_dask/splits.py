"""The exact best split: count buckets, count finer ones while too many rows survive, and gather the survivors.

Every pass serves all columns at once.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .._buckets import MAX_BUCKETS, fit_map, sample_of
from .._columns.kinds import Values
from .._columns.ordered import Ordered, is_ordered
from .._columns.target import Target
from .._counting import count_keys
from .._results.counts import ClassCounts
from .._results.split import Split
from .._search.buckets import count_rows, merge_histograms
from .._search.columns import rows_per_level
from .._search.found import Found, Rows, first_of_the_best
from .._search.subsets import best_subset
from ..kernels.bounds import OPEN
from ..kernels.buckets import BucketMap
from ..kernels.criteria import TIE_BAND, describe
from ..kernels.nodes import Histogram, Rule
from .buckets import Counted, Piece, deal, join_rows, merge_counted, near_best, read_ordered, renumbered, rows_within
from .columns import Features, Tally, find_features, merge_tallies, tally
from .pieces import Pieces, example_of
from .reduction import Reducer, against_target, reduce, summarise_some
from .thresholds import Search

GATHERED_ROWS = 1 << 21  # on one worker
_MIN_BUCKETS = 16
_MAX_WORDS = 1 << 20  # in all columns' histograms together, unless that leaves each under _MIN_BUCKETS
_SAMPLED_PIECES = 8
_SURVIVAL = 32  # at worst, about one row in this many survives an even map


class _Job(NamedTuple):
    """What every task knows."""

    features: Features
    ordered: dict[int, Ordered]  # the columns that have thresholds, without rows
    missing: str
    criterion: int
    limits: tuple[int, float]

    def rule(self, total_weight: float) -> Rule:
        return Rule(self.criterion, self.limits[0], self.limits[1] * float(total_weight))

    def values(self, piece: Any, target: Target, position: int) -> tuple[Array, Array | None]:
        column, title = self.features.read(piece, position), self.features.title(position)
        if isinstance(column, Values):
            ordered, mask = read_ordered(column, target.keep, title)
            expected = self.ordered[position]
            if (ordered.values.dtype, ordered.dates) == (expected.values.dtype, expected.dates):
                return ordered.values, mask
        raise TypeError(
            f"a partition of {title} differs in type from the collection; cast the column with astype, to float if "
            "its integers have gained missing values"
        )

    def deal(self, piece: Any, target: Target, position: int, *maps: BucketMap) -> Piece:
        return deal(*self.values(piece, target, position), target, *maps)

    def sample(self, piece: Any, target: Target, position: int, is_large: bool) -> tuple[Array, Array]:
        """Values from all over a column and, if it is large, from near the piece's own best threshold."""
        values, mask = self.values(piece, target, position)
        rows = Rows(values, target.codes, target.weights).at(slice(None) if mask is None else ~mask)
        return sample_of(rows.values), near_best(rows, len(target.classes), self.criterion) if is_large else values[:0]

    def tally(self, piece: Any, target: Target, position: int) -> Tally:
        weightings = [None] if target.weights is None else [target.weights, None]
        return tally(self.features.read(piece, position), target, weightings)

    def best_subset(self, position: int, floor: float, column: Tally) -> Found | None:
        table = column.tables[0]
        if column.is_ordered and position not in self.features.as_categories and len(table.levels) > 1:
            raise TypeError(
                f"{self.features.title(position)} holds ordered values that no 64-bit dtype describes, so its "
                "partitions cannot be compared; cast it with astype, or list it in categorical"
            )
        if len(table.classes) < 2:
            return None
        return best_subset(table, rows_per_level(column.tables[-1]), self.rule(table.cells[2].sum()), floor)


def _n_buckets(n_columns: int, n_classes: int) -> int:
    return min(max(_MAX_WORDS // (n_columns * (2 * n_classes + 3)), _MIN_BUCKETS), MAX_BUCKETS)


def _fit_maps(job: _Job, pieces: Pieces) -> dict[int, list[BucketMap]]:
    """From a few pieces: an even map, and one that is fine where the best threshold probably lies, to save a pass.

    A poor map costs further passes, never exactness.
    """
    n_pieces: list[int] = []  # in all, and sampled

    def choose(tasks: list[Any]) -> list[Any]:
        chosen = np.unique(np.linspace(0, len(tasks) - 1, min(len(tasks) // 16 + 2, _SAMPLED_PIECES)).astype(int))
        n_pieces[:] = len(tasks), len(chosen)
        return [tasks[i] for i in chosen]

    def sample(piece: Any, target: Target) -> list[Any]:
        is_large = len(target.codes) * n_pieces[0] > _SURVIVAL * GATHERED_ROWS
        return [[(len(target.classes), [job.sample(piece, target, position, is_large) for position in job.ordered])]]

    joined = Reducer(lambda parts: [each for part in parts for each in part])
    (summary,) = summarise_some(pieces, against_target(sample, job.missing), [joined], choose)
    nothing = 2, [(column.values, column.values) for column in job.ordered.values()]
    n_classes, samples = zip(nothing, *(summary.value[0] if summary.value else ()), strict=True)
    n_rows = summary.n_rows * n_pieces[0] // n_pieces[1]
    n_buckets = min(_n_buckets(len(job.ordered), max(n_classes)), 8 * math.isqrt(n_rows) + _MIN_BUCKETS)

    def fit(column: Sequence[tuple[Array, Array]]) -> list[BucketMap]:
        spread, near = map(np.concatenate, zip(*column, strict=True))
        return [fit_map(each, n_buckets // 2) for each in (spread, near)] if len(near) else [fit_map(spread, n_buckets)]

    return dict(zip(job.ordered, map(fit, zip(*samples, strict=True)), strict=True))


def _count(job: _Job, pieces: Pieces) -> tuple[ClassCounts, list[Search], dict[int, Found | None]]:
    """The labels' counts, the start of each ordered column's search, and each other column's best subset."""
    maps = _fit_maps(job, pieces) if job.ordered else {}
    others = [position for position in job.features.positions if position not in maps]

    def count(piece: Any, target: Target) -> list[Any]:
        dealt = (job.deal(piece, target, position, *own) for position, own in maps.items())
        histograms = [count_rows(each.buckets, each.rows, len(target.classes), each.n_buckets) for each in dealt]
        labels = ClassCounts(target.classes, count_keys(target.codes, target.weights)[1])
        return [Counted(labels, histograms), *(job.tally(piece, target, position) for position in others)]

    reducers = [Reducer(merge_tallies, partial(job.best_subset, position, 0.0)) for position in others]
    (labels, histograms), *subsets = reduce(
        pieces, against_target(count, job.missing), [Reducer(merge_counted), *reducers]
    )
    rule = job.rule(labels.counts.sum())
    searches = [
        Search.start(position, job.ordered[position], own[0], histogram, rule)
        for (position, own), histogram in zip(maps.items(), histograms, strict=True)
    ]
    return labels, searches, dict(zip(others, subsets, strict=True))


def _refine(job: _Job, pieces: Pieces, searches: list[Search], classes: Array) -> None:
    replaced, ranges = zip(
        *(search.finer_ranges(_n_buckets(len(searches), len(classes))) for search in searches), strict=True
    )
    wanted = [(search.position, search.bucket_map, each) for search, each in zip(searches, ranges, strict=True)]

    def count(piece: Any, target: Target) -> list[list[Histogram]]:
        histograms = []
        for position, bucket_map, each in wanted:
            rows, found = rows_within(job.deal(piece, target, position, bucket_map), bucket_map, each)
            histograms.append(count_rows(found, renumbered(rows, target.classes, classes), len(classes), len(each) + 1))
        return [histograms]

    def merge(parts: list[list[Histogram]]) -> list[Histogram]:
        return list(map(merge_histograms, zip(*parts, strict=True)))

    (histograms,) = reduce(pieces, against_target(count, job.missing), [Reducer(merge)])
    for search, buckets, histogram in zip(searches, replaced, histograms, strict=True):
        search.refine(buckets, histogram)


def _prune(job: _Job, pieces: Pieces, searches: list[Search], classes: Array, best_gain: float, band: float) -> float:
    """Refine while that helps. Returns the gain below which nothing can win."""
    n_before = math.inf
    while True:
        for search in searches * 2:  # the second time, each column knows the best gain of all
            best_gain = max(best_gain, search.prune(best_gain - band))
        sizes = [search.open_sizes for search in searches]
        n_open = sum(map(np.sum, sizes))
        if n_open <= GATHERED_ROWS or (2 * n_open > n_before and max(map(np.max, sizes)) <= GATHERED_ROWS):
            return best_gain - band
        _refine(job, pieces, [search for search in searches if search.open_sizes.any()], classes)
        n_before = n_open


def _scan(
    job: _Job, pieces: Pieces, groups: Sequence[tuple[Search, Array]], classes: Array, floor: float
) -> list[Found | None]:
    """Each group's survivors are gathered on a worker, and scanned there."""
    ranges = [search.node.histogram.extremes[marks == OPEN] for search, marks in groups]
    if not any(map(len, ranges)):
        return [search.best(marks, classes, floor) for search, marks in groups]
    maps = {search.position: search.bucket_map for search, _ in groups}
    positions = [search.position for search, _ in groups]

    def gather(piece: Any, target: Target) -> list[Rows]:
        gathered = []
        for position, bucket_map in maps.items():
            own = [each for at, each in zip(positions, ranges, strict=True) if at == position]
            rows, found = rows_within(job.deal(piece, target, position, bucket_map), bucket_map, np.concatenate(own))
            rows = renumbered(rows, target.classes, classes)
            group_of = np.repeat(np.arange(len(own)), list(map(len, own)))[found]
            gathered += [rows.at(group_of == group) for group in range(len(own))]
        return gathered

    reducers = [Reducer(join_rows, partial(search.best, marks, classes, floor)) for search, marks in groups]
    return reduce(pieces, against_target(gather, job.missing), reducers)


def best_split(
    x: Any, y: Any, sample_weight: Any, missing: str, categorical: Any, criterion: int, limits: tuple[int, float]
) -> Split | None:
    features, pieces = find_features(x, y, sample_weight, categorical)
    examples = {at: features.read(example_of(x), at) for at in features.positions if at not in features.as_categories}
    ordered = {
        position: read_ordered(column, np.zeros(len(column), bool), features.title(position))[0]
        for position, column in examples.items()
        if isinstance(column, Values) and is_ordered(column) and column.array.itemsize <= 8
    }
    job = _Job(features, ordered, missing, criterion, limits)
    labels, searches, subsets = _count(job, pieces)
    if len(labels.classes) < 2:
        return None
    band = TIE_BAND * describe(labels.counts, criterion).impurity
    best_gain = max((found.best_gain for found in subsets.values() if found), default=0.0)
    floor = _prune(job, pieces, searches, labels.classes, best_gain, band)
    groups = [(search, marks) for search in searches for marks in search.groups(GATHERED_ROWS)]

    scanned = zip(groups, _scan(job, pieces, groups, labels.classes, floor), strict=True)
    candidates: list[tuple[int, Any, Found | None]] = [(group[0].position, group, found) for group, found in scanned]
    candidates += [(position, None, found) for position, found in subsets.items()]
    candidates.sort(key=lambda candidate: candidate[0])

    def search_again(index: int, floor: float) -> Found | None:
        position, group, _ = candidates[index]
        if group:
            return _scan(job, pieces, [group], labels.classes, floor)[0]
        count = against_target(lambda piece, target: [job.tally(piece, target, position)], missing)
        return reduce(pieces, count, [Reducer(merge_tallies, partial(job.best_subset, position, floor))])[0]

    names = [features.name(position) for position, _, _ in candidates]
    return first_of_the_best([found for _, _, found in candidates], names, band, search_again)
