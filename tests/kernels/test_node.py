"""The kernels for a whole node, for categories and for numeric targets, against the API."""

import numpy as np
import pytest
from numba import njit

import fastpurity as fp
from fastpurity import kernels

from ..zoo import COLUMNS, labels_for, near

CRITERIA = {"entropy": kernels.ENTROPY, "gini": kernels.GINI, "squared_error": kernels.SQUARED_ERROR}
KINDS = [
    "normal",
    "heavy tails",
    "mostly zeros",
    "few values",
    "a few ulps",
    "extremes",
    "some missing",
    "mostly missing",
    "int8",
]


def node_problem(criterion, seed, n):
    rng = np.random.default_rng([seed, n])
    X = np.column_stack([COLUMNS[kind](rng, n) for kind in rng.choice(KINDS, 4)] + [np.ones(n), rng.random(n) < 0.2])
    y = labels_for(X[:, 0], rng, rng.choice([2, 2, 3, 20]))
    y = y + rng.normal(size=n) * (seed % 2) + 1e6 if criterion == "squared_error" else y
    weights = [np.ones(n), rng.integers(1, 4, n) * 1.0, rng.uniform(0.1, 9, n)][seed % 3]
    return (
        np.asfortranarray(X),
        y,
        weights,
        rng.integers(0, n, n),
        int(rng.choice([1, 1, 3, n // 4 + 1])),
        rng.choice([0, 0, 0.2]),
    )


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n", [2, 5, 17, 70, 400, 5000, 150_000])
def test_a_node_splits_as_the_api_does(criterion, n):
    for seed in range(40 if n < 1000 else 8):
        X, y, weights, rows, min_rows, fraction = node_problem(criterion, seed, n)
        columns, is_constant, given = np.array([4, 2, 0, 5, 1, 3]), np.ones(6, bool), rows.copy()
        limits = {"min_samples_leaf": min_rows, "min_weight_fraction_leaf": fraction}
        split = fp.best_split(X[rows][:, columns], y[rows], criterion, sample_weight=weights[rows], **limits)
        options = CRITERIA[criterion], weights, min_rows, fraction * weights[rows].sum()
        arguments = kernels.prepare_table(X), y, rows, columns, is_constant, 20, kernels.make_workspace(n, 20), *options
        cut = kernels.best_split_node(*arguments)
        assert is_constant[0] == (len(set(y[rows])) > 1)
        assert all(len(np.unique(X[rows, column])) == 1 for column in columns[is_constant])
        assert cut.found == (split is not None)
        if cut.found:
            assert cut.gain == pytest.approx(split.gain, rel=1e-9, abs=1e-12)
            if split.gain > 1e-9:  # ties among gains of 0 are a matter of rounding
                assert (cut.column, cut.threshold, cut.n_left) == (
                    columns[split.feature],
                    split.threshold,
                    split.n_left,
                )
            x = X[given, cut.column]
            left = np.where(np.isnan(x), cut.missing_left, x <= cut.threshold)
            for side, expected in zip(np.split(rows, [cut.n_left]), (given[left], given[~left]), strict=True):
                assert np.array_equal(*(each[y[each].argsort(kind="stable")] for each in (side, expected)))
            assert not kernels.best_split_node(*arguments, cut.gain + 1e-9).found


@pytest.mark.parametrize("run", [1, 7, 60])
def test_near_ties_all_along_a_column(run):
    x = np.random.default_rng(run).permutation(200_000)
    y = x // run % 2 + (x == 123_456) * 0.5
    workspace, columns = kernels.make_workspace(len(x), 0), np.zeros(1, int)
    arguments = y, np.arange(len(x)), columns, np.ones(1, bool), 0, workspace, kernels.SQUARED_ERROR, None, 1000
    cut = kernels.best_split_node(kernels.prepare_table(x[:, None]), *arguments)
    assert cut.threshold == fp.scan_thresholds(x, y, "squared_error", min_samples_leaf=1000).best.threshold


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n_levels", [2, 9, 40])
def test_categories_split_as_the_api_does(criterion, n_levels):
    for seed in range(12):
        _, y, weights, rows, min_rows, _ = node_problem(criterion, seed, 300)
        x, goes_left = np.random.default_rng(seed).integers(-1, n_levels, 300), np.empty(n_levels + 1, bool)
        children, workspace = np.empty((2, 2 if criterion == "squared_error" else 20)), kernels.make_workspace(300, 20)
        cut = kernels.best_split_subset(
            x, y, rows, goes_left, children, workspace, CRITERIA[criterion], weights, min_rows
        )
        levels = fp.Encoded(x[rows], np.arange(n_levels))
        split = fp.best_split(levels, y[rows], criterion, sample_weight=weights[rows], min_samples_leaf=min_rows)
        assert cut.found == (split is not None)
        if cut.found and split.exact:
            assert cut.gain == pytest.approx(split.gain, rel=1e-9, abs=1e-12)
        if cut.found:
            left = np.where(x[rows] < 0, cut.missing_left, goes_left[x[rows]])
            assert (cut.n_left, cut.gain) == (
                left.sum(),
                near(fp.best_split(left, y[rows], criterion, sample_weight=weights[rows]).gain, 1e-9),
            )
            assert goes_left[-1] == (weights[rows][left].sum() > weights[rows][~left].sum() + 1e-9)


@pytest.mark.parametrize("n", [2, 30, 49, 3000])
def test_one_column_with_a_numeric_target(n):
    for seed in range(12):
        X, y, weights, rows, min_rows, _ = node_problem("squared_error", seed, n)
        x, children, workspace = X[:, 0], np.empty((2, 2)), kernels.make_workspace(n, 2)
        scan = fp.scan_thresholds(
            x[rows], y[rows], "squared_error", sample_weight=weights[rows], min_samples_leaf=min_rows
        )
        options, (thresholds, gains) = (kernels.SQUARED_ERROR, weights, min_rows), np.empty((2, n))
        cut = kernels.best_split_unsorted(x, y, rows, children, workspace, *options)
        assert gains[: kernels.scan_sorted(x, y, rows, 0, thresholds, gains, workspace, *options)] == near(
            scan.gains, 1e-9
        )
        assert cut.found == (scan.best is not None)
        if cut.found:
            assert (cut.threshold, cut.n_left) == (scan.best.threshold, scan.best.n_left)
            assert children[:, 1] == pytest.approx([scan.best.left_mean, scan.best.right_mean], rel=1e-12)


def test_one_variable_holds_any_kernels_result():
    @njit
    def best(table, x, codes, histogram):
        rows, children, flags, workspace = (
            np.arange(4),
            np.empty((2, 2)),
            np.empty(4, np.bool_),
            kernels.make_workspace(8, 2),
        )
        chosen = kernels.NO_CUT
        for kind in range(4):
            if kind == 0:
                cut = kernels.best_split_histogram(histogram, children, workspace)
            elif kind == 1:
                cut = kernels.best_split_unsorted(x, codes, rows, children, workspace)
            elif kind == 2:
                cut = kernels.best_split_subset(x, codes, rows, flags, children, workspace)
            else:
                cut = kernels.best_split_node(table, codes, rows, np.arange(1), flags, 2, workspace)
            chosen = cut if cut.gain >= chosen.gain else chosen
        return chosen

    x, codes = np.arange(4), np.array([0, 0, 1, 1])
    assert best(kernels.prepare_table(x[:, None]), x, codes, np.eye(2)) == (True, 1.5, 1, False, 2, 0)


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"rows": np.array([0, 4])}, IndexError),
        ({"rows": np.array([0, -1])}, IndexError),
        ({"columns": np.array([2])}, IndexError),
        ({"y": np.array([0, 1, 2, 0])}, IndexError),
        ({"y": np.array([0, 1])}, ValueError),
        ({"is_constant": np.empty(0, bool)}, ValueError),
        ({"weights": np.array([1.0, 0, 1, 1])}, ValueError),
        ({"workspace": np.empty(99, np.uint8)}, ValueError),
        ({"criterion": kernels.SQUARED_ERROR}, ValueError),
    ],
)
def test_bad_arguments_raise(changed, error):
    arguments = {
        "table": kernels.prepare_table(np.asfortranarray(np.eye(4, 2))), "y": np.array([0, 1, 1, 0]),
        "rows": np.arange(4), "columns": np.arange(2), "is_constant": np.empty(2, bool), "n_classes": 2,
        "workspace": kernels.make_workspace(4, 2), "criterion": kernels.GINI, "weights": np.ones(4),
        "min_samples_leaf": 1, "min_weight_leaf": 0.0,
    }  # fmt: skip
    with pytest.raises(error):
        kernels.best_split_node(**arguments | changed)


