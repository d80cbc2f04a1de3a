"""Arrays of any dimensions and strides, a piece at a time, so that none is copied whole."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from .._numba.decorators import Array
from .._numba.lanes import GATHERED
from ..kernels.encode.rows import copy_transposed
from .threads import run
from .tuning import BATCH_ROWS, SMALL

Axes = tuple[int, ...]
Tile = tuple[slice, ...]

_CACHE_LINE = 64  # bytes
MAX_TILE = 1 << 20  # elements: enough that threads seldom wait for the interpreter, yet they stay in the cache


def tiles(shape: Sequence[int], size: int) -> list[Tile]:
    """Indices that cover `shape` with runs of up to `size` elements, in row-major order."""
    if math.prod(shape) <= size:
        return [(slice(0, shape[0]),)]
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= size)
    steps = [1] * axis + [size // math.prod(shape[axis + 1 :])]
    return list(
        product(*([slice(at, at + step) for at in range(0, n, step)] for n, step in zip(shape, steps, strict=False)))
    )


def in_memory_order(array: Array, axes: Iterable[int]) -> list[int]:
    """The axes from the longest stride to the shortest."""
    strides = array.strides
    return sorted(axes, key=lambda axis: -abs(strides[axis]))


def tile_size(n_elements: int) -> int:
    """Several for each core, so that their loads even out. It ignores the thread count, as results must."""
    return min(max(n_elements // 8, BATCH_ROWS), MAX_TILE)


def map_slices(score: Callable[..., Array], arrays: Sequence[Array], axes: Axes, size: int | None = None) -> Array:
    """A float for each slice along `axes`. `score` gets the same tile of each array, with a slice in each row."""
    first = arrays[0]
    size = size or tile_size(first.size)
    kept = [axis for axis in range(first.ndim) if axis not in axes]
    width, shape = math.prod(first.shape[axis] for axis in axes), [first.shape[axis] for axis in kept]
    if first.size <= size or not kept:
        return score(*(array.transpose(*kept, *axes).reshape(-1, width) for array in arrays)).reshape(shape)
    outer, out = in_memory_order(first, kept), np.empty(shape)
    moved = [array.transpose(*outer, *in_memory_order(first, axes)) for array in arrays]
    places = out.transpose([kept.index(axis) for axis in outer])

    def fill(tile: Tile) -> None:
        places[tile] = score(*(array[tile].reshape(-1, width) for array in moved)).reshape(places[tile].shape)

    run(fill, tiles(places.shape, max(size // width, 1)))
    return out


def end_to_end(rows: Array) -> Array:
    """`rows.reshape(-1)`, which NumPy is slow at where their elements lie a cache line or more apart."""
    is_plain = type(rows) is np.ndarray and rows.dtype.kind in "iufb" and rows.itemsize <= 8 and rows.flags.aligned
    if not is_plain or rows.size <= SMALL or rows.shape[1] < GATHERED or abs(rows.strides[1]) < _CACHE_LINE:
        return rows.reshape(-1)
    words = np.empty(rows.shape, f"u{rows.itemsize}")
    copy_transposed(rows.T.view(words.dtype), words)
    return words.view(rows.dtype).reshape(-1)
