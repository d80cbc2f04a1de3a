"""Drawing a node's columns at random, as a forest does."""

import numpy as np

from ..._numba.decorators import Array, public_kernel, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..._numba.simd import gather, lane_or, spread
from ..base.checks import require_integers
from ..base.rows import Index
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
def _varying_bits(words: Array, rows: Array, reference: Index) -> Index:
    bits = spread(np.uint32(0), ROW_LANES)
    for start in range(0, len(rows), ROW_LANES):
        bits |= gather(words, rows, start, ROW_LANES) ^ reference
    return lane_or(bits)


@step
def _varies(table: RankedTable, column: int, rows: Array, first_rows: Array, surveyed: Array, free: Array) -> bool:
    """`surveyed` is empty, or holds the bits of each word that vary among the first rows."""
    field = field_of(table, column)
    words, bits = table.words[field.word], field.mask << field.shift
    if len(surveyed):
        varying, start = surveyed[field.word], len(first_rows)
    else:
        varying, start = _varying_bits(words, window(first_rows, 0, ROW_LANES), words[first_rows[0]]), ROW_LANES
    while (start < len(rows)) & (varying & bits == 0):
        more, _ = take_own_rows(free, window(rows, start, 2 * start), table.n_rows)
        varying, start = _varying_bits(words, more, words[first_rows[0]]), 2 * start
    return varying & bits != 0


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
    if not len(rows):
        return 0, len(pool), signed(state)
    first_rows, free = take_own_rows(workspace, window(rows, 0, _SURVEYED_ROWS), table.n_rows)
    is_narrow = len(table.words) <= lesser(signed(n_draws), _SURVEYED_WORDS)  # so that one look answers several draws
    surveyed, free = take(free, len(table.words) * is_narrow, np.uint32)
    for word in range(len(surveyed)):
        surveyed[word] = _varying_bits(table.words[word], first_rows, table.words[word, first_rows[0]])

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
            varies = signed(_varies(table, signed(column), rows, first_rows, surveyed, free))
            target = np.uint64(first + varies * (stop - 1 - first))
            pool[source], pool[target], drawn[np.uint64(n_drawn)] = pool[target], column, column
            first, stop, n_drawn = first + 1 - varies, stop - varies, n_drawn + varies
    return n_drawn, first, state
