"""What the matrix and the selection are written against: coded columns, wherever their rows are."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from ..._arrays.panels import group_columns, starts_of
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.protocol import Summary
from ...kernels.base.sums import rounded_sums
from ...kernels.count.counters import BYTE_CODES
from ...kernels.score.criteria import ENTROPY, impurities
from .tables import LABELS, CodedTable


class Count(NamedTuple):
    """A request to count something in each coded table, and to merge and finish the counts where they are."""

    count: Callable[[Any], Summary]
    merge: Callable[[list[Summary]], Summary]
    finish: Callable[[Summary], Any]


class Margins(NamedTuple):
    """The size of each level of some columns, end to end."""

    weights: Array  # whole numbers, or each a Sum
    rows: Array


def itself(table: CodedTable) -> Any:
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
        requests: Sequence[Count],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = itself,
    ) -> None:
        """Call `keep(i, result)`, from any thread, for each request. They count what `prepare` makes of a table."""

    @abstractmethod
    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]: ...


def levels_in(starts: Array, columns: Array) -> Array:
    """The positions of all levels of some columns."""
    n_levels = starts[columns + 1] - starts[columns]
    own = starts_of(n_levels)
    return np.arange(own[-1]) + (starts[columns] - own[:-1]).repeat(n_levels)


def margins_of(sizes_by: Callable[[Array | None], Array], target: Target) -> Margins:
    weights = sizes_by(target.weights)
    return Margins(weights, weights if target.squares is None else sizes_by(target.repeats))


def grouped(n_levels: Array, width_for: Callable[[int], int]) -> list[Array]:
    own = n_levels[:LABELS]
    return group_columns(own, width_for(int(own[own <= BYTE_CODES].sum())))
