"""The columns of a collection. Every pass serves all of them at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from ..._arrays.threads import Result
from ..._columns.kinds import Column, Values
from ..._columns.libraries import Foreign
from ..._columns.ordered import in_stable_type
from ..._columns.read import read_column
from ..._columns.selection import Feature
from ..._columns.target import Target, read_quantity, read_target
from ..._columns.weights import UNWEIGHTED, Weights
from ..memory.features import MemoryFeatures
from ..memory.source import MemorySource
from ..protocol import ColumnTask, Outline, Part, Pass, Plan, Rows, Shape, Summary, Whole
from .condensed import condense, entries_of, merge_condensed
from .pieces import Pieces
from .reduction import Reducer, reduce, sampled

Request = tuple[Outline, Pass | Whole]
_UNLIKE = "unlike"  # the summary of a column whose type in a piece is not the collection's


class Reader(NamedTuple):
    """How a task reads its piece."""

    shape: Shape
    reweigh: Callable[[Target], Target] | None = None

    def _prepared(self, target: Target) -> Target:
        if target.weights is not None:  # each piece would scale huge weights in its own way
            target = replace(target, weights=target.given.restored(target.weights), given=UNWEIGHTED)
        return target if self.reweigh is None else self.reweigh(target)

    def features(self, piece: MemorySource) -> MemoryFeatures:
        return piece.features(self.shape).reweighed(self._prepared)

    def target(self, piece: MemorySource) -> Target:
        given = piece.given
        if given.x is not None:
            return self.features(piece).target
        return self._prepared(
            (read_quantity if given.is_quantity else read_target)(given.y, given.sample_weight, given.missing)
        )


def _part_of(outline: Outline, target: Target, column: Column, n_alike: float) -> Part | None:
    if not isinstance(column, Values) or outline.ordered is None:
        return None
    ordered, mask = in_stable_type(column, target.keep, outline.feature.title)
    if (ordered.values.dtype, str(ordered.dates)) != (outline.ordered.values.dtype, str(outline.ordered.dates)):
        return None
    return Part(Rows(ordered.values, target.codes, target.weights), target.classes, mask, n_alike)


def _summarise(
    reader: Reader, wanted: list[tuple[Outline, Callable[[Part], Summary] | None]], groups: list[list[int]],
    n_alike: float, piece: MemorySource,
) -> list[list[Summary]]:  # fmt: skip
    """Each column is read once, however many requests it has. `None` asks for it whole."""
    summaries: list[Summary] = [None] * len(wanted)
    by_column: dict[int, list[int]] = {}
    for i, (outline, _) in enumerate(wanted):
        by_column.setdefault(outline.feature.position, []).append(i)

    def summarise(target: Target, feature: Feature, column: Column) -> None:
        own = by_column[feature.position]
        part = _part_of(wanted[own[0]][0], target, column, n_alike)
        for i in own:
            of_part = wanted[i][1]
            summaries[i] = condense(target, column) if of_part is None else _UNLIKE if part is None else of_part(part)

    columns = [wanted[own[0]][0].feature for own in by_column.values()]
    reader.features(piece).only(columns).map(lambda target: partial(summarise, target))
    return [[summaries[i] for i in group] for group in groups]


def _is_unlike(summary: Summary) -> bool:
    return isinstance(summary, str) and summary == _UNLIKE


def _merge_each(merges: list[Callable[[list[Summary]], Summary]], parts: list[list[Summary]]) -> list[Summary]:
    pairs = zip(merges, zip(*parts, strict=True), strict=True)
    return [_UNLIKE if any(map(_is_unlike, own)) else merge(list(own)) for merge, own in pairs]


def _finish(feature: Feature, request: Pass | Whole, merged: list[Summary]) -> list[object]:
    if isinstance(request, Whole):
        target, column = entries_of(merged[0])
        return [request.task(target, feature, column)]
    return merged if request.finish is None or _is_unlike(merged[0]) else [request.finish(merged[0])]


@dataclass
class DaskFeatures:
    columns: list[Feature]
    is_weighted: bool
    pieces: Pieces
    targets: Pieces
    example: Callable[[int], Foreign]  # a column without rows
    reader: Reader
    n_rows: int | None = None
    weights: Weights = UNWEIGHTED

    def only(self, columns: list[Feature]) -> Self:
        return replace(self, columns=columns)

    def reweighed(self, reweigh: Callable[[Target], Target]) -> Self:
        return replace(self, reader=self.reader._replace(reweigh=reweigh))

    def summarise_target(
        self, summarise: Callable[[Target], Summary], merge: Callable[[list[Summary]], Summary]
    ) -> Summary:
        reader = self.reader
        return reduce(self.targets, lambda piece: [summarise(reader.target(piece))], [Reducer(merge)])[0]

    def map(self, prepare: Callable[[Target], ColumnTask[Result]], progress: bool = False) -> list[Result]:
        whole = Whole(lambda target, feature, column: prepare(target)(feature, column))
        return self._serve([(Outline(feature, None, None, 1), whole) for feature in self.columns], False, progress)

    def reduce(
        self, summarise: Callable[[MemoryFeatures], Sequence[Summary]], reducers: Sequence[Reducer], progress: bool
    ) -> list[Any]:
        """One pass that sees all columns of each piece together."""
        reader, columns = self.reader, self.columns
        return reduce(
            self.pieces, lambda piece: summarise(reader.features(piece).only(columns)), reducers, False, progress
        )

    def _serve(self, requests: list[Request], is_sample: bool, progress: bool = False) -> list[Any]:
        """In one pass. Small summaries are merged together; each large one is finished on a worker of its own."""
        small = [i for i, (_, request) in enumerate(requests) if isinstance(request, Pass) and request.finish is None]
        groups = [small] * bool(small) + [[i] for i in sorted(set(range(len(requests))) - set(small))]
        merges = [request.merge if isinstance(request, Pass) else merge_condensed for _, request in requests]
        reducers = [
            Reducer(
                partial(_merge_each, [merges[i] for i in group]),
                None if group is small else partial(_finish, requests[group[0]][0].feature, requests[group[0]][1]),
            )
            for group in groups
        ]
        wanted = [(outline, request.summarise if isinstance(request, Pass) else None) for outline, request in requests]
        n_alike = len(self.pieces) / len(sampled(len(self.pieces))) if is_sample else 1
        merged = reduce(
            self.pieces, partial(_summarise, self.reader, wanted, groups, n_alike), reducers, is_sample, progress
        )
        results = {i: own and own[k] for group, own in zip(groups, merged, strict=True) for k, i in enumerate(group)}
        return [results[i] for i in range(len(requests))]

    def _outline(self, feature: Feature) -> Outline:
        column, ordered = read_column(self.example(feature.position), feature.title), None
        if isinstance(column, Values) and feature.has_thresholds(column) and column.array.itemsize <= 8:
            ordered = in_stable_type(column, np.zeros(len(column), bool), feature.title)[0]
        return Outline(feature, ordered, None, len(self.columns))

    def search(self, plan: Callable[[Outline], Plan[Result]]) -> list[Result]:
        outlines = list(map(self._outline, self.columns))
        plans, results = list(map(plan, outlines)), {}
        waiting = dict(enumerate(map(next, plans)))
        while waiting:
            # Plans that wait or sample go first, so that all columns then share the same full pass.
            due = {i: own for i, own in waiting.items() if not own}
            samples = {i: own for i, own in waiting.items() if own and getattr(own[0], "is_sample", False)}
            due = due or samples or dict(waiting)
            requests = [(outlines[i], request) for i, own in due.items() for request in own]
            served = iter(self._serve(requests, due is samples) if requests else ())
            for i, own in due.items():
                answers = [next(served) for _ in own]
                try:
                    if any(map(_is_unlike, answers)):  # as when integers gain missing values in some partitions
                        outlines[i] = outlines[i]._replace(ordered=None)
                        plans[i] = plan(outlines[i])
                        waiting[i] = next(plans[i])
                    else:
                        waiting[i] = plans[i].send(answers)
                except StopIteration as end:
                    results[i] = end.value
                    del waiting[i]
        return [results[i] for i in range(len(plans))]
