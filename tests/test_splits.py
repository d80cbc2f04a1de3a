"""Thresholds: the scan against the oracle, and the search against the scan."""

import datetime
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

import fastpurity as fp
from fastpurity._algorithms.splits import thresholds
from fastpurity.kernels.split.bounds import OPEN, SKIP

from . import naive
from .zoo import COLUMNS, assert_same_split, labels_for, near, plain_list, problem

NAN = float("nan")


def oracle_arguments(x, y, options):
    limits = {"min_rows": options["min_samples_leaf"], "min_fraction": options["min_weight_fraction_leaf"]}
    return (plain_list(x), y.tolist(), options["criterion"], plain_list(options["sample_weight"])), limits


@pytest.mark.parametrize("column", COLUMNS)
def test_scan_and_best_split_match_the_oracle(column):
    for seed in range(12):
        x, y, options = problem(column, seed, 2 + 3 * seed)
        arguments, limits = oracle_arguments(x, y, options)
        scan, expected = fp.scan_thresholds(x, y, **options), naive.scan(*arguments, **limits)
        assert scan.gains.tolist() == near([each.gain for each in expected])
        assert scan.n_left.tolist() == [each.n_left for each in expected]
        assert scan.missing_left.tolist() == [each.missing_left for each in expected]
        best, split = naive.best(*arguments, **limits), fp.best_split(x, y, **options)
        assert (split and split.n_left) == (best and best.n_left)
        assert_same_split(split, scan.best, options["sample_weight"] is not None)


def assert_search_matches_scan(column, seed, n):
    x, y, options = problem(column, seed, n)
    split, weights = fp.best_split(x, y, **options), options["sample_weight"]
    assert_same_split(split, fp.scan_thresholds(x, y, **options).best, weights is not None)
    if split is not None:
        left = split.goes_left(x)
        assert np.array_equal(left[x == x], x[x == x] <= split.threshold)
        assert left[slice(None) if weights is None else weights > 0].sum() == split.n_left
        counted = np.bincount(y, left if weights is None else left * weights)[split.classes]
        assert split.left_counts == pytest.approx(counted, rel=1e-12, abs=0)


@pytest.mark.parametrize("column", COLUMNS)
def test_pruned_search_matches_the_scan_on_every_path(column, small_limits):
    for seed in range(40):
        assert_search_matches_scan(column, seed, 10 + seed * seed)


@pytest.mark.parametrize("column", COLUMNS)
def test_pruned_search_matches_the_scan_at_real_sizes(column):
    for seed, n in enumerate([200, 3000, 5000, 40_000, 40_001, 300_000]):
        assert_search_matches_scan(column, seed, n)


@pytest.mark.parametrize("mistake", ["drops a bucket", "raises the floor"])
def test_a_bound_that_is_too_tight_is_caught(mistake, small_limits, monkeypatch):
    honest = thresholds.mark

    def too_tight(node, floor):
        if mistake == "raises the floor":
            return honest(node, 0.05)
        marks = honest(node, floor)
        marks[np.flatnonzero(marks == OPEN)[-1:]] = SKIP
        return marks

    monkeypatch.setattr(thresholds, "mark", too_tight)
    with pytest.raises(AssertionError):
        test_pruned_search_matches_the_scan_on_every_path("normal", None)


def test_a_thousand_classes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200_000)
    y = (x * 100 + rng.integers(0, 1000, len(x))).astype(int)
    split = fp.best_split(x, y)
    assert split == fp.scan_thresholds(x, y).best
    assert split.gain == near(fp.information_gain(x <= split.threshold, y))


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_gains_do_not_drift_and_rare_positives_are_found(criterion):
    x, y = np.arange(3_000_000, dtype=np.float32), np.zeros(3_000_000, np.uint8)
    y[-5:] = 1
    assert fp.best_split(x, y, criterion).n_right == 5
    y = np.random.default_rng(0).integers(0, 3, len(x))
    scan = fp.scan_thresholds(x, y, criterion)
    for i in (0, 1_500_000, len(scan) - 1):
        table = [np.bincount(side, minlength=3) for side in (y[: i + 1], y[i + 1 :])]
        assert scan.gains[i] == near(fp.gain_from_counts(table, criterion), 1e-14)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_stumps_of_scikit_learn(name, criterion):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    for x in X.astype(np.float32).T:
        tree = DecisionTreeClassifier(max_depth=1, criterion=criterion).fit(x[:, None], y).tree_
        scan = fp.scan_thresholds(x, y, criterion)
        if tree.node_count == 1:
            assert scan.best is None
            continue
        gain = tree.impurity[0] - tree.n_node_samples[1:] @ tree.impurity[1:] / len(x)
        assert scan.best.gain == near(gain)
        assert tree.threshold[0] in scan.thresholds[scan.gains > gain - 1e-12]


