"""A *panel* is a few coded columns that are counted together, against another panel, into a block."""

from typing import NamedTuple

import numpy as np

from .._numba.bit_tiles import TILE, VECTOR_WORDS
from .._numba.decorators import Array
from .._numba.vectors import LANES
from ..kernels.base.sums import new_sums
from ..kernels.count.counters import BYTE_CODES
from ..kernels.pairs.blocks import (
    VECTOR_ROWS,
    complete_columns,
    complete_rows,
    count_bit_sets,
    count_codes,
    count_stored,
    pack_bit_sets,
)
from .dense import sums_by
from .threads import blocks
from .tuning import CALL_ROWS, SMALL

# A pair of bit sets costs about a thousandth of counting two columns of bytes, and each takes an eighth of the memory.
_BIT_LEVELS = 17
_LONE_BIT_LEVELS = 64  # of a column that is set against many others
_PAIR_ROWS = 8 * CALL_ROWS  # counted as bytes in one call


class BitSets(NamedTuple):
    words: Array
    levels: Array  # of the panel, that each set stands for
    sizes: Array  # of all its levels


class Panel(NamedTuple):
    codes: Array  # a row for each column of a whole table
    columns: Array
    starts: Array  # of each column's levels
    n_rows: int
    bit_sets: BitSets | None


class SparsePanel(NamedTuple):
    rows: Array
    codes: Array  # of all stored values; the rows that are not stored have code 0
    spans: Array
    columns: Array
    starts: Array


def starts_of(n_levels: Array) -> Array:
    starts = np.zeros(len(n_levels) + 1, np.int64)
    n_levels.cumsum(out=starts[1:])
    return starts


def new_codes(n_columns: int, n_rows: int, dtype: type = np.uint8) -> Array:
    """Padded to whole vectors of bits with code 0, which has no bit set."""
    return np.zeros((n_columns, n_rows + -n_rows % VECTOR_ROWS), dtype)


def group_columns(n_levels: Array, width: int) -> list[Array]:
    """Columns that are counted in the same way, about `width` levels to a group. One too wide for bytes is alone."""
    order = n_levels.argsort(kind="stable")
    sizes = n_levels[order]
    is_first = (np.diff(starts_of(sizes)[:-1] // width) > 0) | np.diff(sizes > _BIT_LEVELS) | (sizes[1:] > BYTE_CODES)
    return np.split(order, is_first.nonzero()[0] + 1)


def _packed(codes: Array, columns: Array, starts: Array, n_rows: int) -> BitSets:
    n_sets = starts[-1] - len(columns)
    n_sets, n_words = (
        n_sets + -n_sets % TILE,
        codes.shape[1] // LANES | VECTOR_WORDS,
    )  # an odd stride spreads over the cache
    room = np.zeros(n_sets * n_words + VECTOR_WORDS, np.uint64)
    skipped = -room.ctypes.data // room.itemsize % VECTOR_WORDS  # so that no vector straddles two cache lines
    words = room[skipped : skipped + n_sets * n_words].reshape(n_sets, n_words)
    bit_sets = BitSets(words, np.zeros(n_sets, np.uint64), np.empty(starts[-1], np.int64))
    pack_bit_sets(codes, columns, starts, *bit_sets)
    complete_columns(bit_sets.sizes[None], starts, np.array([n_rows]))
    return bit_sets


def new_panel(
    codes: Array, columns: Array, n_levels: Array, n_rows: int, is_weighted: bool, bit_levels: int = _BIT_LEVELS
) -> Panel:
    starts, has_bits = starts_of(n_levels), not is_weighted and n_levels[-1] <= bit_levels
    return Panel(codes, columns, starts, n_rows, _packed(codes, columns, starts, n_rows) if has_bits else None)


def lone_panel(column: Array, n_levels: int, is_weighted: bool) -> Panel:
    codes = new_codes(1, len(column), np.uint8 if n_levels <= BYTE_CODES else np.uint16)
    codes[0, : len(column)] = column
    return new_panel(codes, np.zeros(1, np.intp), np.array([n_levels]), len(column), is_weighted, _LONE_BIT_LEVELS)


def count_block(left: Panel, right: Panel | SparsePanel, weights: Array | None) -> Array:
    """Against a sparse panel, `left` has one column. Panels with bit sets take no weights."""
    block, n_rows = new_sums((left.starts[-1], right.starts[-1]), weights), left.n_rows
    if isinstance(right, SparsePanel):
        column = left.codes[0, :n_rows]
        count_stored(column, *right, weights, block)
        sizes = left.bit_sets.sizes if left.bit_sets else sums_by(column, weights, len(block))
        complete_columns(block, right.starts, sizes)
    elif left.bit_sets and right.bit_sets:
        n_vectors = left.codes.shape[1] // VECTOR_ROWS
        for span in blocks(n_vectors, CALL_ROWS // VECTOR_ROWS):
            stop = min(span.stop, n_vectors)
            count_bit_sets(*left.bit_sets[:2], *right.bit_sets[:2], left is right, span.start, stop, block)
        complete_columns(block, right.starts, left.bit_sets.sizes)
        complete_rows(block, left.starts, right.bit_sets.sizes)
    else:
        table = np.empty(min(block.size, len(block) * BYTE_CODES), block.dtype)
        for span in blocks(n_rows, max(_PAIR_ROWS // (len(left.columns) * len(right.columns)), SMALL)):
            count_codes(left[:3], right[:3], left is right, span.start, min(span.stop, n_rows), weights, block, table)
    return block
