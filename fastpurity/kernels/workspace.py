"""Working memory for the kernels that tree learners call: one plain array, carved up anew in each call."""

from typing import Any

import numba
import numpy as np

from ._jit import Array, by_type, step
from ._machine import address_of, array_at, most
from .nodes import Histogram, Scratch

TOO_SMALL = "the workspace is too small; see make_workspace"
_PIECE = 1024


@step
def workspace_size(n_rows: int, n_classes: int) -> int:
    """The bytes of workspace that serve any call on up to `n_rows` rows, or on a histogram of that many cells."""
    return 64 * n_rows + 384 * n_classes + 20 * _PIECE


@numba.extending.register_jitable
def make_workspace(n_rows: int, n_classes: int) -> Array:
    """A workspace for one thread. Calls keep nothing in it."""
    return np.empty(workspace_size(n_rows, n_classes), np.uint8)


@step
def piece_length(n_classes: int) -> int:
    """How many rows to scan at a time: enough to repay the O(classes) start of a piece."""
    return 8 * n_classes if 8 * n_classes > _PIECE else _PIECE


@step
def bounds_of(workspace: Array) -> tuple[int, int]:
    """The free part of a workspace, as its first address and its end."""
    if workspace.strides[0] != workspace.itemsize and len(workspace) > 1:
        raise ValueError("the workspace must be contiguous")
    return address_of(workspace), address_of(workspace) + len(workspace) * workspace.itemsize


@step
def claim(free: tuple[int, int], n_bytes: int) -> tuple[int, tuple[int, int]]:
    """An aligned address with room for `n_bytes`, and what is then still free."""
    address = (free[0] + 15) & -16
    if address + n_bytes > free[1]:
        raise ValueError(TOO_SMALL)
    return address, (address + n_bytes, free[1])


@step
def claim_histogram(free: tuple[int, int], n_classes: int, n_edges: int, zero: Any, values: Array) -> Any:
    sizes, free = claim(free, (8 + 16 + 16 * n_classes) * n_edges)
    extremes, counts = sizes + 8 * n_edges, sizes + 24 * n_edges
    histogram = Histogram(
        array_at(counts, (n_classes, n_edges), zero),
        array_at(sizes, (n_edges,), np.int64),
        array_at(extremes, (n_edges, 2), values),
    )
    return histogram, free


@step
def claim_scratch(free: tuple[int, int], n_classes: int, zero: Any) -> Any:
    piece, per_class = piece_length(n_classes), 16 * most(n_classes, 1)
    start, free = claim(free, 4 * per_class + 17 * piece)
    scratch = Scratch(
        array_at(start, (n_classes,), zero),
        array_at(start + per_class, (n_classes,), zero),
        array_at(start + 2 * per_class, (n_classes, 4), np.float64),
        array_at(start + 4 * per_class, (2, piece), np.float64),
        array_at(start + 4 * per_class + 16 * piece, (piece,), np.bool_),
    )
    return scratch, free


@by_type
def claim_weights(free: Any, n_rows: Any, weights: Any) -> Any:
    """Room for the weights of some rows, or `None` where there are no weights."""

    def with_weights(free: Any, n_rows: Any, weights: Any) -> Any:
        address, free = claim(free, 8 * n_rows)
        return array_at(address, (n_rows,), np.float64), free

    return (lambda free, n_rows, weights: (None, free)) if weights == numba.types.none else with_weights
