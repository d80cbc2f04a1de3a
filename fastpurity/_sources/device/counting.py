"""Condensing integer columns on their device, so that only their distinct rows and the counts cross to the host."""

import functools
import math
import operator
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain

import numpy as np

from ..._arrays.dense import Span
from ..._arrays.layout import optional_rows
from ..._arrays.threads import cut
from ..._columns.libraries import is_a, library
from ..._columns.tensors import as_numpy
from ..._numba.decorators import Array
from .namespace import DeviceArray, as_keys, namespace_of

TRITON_CELLS = 256  # up to which a histogram in registers beats atomic additions

_FEW_CELLS = 4  # up to which comparing with each beats `bincount`, whose additions then all collide
_MAX_CELLS = 1 << 22
_SAMPLE = 1 << 12  # keys from which their range is guessed
_LIMB_BITS = 26  # of a weight at a time: the sum of DEVICE_ROWS such limbs fits the 53 bits of a float64
DEVICE_ROWS = 1 << 26  # at a time, which bounds the memory for intermediate arrays


def span_of(keys: DeviceArray) -> Span:
    xp = namespace_of(keys)
    low, high = as_numpy(xp.stack([xp.min(keys), xp.max(keys)])).tolist()  # with one wait for the device
    return Span(low, high - low + 1)


def offsets_in(span: Span, keys: DeviceArray) -> DeviceArray:
    """`keys - span.low` as int32. Narrow keys are widened first, and wide ones narrowed last, so that none wraps."""
    xp = namespace_of(keys)
    keys = xp.astype(keys, xp.int32) if xp.iinfo(keys.dtype).bits < 32 else keys
    return xp.astype(keys - span.low if span.low else keys, xp.int32, copy=False)


def histogram(cells: DeviceArray, n_cells: int) -> DeviceArray:
    xp = namespace_of(cells)
    if n_cells <= _FEW_CELLS:
        return xp.stack([xp.count_nonzero(cells == cell) for cell in range(n_cells)])
    if hasattr(xp, "bincount"):  # which the standard lacks
        return xp.bincount(cells, minlength=n_cells)
    below = xp.searchsorted(xp.sort(cells), xp.arange(n_cells + 1, dtype=cells.dtype, device=cells.device))
    return below[1:] - below[:-1]


def has_triton(keys: DeviceArray) -> bool:
    """PyTorch's builds for CUDA and ROCm bring it along, on Linux."""
    return is_a(keys, "torch", "Tensor") and keys.is_cuda and find_spec("triton") is not None


def _count_dense(columns: list[DeviceArray], spans: list[Span]) -> Array:
    n_cells = math.prod(span.size for span in spans)
    if has_triton(columns[0]) and n_cells <= TRITON_CELLS:
        return as_numpy(library(f"{__package__}.triton_counter").count_cells(columns, spans))
    counts = np.zeros(n_cells, np.int64)
    for rows in _parts(columns[0]):
        *levels, cells = (offsets_in(span, column[rows]) for span, column in zip(spans, columns, strict=True))
        counts += as_numpy(histogram(levels[0] * spans[1].size + cells if levels else cells, n_cells))
    return counts


def _parts(column: DeviceArray) -> list[slice]:
    return cut(column.shape[0], -(-column.shape[0] // DEVICE_ROWS))


def _dense_table(columns: list[DeviceArray]) -> tuple[list[Span], Array] | None:
    """Finding the keys' range would take longer than Triton's count. That skips strays, so a guess is tried first."""
    n_rows = columns[0].shape[0]
    if has_triton(columns[0]):
        spans = [span_of(column[:: n_rows // _SAMPLE | 1]) for column in columns]
        is_small = math.prod(span.size for span in spans) <= TRITON_CELLS
        if is_small and (counts := _count_dense(columns, spans)).sum() == n_rows:
            return spans, counts
    spans = list(map(span_of, columns))
    is_dense = math.prod(span.size for span in spans) <= min(max(n_rows, TRITON_CELLS), _MAX_CELLS)
    return (spans, _count_dense(columns, spans)) if is_dense else None


def _limbs(weights: DeviceArray) -> Iterator[DeviceArray]:
    """Parts that add up to the weights. Each is a small multiple of one power of two, so its sums are exact."""
    xp = namespace_of(weights)
    while (greatest := float(xp.max(weights))) > 0:
        rest = weights % max(math.ldexp(1, math.frexp(greatest)[1] - _LIMB_BITS), math.ulp(0))
        yield weights - rest
        weights = rest


def _count_sorted(columns: list[DeviceArray], weights: DeviceArray | None) -> Iterator[list[Array]]:
    """Any keys and weights. A row comes once for each limb of the weights, and the host adds those up."""
    xp = namespace_of(columns[0])
    order = xp.argsort(columns[0], stable=True)
    for column in columns[1:]:
        order = xp.take(order, xp.argsort(xp.take(column, order), stable=True))
    columns = [xp.take(column, order) for column in columns]
    is_last = functools.reduce(operator.or_, (column[1:] != column[:-1] for column in columns))
    (ends,) = xp.nonzero(xp.concat([is_last, xp.ones(1, dtype=xp.bool, device=is_last.device)]))
    keys = [as_numpy(xp.take(column, ends)) for column in columns]
    if weights is None:
        yield [*keys, np.diff(as_numpy(ends).astype(np.int64), prepend=-1)]
        return
    for limb in _limbs(xp.take(weights, order)):
        yield [*keys, np.diff(as_numpy(xp.take(xp.cumulative_sum(limb), ends)), prepend=0)]


def condensed(columns: list[DeviceArray], weights: DeviceArray | None) -> tuple[list[Array], Array]:
    """Rows of one or two flat columns, on the host, and their counts or their float64 weights, not all 0."""
    dtypes, columns = [as_numpy(column[:0]).dtype for column in columns], list(map(as_keys, columns))
    if weights is None and (table := _dense_table(columns)) is not None:
        spans, counts = table
        offsets = np.unravel_index(counts.nonzero()[0], [span.size for span in spans])
        keys, counts = [own + span.low for own, span in zip(offsets, spans, strict=True)], counts[counts > 0]
    else:
        parts = (
            _count_sorted([column[rows] for column in columns], optional_rows(weights, rows))
            for rows in _parts(columns[0])
        )
        *keys, counts = map(np.concatenate, zip(*chain.from_iterable(parts), strict=True))
    return [column.astype(dtype) for column, dtype in zip(keys, dtypes, strict=True)], counts
