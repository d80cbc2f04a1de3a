"""The radix sort, and the buckets that feed it."""

import numpy as np
import pytest

from fastpurity._arrays.bucketing import bucket_of, fit_map
from fastpurity._arrays.sorting import sort_together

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
            bucket_map = fit_map(sample, 50)
            buckets = bucket_of(probes, bucket_map).astype(int)
            assert (np.diff(buckets) >= 0).all()
            assert buckets.max() < bucket_map.missing <= 53
