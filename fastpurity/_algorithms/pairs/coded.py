"""A source's features as coded tables. Rows in memory are coded once; rows elsewhere are coded anew in each pass."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from ..._arrays.dense import sums_by
from ..._arrays.numbering import code_type, recoded
from ..._arrays.panels import count_block, group_columns, lone_panel, starts_of
from ..._arrays.threads import blocks, run
from ..._columns.kinds import Column
from ..._columns.labels import as_labels, number_classes, places_in
from ..._columns.libraries import is_sparse
from ..._columns.ordered import as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.dask.features import DaskFeatures
from ..._sources.dask.reduction import Reducer
from ..._sources.memory.features import MemoryFeatures, progress_bar
from ..._sources.protocol import Features, Given, Summary, rows_changed_error
from ...kernels.base.sums import new_sums, rounded_sums
from ...kernels.count.counters import BYTE_CODES
from ...kernels.rank.binning import Binning
from ...kernels.score.criteria import ENTROPY, impurities
from ..ranking.bins import check_classes
from ..ranking.sample_size import weigh
from ..ranking.shuffling import exact_chance
from ..ranking.sparse import bin_sparse
from .coding import binned_codes, code_features, find_codes
from .tables import LABELS, CodedTable, DenseTable, SparseTable

_REQUESTS_PER_PASS = 512  # each piece holds a block for every one


class Request(NamedTuple):
    """To count something in each coded table, and to merge and finish the counts where they are."""

    count: Callable[[Any], Summary]
    merge: Callable[[list[Summary]], Summary]
    finish: Callable[[Summary], Any]


class Margins(NamedTuple):
    """The size of each level of some columns, end to end."""

    weights: Array  # whole numbers, or each a Sum
    rows: Array


def _itself(table: CodedTable) -> Any:
    return table


class Coded(ABC):
    """The labels follow the features in `n_levels`, `starts`, `margins` and `entropies`."""

    def __init__(self, n_levels: Array, margins: Margins, groups: list[Array], are_relative: bool) -> None:
        self.n_levels, self.starts, self.groups, self.are_relative = n_levels, starts_of(n_levels), groups, are_relative
        self.margins = Margins(margins.weights, rounded_sums(margins.rows).astype(np.float64))
        self.entropies = np.empty(len(n_levels))
        impurities(margins.weights, self.starts, ENTROPY, self.entropies)
        self.total = math.fsum(rounded_sums(margins.weights[self.starts[-2] :]))
        self.n_rows = int(self.rows_of(LABELS).sum())

    def rows_of(self, place: int) -> Array:
        return self.margins.rows[self.starts[:-1][place] : self.starts[1:][place]]

    def is_wide(self, place: int) -> bool:
        return bool(self.n_levels[place] > BYTE_CODES)

    @abstractmethod
    def serve(
        self,
        requests: Sequence[Request],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = _itself,
    ) -> None:
        """Call `keep(i, result)`, from any thread, for each request. They count what `prepare` makes of a table."""

    @abstractmethod
    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]: ...


def levels_in(starts: Array, columns: Array) -> Array:
    """The positions of all levels of some columns."""
    n_levels = starts[columns + 1] - starts[columns]
    own = starts_of(n_levels)
    return np.arange(own[-1]) + (starts[columns] - own[:-1]).repeat(n_levels)


def _margins_of(sizes_by: Callable[[Array | None], Array], target: Target) -> Margins:
    weights = sizes_by(target.weights)
    return Margins(weights, weights if target.squares is None else sizes_by(target.repeats))


class _AtHand(Coded):
    def __init__(self, table: CodedTable, width_for: Callable[[int], int], progress: bool) -> None:
        self.table, self.progress = table, progress
        groups = _grouped(table.n_levels, width_for)
        table.make_panels(groups)
        margins = _margins_of(partial(self._sizes, groups), table.target)
        super().__init__(table.n_levels, margins, groups, table.target.squares is not None)

    def _sizes(self, groups: list[Array], weights: Array | None) -> Array:
        table, starts = self.table, starts_of(self.table.n_levels)
        constant, sizes = (
            lone_panel(np.zeros(table.n_rows, np.uint8), 1, weights is not None),
            new_sums(starts[-1], weights),
        )
        for panel, block in zip(
            table.panels, run(lambda panel: count_block(constant, panel, weights), table.panels), strict=True
        ):
            sizes[levels_in(starts, panel.columns)] = block[0]
        for place in [*(group[0] for group in groups[len(table.panels) :]), LABELS]:
            sizes[starts[:-1][place] : starts[1:][place]] = sums_by(table.column(place), weights, table.n_levels[place])
        return sizes

    def serve(
        self,
        requests: Sequence[Request],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = _itself,
    ) -> None:
        prepared = prepare(self.table)
        run(lambda i: keep(i, requests[i].finish(requests[i].count(prepared))), range(len(requests)))

    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]:
        return progress_bar(total, self.progress, unit)


class _Levels(NamedTuple):
    """What a column's codes stand for, which is enough to code any of its rows."""

    margins: Margins
    cuts: Array | None
    classes: Array | None  # where it has no cuts


