"""Counting integer keys in a dense table, in one pass and on all cores.

The table's range is guessed from a sample. A thread that meets a key outside it widens its own table and carries on.
"""

from typing import NamedTuple

import numpy as np

from .._numba.bit_tiles import has_vector_popcount
from .._numba.decorators import Array
from ..kernels.base.sums import add_into, new_sums
from ..kernels.count.counters import (
    BIT_CELLS,
    BYTE_CODES,
    FEW_CELLS,
    SOME_CELLS,
    count_bitwise,
    count_by_twos,
    count_each,
    count_few,
    count_many,
    count_some,
    extent,
)
from ..kernels.count.weighers import FEW_WEIGHED, weigh_few, weigh_some
from .layout import as_int64, contiguous, optional_rows
from .threads import blocks, fixed_parts, row_parts, run
from .tuning import CALL_ROWS, FEW_ROWS, SMALL, THREAD_ROWS

_SAMPLE = 1 << 10  # keys from which the range is guessed
_FEW_BYTES = 3  # cells; so few are compared sooner than split into bits, where the keys are bytes
_FEW_WIDE = 12  # cells; comparing with more would leave memory idle, where the keys are wide
_COPIED_ROWS = 1 << 16  # of strided input at a time, which stay in the cache


class Span(NamedTuple):
    low: int
    size: int

    def joined(self, other: "Span") -> "Span":
        low = min(self.low, other.low)
        return Span(low, max(self.low + self.size, other.low + other.size) - low)

    def within(self, outer: "Span") -> slice:
        return slice(self.low - outer.low, self.low - outer.low + self.size)


class Dense(NamedTuple):
    levels: Span
    classes: Span
    counts: Array  # flat; rows, or each a Sum of weights


class _TooSparse(Exception):
    pass


_ONE = Span(0, 1)


def keys_from(low: int, size: int, dtype: np.dtype) -> Array:
    return (np.arange(size) + as_int64(low)).astype(dtype, copy=False) if low else np.arange(size, dtype=dtype)


def keys_in(span: Span, dtype: np.dtype) -> Array:
    return keys_from(span.low, span.size, dtype)


def _span_of(keys: Array | None) -> Span:
    if keys is None:
        return _ONE
    low, high = extent(contiguous(keys))
    return Span(low, high - low + 1)


def _padded(span: Span, keys: Array | None) -> Span:
    """With room for the keys that a sample misses, except in small tables, which cost time for each cell."""
    if keys is None or span.size <= FEW_CELLS:
        return span
    limits, room = np.iinfo(keys.dtype), span.size // 16
    low = max(span.low - room, 0 if span.low >= 0 else limits.min)
    return Span(low, min(span.low + span.size + room, limits.max + 1) - low)


def _spanning(table: Dense, levels: Span, classes: Span, max_cells: int) -> Dense:
    levels, classes = table.levels.joined(levels), table.classes.joined(classes)
    if (levels, classes) == table[:2]:
        return table
    if levels.size * classes.size > max_cells:
        raise _TooSparse
    counts = np.zeros((levels.size, classes.size), table.counts.dtype)
    counts[table.levels.within(levels), table.classes.within(classes)] = table.counts.reshape(table.levels.size, -1)
    return Dense(levels, classes, counts.ravel())


def _count_into(table: Dense, x: Array | None, y: Array, weights: Array | None) -> int:
    """Count plain arrays with the kernel that suits the table. Returns the rows counted before one fell outside."""
    levels, classes, counts = table
    grid = (as_int64(levels.low), levels.size, as_int64(classes.low), classes.size)
    if weights is not None and weights.dtype.kind == "f":
        return (weigh_few if len(counts) <= FEW_WEIGHED else weigh_some)(x, y, grid, weights, counts)
    if weights is not None or len(y) <= max(SMALL, len(counts)):
        return count_each(x, y, grid, weights, counts)
    if len(counts) <= BIT_CELLS and has_vector_popcount() and len(counts) * y.itemsize > _FEW_BYTES:
        return count_bitwise(x, y, grid, counts)
    if len(counts) <= FEW_CELLS and not (len(counts) > _FEW_WIDE and y.itemsize == 8 and len(y) > THREAD_ROWS):
        return count_few(x, y, grid, counts)
    if len(counts) <= BYTE_CODES and len(y) > max(THREAD_ROWS, 4 * BYTE_CODES * len(counts)):
        return count_by_twos(x, y, grid, np.zeros(BYTE_CODES * len(counts), np.uint8), counts)
    if len(counts) <= SOME_CELLS:
        return count_some(x, y, grid, counts)
    return count_many(x, y, grid, np.zeros(len(counts), np.uint8), counts)


