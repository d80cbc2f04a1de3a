"""One pass over the data: summarise each piece, merge the summaries in a tree, and finish on a worker."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from .._columns.labels import missing_labels_error
from .._columns.read import check_rows
from .._columns.target import Target, no_rows_error, prepare_target
from .._threads import alone
from .pieces import Pieces

FAN_IN = 8


@dataclass(frozen=True, slots=True)
class Summary:
    """Faults travel as counts, so that the client can raise them with their totals."""

    value: Any = None  # None where no row is left
    n_rows: int = 0
    n_refused: int = 0  # rows whose labels are missing against the policy
    is_lined_up: bool = True

    def __sizeof__(self) -> int:
        from dask.sizeof import sizeof

        return sizeof(self.value)


class Reducer(NamedTuple):
    merge: Callable[[list[Any]], Any]
    finish: Callable[[Any], Any] | None = None


Summarise = Callable[..., tuple[Sequence[Any] | None, int]]  # a value for each reducer, and how many rows it refuses


def _summarise(summarise: Summarise, n_reducers: int, *parts: Any) -> Any:
    lengths = set(map(len, parts))
    values, n_refused = None, 0
    if len(lengths) == 1 and len(parts[0]):
        with alone():  # Dask already runs a task on each core
            values, n_refused = summarise(*parts)
    summaries = [Summary(value, len(parts[0]), n_refused, len(lengths) == 1) for value in values or [None] * n_reducers]
    return summaries if n_reducers > 1 else summaries[0]


def _merge(merge: Callable[[list[Any]], Any], finish: Callable[[Any], Any] | None, *parts: Summary) -> Summary:
    n_rows, n_refused = sum(part.n_rows for part in parts), sum(part.n_refused for part in parts)
    total = Summary(None, n_rows, n_refused, all(part.is_lined_up for part in parts))
    values = [part.value for part in parts if part.value is not None]
    if n_refused or not total.is_lined_up or not values:
        return total
    with alone():
        value = merge(values) if len(values) > 1 else values[0]
        return replace(total, value=value if finish is None else [finish(value)])


def _tree(tasks: list[Any], reducer: Reducer) -> Any:
    from dask import delayed

    while len(tasks) > FAN_IN:
        merge = delayed(partial(_merge, reducer.merge, None), "fastpurity-merge")
        tasks = [merge(*tasks[start : start + FAN_IN]) for start in range(0, len(tasks), FAN_IN)]
    return delayed(partial(_merge, reducer.merge, reducer.finish or _unchanged), "fastpurity-finish")(*tasks)


def _unchanged(value: Any) -> Any:
    return value


def _compute(roots: list[Any], progress: bool) -> list[Summary]:
    import dask.diagnostics

    if progress and dask.config.get("scheduler", None) == "dask.distributed":
        import distributed

        roots, progress = dask.persist(*roots), False
        distributed.progress(roots)
    with dask.diagnostics.ProgressBar() if progress else nullcontext():
        return dask.compute(*roots)


def summarise_some(
    pieces: Pieces, summarise: Summarise, reducers: Sequence[Reducer], choose: Callable[[list[Any]], list[Any]] = list,
    progress: bool = False,
) -> list[Summary]:  # fmt: skip
    """Of the pieces that `choose` picks. A finished value comes in a list, since it may itself be `None`."""
    tasks = choose(pieces.tasks(partial(_summarise, summarise, len(reducers))))
    leaves = [[task[i] for task in tasks] for i in range(len(reducers))] if len(reducers) > 1 else [tasks]
    summaries = _compute(list(map(_tree, leaves, reducers)), progress)
    if summaries[0].is_lined_up:
        return summaries
    pieces.realign()
    return summarise_some(pieces, summarise, reducers, choose, progress)


def reduce(
    pieces: Pieces, summarise: Summarise, reducers: Sequence[Reducer], labels_name: str = "y", progress: bool = False
) -> list[Any]:
    """Each reducer's result over all rows."""
    summaries = summarise_some(pieces, summarise, reducers, progress=progress)
    check_rows(labels_name, summaries[0].n_rows)
    if summaries[0].n_refused:
        raise missing_labels_error(labels_name, summaries[0].n_refused)
    if summaries[0].value is None:
        raise no_rows_error(labels_name)
    return [summary.value[0] for summary in summaries]


def against_target(summarise: Callable[[Any, Target], Sequence[Any]], missing: str) -> Summarise:
    """For pieces of features, labels and perhaps weights."""

    def with_target(x: Any, y: Any, sample_weight: Any = None) -> tuple[Sequence[Any] | None, int]:
        target = prepare_target(y, sample_weight, missing)
        if target.n_refused or not len(target.codes):
            return None, target.n_refused
        if target.weights is not None:
            target.weights = target.given.restored(target.weights)
        return summarise(x, target), 0

    return with_target
