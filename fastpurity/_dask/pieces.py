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


def _parts(collection: Any) -> list[Any]:
    if is_array(collection):
        return list(collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1)).to_delayed().ravel())
    return collection.to_delayed()


def _lengths(collection: Any) -> Any:
    """Of each part: numbers, or tasks where Dask does not know them."""
    from dask import delayed

    if not any_lazy(collection):
        return [len(collection)]
    if is_array(collection) and not np.isnan(collection.shape[0]):
        return collection.chunks[0]
    return [delayed(len)(part) for part in _parts(collection)]


def _recut(collection: Any, lengths: Sequence[int], edges: Sequence[int]) -> Iterator[Any]:
    """A part between each two `edges`, which include the collection's own."""
    from dask import delayed

    if not any_lazy(collection):
        yield from (delayed(_rows(collection, *span), traverse=False) for span in pairwise(edges))
        return
    parts, starts = _parts(collection), [0, *accumulate(lengths)]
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
        if all(map(is_array, given)):
            is_lined_up = len({str(array.chunks[0]) for array in given}) == 1  # as text, since NaN is unknown
        else:
            is_lined_up = all(map(is_frame, given)) and len({frame.npartitions for frame in given}) == 1
        if not is_lined_up:
            self.realign()

    def realign(self) -> None:
        import dask

        lengths = dask.compute(*map(_lengths, self._arguments.values()))
        totals = dict(zip(self._arguments, map(sum, lengths), strict=True))
        for name, n_rows in totals.items():
            check_rows(name, n_rows, totals.get("y", totals.get("labels")))
        edges = sorted({0, *chain.from_iterable(map(accumulate, lengths))})
        self._recut = [list(_recut(*each, edges)) for each in zip(self._arguments.values(), lengths, strict=True)]

    def tasks(self, function: Callable[..., Any]) -> list[Any]:
        """`function(*parts)` for each stretch. Where they line up, Dask fuses it with the tasks that load them."""
        import dask

        name, given = "fastpurity-count", list(self._arguments.values())
        if self._recut is not None:
            return [dask.delayed(function, name)(*parts) for parts in zip(*self._recut, strict=True)]
        if is_frame(given[0]):
            options = {"enforce_metadata": False, "transform_divisions": False, "align_dataframes": False}
            mapped = given[0].map_partitions(function, *given[1:], meta=(None, object), token=name, **options)
            with dask.config.set({"optimization.tune.active": False}):  # it joins Parquet parts of one argument only
                return mapped.to_delayed()
        indexed = chain.from_iterable(
            (array, "i" + chr(ord("j") + k) * (array.ndim - 1)) for k, array in enumerate(given)
        )
        options = {"concatenate": True, "align_arrays": False, "meta": np.empty(0, object)}  # type: ignore[dict-item]
        return list(dask.array.blockwise(function, "i", *indexed, name=f"{name}-{uuid4().hex}", **options).to_delayed())