@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        (np.array([1, 2]), 1.5),
        (np.array([2**52 - 1, 2**52]), 2**52 - 0.5),
        (np.array([2**63 - 4, 2**63 - 1]), 2**63 - 3),
        (np.array([-(2**63), 2**63 - 1]), -1),
        (np.array([2**64 - 3, 2**64 - 1], "u8"), 2**64 - 2),
        (np.array([1, 1 + 2.0**-52]), 1.0),
        (np.array([1 + 2.0**-23, 1 + 2.0**-22], "f4"), 1 + 2.0**-23),
        (np.array([1 + 2.0**-10, 1 + 2.0**-9], "f2"), 1 + 2.0**-10),
        (np.array([1e308, 1.5e308]), 1.25e308),
        (np.array([1, np.inf]), 1.0),
        (np.array([-np.inf, np.inf]), -np.inf),
        (np.array([1, 2], ">f8"), 1.5),
        (np.array([1, 2], np.longdouble), 1.5),
        (np.array(["2020-01-01", "2020-01-04"], "M8[D]"), np.datetime64("2020-01-02")),
        (np.array([-3, 0], "m8[h]"), np.timedelta64(-2, "h")),
        ([2**70, 2**70 + 4], 2**70 + 2),
        ([Decimal("0.1"), Decimal("0.2")], Decimal("0.15")),
        ([Fraction(1, 3), Fraction(2, 3)], Fraction(1, 2)),
        ([datetime.date(2020, 1, 1), datetime.date(2020, 1, 3)], np.datetime64("2020-01-02")),
    ],
)
def test_threshold_is_the_midpoint_where_one_exists(x, threshold):
    split = fp.best_split(x, [0, 1])
    assert split.threshold == threshold == fp.scan_thresholds(x, [0, 1]).thresholds[0]
    assert split.goes_left(x).tolist() == [True, False]


@pytest.mark.parametrize("column", ["float32", "float32 ulps", "a few ulps", "wide int64", "int8"])
@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_plain_comparison_reproduces_the_split_in_frames(column, series):
    x, y, _ = problem(column, 1, 300)
    split = fp.best_split(series(x), y)
    assert (series(x) <= split.threshold).sum() == split.n_left


def test_missing_rows():
    assert fp.best_split([NAN, 1, 2, 3], [0, 0, 1, 1]).missing_left
    assert not fp.best_split([NAN, NAN, 1, 2], [0, 1, 0, 1]).missing_left
    alone = fp.best_split([1, 2, None], [0, 0, 1])
    assert (alone.threshold, alone.n_right, alone.missing_left) == (np.inf, 1, False)
    assert fp.best_split([1, 2, 3], [0, 0, 1]).goes_left([None, 9]).tolist() == [True, False]
    assert fp.best_split([NAN, NAN], [0, 1]) is fp.best_split([None, None], [0, 1]) is None
    assert len(fp.scan_thresholds([NAN, NAN], [0, 1])) == 0
    assert fp.best_split([1, 2, 3, 4], [0, None, 1, 1], missing="drop").threshold == 2


