"""The bins of a short list of entries, for kernels that work through many columns in one call."""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import take
from ..base.rows import weight_of
from .equal_bins import mark_equal_bins
from .mdl import Lump, find_cuts, start_cuts
from .prefix_tree import Entries


class Binning(NamedTuple):
    uses_mdl: bool
    n_equal: int  # equally filled bins for a column that is still uncut


@step
def mark_by_mdl(entries: Entries, lump: Lump, n_classes: int, code_of: Array, is_cut: Array, free: Array) -> None:
    """`find_cuts`, to its end."""
    pending, free = take(free, (len(entries.is_step) // 2 + 1, 3), np.int64)
    n_pending = start_cuts(pending, len(entries.is_step), n_classes)
    while n_pending:
        n_pending = find_cuts(entries, lump, None, pending, n_pending, code_of, is_cut, free)


@step
def mark_if_uncut(entries: Entries, n_equal: int, is_cut: Array, free: Array) -> None:
    if n_equal < 2:
        return
    before, _ = take(free, len(entries.is_step) + 1, np.float64)
    before[0], has_cuts = 0.0, False
    for i in range(len(entries.is_step)):
        before[i + 1], has_cuts = before[i] + weight_of(entries.weights, i), has_cuts | is_cut[i]
    if not has_cuts:
        mark_equal_bins(entries.is_step, before, n_equal, is_cut)
