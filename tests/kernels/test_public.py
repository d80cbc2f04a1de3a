"""The public kernels, from Python and from compiled callers."""

import numpy as np
import pytest
from numba import njit, prange
from numba.core.errors import TypingError

import fastpurity as fp
from fastpurity import kernels

from ..zoo import COLUMNS, near, problem

CRITERIA = {"entropy": kernels.ENTROPY, "gini": kernels.GINI}
FLOATS = ["normal", "float32", "extremes", "a few ulps", "mostly zeros", "some missing", "mostly missing"]


@pytest.mark.parametrize("n", [0, 5, 9000])
@pytest.mark.parametrize("n_classes", [2, 50, 3000])
def test_counting_adds_to_what_is_there(n, n_classes):
    rng = np.random.default_rng(0)
    codes, bins, weights = rng.integers(0, n_classes, n), rng.integers(0, 3, n), rng.random(n)
    for amounts in (None, weights):
        for rows in (None, rng.integers(0, n or 1, n // 2)):
            histogram, chosen = (
                np.ones((3, n_classes), int if amounts is None else float),
                slice(None) if rows is None else rows,
            )
            counts, expected = histogram[0].copy(), histogram.copy()
            np.add.at(expected, (bins[chosen], codes[chosen]), 1 if amounts is None else amounts[chosen])
            kernels.build_histogram(bins, codes, histogram, amounts, rows)
            kernels.count_classes(codes, counts, amounts, rows)
            np.testing.assert_allclose(histogram, expected, rtol=1e-13)
            np.testing.assert_allclose(counts, expected.sum(0) - 2, rtol=1e-13)


def test_impurity_of_counts():
    assert kernels.entropy_from_counts(np.array([1, 0, 1, 2])) == 1.5
    assert kernels.gini_from_counts(np.array([1e-300, 1e-300])) == 0.5
    assert kernels.entropy_from_counts(np.zeros(3)) == kernels.gini_from_counts(np.zeros(0)) == 0


@pytest.mark.parametrize("column", [*FLOATS, "wide int64", "int8"])
def test_sort_rows_is_stable(column):
    for n in (1, 24, 26, 3000, 70_000):
        x, rows = COLUMNS[column](np.random.default_rng(n), n), np.arange(n)[::-1].copy()
        expected = rows[x[rows].argsort(kind="stable")]
        kernels.sort_rows(x, rows, kernels.make_workspace(n, 0))
        assert np.array_equal(rows, expected)


@pytest.mark.parametrize("column", FLOATS)
def test_splitters_agree_with_the_api_on_subsets(column):
    for seed in range(20):
        x, y, options = problem(column, seed, 4 + seed**3)
        rows, weights = np.arange(0, len(x), 2), options["sample_weight"]
        weights = None if weights is None else weights.astype(float)
        subset = options | {"sample_weight": None if weights is None else weights[rows]}
        scan = fp.scan_thresholds(x[rows], y[rows], **subset)
        total = len(rows) if weights is None else weights[rows].sum()
        rule = (
            CRITERIA[options["criterion"]],
            weights,
            options["min_samples_leaf"],
            options["min_weight_fraction_leaf"] * total,
        )
        children, workspace = np.empty((2, 9)), kernels.make_workspace(len(rows), 9)
        cut = kernels.best_split_unsorted(x, y, rows, children, workspace, *rule)
        assert cut == kernels.best_split_sorted(x, y, rows, children, workspace, *rule)

        thresholds, gains = np.empty((2, len(rows)))
        n_found = kernels.scan_sorted(x, y, rows, 9, thresholds, gains, workspace, *rule)
        assert thresholds[:n_found].tolist() == scan.thresholds.tolist()
        assert gains[:n_found] == near(scan.gains)
        assert cut.found == (scan.best is not None)
        if cut.found:
            heavier_left = children[0].sum() > children[1].sum()
            has_missing = np.isnan(x[rows if weights is None else rows[weights[rows] > 0]]).any()
            assert cut[1:3] == (scan.best.threshold, near(scan.best.gain))
            assert cut.missing_left == (scan.best.missing_left if has_missing else heavier_left)
            assert children[:, scan.best.classes] == pytest.approx(
                np.array([scan.best.left_counts, scan.best.right_counts])
            )
            assert not kernels.best_split_sorted(x, y, rows, children, workspace, *rule, cut.gain + 1e-9).found

            goes_left, before = np.zeros(len(x), bool), rows.copy()
            kernels.mark_left(x, rows, cut.threshold, cut.missing_left, goes_left)
            n_left = kernels.partition(rows, goes_left, workspace)
            left = np.where(np.isnan(x[before]), cut.missing_left, scan.best.goes_left(x[before]))
            assert (rows[:n_left].tolist(), rows[n_left:].tolist()) == (before[left].tolist(), before[~left].tolist())


@pytest.mark.parametrize("seed", range(12))
def test_histogram_splitter_agrees_with_the_api(seed):
    rng = np.random.default_rng(seed)
    bins, y, weights = rng.choice([0, 2, 3, 6, 7], 80), rng.integers(0, 3, 80), rng.random(80)
    histogram, children, has_missing = np.zeros((8, 3)), np.empty((2, 3)), seed % 2 == 1
    kernels.build_histogram(bins, y, histogram, weights)
    cut = kernels.best_split_histogram(histogram, children, kernels.make_workspace(24, 3), kernels.GINI, has_missing)
    split = fp.best_split(np.where(has_missing & (bins == 7), np.nan, bins), y, "gini", sample_weight=weights)
    assert (cut.threshold, cut.gain) == (int(min(split.threshold, 6)), near(split.gain))
    assert children[0] == pytest.approx(split.left_counts)
    assert not kernels.best_split_histogram(0 * histogram, children, kernels.make_workspace(24, 3)).found


def test_inside_prange_with_fastmath():
    @njit(parallel=True, fastmath=True)
    def best_gains(columns, codes):
        gains = np.empty(len(columns))
        for j in prange(len(columns)):
            workspace, children = kernels.make_workspace(len(codes), 9), np.empty((2, 9), np.int64)
            gains[j] = kernels.best_split_unsorted(columns[j], codes, np.arange(len(codes)), children, workspace).gain
        return gains

    x, y, _ = problem("some missing", 0, 500)
    assert best_gains(np.array([x, -x]), y) == near([fp.best_split(x, y).gain] * 2)


X, CODES, ROWS = np.arange(4.0), np.array([0, 0, 1, 1]), np.arange(4)
CHILDREN, WORKSPACE = np.empty((2, 2)), kernels.make_workspace(4, 2)


@pytest.mark.parametrize("stray", [-1, 4, 2**40])
def test_rows_and_codes_out_of_range_raise(stray):
    bad, counts, mask = np.array([0, stray, 1, 1]), np.zeros(2), np.ones(4, bool)
    calls = [
        lambda: kernels.count_classes(bad, counts),
        lambda: kernels.count_classes(np.append(np.zeros(9000, int), stray), counts),
        lambda: kernels.count_classes(CODES, counts, None, bad),
        lambda: kernels.build_histogram(bad, CODES, np.zeros((2, 2))),
        lambda: kernels.sort_rows(X, bad, WORKSPACE),
        lambda: kernels.mark_left(X, bad, 1.0, False, mask),
        lambda: kernels.partition(bad.copy(), mask, WORKSPACE),
    ]
    for codes, rows in ((bad, ROWS), (CODES, bad)):
        calls += [
            lambda c=codes, r=rows: kernels.best_split_sorted(X, c, r, CHILDREN, WORKSPACE),
            lambda c=codes, r=rows: kernels.best_split_sorted(X, c, r, CHILDREN, WORKSPACE, 0, X + 1),
            lambda c=codes, r=rows: kernels.scan_sorted(X, c, r, 2, X.copy(), X.copy(), WORKSPACE),
            lambda c=codes, r=rows: kernels.check_inputs(X, c, r, 2, WORKSPACE),
        ]
    for call in calls:
        with pytest.raises(IndexError, match="out of range"):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.best_split_sorted(X, CODES, ROWS, CHILDREN, WORKSPACE[:99]), "too small"),
        (lambda: kernels.partition(ROWS, X > 1, WORKSPACE[:9]), "too small"),
        (lambda: kernels.best_split_sorted(X[:3], CODES, ROWS, CHILDREN, WORKSPACE), "differ in length"),
        (lambda: kernels.best_split_sorted(X, CODES, ROWS, CHILDREN[:1], WORKSPACE), "shape"),
        (lambda: kernels.best_split_sorted(X, CODES, ROWS, CHILDREN, WORKSPACE, 7), "criterion"),
        (lambda: kernels.best_split_sorted(X, CODES, ROWS, CHILDREN, WORKSPACE, 0, -X), "not negative"),
        (lambda: kernels.scan_sorted(X, CODES, ROWS, 2, X[:2], X[:2], WORKSPACE), "an element per row"),
        (lambda: kernels.check_inputs(X, CODES, ROWS, 2, WORKSPACE, X + 1e308), "their sum"),
        (lambda: kernels.best_split_histogram(1 - 1.1 * np.eye(2), CHILDREN, WORKSPACE), "not negative"),
        (lambda: kernels.entropy_from_counts(-X), "not negative"),
        (lambda: kernels.count_classes(X, np.zeros(4)), "integers"),
        (lambda: kernels.count_classes(CODES, np.zeros(2, int), X), "float64"),
    ],
)
def test_bad_arguments_raise(call, message):
    with pytest.raises((ValueError, TypingError), match=message):
        call()


