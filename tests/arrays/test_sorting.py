"""The radix sort, and the buckets that feed it."""

import numpy as np
import pytest

from fastpurity._arrays.bucketing import bucket_of, fit_map
from fastpurity._arrays.sorting import sort_together, stable_order
from fastpurity.kernels.sort.bucket_map import gather_open

from ..zoo import COLUMNS

NATIVE = [name for name in COLUMNS if name != "durations"]


@pytest.mark.parametrize("column", NATIVE)
def test_sort_matches_numpy(column):
    for n in (2, 2049, 40_000, 300_000):
        x = COLUMNS[column](np.random.default_rng(n), n)
        values, rows = sort_together(x, np.arange(n))
        assert np.array_equal(values, np.sort(x), equal_nan=True)
        assert np.array_equal(x[rows], values, equal_nan=True)
        assert np.array_equal(np.sort(rows), np.arange(n))


@pytest.mark.parametrize("sampled", NATIVE)
def test_buckets_are_ordered_whatever_the_sample_was(sampled):
    rng = np.random.default_rng(0)
    probes = np.sort(np.concatenate([COLUMNS[name](rng, 200) for name in ("extremes", "subnormal", "heavy tails")]))
    for size in (1, 2, 3, 5, 500):
        for sample in (COLUMNS[sampled](rng, size), np.array([-1e308, -0.0, 1e308])):
            bucket_map = fit_map(np.sort(sample), 50)
            buckets = bucket_of(probes, bucket_map).astype(int)
            assert (np.diff(buckets) >= 0).all()
            assert buckets.max() < bucket_map.missing <= 53


@pytest.mark.parametrize("n_rows", [5, 3000, 40_000, 300_000])
def test_stable_order_keeps_ties_in_place(n_rows):
    values = np.random.default_rng(n_rows).choice([-0.0, 0.0, -1.5, 1e-300, 2.0], n_rows)
    assert np.array_equal(stable_order(values), values.argsort(kind="stable"))


@pytest.mark.parametrize("column", NATIVE)
def test_gathered_rows_are_those_of_the_open_buckets(column):
    rng = np.random.default_rng(1)
    x, rows = COLUMNS[column](rng, 20_001), np.arange(20_001)
    bucket_map = fit_map(np.sort(x[:500]), 700)
    buckets = bucket_of(x, bucket_map)
    known = np.unique(buckets[buckets < bucket_map.missing])
    for chosen in (known[:0], known[:1], known[-1:], known[[0, -1]], rng.choice(known, 3), known):
        is_open, (values, found) = np.zeros(bucket_map.missing + 1, np.uint8), map(np.empty_like, (x, rows))
        is_open[chosen] = True
        n_found = gather_open(x, rows, None, bucket_map, is_open, values, found, None)
        assert np.array_equal(found[:n_found], rows[is_open[buckets] > 0])
        assert np.array_equal(values[:n_found], x[found[:n_found]])
