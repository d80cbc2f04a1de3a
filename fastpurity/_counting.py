"""Counting integer keys of any range, alone or in pairs, in memory proportional to what occurs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, as_int64, converted, new_sums, part, plain, settled
from ._dense import Span, count_dense
from ._hashing import hash_items
from ._sorting import sort_together
from ._threads import over_rows
from .kernels.counting import compact, encode_few, narrow_integers, recode
from .kernels.hashing import HEAD
from .kernels.sums import add_runs

_SMALL = 1 << 12
_SAMPLE = 1 << 11
_CHUNK = 1 << 21


class Cells(NamedTuple):
    """The cells of a table that are not zero, by level and then by class. Some keys may have no cell."""

    levels: Array  # positions in `level_keys`
    classes: Array
    counts: Array
    level_keys: Array  # ascending
    class_keys: Array

    def where(self, chosen: Array) -> "Cells":
        return Cells(self.levels[chosen], self.classes[chosen], self.counts[chosen], self.level_keys, self.class_keys)


def _keys_in(span: Span, offsets: Array, dtype: Any) -> Array:
    return (offsets + as_int64(span.low) if span.low else offsets).astype(dtype, copy=False)


def nonzero(counts: Array) -> tuple[Array, Array]:
    """The positions and the values of the counts that are not zero. Overwrites `counts`."""
    counts, positions = settled(counts), np.empty(len(counts), np.int64)
    n_kept = compact(counts, positions)
    return positions[:n_kept], counts[:n_kept]


def _in_chunks(count: Callable[..., tuple[Array, ...]], columns: list[Array], weights: Array | None) -> Any:
    """Apply `count(*columns, weights) -> (*keys, counts)` to chunks of rows. Merging is counting again."""
    total: tuple[Array, ...] = ()
    start, size, n_rows = 0, _CHUNK, len(columns[0])
    while start < n_rows:
        rows = slice(start, start + size)
        counted = count(*(column[rows] for column in columns), part(weights, rows))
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
    if len(keys) > _SMALL and not _is_varied(keys):
        codes, entries = hash_items(keys)
        codes, counts = count_keys(codes, weights)
        return tuple(sort_together(entries[codes, HEAD].astype(keys.dtype), counts))
    keys, weights = sort_together(plain(keys), weights)
    distinct, sums = np.empty_like(keys), new_sums(len(keys), weights)
    n_distinct = add_runs(keys, weights, distinct, sums)
    keys, counts = distinct[:n_distinct], settled(sums[:n_distinct])
    return (keys, counts) if counts.all() else (keys[counts != 0], counts[counts != 0])


def count_keys(keys: Array, weights: Array | None) -> tuple[Array, Array]:
    """The keys that have any weight, ascending, and their counts."""
    if not len(keys):
        return keys, settled(new_sums(0, weights))
    table = count_dense(None, keys, weights)
    if table is None:
        return _in_chunks(_count_sparse, [keys], weights)
    offsets, counts = nonzero(table.counts)
    return _keys_in(table.classes, offsets, keys.dtype), counts


def recoded(keys: Array, low: int, mapping: Array) -> Array:
    """`mapping[keys - low]`, for keys known to be in range."""
    codes = np.empty(len(keys), mapping.dtype)
    over_rows(lambda rows: recode(plain(keys[rows]), as_int64(low), mapping, codes[rows]), len(keys))
    return codes


def code_type(n_codes: int) -> Any:
    return np.uint8 if n_codes <= 256 else np.uint32


def _as_bytes(keys: Array) -> Array:
    """Small keys as uint8, so that the wide ones are read only once. Others come back as they are."""
    narrow = np.empty(len(keys), np.uint8)
    if keys.itemsize == 1 or not narrow_integers(plain(keys[:: len(keys) // 64 + 1]), narrow):
        return keys
    return narrow if all(over_rows(lambda rows: narrow_integers(plain(keys[rows]), narrow[rows]), len(keys))) else keys


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Codes from 0 without gaps, in `code_type`, and the ascending keys that they stand for."""
    if not len(keys):
        return np.empty(0, np.uint8), keys
    if len(keys) <= _SMALL:
        codes, present = np.empty(len(keys), np.uint8), np.empty(256, keys.dtype)
        if n_present := encode_few(plain(keys), codes, present):
            return codes, present[:n_present]

    dtype, keys = keys.dtype, _as_bytes(keys)
    table = count_dense(None, keys, None)
    if table is None:
        codes, entries = hash_items(keys)
        present, order = sort_together(entries[:, HEAD].astype(keys.dtype), np.arange(len(entries)))
        keys, span = codes, Span(0, len(entries))
    else:
        order, span = np.flatnonzero(table.counts), table.classes
        present = _keys_in(span, order, dtype)
        if present[0] == 0 and present[-1] == len(present) - 1:
            wanted = np.dtype(code_type(len(present)))
            return plain(keys).view(wanted) if keys.itemsize == wanted.itemsize else converted(keys, wanted), present
    mapping = np.empty(span.size, code_type(len(present)))
    mapping[order] = np.arange(len(present))
    return recoded(keys, span.low, mapping), present


def _count_numbered(x: Array, y: Array, weights: Array | None) -> Cells:
    (x, level_keys), (y, class_keys) = number_keys(x), number_keys(y)
    cells = x * np.int64(len(class_keys))
    cells += y
    cells, counts = count_keys(cells, weights)
    return Cells(*np.divmod(cells, max(len(class_keys), 1)), counts, level_keys, class_keys)


def _count_sparse_pairs(x: Array, y: Array, weights: Array | None) -> tuple[Array, Array, Array]:
    cells = _count_numbered(x, y, weights)
    return cells.level_keys[cells.levels], cells.class_keys[cells.classes], cells.counts


def count_pairs(x: Array, y: Array, weights: Array | None) -> Cells:
    table = count_dense(x, y, weights) if len(x) else None
    if table is not None:
        cells, counts = nonzero(table.counts)
        level_keys = _keys_in(table.levels, np.arange(table.levels.size), x.dtype)
        class_keys = _keys_in(table.classes, np.arange(table.classes.size), y.dtype)
        return Cells(*np.divmod(cells, table.classes.size), counts, level_keys, class_keys)
    if len(x) > _CHUNK and not (_is_varied(x) or _is_varied(y)):
        x, y, weights = _in_chunks(_count_sparse_pairs, [x, y], weights)
    return _count_numbered(x, y, weights)


def cells_of(table: Array) -> Cells:
    """The cells of a dense levels x classes table."""
    levels, classes = table.nonzero()
    return Cells(plain(levels), plain(classes), table[levels, classes], *map(np.arange, table.shape))