@pytest.mark.parametrize("n_classes", [1, 2, 7, 130, 4000])
def test_the_stated_workspace_is_enough_and_nothing_is_written_past_it(n_classes):
    rng = np.random.default_rng(0)
    for n in (0, 1, 17, 5000):
        size = kernels.workspace_size(n, n_classes)
        memory, x, codes = np.full(size + 128, 77, np.uint8), rng.random(n), np.arange(n) % n_classes
        arguments = x, codes, np.arange(n), np.empty((2, n_classes)), memory[63:-65], kernels.GINI, np.ones(n)
        kernels.best_split_unsorted(*arguments)
        kernels.scan_sorted(*arguments[:3], n_classes, x.copy(), x.copy(), *arguments[4:])
        kernels.best_split_histogram(np.ones((n // n_classes, n_classes)), *arguments[3:5])
        assert (memory[:63] == 77).all()
        assert (memory[-65:] == 77).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_histogram_got_by_subtraction_splits_as_one_that_was_counted(seed):
    rng = np.random.default_rng(seed)
    bins, codes, weights = rng.integers(0, 6, 300), rng.integers(0, 2, 300), rng.random(300)
    child = np.flatnonzero((bins <= seed % 3) & ((codes == 0) | (seed % 2 == 0)))
    parent, sibling, counted = np.zeros((3, 6, 2))
    kernels.build_histogram(bins, codes, counted, weights, child)
    for row in rng.permutation(300):
        parent[bins[row], codes[row]] += weights[row]
    kernels.build_histogram(bins, codes, sibling, weights, np.setdiff1d(np.arange(300), child))
    found, expected = (
        kernels.best_split_histogram(each, CHILDREN, kernels.make_workspace(12, 2))
        for each in (parent - sibling, counted)
    )
    assert (found.found, found.threshold, found.gain) == (expected.found, expected.threshold, near(expected.gain))
    assert kernels.entropy_from_counts((parent - sibling).sum(0)) == near(kernels.entropy_from_counts(counted.sum(0)))


def test_boolean_features():
    x, rows, goes_left = np.array([True, False, True, False]), np.arange(4), np.empty(4, bool)
    cut = kernels.best_split_unsorted(x, np.array([1, 0, 1, 0]), rows, CHILDREN, WORKSPACE)
    kernels.mark_left(x, rows, cut.threshold, cut.missing_left, goes_left)
    assert (cut.gain, goes_left.tolist()) == (1, (~x).tolist())


def test_with_nothing_missing_every_kernel_names_the_heavier_side():
    codes, weights, histogram = np.array([0, 1, 1, 1]), np.array([9.0, 1, 1, 1]), np.zeros((4, 2))
    kernels.build_histogram(ROWS, codes, histogram, weights)
    assert kernels.best_split_sorted(X, codes, ROWS, CHILDREN, WORKSPACE, kernels.GINI, weights).missing_left
    assert kernels.best_split_histogram(histogram, CHILDREN, kernels.make_workspace(8, 2)).missing_left