def _list_levels(binning: Binning, target: Target, feature: Feature, column: Column) -> tuple[_Levels, _Levels]:
    """Those of a whole column, and those of the labels."""
    check_classes(target)
    if feature.has_thresholds(column):
        (codes, n_levels, cuts), classes = find_codes(target, binning, feature, column), None
    else:
        labels = as_labels(column)
        (codes, classes, _), cuts = number_classes(labels, labels.keys), None
        n_levels = len(classes)
    own, of_labels = (
        _margins_of(partial(sums_by, each, n_codes=n), target)
        for each, n in ((codes, n_levels), (target.codes, len(target.classes)))
    )
    return _Levels(own, cuts, classes), _Levels(of_labels, None, target.classes)


def _codes_among(known: Array, codes: Array, classes: Array) -> Array:
    """Codes that stand for `classes`, as positions among the known ones."""
    places = places_in(known, classes)
    if places.min() < 0:
        raise rows_changed_error()
    return recoded(codes, 0, places.astype(code_type(len(known))))


def _code_piece(levels: list[_Levels], groups: list[Array], piece: MemoryFeatures) -> CodedTable:
    target, classes = piece.target, cast(Array, levels[LABELS].classes)
    table = DenseTable(
        replace(target, codes=_codes_among(classes, target.codes, target.classes), classes=classes), len(piece.columns)
    )
    place_of = {feature.position: place for place, feature in enumerate(piece.columns)}

    def code(feature: Feature, column: Column) -> None:
        margins, cuts, known = levels[place := place_of[feature.position]]
        if cuts is not None:
            codes = binned_codes(as_ordered(column, target.keep, feature.title), cuts, len(margins.rows))
        else:
            labels = as_labels(column)
            codes = _codes_among(cast(Array, known), *number_classes(labels, target.kept(labels.keys))[:2])
        table.put(place, codes, len(margins.rows))

    piece.map(lambda _: code)
    table.make_panels(groups)
    return table


class _InPieces(Coded):
    def __init__(
        self,
        features: DaskFeatures,
        binning: Binning,
        are_relative: bool,
        width_for: Callable[[int], int],
        progress: bool,
    ) -> None:
        self.features, self.progress = features, progress
        found = features.map(lambda target: partial(_list_levels, binning, target), progress)
        self.levels = [own for own, _ in found] + [found[0][1]]
        n_levels = np.array([len(each.margins.rows) for each in self.levels])
        margins = Margins(*map(np.concatenate, zip(*(each.margins for each in self.levels), strict=True)))
        super().__init__(n_levels, margins, _grouped(n_levels, width_for), are_relative)

    def serve(
        self,
        requests: Sequence[Request],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = _itself,
    ) -> None:
        code = partial(_code_piece, self.levels, self.groups)

        def count(some: Sequence[Request], piece: MemoryFeatures) -> list[Summary]:
            prepared = prepare(code(piece))
            return [request.count(prepared) for request in some]

        for batch in blocks(len(requests), _REQUESTS_PER_PASS):
            reducers = [Reducer(request.merge, request.finish) for request in requests[batch]]
            results = self.features.reduce(partial(count, requests[batch]), reducers, self.progress)
            for i, result in enumerate(results, batch.start):
                keep(i, result)

    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]:
        return progress_bar(total, False)  # Dask shows each pass


def _grouped(n_levels: Array, width_for: Callable[[int], int]) -> list[Array]:
    own = n_levels[:LABELS]
    return group_columns(own, width_for(int(own[own <= BYTE_CODES].sum())))


def feature_names(given: Given, features: Features) -> Sequence[Hashable]:
    return range(given.x.shape[1]) if is_sparse(given.x) else [feature.name for feature in features.columns]


class Recipe(NamedTuple):
    """The caller's choices that shape the codes."""

    categorical: object
    binning: Binning
    weight_kind: str | None
    is_adjusted: bool
    progress: bool
    whole_are_counts: bool = False


def code_table(
    given: Given, features: Features, recipe: Recipe, width_for: Callable[[int], int], is_dense: bool
) -> Coded:
    """`width_for` gives the levels of a panel from those of all. A sparse matrix stays so unless `is_dense`."""
    categorical, binning, weight_kind, is_adjusted, progress, whole_are_counts = recipe
    needs_sample_size = is_adjusted or binning.uses_mdl
    features, are_relative = weigh(features, weight_kind, whole_are_counts or not needs_sample_size)
    if isinstance(features, DaskFeatures):
        return _InPieces(features, binning, are_relative, width_for, progress)
    check_classes(target := cast(MemoryFeatures, features).target)
    if not is_sparse(given.x):
        return _AtHand(code_features(cast(MemoryFeatures, features), binning, progress), width_for, progress)
    unused = exact_chance(np.array([len(target.codes)]))  # that of one class costs next to nothing
    table = SparseTable(target, *bin_sparse(given.x, categorical, target, binning, unused, progress))
    return _AtHand(table.as_dense() if is_dense else table, width_for, progress)