@pytest.mark.parametrize("n", [1, 5, 17, 70, 900])
@pytest.mark.parametrize("n_draws", [1, 4, 60])
def test_drawn_columns_vary_and_are_equally_likely(n, n_draws):
    rng = np.random.default_rng(n)
    X = (rng.random((1000, 50)) < 0.01) * rng.integers(1, 5, 50)
    table, rows, workspace = kernels.prepare_table(X * 1.0), rng.permutation(1000)[:n], kernels.make_workspace(n, 0)
    varying, times = np.ptp(X[rows], axis=0) > 0, np.zeros(50)
    pool, drawn, n_constant, state = np.arange(50), np.empty(n_draws, int), 0, 0
    for _ in range(3000):
        n_drawn, n_constant, state = kernels.draw_columns(
            table, rows, pool, n_constant, n_draws, state, drawn, workspace
        )
        times[drawn[:n_drawn]] += 1
        assert varying.any() <= len(set(drawn[:n_drawn])) == n_drawn <= n_draws
    assert sorted(pool) == list(range(50))
    assert not varying[pool[:n_constant]].any()
    assert times == pytest.approx(varying * times.sum() / max(varying.sum(), 1), rel=0.5)


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"rows": np.array([4])}, IndexError),
        ({"rows": np.arange(4)[::2]}, ValueError),
        ({"pool": np.array([2, 2])}, IndexError),
        ({"n_constant": 3}, ValueError),
        ({"n_draws": 0}, ValueError),
        ({"drawn": np.empty(1, int)}, ValueError),
        ({"drawn": np.empty(2, np.int8)}, ValueError),
    ],
)
def test_bad_draws_raise(changed, error):
    arguments = {
        "table": kernels.prepare_table(np.eye(4, 2)), "rows": np.arange(4), "pool": np.arange(2), "n_constant": 0,
        "n_draws": 2, "state": 1, "drawn": np.empty(2, int), "workspace": kernels.make_workspace(4, 0),
    }  # fmt: skip
    with pytest.raises(error):
        kernels.draw_columns(**arguments | changed)


@pytest.mark.parametrize("shape", [(0, 100_000), (3, 0), (0, 0)])
def test_an_empty_table(shape):
    table = kernels.prepare_table(np.empty(shape))
    assert (table.n_rows, table.n_columns, len(table.levels), table.fields["n_ranks"].sum()) == (*shape, 0, 0)
