"""Pairing up the rows of several collections by position, as one task for each stretch of rows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any
from uuid import uuid4

import numpy as np

from .._columns.frames import is_a
from .._columns.read import any_lazy, check_rows


def is_array(collection: Any) -> bool:
    return is_a(collection, "dask.array", "Array")


def is_frame(collection: Any) -> bool:
    return is_a(collection, "dask.dataframe", "Series", "DataFrame")


def example_of(collection: Any) -> Any:
    """Something in memory with the collection's columns and types."""
    if is_array(collection):
        return np.empty((0, *collection.shape[1:]), collection.dtype)
    return collection._meta if is_frame(collection) else collection


def _rows(values: Any, start: int, stop: int) -> Any:
    return getattr(values, "iloc", values)[start:stop]


def _parts(collection: Any, optimise: bool) -> list[Any]:
    import dask

    if is_array(collection):
        return list(collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1)).to_delayed().ravel())
    with dask.config.set({"optimization.tune.active": False}):  # it joins the Parquet parts of some arguments only
        return collection.to_delayed(optimize_graph=optimise)


def _works_part_by_part(frame: Any) -> bool:
    from dask.dataframe.dask_expr._expr import Blockwise
    from dask.dataframe.dask_expr.io import IO

    return all(isinstance(operation, Blockwise | IO) for operation in frame.expr.walk())


def _refuse_separate_shuffles(collections: list[Any]) -> None:
    """An array made from a frame comes with a shuffle of its own, which orders the rows anew."""

    def shuffles(array: Any) -> frozenset[str]:
        names = {key[0] for key in array.__dask_graph__() if isinstance(key, tuple)}
        return frozenset(name for name in names if name.startswith(("diskshuffle", "p2pshuffle")))

    if len({shuffles(each) if is_array(each) else frozenset() for each in collections}) > 1:
        raise ValueError(
            "a Dask array comes from a shuffled frame, so its rows are in another order than the other arguments'; "
            "pass the frame's columns themselves, or persist() the frame before making arrays of it"
        )


def _lengths(collection: Any, optimise: bool) -> Any:
    """Of each part: numbers, or tasks where Dask does not know them."""
    from dask import delayed

    if not any_lazy(collection):
        return [len(collection)]
    if is_array(collection) and not np.isnan(collection.shape[0]):
        return collection.chunks[0]
    return [delayed(len)(part) for part in _parts(collection, optimise)]


def _recut(collection: Any, lengths: Sequence[int], edges: Sequence[int], optimise: bool) -> Iterator[Any]:
    """A part between each two `edges`, which include the collection's own."""
    from dask import delayed

    if not any_lazy(collection):
        yield from (delayed(_rows(collection, *span), traverse=False) for span in pairwise(edges))
        return
    parts, starts = _parts(collection, optimise), [0, *accumulate(lengths)]
    for start, stop in pairwise(edges):
        i = int(np.searchsorted(starts, start, "right")) - 1
        yield parts[i] if stop - start == lengths[i] else delayed(_rows)(parts[i], start - starts[i], stop - starts[i])


class Pieces:
    """At first, collections of one kind with equally many parts are taken to line up; `realign` measures them."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._arguments = {name: value for name, value in arguments.items() if value is not None}
        self._recut: list[Any] | None = None
        given = self._arguments.values()
        for name, value in self._arguments.items():
            if any_lazy(value) and not (is_frame(value) or (is_array(value) and value.ndim in (1, 2))):
                raise TypeError(f"{name} must be a Dask Series, DataFrame, or array of one or two dimensions")
            if name == "sample_weight" and isinstance(value, str):
                raise TypeError(f"sample_weight must be a column of numbers, not the name {value!r}")
        frames, lazy = list(filter(is_frame, given)), list(filter(any_lazy, given))
        if len(lazy) > 1:
            _refuse_separate_shuffles(lazy)
        # To drop columns early, Dask would repeat a shuffle for each argument, and each would order the rows anew.
        self._optimise = len(frames) < 2 or all(map(_works_part_by_part, frames))
        if all(map(is_array, given)):
            is_lined_up = len({str(array.chunks[0]) for array in given}) == 1  # as text, since NaN is unknown
        else:
            is_lined_up = all(map(is_frame, given)) and len({frame.npartitions for frame in given}) == 1
        if not is_lined_up:
            self.realign()

    def realign(self) -> None:
        import dask

        given = self._arguments.values()
        lengths = dask.compute(*(_lengths(each, self._optimise) for each in given))
        totals = dict(zip(self._arguments, map(sum, lengths), strict=True))
        for name, n_rows in totals.items():
            check_rows(name, n_rows, totals.get("y", totals.get("labels")))
        edges = sorted({0, *chain.from_iterable(map(accumulate, lengths))})
        self._recut = [list(_recut(each, own, edges, self._optimise)) for each, own in zip(given, lengths, strict=True)]

    def tasks(self, function: Callable[..., Any]) -> list[Any]:
        """`function(*parts)` for each stretch. Where they line up, Dask fuses it with the tasks that load them."""
        import dask

        name, given = "fastpurity-count", list(self._arguments.values())
        if self._recut is not None:
            return [dask.delayed(function, name)(*parts) for parts in zip(*self._recut, strict=True)]
        if is_frame(given[0]):
            options = {"enforce_metadata": False, "transform_divisions": False, "align_dataframes": False}
            mapped = given[0].map_partitions(function, *given[1:], meta=(None, object), token=name, **options)
            return _parts(mapped, self._optimise)
        indexed = chain.from_iterable(
            (array, "i" + chr(ord("j") + k) * (array.ndim - 1)) for k, array in enumerate(given)
        )
        options = {"concatenate": True, "align_arrays": False, "meta": np.empty(0, object)}  # type: ignore[dict-item]
        return list(dask.array.blockwise(function, "i", *indexed, name=f"{name}-{uuid4().hex}", **options).to_delayed())
