"""Squared error: the scan against the oracle, and every route against the scan."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import fastpurity as fp
from fastpurity._algorithms.splits import thresholds

from .. import naive
from ..zoo import assert_same_split, near, numeric_problem, plain_list

COLUMNS = ["normal", "heavy tails", "mostly zeros", "few values", "some missing", "mostly missing", "int64"]


@pytest.mark.parametrize("column", COLUMNS)
def test_against_the_oracle(column):
    for seed in range(12):
        x, y, options = numeric_problem(column, seed, 2 + 3 * seed)
        arguments = x.tolist(), y.tolist(), "squared_error", plain_list(options["sample_weight"])
        limits = {"min_rows": options["min_samples_leaf"], "min_fraction": options["min_weight_fraction_leaf"]}
        scan, expected = fp.scan_thresholds(x, y, **options), naive.scan(*arguments, **limits)
        assert scan.gains.tolist() == near([each.gain for each in expected], 1e-12 * naive.impurity(*arguments[1:]))
        best, split = naive.best(*arguments, **limits), fp.best_split(x, y, **options)
        assert (split and (split.n_left, split.missing_left)) == (best and (best.n_left, best.missing_left))
        if split:
            left, weights = split.goes_left(x), np.ones(len(x)) if arguments[3] is None else options["sample_weight"]
            assert split.left_mean == pytest.approx(np.average(y[left], weights=weights[left]), 1e-12, 1e-12)
            assert split.classes is split.left_counts is split.gain_ratio is None


@pytest.mark.parametrize("column", COLUMNS)
def test_the_bound_loses_no_threshold(column, small_limits):
    for seed in range(45):
        x, y, options = numeric_problem(column, seed, 10 + seed**2 if seed < 43 else 200_000)
        assert_same_split(fp.best_split(x, y, **options), fp.scan_thresholds(x, y, **options).best, weighted=True)


@pytest.mark.parametrize("seed", range(8))
def test_subsets(seed):
    x, y, options = numeric_problem("int64", seed, 40)
    x, weights, min_rows = (
        [None if value == 0 else value for value in (x % 7).tolist()],
        options["sample_weight"],
        1 + seed % 2 * 12,
    )
    split = fp.best_split(x, y, "squared_error", categorical=True, sample_weight=weights, min_samples_leaf=min_rows)
    expected = naive.best_subset_gain(x, y.tolist(), "squared_error", plain_list(weights), min_rows)
    assert split.gain == pytest.approx(expected, rel=1e-9)


def test_many_levels_are_ordered_by_their_means():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 60, 3000), rng.normal(size=3000)
    means = np.bincount(x, y) / np.bincount(x)
    split = fp.best_split(x, y, "squared_error", categorical=True)
    assert (split.exact, split.gain) == (True, near(fp.best_split(means[x], y, "squared_error").gain))


@pytest.mark.parametrize("seed", range(6))
def test_on_dask(seed, monkeypatch):
    monkeypatch.setattr(thresholds, "GATHERED_ROWS", 30)
    x, y, options = numeric_problem("some missing", seed, 900)
    weights = options.pop("sample_weight")
    lazy = [None if each is None else da.from_array(each, 200) for each in (x, y, weights)]
    expected = fp.best_split(x, y, sample_weight=weights, **options)
    assert_same_split(fp.best_split(*lazy[:2], sample_weight=lazy[2], **options), expected, weighted=True)
    frame = pd.DataFrame({"word": x.round().astype(str), "y": y, "w": 1 if weights is None else weights})
    found, expected = (
        fp.best_split(each, "y", sample_weight="w", **options) for each in (dd.from_pandas(frame, 4), frame)
    )
    assert_same_split(found, expected, weighted=True)


def test_targets_of_any_scale_and_container():
    for scale in (1e-120, 1e120):
        assert fp.best_split([1, 2], [0, 2 * scale], "squared_error").gain == pytest.approx(scale**2, abs=0)
    assert fp.best_split([1, 2, 3], pd.array([1, None, 3]), "squared_error", missing="drop").right_mean == 3
    assert fp.best_split([1, 2, 3], [0.1] * 3, "squared_error") is None
    for y, message in (
        ([1, None], "1 missing"),
        ([1, np.inf], "infinity"),
        ([0, 1e200], "too large"),
        ("ab", "numbers"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            fp.best_split([1, 2], y, "squared_error")
