"""Rows on Dask. One pass finds the levels; each later one codes the pieces anew, and merges their counts."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from ..._arrays.dense import sums_by
from ..._arrays.numbering import code_type, recoded
from ..._arrays.threads import blocks
from ..._columns.kinds import Column
from ..._columns.labels import as_labels, number_classes, places_in
from ..._columns.ordered import as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.dask.features import DaskFeatures
from ..._sources.dask.reduction import Reducer
from ..._sources.memory.features import MemoryFeatures, progress_bar
from ..._sources.protocol import Summary, rows_changed_error
from ...kernels.rank.binning import Binning
from ..ranking.bins import check_classes
from .coded import Coded, Count, Margins, grouped, itself, margins_of
from .coding import binned_codes, find_codes
from .tables import LABELS, CodedTable, DenseTable

_REQUESTS_PER_PASS = 512  # each piece holds a block for every one


class _Levels(NamedTuple):
    """What a column's codes stand for, which is enough to code any of its rows."""

    margins: Margins
    cuts: Array | None
    classes: Array | None  # where it has no cuts


def _list_levels(binning: Binning, target: Target, feature: Feature, column: Column) -> tuple[_Levels, _Levels]:
    """Those of a whole column, and those of the labels."""
    check_classes(target)
    cuts = classes = None
    if feature.has_thresholds(column):
        codes, n_levels, cuts = find_codes(target, binning, feature, column)
    else:
        labels = as_labels(column)
        codes, classes, _ = number_classes(labels, labels.keys)
        n_levels = len(classes)
    own, of_labels = (
        margins_of(partial(sums_by, each, n_codes=n), target)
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


class InPieces(Coded):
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
        super().__init__(n_levels, margins, grouped(n_levels, width_for), are_relative)

    def serve(
        self,
        requests: Sequence[Count],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = itself,
    ) -> None:
        code = partial(_code_piece, self.levels, self.groups)

        def count(some: Sequence[Count], piece: MemoryFeatures) -> list[Summary]:
            prepared = prepare(code(piece))
            return [request.count(prepared) for request in some]

        for batch in blocks(len(requests), _REQUESTS_PER_PASS):
            reducers = [Reducer(request.merge, request.finish) for request in requests[batch]]
            results = self.features.reduce(partial(count, requests[batch]), reducers, self.progress)
            for i, result in enumerate(results, batch.start):
                keep(i, result)

    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]:
        return progress_bar(total, False)  # Dask shows each pass
