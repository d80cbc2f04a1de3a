"""Every use of Dask's private API. `pyproject.toml` has the tested range."""

import sys
from collections.abc import Callable, Hashable, Sequence
from uuid import uuid4

import numpy as np

from ..._columns.joint import Joint
from ..._columns.libraries import Foreign, is_a, library

Task = Foreign  # a `dask.delayed` value

# Steps that combine partitions, yet give the same rows in the same order whenever they run.
_KEEP_ORDER = (
    "Partitions", "Repartition", "Concat", "MapOverlap", "CreateOverlappingPartitions", "CumulativeAggregations",
    "CumulativeFinalize", "TreeReduce", "ApplyConcatApply", "BroadcastJoin", "Loc", "Head", "Tail", "_DelayedExpr",
)  # fmt: skip


def is_array(collection: object) -> bool:
    return is_a(collection, "dask.array", "Array")


def is_frame(collection: object) -> bool:
    return is_a(collection, "dask.dataframe", "Series", "DataFrame")


def example_of(collection: Foreign) -> Foreign:
    """Something in memory with the collection's columns and types."""
    if isinstance(collection, Joint):
        return Joint(tuple(map(example_of, collection.columns)))
    if is_array(collection):
        return np.empty((0, *collection.shape[1:]), collection.dtype)
    return collection._meta if is_frame(collection) else collection


def parts_of(collection: Foreign, optimise: bool) -> list[Task]:
    if is_array(collection):
        return list(collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1)).to_delayed().ravel())
    if optimise:  # Dask's own steps but for "tune", which joins the Parquet parts of some arguments only
        steps = collection.expr.simplify().lower_completely().simplify().fuse()
        collection = library("dask.dataframe.dask_expr").new_collection(steps)
    return list(collection.to_delayed(optimize_graph=False))


def _part_by_part() -> tuple[type, ...]:
    return library("dask.dataframe.dask_expr._expr").Blockwise, library("dask.dataframe.dask_expr.io").IO


def works_part_by_part(frame: Foreign) -> bool:
    return all(isinstance(operation, _part_by_part()) for operation in frame.expr.walk())


def _steps_that_may_reorder() -> set[str]:
    """The task names of all steps on frames, except those known to keep the order. A new kind of step is suspect."""
    names, waiting, harmless = set(), [library("dask.dataframe.dask_expr._expr").Expr], _part_by_part()
    while waiting:
        kind = waiting.pop()
        if not issubclass(kind, harmless) and not any(base.__name__ in _KEEP_ORDER for base in kind.__mro__):
            names.add(kind.__name__.lower())
            waiting += kind.__subclasses__()
    return names


def reorderings(array: Foreign) -> frozenset[str]:
    """The tasks behind an array that may order a frame's rows anew each time they run."""
    if "dask.dataframe" not in sys.modules:
        return frozenset()
    suspects, names = _steps_that_may_reorder(), {key[0] for key in array.__dask_graph__() if isinstance(key, tuple)}
    return frozenset(name for name in names if name.rpartition("-")[0] in suspects)


class Graph:
    """Tasks on top of some others, as one layer. A `delayed` call for each would take quadratic time to gather."""

    def __init__(self, base: list[Task]) -> None:
        self._base, self._token = base, uuid4().hex
        self._tasks: dict[Hashable, tuple[object, ...]] = {}

    def add(self, name: str, function: Callable[..., object], keys: Sequence[Hashable]) -> Hashable:
        key = f"fastpurity-{name}-{self._token}", len(self._tasks)
        self._tasks[key] = function, *keys
        return key

    def task(self, key: Hashable) -> Task:
        layers = library("dask.highlevelgraph").HighLevelGraph.from_collections(self._token, self._tasks, self._base)
        return library("dask.delayed").Delayed(key, layers, layer=self._token)
