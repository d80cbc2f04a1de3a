"""Working through the columns of a table on all cores. No thread holds more than a few columns at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Self, cast

from ..._arrays.threads import Result, at_most, available, cut, fixed_parts, interruptible, row_parts, run, threads_for
from ..._arrays.tuning import HEAVY_THREAD_ROWS, THREAD_ROWS
from ..._columns.kinds import Column
from ..._columns.libraries import library
from ..._columns.ordered import as_ordered
from ..._columns.read import Table, read_column
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..protocol import ColumnTask, Outline, Part, Pass, Plan, Rows, Summary, Whole

_THREAD_COLUMN = 1 << 14  # rows of a column for each thread; with fewer, the threads queue for the GIL
_COPIED_BYTES = 64  # of each row of a row-major table at a time
_COPIED_VALUES = 1 << 21  # or as many columns as hold these


@contextmanager
def progress_bar(total: int, wanted: bool, unit: str = "column") -> Iterator[Callable[[int], object]]:
    """Yields a function that any thread calls with the number of units it has finished."""
    if not wanted:
        yield lambda n_finished: None
        return
    lock = threading.Lock()

    def advance(n_finished: int) -> None:
        with lock:
            bar.update(n_finished)

    with library("tqdm.auto").tqdm(total=total, unit=unit) as bar:
        yield advance


def _map_columns(task: ColumnTask[Result], table: Table, features: list[Feature]) -> list[Result]:
    if len(features) <= 1:
        return [task(each, read_column(table.source(each.position), each.title)) for each in features]
    n_threads = min(available(), max(table.n_rows // _THREAD_COLUMN, 1 + (2 * table.n_rows >= _THREAD_COLUMN)))
    width = len(features)
    if table.array is not None and table.is_row_major:
        width = max(n_threads, _COPIED_BYTES // table.array.itemsize, _COPIED_VALUES // max(table.n_rows, 1))

    def on_wave(wave: list[Feature]) -> list[Result]:
        read = table.read([feature.position for feature in wave])
        if n_threads == 1 or len(wave) < threads_for(table.n_rows, HEAVY_THREAD_ROWS):  # each column does better alone
            return [task(feature, read(feature.position)) for feature in wave]
        with at_most(n_threads):
            return run(lambda feature: task(feature, read(feature.position)), wave)

    return [result for some in cut(len(features), -(-len(features) // width)) for result in on_wave(features[some])]


def map_columns(task: ColumnTask[Result], table: Table, features: list[Feature]) -> list[Result]:
    return interruptible(partial(_map_columns, task, table, features), table.n_rows)


def _parts_of(rows: Rows, classes: Array) -> list[Part]:
    n_rows = len(rows.values)
    spans = row_parts(n_rows) if rows.weights is None else fixed_parts(n_rows, THREAD_ROWS)
    return [Part(rows.at(span), classes) for span in spans]


class MemoryFeatures:
    __slots__ = ("columns", "is_weighted", "n_rows", "table", "target", "weights")

    def __init__(self, table: Table, columns: list[Feature], target: Target) -> None:
        self.table, self.columns, self.target = table, columns, target
        self.n_rows: int | None = len(target.codes)
        self.weights, self.is_weighted = target.given, target.weights is not None

    def only(self, columns: list[Feature]) -> Self:
        return type(self)(self.table, columns, self.target)

    def reweighed(self, reweigh: Callable[[Target], Target]) -> Self:
        return type(self)(self.table, self.columns, reweigh(self.target))

    def summarise_target(
        self, summarise: Callable[[Target], Summary], merge: Callable[[list[Summary]], Summary]
    ) -> Summary:
        return interruptible(partial(summarise, self.target), self.table.n_rows)

    def map(self, prepare: Callable[[Target], ColumnTask[Result]], progress: bool = False) -> list[Result]:
        task = prepare(self.target)
        if not progress:
            return map_columns(task, self.table, self.columns)
        with progress_bar(len(self.columns), progress) as advance:
            return map_columns(lambda *column: (task(*column), advance(1))[0], self.table, self.columns)

    def search(self, plan: Callable[[Outline], Plan[Result]]) -> list[Result]:
        return map_columns(partial(self._follow, plan), self.table, self.columns)

    def _follow(self, plan: Callable[[Outline], Plan[Result]], feature: Feature, column: Column) -> Result:
        target, ordered, whole, parts = self.target, None, [], []
        if feature.has_thresholds(column):
            ordered = as_ordered(column, target.keep, feature.title)
            rows = Rows(ordered.values, target.codes, target.weights)
            whole = [Part(rows, target.classes)]
            parts = _parts_of(rows, target.classes) if len(rows.values) > THREAD_ROWS else whole

        def serve(request: Pass | Whole) -> object:
            if isinstance(request, Whole):
                return request.task(target, feature, column)
            own = whole if request.is_sample else parts
            summary = request.merge(run(request.summarise, own)) if len(own) > 1 else request.summarise(own[0])
            return summary if request.finish is None else request.finish(summary)

        steps = plan(Outline(feature, ordered, self.n_rows, 1))
        try:
            requests = next(steps)
            while True:
                requests = steps.send(list(map(serve, requests)))
        except StopIteration as end:
            return cast(Result, end.value)
