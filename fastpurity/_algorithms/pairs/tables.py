"""Rows at hand, with each column as codes from 0. A column is known by its place among the features."""

from abc import ABC, abstractmethod

import numpy as np

from ..._arrays.numbering import code_type
from ..._arrays.panels import Panel, SparsePanel, new_codes, new_panel, starts_of, weighing_of
from ..._arrays.threads import run
from ..._columns.target import Target
from ..._numba.decorators import Array
from ...kernels.count.counters import BYTE_CODES
from ...kernels.pairs.blocks import code_stored
from ...kernels.rank.sparse_columns import SparseColumns, SparseScores

LABELS = -1  # the place of the labels


class CodedTable(ABC):
    """`n_levels` ends with the number of classes, and `panels` has one for each group of columns that fit in bytes."""

    def __init__(self, target: Target, n_levels: Array) -> None:
        self.target, self.n_rows, self.n_levels = target, len(target.codes), np.append(n_levels, len(target.classes))
        self.weights, self.weighing = target.weights, None if target.weights is None else weighing_of(target.weights)
        self.panels: list[Panel | SparsePanel] = []

    def column(self, place: int) -> Array:
        return self.target.codes if place == LABELS else self._feature(place)

    def make_panels(self, groups: list[Array]) -> None:
        self.panels = run(self._panel, [group for group in groups if self.n_levels[group[0]] <= BYTE_CODES])

    @abstractmethod
    def _feature(self, place: int) -> Array: ...

    @abstractmethod
    def _panel(self, columns: Array) -> Panel | SparsePanel: ...


class DenseTable(CodedTable):
    def __init__(self, target: Target, n_features: int) -> None:
        super().__init__(target, np.zeros(n_features, np.int64))
        self.codes, self._wide = new_codes(n_features, self.n_rows), dict[int, Array]()

    def put(self, place: int, codes: Array, n_levels: int) -> None:
        self.n_levels[place] = n_levels
        if n_levels > BYTE_CODES:
            self._wide[place] = codes
        else:
            self.codes[place, : self.n_rows] = codes

    def _feature(self, place: int) -> Array:
        return self._wide[place] if place in self._wide else self.codes[place, : self.n_rows]

    def _panel(self, columns: Array) -> Panel:
        return new_panel(self.codes, columns, self.n_levels[columns], self.n_rows, self.weights)


class SparseTable(CodedTable):
    def __init__(self, target: Target, columns: SparseColumns, binned: SparseScores) -> None:
        super().__init__(target, binned.n_levels)
        self._rows, self._codes, self._spans = columns.rows, np.empty(len(columns.stored), np.uint32), columns.starts
        code_stored(columns, binned, self._codes)

    def as_dense(self) -> DenseTable:
        table = DenseTable(self.target, len(self.n_levels) - 1)
        for place, n_levels in enumerate(self.n_levels[:LABELS].tolist()):
            table.put(place, self._feature(place), n_levels)
        return table

    def _feature(self, place: int) -> Array:
        codes: Array = np.zeros(self.n_rows, code_type(self.n_levels[place]))
        stored = slice(*self._spans[place : place + 2])
        codes[self._rows[stored]] = self._codes[stored]
        return codes

    def _panel(self, columns: Array) -> SparsePanel:
        return SparsePanel(self._rows, self._codes, self._spans, columns, starts_of(self.n_levels[columns]))
