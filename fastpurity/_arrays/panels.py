"""A *panel* is a few coded columns that are counted together, against another panel, into a block."""

import math
import sys
from collections import defaultdict
from typing import NamedTuple, cast

import numpy as np

from .._numba.bit_tiles import TILE, VECTOR_ROWS, VECTOR_WORDS
from .._numba.decorators import Array
from ..kernels.base.sums import new_sums
from ..kernels.count.counters import BYTE_CODES
from ..kernels.pairs.blocks import (
    complete_columns,
    complete_rows,
    count_bit_sets,
    count_codes,
    count_stored,
    pack_bit_sets,
    pack_digits,
)
from .dense import sums_by
from .layout import contiguous
from .threads import blocks, stop_if_abandoned
from .tuning import CALL_ROWS, SMALL

_BIT_LEVELS = 17  # up to here a column's bit sets take at most two bytes a row
_BIT_PAIRS, _WEIGHTED_BIT_PAIRS = 400, 2000  # so many pairs of bit sets cost about as much as one pair of bytes
_MAX_DIGITS = 128
_PAIR_ROWS = 8 * CALL_ROWS  # counted as bytes in one call


class Weighing(NamedTuple):
    """Weights and, unless they span too many, their binary digits as bit sets. Counting those is exact."""

    values: Array
    digits: Array | None = None
    units: Array | None = None


class BitSets(NamedTuple):
    words: Array
    levels: Array  # of the panel, that each set stands for
    rows: Array  # in each of its levels
    weights: Array | None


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
    """Uninitialised, and padded to whole vectors of bits."""
    return np.empty((n_columns, n_rows + -n_rows % VECTOR_ROWS), dtype)


def group_columns(n_levels: Array, width: int) -> list[Array]:
    """Columns that are counted in the same way, about `width` levels to a group. One too wide for bytes is alone."""
    order = n_levels.argsort(kind="stable")
    sizes = n_levels[order]
    is_first = (np.diff(starts_of(sizes)[:-1] // width) > 0) | np.diff(sizes > _BIT_LEVELS) | (sizes[1:] > BYTE_CODES)
    return np.split(order, is_first.nonzero()[0] + 1)


def _new_bit_sets(n_sets: int, n_rows: int) -> Array:
    n_words = -(-n_rows // VECTOR_ROWS) * VECTOR_WORDS | VECTOR_WORDS  # an odd stride spreads over the cache
    room = np.zeros(n_sets * n_words + VECTOR_WORDS, np.uint64)
    skipped = -room.ctypes.data // room.itemsize % VECTOR_WORDS  # so that no vector straddles two cache lines
    return room[skipped : skipped + n_sets * n_words].reshape(n_sets, n_words)


def weighing_of(weights: Array) -> Weighing:
    """Digits that the same rows have are counted once, so a few distinct weights make few bit sets."""
    lowest = 0 if weights.dtype.kind == "i" else math.frexp(weights.min())[1] - sys.float_info.mant_dig
    powers = range(lowest, math.frexp(weights.max())[1])
    if len(powers) > _MAX_DIGITS or lowest < sys.float_info.min_exp:
        return Weighing(weights)
    floats, digit = contiguous(weights.astype(np.float64, copy=False)), _new_bit_sets(1, len(weights))[0]
    units = defaultdict[bytes, float](float)
    for power in powers:
        stop_if_abandoned()
        pack_digits(floats, 2.0**power, digit)
        if digit.any():
            units[digit.tobytes()] += 2.0**power
    digits = np.array([np.frombuffer(each, np.uint64) for each in units])
    return Weighing(weights, digits, np.array(list(units.values())).astype(weights.dtype))


def new_panel(
    codes: Array, columns: Array, n_levels: Array, n_rows: int, weights: Array | None, bit_levels: int = _BIT_LEVELS
) -> Panel:
    starts = starts_of(n_levels)
    if n_levels[-1] > bit_levels:
        return Panel(codes, columns, starts, n_rows, None)
    n_sets = -(-(starts[-1] - len(columns)) // TILE) * TILE
    words, levels, rows = _new_bit_sets(n_sets, n_rows), np.zeros(n_sets, np.uint64), np.empty(starts[-1], np.int64)
    pack_bit_sets(codes, n_rows, columns, starts, words, levels, rows)
    complete_columns(rows[None], starts, np.array([n_rows]))
    if weights is not None:
        weights = np.concatenate(
            [sums_by(codes[j, :n_rows], weights, n) for j, n in zip(columns, n_levels.tolist(), strict=True)]
        )
    return Panel(codes, columns, starts, n_rows, BitSets(words, levels, rows, weights))


def lone_panel(column: Array, n_levels: int, weights: Array | None) -> Panel:
    """For a column that is set against many others, which repays bit sets for any levels that fit in a byte."""
    codes = new_codes(1, len(column), np.uint8 if n_levels <= BYTE_CODES else np.uint16)
    codes[0, : len(column)] = column
    return new_panel(codes, np.zeros(1, np.intp), np.array([n_levels]), len(column), weights, BYTE_CODES)


def _are_bits_quicker(left: BitSets, right: BitSets, n_pairs: int, weighing: Weighing | None) -> bool:
    bit_pairs = len(left.words) * len(right.words)
    if weighing is None:
        return bit_pairs <= _BIT_PAIRS * n_pairs
    return weighing.digits is not None and bit_pairs * len(weighing.digits) <= _WEIGHTED_BIT_PAIRS * n_pairs


def _sizes(bit_sets: BitSets, weighing: Weighing | None) -> Array:
    return bit_sets.rows if weighing is None else cast(Array, bit_sets.weights)


def count_block(left: Panel, right: Panel | SparsePanel, weighing: Weighing | None) -> Array:
    """By the weights that the panels were made with, or by rows. Against a sparse panel, `left` has one column."""
    weights, digits, units = weighing or (None, None, None)
    block, n_rows = new_sums((left.starts[-1], right.starts[-1]), weights), left.n_rows
    n_pairs = len(left.columns) * len(right.columns)
    if isinstance(right, SparsePanel):
        column = left.codes[0, :n_rows]
        count_stored(column, *right, weights, block)
        sizes = _sizes(left.bit_sets, weighing) if left.bit_sets else sums_by(column, weights, len(block))
        complete_columns(block, right.starts, sizes)
    elif left.bit_sets and right.bit_sets and _are_bits_quicker(left.bit_sets, right.bit_sets, n_pairs, weighing):
        sides, n_vectors = (left.bit_sets[:2], right.bit_sets[:2]), left.codes.shape[1] // VECTOR_ROWS
        spare, n_digits = (sides[0][0], 1) if digits is None else (_new_bit_sets(TILE, n_rows), len(digits))
        for span in blocks(n_vectors, CALL_ROWS // VECTOR_ROWS // n_digits):
            count_bit_sets(*sides, digits, units, left is right, span.start, min(span.stop, n_vectors), block, spare)
        complete_columns(block, right.starts, _sizes(left.bit_sets, weighing))
        complete_rows(block, left.starts, _sizes(right.bit_sets, weighing))
    else:
        table = np.empty(min(block.size, len(block) * BYTE_CODES), block.dtype)
        for span in blocks(n_rows, max(_PAIR_ROWS // n_pairs, SMALL)):
            count_codes(left[:3], right[:3], left is right, span.start, min(span.stop, n_rows), weights, block, table)
    return block
