"""Rows in memory are coded once, and all threads count them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np

from ..._arrays.dense import sums_by
from ..._arrays.panels import count_block, lone_panel, starts_of
from ..._arrays.threads import run
from ..._numba.decorators import Array
from ..._sources.memory.features import progress_bar
from ...kernels.base.sums import new_sums
from .coded import Coded, Count, grouped, itself, levels_in, margins_of
from .tables import LABELS, CodedTable


class AtHand(Coded):
    def __init__(self, table: CodedTable, width_for: Callable[[int], int], progress: bool) -> None:
        self.table, self.progress = table, progress
        groups = grouped(table.n_levels, width_for)
        table.make_panels(groups)
        margins = margins_of(partial(self._sizes, groups), table.target)
        super().__init__(table.n_levels, margins, groups, table.target.squares is not None)

    def _sizes(self, groups: list[Array], weights: Array | None) -> Array:
        table, starts = self.table, starts_of(self.table.n_levels)
        weighing = None if weights is None else table.weighing
        constant, sizes = (
            lone_panel(np.zeros(table.n_rows, np.uint8), 1, weights),
            new_sums(starts[-1], weights),
        )
        for panel, block in zip(
            table.panels, run(lambda panel: count_block(constant, panel, weighing), table.panels), strict=True
        ):
            sizes[levels_in(starts, panel.columns)] = block[0]
        for place in [*(group[0] for group in groups[len(table.panels) :]), LABELS]:
            sizes[starts[:-1][place] : starts[1:][place]] = sums_by(table.column(place), weights, table.n_levels[place])
        return sizes

    def serve(
        self,
        requests: Sequence[Count],
        keep: Callable[[int, Any], object],
        prepare: Callable[[CodedTable], Any] = itself,
    ) -> None:
        prepared = prepare(self.table)
        run(lambda i: keep(i, requests[i].finish(requests[i].count(prepared))), range(len(requests)))

    def progress_bar(self, total: int, unit: str) -> AbstractContextManager[Callable[[int], object]]:
        return progress_bar(total, self.progress, unit)
