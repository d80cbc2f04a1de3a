"""Public kernels that rearrange row numbers."""

from typing import Any

import numpy as np

from ._jit import Array, public_kernel
from ._machine import array_at, signed, window
from .checks import check_workspace, checked_row, require_integers
from .ordering import radix_sort, spare_length
from .values import order_key
from .workspace import bounds_of, claim


@public_kernel
def sort_rows(x: Array, rows: Array, workspace: Array) -> None:
    """Reorder `rows` in place so that `x[rows]` ascends, with the missing last. Equal values keep their order."""
    require_integers(rows)
    check_workspace(workspace, len(rows), 0)
    n_spare = spare_length(len(rows))
    items = array_at(claim(bounds_of(workspace), 16 * (len(rows) + n_spare))[0], (len(rows) + n_spare, 2), np.int64)
    spare = window(items, len(rows), len(items))
    n_known = n_missing = 0
    for position in range(len(rows)):
        row = checked_row(rows, position, len(x))
        if x[row] == x[row]:
            items[n_known, 0], items[n_known, 1] = order_key(x[row]), row
            n_known += 1
        else:
            spare[n_missing, 1] = row
            n_missing += 1
    for i in range(n_missing):  # kept out of the sort, where their key would stretch the range
        items[n_known + i, 1] = spare[i, 1]
    radix_sort(window(items, 0, n_known), spare)
    for position in range(len(rows)):
        rows[position] = items[position, 1]


@public_kernel
def mark_left(x: Array, rows: Array, threshold: Any, missing_left: bool, goes_left: Array) -> None:
    """Set the boolean `goes_left[row]` for each of `rows`."""
    require_integers(rows)
    if len(goes_left) != len(x):
        raise ValueError("goes_left and the feature differ in length")
    for position in range(len(rows)):
        row = checked_row(rows, position, len(x))
        goes_left[row] = x[row] <= threshold if x[row] == x[row] else missing_left


@public_kernel
def partition(rows: Array, goes_left: Array, workspace: Array) -> int:
    """Move the rows that go left to the front, in place, and return their number. Each side keeps its order."""
    require_integers(rows)
    check_workspace(workspace, len(rows), 0)
    right = array_at(claim(bounds_of(workspace), 8 * len(rows))[0], (len(rows),), rows)
    n_left = np.uint64(0)
    for position in range(len(rows)):
        row = checked_row(rows, position, len(goes_left))
        rows[n_left] = right[np.uint64(position) - n_left] = row  # writing both sides avoids a branch
        n_left += np.uint64(goes_left[row] != 0)
    rest = rows[n_left:]
    for i in range(len(rest)):
        rest[i] = right[i]
    return signed(n_left)
