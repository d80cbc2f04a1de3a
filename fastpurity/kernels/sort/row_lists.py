"""Public kernels that rearrange row numbers."""

import numpy as np

from ..._numba.decorators import Array, public_kernel
from ..._numba.intrinsics import signed, take, window
from ..._numba.keys import order_key
from ..base.checks import checked_row, require_integers
from ..base.values import Value
from ..base.workspace import check_workspace
from .radix import KEY, ROW, radix_sort, spare_length


@public_kernel
def sort_rows(x: Array, rows: Array, workspace: Array) -> None:
    """Reorder `rows` in place so that `x[rows]` ascends, with the missing last. Equal values keep their order.

    Parameters
    ----------
    x : ndarray
        The feature: floats, integers, booleans or dates. NaN and NaT are missing.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    workspace : ndarray
        From `make_workspace`.
    """
    require_integers(rows)
    check_workspace(workspace, len(rows), 0)
    items, free = take(workspace, (len(rows), 2), np.int64)
    spare, free = take(free, (spare_length(len(rows)), 2), np.int64)
    n_known = n_missing = 0
    for position in range(len(rows)):
        row = checked_row(rows, position, len(x))
        if x[row] == x[row]:
            items[n_known, KEY], items[n_known, ROW] = order_key(x[row]), row
            n_known += 1
        else:
            spare[n_missing, ROW] = row
            n_missing += 1
    for i in range(n_missing):  # kept out of the sort, where their key would stretch the range
        items[n_known + i, ROW] = spare[i, ROW]
    radix_sort(window(items, 0, n_known), spare)
    for position in range(len(rows)):
        rows[position] = items[position, ROW]


@public_kernel
def mark_left(x: Array, rows: Array, threshold: Value, missing_left: bool, goes_left: Array) -> None:
    """Record which of a node's rows go left.

    Parameters
    ----------
    x : ndarray
        The feature: floats, integers, booleans or dates. NaN and NaT are missing.
    rows : ndarray of int
        The node's row numbers, which may repeat.
    threshold : scalar
        `x <= threshold` goes left.
    missing_left : bool
        Whether missing values do.
    goes_left : ndarray of bool
        As long as `x`. It is set at each of `rows`.
    """
    require_integers(rows)
    if len(goes_left) != len(x):
        raise ValueError("goes_left and the feature differ in length")
    for position in range(len(rows)):
        row = checked_row(rows, position, len(x))
        goes_left[row] = x[row] <= threshold if x[row] == x[row] else missing_left


@public_kernel
def partition(rows: Array, goes_left: Array, workspace: Array) -> int:
    """Move the rows that go left to the front, in place. Each side keeps its order.

    Parameters
    ----------
    rows : ndarray of int
        The node's row numbers, which may repeat.
    goes_left : ndarray of bool
        From `mark_left`.
    workspace : ndarray
        From `make_workspace`.

    Returns
    -------
    int
        How many go left.
    """
    require_integers(rows)
    check_workspace(workspace, len(rows), 0)
    right, _ = take(workspace, len(rows), rows)
    n_left = np.uint64(0)
    for position in range(len(rows)):
        row = checked_row(rows, position, len(goes_left))
        rows[n_left] = right[np.uint64(position) - n_left] = row  # writing both sides avoids a branch
        n_left += np.uint64(goes_left[row] != 0)
    rest = rows[n_left:]
    for i in range(len(rest)):
        rest[i] = right[i]
    return signed(n_left)
