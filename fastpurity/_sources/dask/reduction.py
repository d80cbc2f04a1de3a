"""One pass over the data: summarise each piece, merge the summaries in a tree, and finish on a worker."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..._arrays.threads import alone
from ..._columns.joint import with_members
from ..._columns.libraries import Foreign, library
from ..._columns.refusals import check_rows, missing_labels_error, n_refused_by, no_rows_error
from ..memory.source import MemorySource
from ..protocol import Given, Summary, rows_changed_error
from .internals import Graph, Task
from .pieces import Pieces

FAN_IN = 8
_SAMPLED_PIECES = 8


@dataclass(frozen=True, slots=True)
class _Outcome:
    """Faults travel as counts, so that the client can raise them with their totals."""

    value: Summary = None  # None where no row is left
    n_rows: int = 0
    n_refused: int = 0  # rows whose labels are missing against the policy
    is_lined_up: bool = True

    def __sizeof__(self) -> int:
        return int(library("dask.sizeof").sizeof(self.value))


class Reducer(NamedTuple):
    merge: Callable[[list[Summary]], Summary]
    finish: Callable[[Summary], object] | None = None


Summarise = Callable[[MemorySource], Sequence[Summary]]  # one for each reducer


def _summarise(
    summarise: Summarise, n_reducers: int, constants: Given, fields: list[str], *parts: Foreign
) -> list[_Outcome] | _Outcome:
    is_lined_up, n_refused = len(set(map(len, parts))) == 1, 0
    values: Sequence[Summary] = [None] * n_reducers
    try:
        with alone():  # Dask already runs a task on each core
            if is_lined_up and len(parts[0]):
                members = iter(parts)
                filled = {field: with_members(getattr(constants, field), members) for field in dict.fromkeys(fields)}
                values = summarise(MemorySource(replace(constants, **filled)))
    except ValueError as error:
        if (counted := n_refused_by(error)) is None:
            raise
        n_refused = counted
    outcomes = [_Outcome(value, len(parts[0]), n_refused, is_lined_up) for value in values]
    return outcomes if n_reducers > 1 else outcomes[0]


def _merge(reducer: Reducer, is_root: bool, *parts: _Outcome) -> _Outcome:
    """The root's value comes in a list, since it may itself be `None`."""
    n_rows, n_refused = sum(part.n_rows for part in parts), sum(part.n_refused for part in parts)
    total = _Outcome(None, n_rows, n_refused, all(part.is_lined_up for part in parts))
    values = [part.value for part in parts if part.value is not None]
    if n_refused or not total.is_lined_up or not values:
        return total
    with alone():
        value = reducer.merge(values) if len(values) > 1 else values[0]
        return replace(total, value=[reducer.finish(value) if reducer.finish else value] if is_root else value)


def _tree(graph: Graph, keys: list[Hashable], reducer: Reducer) -> Hashable:
    while len(keys) > FAN_IN:
        merge = partial(_merge, Reducer(reducer.merge), False)
        keys = [graph.add("merge", merge, keys[start : start + FAN_IN]) for start in range(0, len(keys), FAN_IN)]
    return graph.add("finish", partial(_merge, reducer, True), keys)


def _listed(*outcomes: _Outcome) -> list[_Outcome]:
    return list(outcomes)


def _compute(root: Task, progress: bool) -> list[_Outcome]:
    if progress and library("dask").config.get("scheduler", None) == "dask.distributed":
        root, progress = root.persist(), False
        library("distributed").progress(root)
    with library("dask.diagnostics").ProgressBar() if progress else nullcontext():
        return list(root.compute())


def sampled(n_pieces: int) -> list[int]:
    """The few pieces that a sample reads."""
    return sorted(set(np.linspace(0, n_pieces - 1, min(n_pieces // 16 + 2, _SAMPLED_PIECES)).astype(int).tolist()))


def reduce(
    pieces: Pieces, summarise: Summarise, reducers: Sequence[Reducer], is_sample: bool = False, progress: bool = False
) -> list[Any]:
    """Each reducer's result over all rows. That of a sample is `None` if it met no row that counts."""
    tasks = pieces.tasks(partial(_summarise, summarise, len(reducers), pieces.constants, pieces.fields))
    tasks = [tasks[i] for i in sampled(len(tasks))] if is_sample else tasks
    graph, roots = Graph(tasks), []
    for i, reducer in enumerate(reducers):
        keys = [graph.add("pick", itemgetter(i), [task.key]) if len(reducers) > 1 else task.key for task in tasks]
        roots.append(_tree(graph, keys, reducer))
    outcomes = _compute(graph.task(graph.add("collect", _listed, roots)), progress)
    first, name = outcomes[0], pieces.constants.y_name
    if not first.is_lined_up:
        pieces.realign()
        return reduce(pieces, summarise, reducers, is_sample, progress)
    if not is_sample:
        if pieces.n_rows not in (None, first.n_rows):
            raise rows_changed_error()
        pieces.n_rows = first.n_rows
        check_rows(name, first.n_rows)
        if first.value is None:
            raise missing_labels_error(name, first.n_refused) if first.n_refused else no_rows_error(name)
    return [outcome.value and outcome.value[0] for outcome in outcomes]