def sums_by(codes: Array, weights: Array | None, n_codes: int) -> Array:
    """`np.bincount` on one thread, with compensated sums of weights."""
    table = Dense(_ONE, Span(0, n_codes), new_sums(n_codes, weights))
    _count_into(table, None, contiguous(codes), weights)
    return table.counts


def _count_part(x: Array | None, y: Array, weights: Array | None, levels: Span, classes: Span, max_cells: int) -> Dense:
    table = Dense(levels, classes, new_sums(levels.size * classes.size, weights))
    in_place = all(array is None or (array.flags.c_contiguous and array.flags.aligned) for array in (x, y, weights))
    step = CALL_ROWS if in_place else max(_COPIED_ROWS, len(table.counts))
    for rows in blocks(len(y), step):
        block = [None if array is None else contiguous(array[rows]) for array in (x, y, weights)]
        lookahead = SMALL
        while (done := _count_into(table, *block)) < len(block[1]):  # type: ignore[arg-type]
            block = [optional_rows(array, slice(done, None)) for array in block]
            seen = [_span_of(optional_rows(keys, slice(lookahead))) for keys in block[:2]]
            wanted = [
                known if known.joined(span) == known else _padded(known.joined(span), keys)
                for known, span, keys in zip(table[:2], seen, (x, y), strict=True)
            ]
            table, lookahead = _spanning(table, wanted[0], wanted[1], max_cells), 4 * lookahead
    return table


def _max_cells(n_rows: int, samples: list[Array], n_cells: int) -> int:
    """A table may be as large as the input only if the sample suggests that it will be well filled."""
    modest = min(max(n_rows // 2, 1 << 16), 1 << 22)
    if modest < 2 * n_cells and n_cells <= 2 * n_rows:
        filled = np.prod([min(len(np.unique(sample)) / min(_span_of(sample).size, _SAMPLE), 1) for sample in samples])
        if filled > 0.5:
            return 4 * n_cells
    return modest


def suits_few_rows(n_cells: int, n_rows: int) -> bool:
    """Whether clearing and reading such a table is quicker than numbering or sorting the keys."""
    return n_cells <= SMALL + 12 * n_rows and n_cells <= 1 << 17


def count_dense(x: Array | None, y: Array, weights: Array | None) -> Dense | None:
    """The table of `y`, or of `x` against `y`. `None` where the keys are too far apart for one."""
    n_rows = len(y)
    if not n_rows:
        return None
    if n_rows <= FEW_ROWS:
        x, y = None if x is None else contiguous(x), contiguous(y)
        levels, classes = _span_of(x), _span_of(y)
        if not suits_few_rows(levels.size * classes.size, n_rows):
            return None
        table = Dense(levels, classes, new_sums(levels.size * classes.size, weights))
        _count_into(table, x, y, weights)
        return table

    probes = slice(None, None, n_rows // _SAMPLE | 1)
    x_sample, y_sample = optional_rows(x, probes), y[probes]
    levels, classes = _padded(_span_of(x_sample), x), _padded(_span_of(y_sample), y)
    n_cells = levels.size * classes.size
    max_cells = _max_cells(n_rows, [y_sample] if x is None else [x_sample, y_sample], n_cells)
    if n_cells > max_cells:
        return None
    min_rows = max(THREAD_ROWS * (8 // y.itemsize if n_cells <= FEW_CELLS and weights is None else 1), 4 * n_cells)
    try:
        table, *others = run(
            lambda rows: _count_part(
                optional_rows(x, rows), y[rows], optional_rows(weights, rows), levels, classes, max_cells
            ),
            (row_parts if weights is None else fixed_parts)(n_rows, min_rows),
        )
        for other in others:
            table = _spanning(table, other.levels, other.classes, max_cells)
            add_into(table.counts, _spanning(other, table.levels, table.classes, max_cells).counts)
    except _TooSparse:
        return None
    return table
