"""MDL on long columns, against cutting with `best_split` again and again; and equally filled bins."""

import math

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import fastpurity as fp

from ..zoo import COLUMNS


def is_worthwhile(split, weights):
    counts = split.left_counts + split.right_counts, split.left_counts, split.right_counts
    whole, *sides = (np.count_nonzero(each) * fp.entropy_from_counts(each) for each in counts)
    n = weights.sum() ** 2 / (weights**2).sum()
    cost = math.log2(max(n - 1, 1e-300)) + math.log2(3 ** len(split.classes) - 2) - whole + sum(sides)
    return split.gain > max(cost / n, 0)


def cuts_by_recursion(x, y, weights):
    cuts, waiting = [], [np.arange(len(x))]
    while waiting:
        rows = waiting.pop()
        split = fp.best_split(x[rows], y[rows], sample_weight=weights[rows])
        if split and is_worthwhile(split, weights[rows]):
            cuts.append(split.threshold)
            waiting += [rows[x[rows] <= split.threshold], rows[x[rows] > split.threshold]]
    return sorted(cuts)


@pytest.mark.parametrize("n_classes", [2, 3, 12, 150])
@pytest.mark.parametrize("pattern", ["periodic", "random runs", "noisy runs", "trend"])
@pytest.mark.parametrize("spread", [0, 1, 8])
def test_cuts(n_classes, pattern, spread):
    rng, n = np.random.default_rng([n_classes, spread]), 6000
    runs = np.arange(n) // 60 if pattern == "periodic" else np.cumsum(rng.random(n) < 1 / 80)
    y = runs % n_classes if pattern == "periodic" else rng.integers(0, n_classes, n)[runs]
    if pattern == "noisy runs":
        y = np.where(rng.random(n) < 0.2, rng.integers(0, n_classes, n), y)
    if pattern == "trend":
        y = np.clip((np.arange(n) / n + 0.2 * rng.normal(size=n)) * n_classes, 0, n_classes - 1).astype(int)
    x, weights = (
        np.arange(n) // (1 + n_classes % 2) * 1.0,
        10 ** (spread * rng.random(n)[runs]) * rng.uniform(1, 1 + spread, n),
    )
    expected = cuts_by_recursion(x, y, weights)
    assert fp.mdl_cuts(x, y, sample_weight=weights if spread else None).tolist() == expected


def test_more_cuts_than_one_call_of_the_kernel_makes():
    x = np.arange(12_000_000.0)
    assert np.array_equal(fp.mdl_cuts(x, (x // 100 % 2).astype(np.uint8)), np.arange(99.5, len(x) - 1, 100))


def cuts_best_first(x, y, max_bins, min_rows):
    def offer(rows):
        split = fp.best_split(x[rows], y[rows], min_samples_leaf=min_rows)
        weights = np.ones(len(rows))
        return [(split.gain * len(rows), split.threshold, rows)] if split and is_worthwhile(split, weights) else []

    cuts, offers = [], offer(np.arange(len(x)))
    while offers and len(cuts) + 1 < (max_bins or len(x)):
        _, cut, rows = offers.pop(np.argmax([mass for mass, _, _ in offers]))
        cuts.append(cut)
        offers += offer(rows[x[rows] <= cut]) + offer(rows[x[rows] > cut])
    return sorted(cuts)


@pytest.mark.parametrize("max_bins", [None, 1, 2, 6])
@pytest.mark.parametrize(("leaf", "min_rows"), [(1, 1), (170, 170), (0.11, 440), (3000, 3000)])
def test_limits(max_bins, leaf, min_rows):
    rng = np.random.default_rng(min_rows)
    x = rng.normal(size=4000).round(2)
    y = np.digitize(np.sin(6 * x) + 0.3 * rng.normal(size=4000), [-0.3, 0.6])
    limits, expected = {"max_bins": max_bins, "min_samples_leaf": leaf}, cuts_best_first(x, y, max_bins, min_rows)
    rows, counts = np.unique(np.c_[x, y], axis=0, return_counts=True)
    assert fp.mdl_cuts(x, y, **limits).tolist() == expected
    assert fp.mdl_cuts(da.from_array(x, 1500), y, **limits).tolist() == expected
    assert fp.mdl_cuts(*rows.T, sample_weight=counts, weight_kind="counts", **limits).tolist() == expected


def equal_bins(values, n_bins):
    """Each bin ends where it comes nearest to an equal share of what is left, the earlier of two on a tie."""
    distinct, counts = np.unique(values, return_counts=True)
    bins = np.arange(len(distinct)) if len(distinct) <= n_bins else np.zeros(len(distinct), int)
    start = len(distinct) * (len(distinct) <= n_bins)
    for n_left in range(n_bins, 1, -1):
        if len(counts) - start > 1:
            start += 1 + np.abs(counts[start:-1].cumsum() * n_left - counts[start:].sum()).argmin()
            bins[start:] += 1
    return bins[distinct.searchsorted(values)]


@pytest.mark.parametrize("column", COLUMNS)
def test_quantile_bins(column):
    for n, n_bins in ((1, 3), (40, 1), (41, 4), (300, 7)):
        rng = np.random.default_rng(n)
        x, counts = COLUMNS[column](rng, n + 1), rng.integers(1, 4, n + 1)
        binned, known = fp.quantile_bins(x, n_bins), x == x
        assert np.array_equal(binned.codes[known], equal_bins(x[known], n_bins))
        assert (binned.codes[~known] == -1).all()
        members = [x[binned.codes == code] for code in range(len(binned.classes))]
        assert binned.classes.tolist() == [(each.min(), each.max()) for each in members]
        weighted = fp.quantile_bins(x, n_bins, sample_weight=counts / 3).codes
        assert np.array_equal(weighted.repeat(counts), fp.quantile_bins(x.repeat(counts), n_bins).codes)


def test_a_frequent_value_uses_up_one_bin():
    assert np.bincount(fp.quantile_bins([0] * 94 + [*range(1, 7)], 4).codes).tolist() == [94, 2, 2, 2]
    assert fp.quantile_bins([None, None], 2).codes.tolist() == [-1, -1]
    assert fp.quantile_bins([1, 2, 3, 4, 9], 2, sample_weight=[1, 1, 0, 0, 0]).codes.tolist() == [0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fp.quantile_bins([1], 0), ValueError, "n_bins must be at least 1"),
        (lambda: fp.quantile_bins([1], 2.0), TypeError, "n_bins must be a whole number"),
        (lambda: fp.quantile_bins(["a"], 2), TypeError, "categories"),
        (lambda: fp.quantile_bins([], 2), ValueError, "x is empty"),
        (lambda: fp.mdl_cuts([1], [1], max_bins=0), ValueError, "max_bins"),
        (lambda: fp.mdl_cuts([1], [1], min_samples_leaf=1.5), ValueError, "min_samples_leaf"),
        (lambda: fp.rank_features([[1]], [1], bins="equal"), ValueError, "bins must be"),
        (lambda: fp.rank_features([[1]], [1], bins=1), ValueError, "bins must be at least 2"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_quantile_bins_on_dask():
    x = pd.Series(COLUMNS["some missing"](np.random.default_rng(0), 300))
    for weights in (None, np.arange(300) % 7 / 3):
        expected = fp.quantile_bins(x, 5, sample_weight=weights).codes
        for lazy in (dd.from_pandas(x, npartitions=4), da.from_array(x.to_numpy(), 70)):
            found = fp.quantile_bins(lazy, 5, sample_weight=weights).compute()
            assert np.array_equal(np.nan_to_num(found, nan=-1), expected)
