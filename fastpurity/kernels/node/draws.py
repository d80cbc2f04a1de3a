"""Drawing a node's columns at random, as a forest does."""

import numpy as np

from ..._numba.decorators import Array, public_kernel, step
from ..._numba.intrinsics import greater, lesser, signed, stack_array, window
from ..._numba.simd import Vector, count_true, gather, lane_or, spread
from ..base.checks import require_integers
from ..base.workspace import check_workspace
from .own_rows import ROW_LANES, take_own_rows
from .table import RankedTable, field_of

_SURVEYED_WORDS, _SURVEYED_ROWS = 16, 64
_STATE_BITS = (1 << 32) - 1


@step
def _next_state(state: int) -> int:
    """Marsaglia's 32-bit xorshift, which would stay at 0."""
    state = greater(state & _STATE_BITS, 1)
    state ^= state << 13 & _STATE_BITS
    state ^= state >> 17
    return state ^ state << 5 & _STATE_BITS


@step
def _differences(words: Array, rows: Array, start: int) -> Vector:
    return gather(words, rows, start, ROW_LANES) ^ words[rows[0]]


@step
def _survey(table: RankedTable, rows: Array, varying: Array) -> None:
    """Note the bits of each word that vary, which answers for all its columns at once."""
    for word in range(len(table.words)):
        bits = spread(np.uint32(0), ROW_LANES)
        for start in range(0, len(rows), ROW_LANES):
            bits |= _differences(table.words[word], rows, start)
        varying[word] = lane_or(bits)


@step
def _varies(table: RankedTable, column: int, rows: Array, n_surveyed: int, varying: Array) -> bool:
    field = field_of(table, column)
    bits, start = field.mask << field.shift, n_surveyed
    varies = n_surveyed > 0 and varying[field.word] & bits != 0
    while (start < len(rows)) & (not varies):
        varies, start = (
            count_true(_differences(table.words[field.word], rows, start) & bits != 0) > 0,
            start + ROW_LANES,
        )
    return varies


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
        Receives the columns that vary. It has room for `n_draws`, of 32 bits or more.
    workspace : ndarray
        From `make_workspace`.

    Returns
    -------
    n_drawn, n_constant, state : int
        How many columns were written, and what to pass on.
    """
    require_integers(pool)
    require_integers(drawn)
    if not (
        0 <= n_constant <= len(pool) <= _STATE_BITS >> 1 and n_draws >= 1 and len(drawn) >= lesser(len(pool), n_draws)
    ):
        raise ValueError("n_constant must be within the pool, n_draws at least 1, and drawn have room for the draws")
    if drawn.itemsize < 4:
        raise ValueError("drawn must hold integers of at least 32 bits")
    check_workspace(workspace, len(rows), 0)
    rows, _ = take_own_rows(workspace, rows, table.n_rows)
    varying, n_surveyed = stack_array(_SURVEYED_WORDS, np.uint32), 0
    if len(table.words) <= lesser(signed(n_draws), _SURVEYED_WORDS):
        n_surveyed = lesser(len(rows), _SURVEYED_ROWS)
        _survey(table, window(rows, 0, n_surveyed), varying)
    first, stop, state = signed(n_constant), len(pool), signed(state)  # pool[first:stop] are the unknown ones
    n_known, n_unknown, n_taken, n_drawn = first, stop - first, 0, 0
    while n_unknown and not n_drawn:
        n_places = 0  # Known columns are only counted off. Listing the others first avoids a branch at each draw.
        while (n_unknown > 0) & ((n_taken < n_draws) | (n_places == 0)):
            state = _next_state(state)
            place = signed(np.uint32(state & _STATE_BITS >> 1) % np.uint32(len(pool) - n_taken)) - n_known
            drawn[np.uint64(n_places)], is_new, n_taken = place, signed(place >= 0), n_taken + 1
            n_places, n_known, n_unknown = n_places + is_new, n_known - 1 + is_new, n_unknown - is_new
        for i in range(n_places):
            source = np.uint64(first + signed(drawn[i]))
            column = pool[source]
            varies = signed(_varies(table, signed(column), rows, n_surveyed, varying))
            target = np.uint64(first + varies * (stop - 1 - first))
            pool[source], pool[target], drawn[np.uint64(n_drawn)] = pool[target], column, column
            first, stop, n_drawn = first + 1 - varies, stop - varies, n_drawn + varies
    return n_drawn, first, state
