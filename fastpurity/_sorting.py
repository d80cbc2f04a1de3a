"""Sorting rows by a column, on all cores, the missing last."""

from typing import Any

import numpy as np

from ._arrays import Array, plain
from ._threads import available, over_rows, run
from .kernels.ordering import gather, pack
from .kernels.values import count_steps, survey

_ARGSORT_ROWS = 1 << 13
_THREAD_ROWS = 1 << 16


def _sort_in_place(keys: Array) -> None:
    pieces = [keys]
    while len(pieces) < available() and len(pieces[0]) >= _THREAD_ROWS:
        run(lambda piece: piece.partition(len(piece) // 2), pieces)
        pieces = [half for piece in pieces for half in (piece[: len(piece) // 2], piece[len(piece) // 2 :])]
    run(np.ndarray.sort, pieces)


def sorted_copy(keys: Array) -> Array:
    keys = keys.copy()
    _sort_in_place(keys)
    return keys


def _is_sorted(values: Array) -> bool:
    return not any(over_rows(lambda rows: count_steps(values[rows.start : rows.stop + 1])[1], len(values)))


def _take(source: Array, packed: Array, row_mask: int) -> Array:
    words = plain(source).view(f"u{source.itemsize}")
    out = np.empty(len(packed), words.dtype)
    over_rows(lambda rows: gather(words, packed[rows], row_mask, out[rows]), len(packed), _THREAD_ROWS)
    return out.view(source.dtype)


def _finish_ties(packed: Array, row_bits: int, values: Array) -> None:
    """Order the rows that the leading bits of their keys left out of order."""
    prefixes = packed[np.flatnonzero(values[1:] < values[:-1])].view(np.uint64) >> row_bits
    lowest = prefixes[np.diff(prefixes, prepend=prefixes[0] + 1) != 0] << row_bits
    starts = packed.view(np.uint64).searchsorted(lowest)
    lengths = packed.view(np.uint64).searchsorted(lowest | ((1 << row_bits) - 1), "right") - starts
    tied = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    order = tied[values[tied].argsort()]
    packed[tied], values[tied] = packed[order], values[order]


def sort_together(values: Array, *companions: Array | None) -> list[Any]:
    """`values` in ascending order, and each companion in the same order. Sorted input comes back as it is."""
    if _is_sorted(values[:64]) and _is_sorted(values):
        return [values, *companions]
    if len(values) <= _ARGSORT_ROWS:
        order = values.argsort()
        return [None if array is None else array[order] for array in (values, *companions)]

    lows, highs, _ = zip(*over_rows(lambda rows: survey(values[rows]), len(values)), strict=True)
    row_bits = len(values).bit_length()
    dropped_bits = max(0, (max(highs) - min(lows)).bit_length() + row_bits - 63)  # one bit puts the missing last
    packed = np.empty(len(values), np.uint64)
    over_rows(lambda rows: pack(values[rows], rows.start, min(lows), dropped_bits, row_bits, packed[rows]), len(values))
    _sort_in_place(packed)

    packed, row_mask = packed.view(np.int64), (1 << row_bits) - 1
    values = _take(values, packed, row_mask)
    if dropped_bits and not _is_sorted(values):
        _finish_ties(packed, row_bits, values)
    return [values, *(None if array is None else _take(array, packed, row_mask) for array in companions)]


def count_known(values: Array) -> int:
    """How many of the sorted values are not missing."""
    return len(values) if values[-1] == values[-1] else int(values.searchsorted(values[-1]))
