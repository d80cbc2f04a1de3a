"""The impurity of each slice of an array, on its device. Kernels cannot run there, so this has its own `_rarity`."""

import math
from collections.abc import Callable

from ..._arrays.threads import cut
from ..._arrays.tiles import Axes
from ...kernels.score.criteria import GINI
from .counting import DEVICE_ROWS, histogram, offsets_in, span_of
from .namespace import DeviceArray, as_keys, holds_keys, holds_numbers, namespace_of, widest


def _rarity(shares: DeviceArray, criterion: int) -> DeviceArray:
    """Impurity is the mean of this over a slice's rows."""
    xp = namespace_of(shares)
    return 1 - shares if criterion == GINI else 0 - xp.log2(xp.where(shares > 0, shares, xp.ones_like(shares)))


def _of_counts(rows: DeviceArray, criterion: int) -> DeviceArray:
    xp = namespace_of(rows)
    rows = xp.astype(rows, widest(rows, "real floating"))
    greatest = xp.max(rows, axis=1, keepdims=True)
    rows = rows / xp.where(greatest > 0, greatest, xp.full_like(greatest, math.nan))  # so that no total overflows
    shares = rows / xp.sum(rows, axis=1, keepdims=True)
    return xp.sum(shares * _rarity(shares, criterion), axis=1)


def _of_labels(rows: DeviceArray, criterion: int) -> DeviceArray:
    xp, (n_rows, width), keys = namespace_of(rows), rows.shape, as_keys(rows)
    if (span := span_of(keys)).size <= width:
        starts = xp.arange(0, n_rows * span.size, span.size, dtype=xp.int32, device=rows.device)
        counts = histogram(xp.reshape(offsets_in(span, keys) + starts[:, None], (-1,)), n_rows * span.size)
        return _of_counts(xp.reshape(counts, (n_rows, span.size)), criterion)
    # Too many classes for a table: sort each slice, and give each label the length of its run.
    keys, firsts = xp.sort(keys, axis=1), xp.ones((n_rows, 1), dtype=xp.bool, device=rows.device)
    is_first = xp.reshape(xp.concat([firsts, keys[:, 1:] != keys[:, :-1]], axis=1), (-1,))
    (edges,) = xp.nonzero(xp.concat([is_first, firsts[0, :]]))
    lengths = xp.take(edges[1:] - edges[:-1], xp.cumulative_sum(xp.astype(is_first, edges.dtype)) - 1)
    lengths = xp.reshape(xp.astype(lengths, widest(rows, "real floating")), (n_rows, width))
    return xp.mean(_rarity(lengths / xp.full_like(lengths[:1, :1], width), criterion), axis=1)


def _map_slices(
    score: Callable[[DeviceArray, int], DeviceArray], array: DeviceArray, axes: Axes, criterion: int
) -> DeviceArray:
    xp, kept = namespace_of(array), [axis for axis in range(array.ndim) if axis not in axes]
    shape = tuple(array.shape[axis] for axis in kept)
    rows = xp.reshape(xp.permute_dims(array, (*kept, *axes)), (math.prod(shape), -1))
    n_parts = min(-(-math.prod(array.shape) // DEVICE_ROWS), rows.shape[0])
    return xp.reshape(xp.concat([score(rows[some, :], criterion) for some in cut(rows.shape[0], n_parts)]), shape)


def label_slices_on_device(labels: DeviceArray, axes: Axes, criterion: int) -> DeviceArray:
    return _map_slices(_of_labels, labels, axes, criterion)


def are_valid_counts(counts: DeviceArray) -> bool:
    """Others go to the host, which has the words for them."""
    xp = namespace_of(counts)
    if 0 in counts.shape or not holds_numbers(counts):
        return False
    numbers = as_keys(counts) if holds_keys(counts) else counts
    return float(xp.min(numbers)) >= 0 and float(xp.max(numbers)) < math.inf


def count_slices_on_device(counts: DeviceArray, axes: Axes, criterion: int) -> DeviceArray:
    return _map_slices(_of_counts, counts, axes, criterion)
