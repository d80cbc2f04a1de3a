"""Counts of one column or of two, in one pass."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..._arrays.threads import Result
from ..._columns.grids import refuse_one_hot
from ..._columns.libraries import is_lazy
from ..._columns.refusals import Fractions, refuse_probabilities
from ..._results.contingency import Contingency, merge_tables, scores_of
from ..._results.counts import ClassCounts, merge_counts
from ...kernels.score.cell_scores import Scores
from ...kernels.score.criteria import describe
from ..memory.source import MemorySource, layout_of
from ..protocol import Given, Shape, Summary
from .features import DaskFeatures, Reader
from .internals import example_of, is_array
from .pieces import Pieces
from .reduction import Reducer, reduce

_ALL_FIELDS = ("x", "y", "sample_weight")


def _merge_with_fractions(parts: list[Summary]) -> Summary:
    counts, *evidence = zip(*parts, strict=True)
    return merge_counts(counts), *(Fractions(*map(sum, zip(*each, strict=True))) for each in evidence)


def _impurity(criterion: int, merged: tuple[ClassCounts, Fractions, Fractions]) -> float:
    counts, of_all, down_columns = merged
    refuse_probabilities(of_all)
    refuse_probabilities(down_columns)
    return describe(counts.counts, criterion).impurity


class DaskSource:
    def __init__(self, given: Given) -> None:
        self.given = given

    def _reduce(self, summarise: Callable[[MemorySource], Summary], reducer: Reducer) -> Summary:
        for name, values in ((self.given.y_name, self.given.y), (self.given.x_name, self.given.x)):
            if is_array(values) or isinstance(values, np.ndarray):
                refuse_one_hot(values, name)
        return reduce(Pieces(self.given, _ALL_FIELDS), lambda piece: [summarise(piece)], [reducer])[0]

    def class_counts(self) -> ClassCounts:
        return self._reduce(MemorySource.class_counts, Reducer(merge_counts))

    def impurity(self, criterion: int) -> float:
        return self._reduce(
            MemorySource.counts_and_fractions, Reducer(_merge_with_fractions, partial(_impurity, criterion))
        )

    def contingency(
        self, finish: Callable[[Contingency], Result], missing_feature: str = "keep", are_compared: bool = True
    ) -> Result:
        def count(piece: MemorySource) -> Contingency:
            return piece.contingency(lambda table: table, missing_feature, are_compared)

        return self._reduce(count, Reducer(merge_tables, finish))

    def scores(self, missing_feature: str) -> Scores:
        return self.contingency(scores_of, missing_feature)

    def features(self, shape: Shape, categorical: object = None) -> DaskFeatures:
        example = example_of(self.given.x)
        table, columns, named = layout_of(self.given, example, shape, categorical)
        pieces = Pieces(self.given, [field for field in _ALL_FIELDS if field not in named])
        # The labels and weights alone are quicker to read, unless they are columns of `x` or only `x` is lazy.
        is_separate = (
            self.given.has_labels and not named and (is_lazy(self.given.y) or is_lazy(self.given.sample_weight))
        )
        targets = (
            Pieces(replace(self.given, x=None), _ALL_FIELDS)
            if is_separate and (self.given.sample_weight is not None or self.given.is_quantity)
            else pieces
        )
        examples = (lambda _: example) if table is None else table.source
        return DaskFeatures(columns, self.given.sample_weight is not None, pieces, targets, examples, Reader(shape))
