"""Working memory. Kernels allocate nothing: each call carves its arrays out of one plain array, with `take`."""

import numba
import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, step
from ..._numba.intrinsics import WORKSPACE_TOO_SMALL, take

PIECE = 1024  # rows that are scanned at a time, whose gains stay in the first-level cache


@step
def workspace_size(n_rows: int, n_classes: int) -> int:
    """The bytes of workspace that serve any call on up to `n_rows` rows.

    Parameters
    ----------
    n_rows : int
        The most rows in one call or, for a histogram, its number of cells.
    n_classes : int
        The number of classes.

    Returns
    -------
    int
    """
    return 224 * n_rows + 384 * n_classes + 320 * PIECE


@numba.extending.register_jitable
def make_workspace(n_rows: int, n_classes: int) -> Array:
    """Allocate one thread's working memory. Calls keep nothing in it.

    Parameters
    ----------
    n_rows : int
        The most rows in one call or, for a histogram, its number of cells.
    n_classes : int
        The number of classes.

    Returns
    -------
    ndarray of uint8
    """
    return np.empty(workspace_size(n_rows, n_classes), np.uint8)


@step
def check_workspace(workspace: Array, n_rows: int, n_classes: int) -> None:
    if workspace.strides[0] != workspace.itemsize and len(workspace) > 1:
        raise ValueError("the workspace must be contiguous")
    if len(workspace) * workspace.itemsize < workspace_size(n_rows, n_classes):
        raise ValueError(WORKSPACE_TOO_SMALL)


@by_type
def take_weights(free: types.Type, n_rows: types.Type, weights: types.Type) -> Body:
    """Room for the weights of some rows, or `None` where there are no weights."""
    if weights == types.none:
        return lambda free, n_rows, weights: (None, free)
    return lambda free, n_rows, weights: take(free, n_rows, np.float64)


@by_type
def take_labels(free: types.Type, n_rows: types.Type, labels: types.Type) -> Body:
    """Room for some rows' codes or residuals, in one type for each so that what reads them compiles once."""
    kind = np.float64 if isinstance(labels.dtype, types.Float) else np.uint32
    return lambda free, n_rows, labels: take(free, n_rows, kind)
