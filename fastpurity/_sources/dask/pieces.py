"""Pairing up the rows of several collections by position, as one task for each stretch of rows."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import replace
from itertools import accumulate, chain, pairwise, repeat
from uuid import uuid4

import numpy as np

from ..._columns.joint import members_of, with_members
from ..._columns.libraries import Foreign, is_lazy, is_sparse, library
from ..._columns.refusals import check_rows
from ..._columns.weights import read_weights
from ..protocol import Given, rows_changed_error
from .internals import Task, is_array, is_frame, parts_of, reorderings, works_part_by_part


def _rows(values: Foreign, n_rows: int, start: int, stop: int) -> Foreign:
    if len(values) != n_rows:
        raise rows_changed_error()
    return (values.iloc if hasattr(values, "iloc") else values)[start:stop]


def _refuse_separate_shuffles(collections: list[Foreign]) -> None:
    """An array made from a frame comes with a shuffle of its own, which orders the rows anew."""
    if len({reorderings(each) if is_array(each) else frozenset() for each in collections}) > 1:
        raise ValueError(
            "a Dask array comes from a shuffled frame, so its rows are in another order than the other arguments'; "
            "pass the frame's columns themselves, or persist() the frame before making arrays of it"
        )


def _lengths(collection: Foreign, optimise: bool) -> Sequence[int | Task]:
    """Of each part: numbers, or tasks where Dask does not know them."""
    if not is_lazy(collection):
        return [len(collection)]
    if is_array(collection) and not np.isnan(collection.shape[0]):
        return list(collection.chunks[0])
    return [library("dask").delayed(len)(part) for part in parts_of(collection, optimise)]


def _recut(collection: Foreign, lengths: Sequence[int], edges: Sequence[int], optimise: bool) -> Iterator[Task]:
    """A part between each two `edges`, which include the collection's own."""
    delayed = library("dask").delayed
    if not is_lazy(collection):
        yield from (delayed(_rows(collection, lengths[0], *span), traverse=False) for span in pairwise(edges))
        return
    parts, starts = parts_of(collection, optimise), [0, *accumulate(lengths)]
    for start, stop in pairwise(edges):
        i = int(np.searchsorted(starts, start, "right")) - 1
        span = start - starts[i], stop - starts[i]
        yield parts[i] if stop - start == lengths[i] else delayed(_rows)(parts[i], lengths[i], *span)


class Pieces:
    """At first, collections of one kind with equally many parts are taken to line up; `realign` measures them."""

    def __init__(self, given: Given, fields: Sequence[str]) -> None:
        """`fields` are those of `given` that may hold rows."""
        arguments = {field: getattr(given, field) for field in fields if getattr(given, field) is not None}
        self.fields = [field for field, value in arguments.items() for _ in members_of(value)]  # of each collection
        self.n_rows: int | None = None  # once a pass has seen them all
        self._names = [getattr(given, f"{field}_name", field) for field in self.fields]
        self._collections = collections = [member for value in arguments.values() for member in members_of(value)]
        self._recut: list[list[Task]] | None = None
        blanks = {field: with_members(value, repeat(None)) for field, value in arguments.items()}
        self.constants = replace(given, is_piece=True, **blanks)
        for name, value in zip(self._names, collections, strict=True):
            if is_lazy(value) and not (is_frame(value) or (is_array(value) and value.ndim)):
                raise TypeError(f"{name} must be a Dask Series, DataFrame or array")
            if not isinstance(value, Sized) or is_sparse(value):
                raise TypeError(
                    f"{name} must be a list, a dense array, a series or a frame to go with a Dask collection"
                )
        if isinstance(given.sample_weight, str) and "sample_weight" in self.fields:
            read_weights(given.sample_weight, 0)  # raises
        frames, lazy = list(filter(is_frame, collections)), list(filter(is_lazy, collections))
        if len(lazy) > 1:
            _refuse_separate_shuffles(lazy)
        # To drop columns early, Dask would repeat a shuffle for each argument, and each would order the rows anew.
        self._optimise = len(frames) < 2 or all(map(works_part_by_part, frames))
        if all(map(is_array, collections)):
            is_lined_up = len({str(array.chunks[0]) for array in collections}) == 1  # as text, since NaN is unknown
        else:
            is_lined_up = len(frames) == len(collections) and len({frame.npartitions for frame in frames}) == 1
        if not is_lined_up:
            self.realign()

    def realign(self) -> None:
        if self._recut is not None:
            raise rows_changed_error()
        lengths = library("dask").compute(*(_lengths(each, self._optimise) for each in self._collections))
        totals = list(map(sum, lengths))
        for name, n_rows in zip(self._names, totals, strict=True):
            check_rows(name, n_rows, totals[self.fields.index("y") if "y" in self.fields else 0])
        edges = sorted({0, *chain.from_iterable(map(accumulate, lengths))})
        self._recut = [
            list(_recut(each, own, edges, self._optimise)) for each, own in zip(self._collections, lengths, strict=True)
        ]

    def __len__(self) -> int:
        first = self._collections[0]
        return len(self._recut[0]) if self._recut else first.npartitions if is_frame(first) else first.numblocks[0]

    def tasks(self, function: Callable[..., object]) -> list[Task]:
        """`function(*parts)` for each stretch. Where they line up, Dask fuses it with the tasks that load them."""
        name, (first, *others) = "fastpurity-count", self._collections
        if self._recut is not None:
            return [library("dask").delayed(function, name)(*parts) for parts in zip(*self._recut, strict=True)]
        if is_frame(first):
            options = {"enforce_metadata": False, "transform_divisions": False, "align_dataframes": False}
            return parts_of(
                first.map_partitions(function, *others, meta=(None, object), token=name, **options), self._optimise
            )
        indexed = chain.from_iterable(
            (array, ("i", *(f"{k}-{axis}" for axis in range(1, array.ndim))))
            for k, array in enumerate(self._collections)
        )
        mapped = library("dask.array").blockwise(
            function,
            "i",
            *indexed,
            name=f"{name}-{uuid4().hex}",
            concatenate=True,
            align_arrays=False,
            meta=np.empty(0, object),
        )
        return list(mapped.to_delayed())
