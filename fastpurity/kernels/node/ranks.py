"""One column's ranks in a node. Columns that share a word of the table are fetched once."""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import address_of, lesser, prefetch, signed, take
from ..._numba.simd import gather, lane_max, lane_min, load, spread, store, where
from .own_rows import ROW_LANES
from .table import RankedTable, field_of, value_at

_KEPT_WORDS = 8


class Fetched(NamedTuple):
    rows: Array
    words: Array  # slots x rows. The table's first words have a slot each, and all others share the last
    held: Array  # the word in each slot


@step
def take_fetched(free: Array, rows: Array) -> tuple[Fetched, Array]:
    words, free = take(free, (_KEPT_WORDS, len(rows)), np.uint32)
    held, free = take(free, _KEPT_WORDS, np.int64)
    store(held, 0, spread(-1, _KEPT_WORDS))
    return Fetched(rows, words, held), free


@step
def read_keys(table: RankedTable, column: int, fetched: Fetched, keys: Array) -> tuple[int, int]:
    """Returns the lowest and the highest."""
    field, rows = field_of(table, column), fetched.rows
    word, shift, mask = field.word, field.shift, field.mask
    slot = np.uint64(lesser(word, _KEPT_WORDS - 1))
    words, source = fetched.words[slot], table.words[word]
    if fetched.held[slot] != word:
        fetched.held[slot] = word
        for start in range(0, len(rows), ROW_LANES):
            store(words, start, gather(source, rows, start, ROW_LANES))
    lows, highs = spread(mask, ROW_LANES), spread(np.uint32(0), ROW_LANES)
    for start in range(0, len(rows), ROW_LANES):
        ranks = load(words, start, ROW_LANES) >> shift & mask
        store(keys, start, ranks)
        lows, highs = where(ranks < lows, ranks, lows), where(ranks > highs, ranks, highs)
    return signed(lane_min(lows)), signed(lane_max(highs))


@step
def prefetch_keys(table: RankedTable, column: int, rows: Array) -> None:
    words = table.words[field_of(table, column).word]
    for i in range(len(rows)):
        prefetch(address_of(words) + signed(rows[i]) * 4)


@step
def values_around(
    table: RankedTable, column: int, keys: Array, rows: Array, cut: int, is_shifted: bool
) -> tuple[float, float]:
    """The values on either side of the cut. Where the missing rows were put first, all other keys `is_shifted` by 1."""
    nearest_below, nearest_above = spread(np.uint32(0), ROW_LANES), spread(np.uint32(-1), ROW_LANES)
    for start in range(0, len(rows), ROW_LANES):
        ranks = load(keys, start, ROW_LANES)
        nearest_below = where((ranks < cut) & (ranks > nearest_below), ranks, nearest_below)
        nearest_above = where((ranks >= cut) & (ranks < nearest_above), ranks, nearest_above)
    low, high = signed(lane_max(nearest_below)), signed(lane_min(nearest_above))
    field = field_of(table, column)
    if field.n_levels:
        low, high = field.n_ranks if low < is_shifted else low - is_shifted, high - is_shifted
        return table.levels[np.uint64(field.first_level + low)], table.levels[np.uint64(field.first_level + high)]
    below = above = spread(np.uint32(0), ROW_LANES)
    for start in range(0, len(rows), ROW_LANES):
        ranks, numbers = load(keys, start, ROW_LANES), load(rows, start, ROW_LANES)
        below, above = where(ranks == low, numbers, below), where(ranks == high, numbers, above)
    return value_at(table, signed(lane_max(below)), column), value_at(table, signed(lane_max(above)), column)
