"""Drawing a node's columns at random, as a forest does."""

import numpy as np

from ..._numba.decorators import Array, public_kernel, step
from ..._numba.intrinsics import greater, lesser, signed
from ..._numba.simd import count_true, gather
from ..base.checks import require_integers
from ..base.workspace import check_workspace
from .own_rows import ROW_LANES, take_own_rows
from .table import RankedTable, field_of

_STATE_BITS = (1 << 32) - 1


@step
def _next_state(state: int) -> int:
    """Marsaglia's 32-bit xorshift, which would stay at 0."""
    state = greater(state & _STATE_BITS, 1)
    state ^= state << 13 & _STATE_BITS
    state ^= state >> 17
    return state ^ state << 5 & _STATE_BITS


@step
def _is_constant(table: RankedTable, column: int, rows: Array) -> bool:
    field = field_of(table, column)
    words, bits = table.words[field.word], field.mask << field.shift
    for start in range(0, len(rows), ROW_LANES):
        if count_true((gather(words, rows, start, ROW_LANES) ^ words[rows[0]]) & bits != 0):
            return False
    return True


@public_kernel
def draw_columns(
    table: RankedTable, rows: Array, pool: Array, n_constant: int, n_draws: int, state: int, drawn: Array,
    workspace: Array,
) -> tuple[int, int, int]:  # fmt: skip
    """Draw columns for a node without replacement, and keep those that vary in it.

    Constant columns count as draws, but drawing goes on until one varies or none is left. The draws are those of
    scikit-learn's trees.

    Parameters
    ----------
    table : RankedTable
        From `prepare_table`.
    rows : ndarray of int
        The node's row numbers, contiguous.
    pool : ndarray of int
        The columns to draw from. It is reordered, with the constant ones in front.
    n_constant : int
        How many at the front of `pool` are known to be constant. A tree that grows depth first passes what the node's
        parent got; 0 is always right.
    n_draws : int
        The number of draws: a forest's `max_features`.
    state : int
        A seed of 32 bits, or what the last call returned.
    drawn : ndarray of int
        Receives the columns that vary. It has room for `n_draws`.
    workspace : ndarray
        From `make_workspace`.

    Returns
    -------
    n_drawn, n_constant, state : int
        How many columns were written, and what to pass on.
    """
    require_integers(pool)
    require_integers(drawn)
    if not (0 <= n_constant <= len(pool) <= _STATE_BITS and n_draws >= 1 and len(drawn) >= lesser(len(pool), n_draws)):
        raise ValueError("n_constant must be within the pool, n_draws at least 1, and drawn have room for the draws")
    check_workspace(workspace, len(rows), 0)
    rows, _ = take_own_rows(workspace, rows, table.n_rows)
    first = unseen = signed(n_constant)  # known ones need no look, so they are only counted off
    stop, n_drawn, state = len(pool), 0, signed(state)  # pool[first:stop] are the others that can still be drawn
    while first < stop and (n_drawn + first - unseen < n_draws or not n_drawn):
        state = _next_state(state)
        offset = signed(np.uint32(state & _STATE_BITS >> 1) % np.uint32(unseen + stop - first))
        if offset < unseen:
            unseen -= 1
            continue
        place = np.uint64(first + offset - unseen)
        column = pool[place]
        is_constant = _is_constant(table, signed(column), rows)
        target = np.uint64(first if is_constant else stop - 1)
        pool[place], pool[target], drawn[np.uint64(n_drawn)] = pool[target], column, column
        first, stop, n_drawn = first + is_constant, stop - (not is_constant), n_drawn + (not is_constant)
    return n_drawn, first, state