def test_no_split_and_zero_gain():
    assert fp.best_split([1, 2], [7, 7]) is fp.best_split([1, 1], [0, 1]) is None
    assert fp.best_split([1, 2, 3], [0, 1, 0], min_samples_leaf=2) is None
    xor = fp.best_split([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert (xor.feature, xor.threshold, xor.gain) == (0, 0.5, 0.0)


@pytest.mark.parametrize("scale", [1e-300, 1e-200, 1e200, 1e300])
def test_scale_of_weights_does_not_matter(scale, small_limits):
    x, y, _ = problem("some missing", 0, 500)
    weights = np.random.default_rng(0).random(500)
    for criterion in ("entropy", "gini"):
        one, other = (fp.best_split(x, y, criterion, sample_weight=w) for w in (weights, weights * scale))
        assert (other.threshold, other.gain) == (one.threshold, near(one.gain))
        assert other.left_counts == pytest.approx(one.left_counts * scale, rel=1e-12, abs=0)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n_rows", "dtype"), [(5, "f8"), (60, "u1"), (300, "i2"), (20_000, "f4"), (20_000, "i8")])
def test_table_gives_the_first_of_its_best_columns(order, n_rows, dtype):
    rng = np.random.default_rng(n_rows)
    X = rng.integers(0, 100, (n_rows, 19)).astype(dtype)
    X[:, 17] = X[:, 11]
    y = X[:, 11] + rng.integers(0, 50, n_rows) > 75
    by_column = [fp.best_split(column, y) for column in X.T]
    expected = max(by_column, key=lambda split: round(split.gain, 12))
    expected.feature = next(i for i, split in enumerate(by_column) if split is expected)
    split = fp.best_split(np.asarray(X, order=order), y)
    assert split == expected
    assert split.goes_left(X).sum() == split.n_left


def test_threads_change_no_bit(on_threads):
    x, y, _ = problem("some missing", 0, 600_000)
    for weights in (None, np.random.default_rng(0).random(len(x))):
        first, *others = on_threads(lambda w=weights: fp.best_split(np.c_[-x, x], y, sample_weight=w))
        assert others == [first, first]
        scans = on_threads(lambda w=weights: fp.scan_thresholds(x, y, sample_weight=w).gains.tobytes())
        assert len(set(scans)) == 1


def test_split_prints_pickles_and_converts_units():
    frame = pd.DataFrame({"size": [1, 2, 3, 4], "kind": list("aabb")})
    split = fp.best_split(frame, "kind")
    assert repr(split) == "Split(size <= 2.5, gain=1, n_left=2, n_right=2, missing_left=False)"
    assert pickle.loads(pickle.dumps(split)) == split
    assert (split.gain_ratio, split.classes.tolist(), split.left_counts.tolist()) == (1, ["a", "b"], [2, 0])
    assert split.goes_left(frame[["kind", "size"]]).tolist() == [True, True, False, False]
    assert fp.best_split(frame, "kind", base=4).gain == fp.scan_thresholds([1, 2], [0, 1], base=4).gains[0] == 0.5


def test_a_column_that_is_gone_is_not_replaced_by_another():
    frame = pd.DataFrame({0: [1, 2], 1: [5, 5]})
    split = fp.best_split(frame, [0, 1])
    assert split.goes_left(frame.to_numpy()).tolist() == [True, False]
    for others in (frame[[1]], frame.rename(columns={0: "a", 1: "b"})):
        with pytest.raises(ValueError, match="not among"):
            split.goes_left(others)


@pytest.mark.parametrize(
    ("x", "others"),
    [
        (np.array([2**60, 2**60 + 2]), np.array([2.0**60, 2.0**60 + 256])),
        (np.array([0, 2.0**61]), np.array([2**60, 2**60 + 1])),
        (np.array([-(2**62), -(2**61)]), [-(2**70), 0]),
        (np.array([2**64 - 4, 2**64 - 1], "u8"), [2**64 - 3, 2**64 - 2]),
        ([Decimal("0.1"), Decimal("0.3")], np.array([0.19999999999999998, 0.2])),
    ],
)
def test_thresholds_compare_exactly_with_other_types(x, others):
    assert fp.best_split(x, [0, 1]).goes_left(others).tolist() == [True, False]


def test_a_split_stored_without_newer_fields():
    split = fp.best_split([1, 2], [0, 1])
    _, state = split.__reduce_ex__(2)[2]
    stored = fp.Split.__new__(fp.Split)
    stored.__setstate__((None, {name: state[name] for name in list(fp.Split.__slots__)[:12]}))
    assert (stored, stored.goes_left([2]).tolist()) == (split, [False])


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared_error"])
@pytest.mark.parametrize("n_rows", [3, 12, 300, 4000])
def test_a_short_wide_array_splits_as_its_frame_does(criterion, n_rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = (
            rng.integers(0, 2 + seed**2, (n_rows, 40)).astype(["i8", "f4"][seed % 2]),
            rng.integers(0, 2 + seed % 3, n_rows),
        )
        X[:, 20:] = X[:, :20]
        if seed % 2:
            X[rng.random(X.shape) < 0.1] = np.nan
        limits = {"min_samples_leaf": 1 + seed % 3, "min_weight_fraction_leaf": seed % 4 / 10}
        assert fp.best_split(X, y, criterion, **limits) == fp.best_split(pd.DataFrame(X), y, criterion, **limits)


@pytest.mark.parametrize("column", ["normal", "float32", "heavy tails", "one outlier", "two clumps", "some missing"])
@pytest.mark.parametrize("n_classes", [2, 40])
def test_untied_floats_with_ties_and_infinities_that_a_sample_misses(column, n_classes):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = COLUMNS[column](rng, 30_000)
        x[rng.integers(0, len(x), 150)] = rng.choice([np.inf, -np.inf, 0.0, -0.0, np.nanmedian(x)], 150)
        y = labels_for(x, rng, n_classes) if seed % 4 else np.isinf(x) | np.isnan(x)
        options = {"criterion": ["gini", "entropy"][seed % 2], "min_samples_leaf": [1, 1, 5000][seed % 3]}
        assert_same_split(fp.best_split(x, y, **options), fp.scan_thresholds(x, y, **options).best, False)
