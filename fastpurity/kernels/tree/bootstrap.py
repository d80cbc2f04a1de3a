"""A tree's sample of the rows."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..base.checks import checked_row


@kernel
def keep_below(draws: Array, bound: int) -> int:
    """Move the draws that are below `bound` to the front, and return their number."""
    n_kept = 0
    for i in range(len(draws)):
        draws[np.uint64(n_kept)], n_kept = draws[i], n_kept + (draws[i] < bound)
    return n_kept


@kernel
def count_draws(draws: Array, counts: Array) -> None:
    for row in range(len(counts)):
        counts[row] = 0.0
    for i in range(len(draws)):
        counts[checked_row(draws, i, len(counts))] += 1.0
