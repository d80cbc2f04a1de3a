"""Counting integer keys of any range, alone or in pairs, in memory proportional to what occurs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._numba.decorators import Array
from ..kernels.base.sums import SUM, new_sums, rounded_sums, sum_type
from ..kernels.count.cells import add_runs, compact, count_filled, list_cells
from ..kernels.count.counters import BYTE_CODES
from ..kernels.count.few import OFFSETS, offset_keys, table_words, tally_few, tally_pairs
from ..kernels.encode.hash_table import HEAD
from .dense import Dense, count_dense, keys_from, keys_in, suits_few_rows
from .hashing import hash_items
from .layout import as_int64, contiguous, optional_rows
from .numbering import number_few, number_keys
from .sorting import sort_together
from .tuning import FEW_ROWS, SMALL

_SAMPLE = 1 << 11  # keys from which their variety is judged
_CHUNK = 1 << 21  # rows of far-apart keys at a time, which bounds the memory for their codes


class Cells(NamedTuple):
    """The cells of a table that are not zero, by level and then by class. Some keys may have no cell."""

    levels: Array  # positions in `level_keys`
    classes: Array
    counts: Array
    level_keys: Array  # ascending
    class_keys: Array

    def where(self, chosen: Array) -> "Cells":
        return Cells(self.levels[chosen], self.classes[chosen], self.counts[chosen], self.level_keys, self.class_keys)


def _count_type(weights: Array | None) -> type[np.number]:
    return np.float64 if sum_type(weights) is SUM else np.int64


def _trimmed(array: Array, length: int) -> Array:
    """The first items, in memory of their own if they would keep much more alive."""
    return array[:length] if len(array) < 2 * length + SMALL else array[:length].copy()


def nonzero(table: Dense, dtype: type | np.dtype) -> tuple[Array, Array]:
    """The keys and the counts that are not zero, of one column's table. Overwrites the table."""
    counts, keys = rounded_sums(table.counts), np.empty(len(table.counts), dtype)
    n_kept = compact(counts, as_int64(table.classes.low), keys)
    return _trimmed(keys, n_kept), _trimmed(counts, n_kept)


def _listed_cells(table: Array, level_keys: Array, class_keys: Array) -> Cells:
    room = len(table) if len(table) <= SMALL else count_filled(table)
    levels, classes, counts = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, table.dtype)
    n_cells = list_cells(table, len(class_keys), levels, classes, counts)
    return Cells(levels[:n_cells], classes[:n_cells], counts[:n_cells], level_keys, class_keys)


def cells_of(table: Array) -> Cells:
    """The cells of a dense levels x classes table."""
    n_levels, n_classes = table.shape
    return _listed_cells(contiguous(table.ravel()), np.arange(n_levels), np.arange(n_classes))


def _in_chunks(
    count: Callable[..., tuple[Array, ...]], columns: list[Array], weights: Array | None
) -> tuple[Array, ...]:
    """Apply `count(*columns, weights) -> (*keys, counts)` to chunks of rows. Merging is counting again."""
    total: tuple[Array, ...] = ()
    start, size, n_rows = 0, _CHUNK, len(columns[0])
    if n_rows <= size:
        return count(*columns, weights)
    while start < n_rows:
        rows = slice(start, start + size)
        counted = count(*(column[rows] for column in columns), optional_rows(weights, rows))
        if 4 * len(counted[0]) > size and rows.stop < n_rows:
            size *= 16  # merging would cost more than counting, so take more at a time
            continue
        total = count(*map(np.concatenate, zip(total, counted, strict=True))) if total and len(total[0]) else counted
        start = rows.stop
    return total


