"""Counting a *block*: the tables of some columns against some others, side by side in one matrix.

It has a row for each level of the left columns, and a column for each level of the right ones. On either side, the
levels of column `j` are `starts[j]` to `starts[j + 1]`. Bit sets and stored values leave out each column's level 0,
which follows from the margins. Where a side meets itself, `is_upper` leaves the tables below the diagonal undefined.
"""

import numpy as np
from numba import types

from ..._numba.bit_tiles import TILE, TILE_CELLS, VECTOR_WORDS, count_bits, count_shared
from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import lesser, stack_array, window
from ..._numba.simd import as_bits, load
from ..base.checks import checked_row
from ..base.rows import weight_of
from ..base.sums import add, product
from ..count.choice import count_cells
from ..count.counters import Grid
from ..rank.equal_bins import position_reaching
from ..rank.sparse_columns import SparseColumns, SparseScores

_WORD_ROWS = 64
_CACHED_VECTORS = 64  # of each bit set at a time: a tile stays in the first-level cache, and a side in the second


@kernel
def pack_bit_sets(
    table: Array, n_rows: int, columns: Array, starts: Array, bit_sets: Array, levels: Array, sizes: Array
) -> None:
    """Write a bit set for each level but the first of some rows of `table`, and which level each stands for.

    `sizes` gets the number of rows in each level, but for the first ones.
    """
    at = 0
    for j in range(len(columns)):
        codes = table[columns[j]]
        for row in range(n_rows, len(codes)):
            codes[row] = 0  # which has no bit set
        for code in range(1, starts[j + 1] - starts[j]):
            words, size = bit_sets[at], 0
            for word in range(len(codes) // _WORD_ROWS):
                words[word] = as_bits(load(codes, word * _WORD_ROWS, _WORD_ROWS) == code)
                size += count_bits(words[word])
            levels[at], sizes[starts[j] + code] = starts[j] + code, size
            at += 1


@kernel
def pack_digits(weights: Array, unit: float, bit_set: Array) -> None:
    """The rows whose weight has a 1 for the binary digit that is worth `unit`."""
    scale = 0.5 / unit
    for word in range(-(-len(weights) // _WORD_ROWS)):
        some, bits = window(weights, word * _WORD_ROWS, (word + 1) * _WORD_ROWS), 0
        for i in range(len(some)):
            bits |= (some[i] * scale - np.floor(some[i] * scale) >= 0.5) << i
        bit_set[word] = bits


@by_type
def _weigh(count: types.Type, units: types.Type, digit: types.Type) -> Body:
    if units == types.none:
        return lambda count, units, digit: count
    if isinstance(units.dtype, types.Integer):
        return lambda count, units, digit: count * units[digit]
    return lambda count, units, digit: product(float(count), units[digit])


@step
def _intersect(bit_sets: Array, other: Array, first: int, last: int, out: Array) -> None:
    mask = window(other, first * VECTOR_WORDS, last * VECTOR_WORDS)
    for i in range(TILE):
        words, shared = (
            window(bit_sets[i], first * VECTOR_WORDS, len(other)),
            window(out[i], first * VECTOR_WORDS, len(other)),
        )
        for word in range(len(mask)):
            shared[word] = words[word] & mask[word]


@kernel
def count_bit_sets(
    left: tuple[Array, Array], right: tuple[Array, Array], digits: Array | None, units: Array | None, is_upper: bool,
    start: int, stop: int, block: Array, spare: Array,
) -> None:  # fmt: skip
    """Add the vectors `start` to `stop`. A side is its bit sets, padded to whole tiles, and the level of each.

    A row weighs the `units` of those `digits` that it is in. They need a `spare` tile.
    """
    (left_sets, left_levels), (right_sets, right_levels), tile = left, right, stack_array(TILE_CELLS, np.int64)
    for first in range(start, stop, _CACHED_VECTORS):
        last = lesser(first + _CACHED_VECTORS, stop)
        for a in range(0, len(left_sets), TILE):
            for digit in range(1 if digits is None else len(digits)):
                own = window(left_sets, a, a + TILE)
                if digits is not None:
                    _intersect(own, digits[digit], first, last, spare)
                    own = spare
                for b in range(a * is_upper, len(right_sets), TILE):
                    count_shared(own, window(right_sets, b, b + TILE), first, last, tile)
                    for i in range(TILE):
                        row = block[left_levels[np.uint64(a + i)]]
                        for j in range(TILE):
                            level = right_levels[np.uint64(b + j)]
                            row[level] = add(row[level], _weigh(tile[i * TILE + j], units, digit))


@kernel
def complete_columns(block: Array, right_starts: Array, left_sizes: Array) -> None:
    """Fill in level 0 of each right column."""
    for a in range(len(block)):
        row = block[a]
        for j in range(len(right_starts) - 1):
            rest = left_sizes[a]
            for level in range(right_starts[j] + 1, right_starts[j + 1]):
                rest = add(rest, -row[np.uint64(level)])
            row[np.uint64(right_starts[j])] = rest


@kernel
def complete_rows(block: Array, left_starts: Array, right_sizes: Array) -> None:
    """Fill in level 0 of each left column."""
    for i in range(len(left_starts) - 1):
        first = block[left_starts[i]]
        for level in range(len(first)):
            first[level] = right_sizes[level]
        for a in range(left_starts[i] + 1, left_starts[i + 1]):
            row = block[a]
            for level in range(len(first)):
                first[level] = add(first[level], -row[level])


@step
def _count_table(x: Array, y: Array, grid: Grid, weights: Array | None, counts: Array) -> None:
    for cell in range(len(counts)):
        counts[cell] = 0
    count_cells(x, y, grid, weights, counts)


@kernel
def count_codes(
    left: tuple[Array, Array, Array], right: tuple[Array, Array, Array], is_upper: bool, start: int, stop: int,
    weights: Array | None, block: Array, table: Array,
) -> None:  # fmt: skip
    """Add the rows `start` to `stop`, pair by pair. A side is a matrix of codes, some rows of it, and their starts."""
    (left_codes, left_columns, left_starts), (right_codes, right_columns, right_starts) = left, right
    for i in range(len(left_columns)):
        x, height = window(left_codes[left_columns[i]], start, stop), left_starts[i + 1] - left_starts[i]
        for j in range((i + 1) * is_upper, len(right_columns)):
            y, width = window(right_codes[right_columns[j]], start, stop), right_starts[j + 1] - right_starts[j]
            _count_table(x, y, (0, height, 0, width), window(weights, start, stop), window(table, 0, height * width))
            for a in range(height):
                row = window(block[left_starts[i] + a], right_starts[j], right_starts[j + 1])
                for b in range(width):
                    row[b] = add(row[b], table[np.uint64(a * width + b)])


@kernel
def count_stored(
    left: Array, rows: Array, codes: Array, spans: Array, columns: Array, starts: Array, weights: Array | None,
    block: Array,
) -> None:  # fmt: skip
    """One left column against sparse ones, of which column `j` has its `codes` at `spans[j]` to `spans[j + 1]`."""
    for j in range(len(columns)):
        for i in range(spans[columns[j]], spans[columns[j] + 1]):
            row = checked_row(rows, i, len(left))
            cell = left[row], np.uint64(starts[j] + codes[i])
            block[cell] = add(block[cell], weight_of(weights, row))


@step
def _count_below(cuts: Array, value: float) -> int:
    return position_reaching(cuts, value) if len(cuts) else 0


@kernel
def code_stored(columns: SparseColumns, binned: SparseScores, codes: Array) -> None:
    """Number the levels of the stored values, going round from that of zero."""
    for j in range(len(binned.n_levels)):
        start, n_levels = columns.starts[j], binned.n_levels[j]
        cuts = window(binned.cuts, start, start + binned.n_cuts[j])
        of_zero = _count_below(cuts, 0.0)
        for i in range(start, columns.starts[j + 1]):
            value = columns.stored[i]
            level = lesser(_count_below(cuts, value) if value == value else n_levels, n_levels - 1)
            codes[i] = level - of_zero + n_levels * (level < of_zero)
