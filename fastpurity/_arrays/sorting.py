"""Sorting rows by a column, on all cores, the missing last."""

from itertools import pairwise

import numpy as np

from .._numba.decorators import Array
from ..kernels.base.rows import OptionalArray
from ..kernels.base.values import count_steps
from ..kernels.count.counters import count_each
from ..kernels.sort.radix import gather, restore_values, scatter_items, sort_groups, spare_length
from .bucketing import bucket_of, fit_map, sample_of
from .layout import contiguous
from .threads import over_rows, row_parts, run
from .tuning import BATCH_ROWS, HEAVY_THREAD_ROWS

ARGSORT_ROWS = 1 << 11  # up to here NumPy's sort is quicker
_ONE_BUCKET = 1 << 14  # rows that are sorted sooner than dealt
_BUCKET_ROWS = 1 << 11  # so that a bucket is sorted within the first-level cache
_MAX_BUCKETS = 2000  # whose next places stay in the caches


def _is_sorted(values: Array) -> bool:
    return not any(over_rows(lambda rows: count_steps(values[rows.start : rows.stop + 1])[1], len(values), 1 << 20))


def _dealt(values: Array) -> tuple[Array, Array]:
    """The rows' items in ordered buckets, and the edges of those. The last holds the missing rows."""
    if len(values) <= _ONE_BUCKET:
        buckets, items = (values != values).astype(np.uint16), np.empty((len(values), 2), np.int64)
        starts = np.array([0, len(values) - np.count_nonzero(buckets), len(values)])
        scatter_items(values, buckets, 0, starts.copy(), items)
        return items, starts
    bucket_map = fit_map(sample_of(values), min(len(values) // _BUCKET_ROWS + 2, _MAX_BUCKETS))
    parts, items = row_parts(len(values), HEAVY_THREAD_ROWS), np.empty((len(values), 2), np.int64)

    def count(rows: slice) -> tuple[Array, Array]:
        buckets, sizes = bucket_of(values[rows], bucket_map), np.zeros(bucket_map.missing + 1, np.int64)
        count_each(None, buckets, (0, 1, 0, len(sizes)), None, sizes)
        return buckets, sizes

    buckets, sizes = zip(*run(count, parts), strict=True)
    by_bucket = np.transpose(sizes)
    starts = by_bucket.cumsum().reshape(by_bucket.shape) - by_bucket
    run(
        lambda i: scatter_items(values[parts[i]], buckets[i], parts[i].start, starts[:, i].copy(), items),
        range(len(parts)),
    )
    return items, np.append(starts[:, 0], len(values))


def _words(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def sort_together(values: Array, *companions: Array | None) -> list[OptionalArray]:
    """`values` in ascending order, and each companion in the same order. Sorted input comes back as it is."""
    if not count_steps(values[:64])[1] and _is_sorted(values):
        return [values, *companions]
    if len(values) <= ARGSORT_ROWS:
        order = values.argsort()
        return [None if array is None else array[order] for array in (values, *companions)]

    items, starts = _dealt(values)
    outputs: list[OptionalArray] = [
        None if each is None else np.empty(len(values), each.dtype) for each in (values, *companions)
    ]
    moves = [(contiguous(array), out) for array, out in zip(companions, outputs[1:], strict=True) if array is not None]

    def finish(edges: Array) -> None:
        rows = slice(edges[0], edges[-1])
        sort_groups(items, edges, np.empty((spare_length(np.diff(edges).max()), 2), np.int64))
        restore_values(items[rows], outputs[0][rows])
        for source, out in moves:
            gather(_words(source), items[rows], _words(out[rows]))

    firsts = np.flatnonzero(np.diff(starts[:-1] // BATCH_ROWS, prepend=-1)).tolist()
    run(finish, [starts[first : last + 1] for first, last in pairwise([*firsts, len(starts) - 1])])
    return outputs


def stable_order(values: Array) -> Array:
    """`argsort`, with equal values in their order."""
    if len(values) <= ARGSORT_ROWS:
        return values.argsort(kind="stable")
    return sort_together(values, np.arange(len(values)))[1]


def count_known(values: Array) -> int:
    """How many of the sorted values are not missing."""
    return len(values) if values[-1] == values[-1] else int(values.searchsorted(values[-1]))
