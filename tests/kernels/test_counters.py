"""Each counter by itself, since a call through the API reaches only those that suit this processor."""

import ctypes
import math
import mmap
import sys

import numpy as np
import pytest

from fastpurity._numba.decorators import kernel
from fastpurity.kernels.base.sums import SUM, rounded_sums
from fastpurity.kernels.count.cells import list_cells
from fastpurity.kernels.count.counters import BIT_CELLS, FEW_CELLS, count_bitwise, count_few, count_some
from fastpurity.kernels.count.weighers import FEW_WEIGHED, weigh_few, weigh_some
from fastpurity.kernels.encode.transpose import copy_columns
from fastpurity.kernels.split.nodes import Histogram

LENGTHS = [1, 127, 511, 512, 513, 640, 1023, 8192, 20_001]


@pytest.mark.parametrize(
    ("count", "most_cells"), [(count_few, FEW_CELLS), (count_bitwise, BIT_CELLS), (count_some, 2048)]
)
def test_counters_stop_before_a_stray_and_miss_no_row(count, most_cells):
    rng = np.random.default_rng(0)
    for n_rows in LENGTHS:
        for n_levels, n_classes in [(1, 1), (1, 7), (3, 3), (2, most_cells // 2), (1, most_cells - 1)]:
            x, y = rng.integers(-5, n_levels - 5, n_rows), rng.integers(9, n_classes + 9, n_rows)
            for stray in (n_rows, rng.integers(n_rows)):
                y[stray : stray + 1] += 256 * most_cells  # which narrowing would bring back into the table
                counts = np.zeros(n_levels * n_classes, np.int64)
                done = count(x, y, (-5, n_levels, 9, n_classes), counts)
                assert done == stray
                assert np.array_equal(counts, np.bincount(((x + 5) * n_classes + y - 9)[:done], minlength=len(counts)))


WEIGHTS = {
    "ordinary": lambda rng, n: rng.exponential(size=n),
    "with zeros": lambda rng, n: rng.random(n) * rng.choice([0.0, -0.0, 1.0], n),
    "all zero": lambda rng, n: np.zeros(n),
    "just within a block's range": lambda rng, n: rng.uniform(1, 2, n) * rng.choice([1, 2.0**28], n),
    "just past it": lambda rng, n: rng.uniform(1, 2, n) * rng.choice([1, 2.0**29], n),
    "past it in one block": lambda rng, n: rng.random(n) * np.where(np.arange(n) == 9000, 1e20, 1),
    "subnormal": lambda rng, n: rng.random(n) * 1e-310,
    "huge": lambda rng, n: rng.random(n) * 1e303,
}


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize(
    ("weigh", "n_classes"), [(weigh_few, FEW_WEIGHED), *((weigh_some, n) for n in (1, 33, 512, 513))]
)
def test_sums_of_weights_are_rounded_once(weigh, n_classes, kind):
    rng = np.random.default_rng(1)
    for n_rows in LENGTHS:
        y, weights = rng.integers(0, n_classes, n_rows), WEIGHTS[kind](rng, n_rows)
        for stray in (n_rows, rng.integers(n_rows)):
            y[stray : stray + 1], sums = -1, np.zeros(n_classes, SUM)
            assert weigh(None, y, (0, 1, 0, n_classes), weights, sums) == stray
            assert rounded_sums(sums).tolist() == [math.fsum(weights[:stray][y[:stray] == c]) for c in range(n_classes)]


@pytest.mark.parametrize("shape", [(1, 1), (3000, 1), (1, 3000), (700, 49), (49, 1031)])
def test_listed_cells(shape):
    table = np.random.default_rng(2).poisson(0.7, shape)
    levels, classes, counts = np.empty((3, table.size), np.int64)
    n_cells = list_cells(table.ravel(), shape[1], levels, classes, counts)
    assert np.array_equal([levels[:n_cells], classes[:n_cells], counts[:n_cells]], [*table.nonzero(), table[table > 0]])
    assert list_cells(table.ravel(), shape[1], levels, classes, counts[: n_cells // 2]) == n_cells // 2


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_copied_columns(dtype):
    rng = np.random.default_rng(3)
    for n_rows, width in [(1, 2), (9, 70), (80, 2), (300, 3), (601, 9), (530, 67)]:
        table = rng.integers(0, np.iinfo(dtype).max, (n_rows, width), dtype)
        for first, top in [(0, 0), (width // 2, n_rows // 3)]:
            columns = np.zeros((width - first, n_rows + 5), dtype)
            copy_columns(table, first, top, n_rows, columns, 5)
            assert np.array_equal(columns[:, top + 5 :], table[top:, first:].T)
            assert not columns[:, : top + 5].any()


def test_read_only_arrays_share_the_code_of_writable_ones():
    @kernel
    def first_of(values, histogram):
        return values[0] + histogram.sizes[0]

    writable, frozen = np.array([1]), np.frombuffer(np.int64(10).tobytes(), np.int64)
    pairs = [(frozen, frozen), (writable, frozen), (frozen, writable), (writable, writable)] * 2
    assert [first_of(values, Histogram(sizes, sizes, sizes)) for values, sizes in pairs] == [20, 11, 11, 2] * 2
    assert len(first_of.signatures) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_a_table_is_not_read_past_its_ends():
    pages = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.uint8).reshape(3, -1)
    for page in pages[::2]:
        assert not ctypes.CDLL(None).mprotect(ctypes.c_void_p(page.ctypes.data), mmap.PAGESIZE, 0)
    pages[1] = np.arange(mmap.PAGESIZE)
    for n_rows, width in [(1, 2), (1, 9), (9, 3), (40, 2), (33, 65), (300, 9)]:
        for memory in (pages[1, : n_rows * width], pages[1, -n_rows * width :]):
            table = memory.reshape(n_rows, width)[:: -1 if n_rows == 1 else 1]  # NumPy calls either contiguous
            copy_columns(table, 0, 0, n_rows, columns := np.empty((width, n_rows), np.uint8), 0)
            assert np.array_equal(columns, table.T)
