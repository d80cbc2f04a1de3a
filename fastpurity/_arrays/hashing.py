"""Codes for byte strings, on all cores: each thread hashes its rows, and their tables are then merged."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .._numba.decorators import Array
from ..kernels.encode.hash_table import (
    CACHED_SLOTS,
    EMPTY,
    ENTRY_WORDS,
    NULL,
    FixedWidth,
    Listed,
    Strings,
    factorize,
    fill_slots,
)
from ..kernels.encode.small_codes import recode
from .threads import blocks, cut, interruptible, run, threads_for
from .tuning import CALL_ROWS, HEAVY_THREAD_ROWS

_SEEDS = np.frombuffer(os.urandom(24), np.uint64) | np.uint64(1)
_PRIMER_ROWS = 1 << 10
_CALL_ROWS = CALL_ROWS >> 4  # hashing many distinct strings is that much slower than counting


class Chunk(NamedTuple):
    source: Strings
    n_rows: int
    owner: object  # of the memory that `source` and `validity` point into, which helpers may read after Ctrl-C
    validity: tuple[int, int] = (0, 0)


class _Dictionary:
    def __init__(self, entries: Array) -> None:
        self._hold(entries, max(2 * len(entries), 256))

    def _hold(self, entries: Array, capacity: int) -> None:
        self._entries, self._n_entries = np.empty((capacity, ENTRY_WORDS), np.uint64), len(entries)
        self._entries[: len(entries)] = entries
        sparseness = 8 if 8 * capacity <= CACHED_SLOTS else 2  # small tables can afford to make collisions rare
        self._slots = np.full(1 << (sparseness * capacity - 1).bit_length(), EMPTY, np.int32)
        fill_slots(self.entries, self._slots)

    @property
    def entries(self) -> Array:
        return self._entries[: self._n_entries]

    def code(self, chunk: Chunk, start: int, codes: Array) -> None:
        while len(codes):
            done, self._n_entries = factorize(
                chunk.source, chunk.validity, start, _SEEDS, self._slots, self._entries, self._n_entries, codes
            )
            start, codes = start + done, codes[done:]
            if self._n_entries == len(self._entries) and len(codes):
                interruptible(partial(self._hold, self._entries, 4 * self._n_entries), self._n_entries)


def hash_chunks(chunks: Sequence[Chunk]) -> tuple[Array, Array]:
    """An int32 code for each row, or NULL, and the distinct strings' entries in order of first appearance."""
    starts = [0, *accumulate(chunk.n_rows for chunk in chunks)]
    codes = np.empty(starts[-1], np.int32)

    def code_rows(rows: slice, known: Array) -> _Dictionary:
        dictionary = _Dictionary(known)
        for chunk, start in zip(chunks, starts, strict=False):
            first, last = max(rows.start, start), min(rows.stop, start + chunk.n_rows)
            for block in blocks(last - first, _CALL_ROWS):
                dictionary.code(chunk, first - start + block.start, codes[first:last][block])
        return dictionary

    parts = cut(len(codes), threads_for(len(codes), HEAVY_THREAD_ROWS))
    known = np.empty((0, ENTRY_WORDS), np.uint64)
    if len(parts) > 1:  # threads that start from the same first entries seldom need their codes translated
        known = code_rows(slice(0, _PRIMER_ROWS), known).entries
    merged, *others = run(lambda rows: code_rows(rows, known), parts)
    for rows, other in zip(parts[1:], others, strict=True):
        if len(other.entries) > len(known):
            mapping = np.full(len(other.entries) + 1, NULL, np.int32)
            merged.code(Chunk(Listed(other.entries), len(other.entries), chunks), 0, mapping[1:])
            recode(codes[rows], NULL, mapping, codes[rows])
    return codes, merged.entries


def hash_items(array: Array) -> tuple[Array, Array]:
    """`hash_chunks` for the items of a NumPy vector of any stride."""
    address, stride = array.ctypes.data, array.strides[0]
    end = address + max(stride * (len(array) - 1), 0) + array.itemsize
    return hash_chunks([Chunk(FixedWidth(address, stride, array.itemsize, end), len(array), array)])
