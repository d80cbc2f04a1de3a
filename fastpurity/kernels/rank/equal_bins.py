"""Equally filled bins of a sorted column.

`before[i]` is the weight left of entry `i`, and ends with the total. It is empty where every entry weighs 1.
"""

import math

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, window

_TIE = 1e-12  # of the total: edges that are this near to equally good are tied, however the weights were added up


@step
def weight_before(before: Array, position: int) -> float:
    return before[position] if len(before) else float(position)


@step
def position_reaching(before: Array, weight: float) -> int:
    """The first position with at least this weight on its left."""
    if not len(before):
        return math.ceil(weight)
    low, high = 0, len(before)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if before[middle] < weight else (low, middle)
    return low


@kernel
def mark_equal_bins(is_step: Array, before: Array, n_bins: int, is_cut: Array) -> None:
    """Set `is_cut` at each entry that starts a bin, but for the first.

    Each bin ends at the step nearest to an equal share of what is left, so a frequent value uses up only one bin.
    """
    n_entries, n_values = len(is_step), 1
    for i in range(1, n_entries):
        n_values += is_step[np.uint64(i)]
    if n_values <= n_bins:
        for i in range(1, n_entries):
            is_cut[np.uint64(i)] = is_step[np.uint64(i)]
        return
    start, total = 0, weight_before(before, n_entries)
    for n_left in range(n_bins, 1, -1):
        goal = weight_before(before, start) + (total - weight_before(before, start)) / n_left
        above = lesser(greater(position_reaching(before, goal), start + 1), n_entries)
        below = above - 1
        while above < n_entries and not is_step[above]:
            above += 1
        while below > start and not is_step[below]:
            below -= 1
        is_nearer = goal - weight_before(before, below) <= weight_before(before, above) - goal + _TIE * total
        start = below if below > start and (is_nearer or above == n_entries) else above
        if start == n_entries:
            return
        is_cut[start] = True


@kernel
def number_runs(edges: Array, codes: Array) -> None:
    """Like `np.repeat`, which would hold the GIL."""
    for run in range(len(edges) - 1):
        own = window(codes, edges[run], edges[run + 1])
        for i in range(len(own)):
            own[i] = run