def _is_varied(keys: Array) -> bool:
    """Whether there are too many distinct keys for a hash table that stays in the cache."""
    sample = np.sort(keys[:: len(keys) // _SAMPLE])
    return bool(np.count_nonzero(sample[1:] == sample[:-1]) < len(sample) // 32)


def _count_sparse(keys: Array, weights: Array | None) -> tuple[Array, Array]:
    if (few := number_few(keys)) is not None:
        codes, counts = count_keys(few[0], weights)
        return few[1][codes], counts
    if len(keys) > SMALL and not _is_varied(keys):
        codes, entries = hash_items(keys)
        codes, counts = count_keys(codes, weights)
        return tuple(sort_together(entries[codes, HEAD].astype(keys.dtype), counts))
    keys, weights = sort_together(contiguous(keys), weights)
    distinct, sums = np.empty_like(keys), new_sums(len(keys), weights)
    n_distinct = add_runs(keys, weights, distinct, sums)
    keys, counts = distinct[:n_distinct], rounded_sums(sums[:n_distinct])
    return (keys, counts) if counts.all() else (keys[counts != 0], counts[counts != 0])


def count_keys(keys: Array, weights: Array | None) -> tuple[Array, Array]:
    """The keys that have any weight, ascending, and their counts."""
    if not len(keys):
        return keys, rounded_sums(new_sums(0, weights))
    if len(keys) <= FEW_ROWS:
        present, counts = np.empty(BYTE_CODES, keys.dtype), np.empty(BYTE_CODES, _count_type(weights))
        if n_present := tally_few(contiguous(keys), weights, present, counts):
            return present[:n_present], counts[:n_present]
    table = count_dense(None, keys, weights)
    keys, counts = _in_chunks(_count_sparse, [keys], weights) if table is None else nonzero(table, keys.dtype)
    return keys, counts


def as_offsets(x: Array, y: Array) -> tuple[Array, Array, tuple[int, int], int, int] | None:
    """Few rows of any two types, as `tally_pairs` takes them: their offsets, the table's shape and the least keys."""
    n_rows = len(y)
    if not 0 < n_rows <= FEW_ROWS:
        return None
    x_offsets, y_offsets = np.empty(n_rows, np.uint16), np.empty(n_rows, np.uint16)
    (x_low, n_levels), (y_low, n_classes) = offset_keys(contiguous(x), x_offsets), offset_keys(contiguous(y), y_offsets)
    are_near = suits_few_rows(n_levels * n_classes, n_rows) and n_levels <= OFFSETS and n_classes <= OFFSETS
    return (x_offsets, y_offsets, (n_levels, n_classes), x_low, y_low) if are_near else None


def _count_near(x: Array, y: Array, weights: Array | None) -> Cells | None:
    """`None` where the keys lie too far apart for a dense table."""
    if len(y) > FEW_ROWS:
        if (table := count_dense(x, y, weights)) is None:
            return None
        level_keys, class_keys = keys_in(table.levels, x.dtype), keys_in(table.classes, y.dtype)
        return _listed_cells(rounded_sums(table.counts), level_keys, class_keys)
    if (offsets := as_offsets(x, y)) is None:
        return None
    x_offsets, y_offsets, shape, x_low, y_low = offsets
    room = min(n_cells := shape[0] * shape[1], len(y))
    levels, classes = np.empty(room, np.int64), np.empty(room, np.int64)
    counts = np.empty(room, _count_type(weights))
    n = tally_pairs(x_offsets, y_offsets, shape, weights, levels, classes, counts, np.empty(table_words(n_cells)))
    level_keys, class_keys = keys_from(x_low, shape[0], x.dtype), keys_from(y_low, shape[1], y.dtype)
    return Cells(levels[:n], classes[:n], counts[:n], level_keys, class_keys)


def _count_numbered(x: Array, y: Array, weights: Array | None) -> Cells:
    (x, level_keys), (y, class_keys) = number_keys(x), number_keys(y)
    if (near := _count_near(x, y, weights)) is not None:
        return Cells(*near[:3], level_keys[near.level_keys[0] :], class_keys[near.class_keys[0] :])
    cells = x * np.int64(len(class_keys))
    cells += y
    cells, counts = count_keys(cells, weights)
    return Cells(*np.divmod(cells, max(len(class_keys), 1)), counts, level_keys, class_keys)


def _count_sparse_pairs(x: Array, y: Array, weights: Array | None) -> tuple[Array, Array, Array]:
    cells = _count_numbered(x, y, weights)
    return cells.level_keys[cells.levels], cells.class_keys[cells.classes], cells.counts


def count_pairs(x: Array, y: Array, weights: Array | None) -> Cells:
    if (cells := _count_near(x, y, weights)) is not None:
        return cells
    if len(x) > _CHUNK and not (_is_varied(x) or _is_varied(y)):
        x, y, weights = _in_chunks(_count_sparse_pairs, [x, y], weights)
    return _count_numbered(x, y, weights)


def count_rows(columns: Sequence[Array], weights: Array | None) -> tuple[Array, ...]:
    """The distinct rows of one column or two, as such columns, and then their counts."""
    if len(columns) == 1:
        return count_keys(columns[0], weights)
    cells = count_pairs(columns[0], columns[1], weights)
    return cells.level_keys[cells.levels], cells.class_keys[cells.classes], cells.counts
