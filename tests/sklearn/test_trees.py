"""The trees and forests, against the oracle and against scikit-learn."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn import datasets, ensemble, tree
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import fastpurity as fp
from fastpurity import sklearn as ours

from .. import naive
from ..zoo import near

NAMES = ["DecisionTreeClassifier", "DecisionTreeRegressor", "RandomForestClassifier", "RandomForestRegressor"]
CRITERIA = ["gini", "entropy", "squared_error"]


def a_tree(criterion, module=ours, **options):
    kind = module.DecisionTreeRegressor if criterion == "squared_error" else module.DecisionTreeClassifier
    return kind(criterion=criterion, random_state=0, **options)


def table(n, seed=0):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(n, 2)), rng.integers(0, 4, n), rng.random(n) < 0.3]).astype(np.float32)
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] - X[:, 3] + rng.normal(size=n), [0.5, 2])
    X[rng.random(X.shape) < [0.1, 0, 0.1, 0]] = np.nan
    return X, y, rng.uniform(0.5, 2, n) * (rng.random(n) < 0.9)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("min_rows", [1, 4])
def test_every_node_is_optimal(criterion, min_rows):
    X, y, weights = table(70, min_rows)
    grown = a_tree(criterion, min_samples_leaf=min_rows).fit(X, y, weights)
    nodes, paths = grown.tree_, grown.decision_path(X).toarray().T.astype(bool) & (weights > 0)
    for node, rows in enumerate(paths):
        arguments = y[rows].tolist(), criterion, weights[rows].tolist()
        best = [each.gain for x in X[rows].T if (each := naive.best(x.tolist(), *arguments, min_rows=min_rows))]
        assert (nodes.n_node_samples[node], nodes.impurity[node]) == (rows.sum(), near(naive.impurity(*arguments)))
        assert bool(best) == (nodes.children_left[node] >= 0)
        if best:
            assert naive.gain(paths[nodes.children_left[node]][rows].tolist(), *arguments) == near(max(best))


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 5, "min_samples_leaf": 0.01},
        {"max_leaf_nodes": 14, "min_samples_split": 300},
        {"min_impurity_decrease": 0.003},
        {"max_depth": 4, "ccp_alpha": 0.003, "min_weight_fraction_leaf": 0.02},
    ],
)
def test_a_tree_without_ties_is_scikit_learns(criterion, limits):
    (X, y, weights), (unseen, _, _) = table(5000), table(500, 1)
    unseen[::7, 1] = np.nan
    mine, theirs = (a_tree(criterion, module, **limits).fit(X, y, weights) for module in (ours, tree))
    assert (mine.get_n_leaves(), mine.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    assert mine.tree_.predict(unseen) == pytest.approx(theirs.tree_.predict(unseen))
    assert mine.feature_importances_ == pytest.approx(theirs.feature_importances_)


@pytest.mark.parametrize("model", [ours.DecisionTreeRegressor(max_features=3), ours.RandomForestClassifier(6)])
def test_threads_change_nothing(model, on_threads):
    X, y, _ = table(200_000)

    def grown():
        trees = getattr(model.set_params(random_state=0).fit(X, y), "estimators_", [model])
        return np.concatenate([np.append(each.tree_.threshold, each.tree_.value) for each in trees]).tobytes()

    assert len(set(on_threads(grown))) == 1


@pytest.mark.parametrize(
    "options", [{}, {"max_samples": 0.5, "class_weight": "balanced_subsample", "ccp_alpha": 0.001}]
)
def test_a_forest_draws_scikit_learns_rows_and_is_as_accurate(options):
    X, y = datasets.load_digits(return_X_y=True)
    weights = np.arange(len(y)) % 3 + 0.5
    mine, theirs = (
        kind.RandomForestClassifier(60, random_state=0, oob_score=True, **options).fit(X, y, weights)
        for kind in (ours, ensemble)
    )
    assert [each.tree_.value[0].tolist() for each in mine] == [
        [pytest.approx(each.tree_.value[0, 0])] for each in theirs
    ]
    assert mine.estimators_[3].get_params() == theirs.estimators_[3].get_params()
    assert (vars(mine).keys(), vars(mine[0]).keys()) == (vars(theirs).keys(), vars(theirs[0]).keys())
    assert mine.oob_score_ == near(theirs.oob_score_, 0.015)


def test_warm_start_and_leaving_fastpurity_behind():
    X, y, _ = table(300)
    forest = (
        ours.RandomForestRegressor(3, random_state=0, warm_start=True).fit(X, y).set_params(n_estimators=6).fit(X, y)
    )
    plain = forest.to_sklearn()
    assert b"fastpurity" not in pickle.dumps(plain)
    expected = ours.RandomForestRegressor(6, random_state=0).fit(X, y).predict(X).tolist()
    assert plain.predict(X).tolist() == pickle.loads(pickle.dumps(forest)).predict(X).tolist() == expected


def test_tied_columns_win_equally_often():
    X = np.arange(4).repeat(3).reshape(4, 3)
    roots = [
        ours.DecisionTreeClassifier(random_state=seed).fit(X, [0, 0, 1, 1]).tree_.feature[0] for seed in range(600)
    ]
    assert np.bincount(roots) == near([200] * 3, 40)


@pytest.mark.parametrize(
    ("options", "wrap", "outputs", "cause"),
    [
        ({}, scipy.sparse.csr_array, 1, "sparse"),
        ({}, np.array, 2, "several outputs"),
        ({"monotonic_cst": [1, 0]}, np.array, 1, "monotonic"),
        ({"criterion": "absolute_error"}, np.array, 1, "absolute_error"),
        ({"splitter": "random"}, np.array, 1, "random splitter"),
    ],
)
def test_what_is_not_ours_goes_to_scikit_learn(options, wrap, outputs, cause):
    X, y = datasets.make_regression(50, 2, n_targets=outputs, random_state=0)
    with pytest.warns(UserWarning, match=cause):
        mine = ours.DecisionTreeRegressor(random_state=0, **options).fit(wrap(X), y)
    assert np.array_equal(
        mine.tree_.value, tree.DecisionTreeRegressor(random_state=0, **options).fit(wrap(X), y).tree_.value
    )


@pytest.mark.skipif(
    "categorical_features" not in inspect.signature(tree.DecisionTreeClassifier).parameters, reason="from 1.10"
)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_categorical_features(criterion):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "x": rng.normal(size=3000),
            "word": pd.Categorical.from_codes(rng.integers(-1, 40, 3000), [f"w{i}" for i in range(40)]),
        }
    )
    y, weights = X.x + np.sin(X.word.cat.codes.astype(float)) + rng.normal(size=3000) > 0, rng.uniform(1, 2, 3000)
    mine = a_tree(criterion, categorical_features=["word"]).fit(X, y, weights)
    nodes, paths = mine.tree_, mine.decision_path(X).toarray().T.astype(bool)
    assert paths.sum(1).tolist() == nodes.n_node_samples.tolist()
    for node in np.flatnonzero(nodes.children_left >= 0)[:40]:
        rows, options = paths[node], {"criterion": criterion, "sample_weight": weights[paths[node]]}
        assert fp.best_split(paths[node + 1][rows], y[rows], **options).gain == near(
            fp.best_split(X[rows], y[rows], **options).gain
        )
    assert ours.RandomForestClassifier(20, categorical_features=["word"]).fit(X, y).score(X, y) > 0.95


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_check_estimator(name):
    def failures(module):
        model = getattr(module, name)(**{"n_estimators": 5} if "Forest" in name else {})
        return {each["check_name"] for each in check_estimator(model, on_fail=None) if each["status"] == "failed"}

    assert failures(ours) <= failures(ensemble if "Forest" in name else tree)


def test_weights_repeat_rows_and_a_forests_tree_can_be_grown_again():
    X, y, _ = table(400)
    forest = ours.RandomForestClassifier(2, random_state=0).fit(X, y)
    again = clone(forest[1]).fit(X[forest.estimators_samples_[1]], y[forest.estimators_samples_[1]])
    assert again.tree_.threshold.tolist() == forest[1].tree_.threshold.tolist()


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("limits", [{"max_features": 2}, {"max_features": 5, "max_leaf_nodes": 20}, {}])
def test_a_small_tree_draws_scikit_learns_columns(criterion, limits):
    X, y, weights = table(3000)
    X = np.column_stack([X[:, 0] > 0, np.ones(len(y)), X, X[:, 1] > 1, X[:, 2] == 0])
    options = {"min_samples_leaf": 60, "min_impurity_decrease": 1e-9, **limits}
    mine, theirs = (a_tree(criterion, module, **options).fit(X, y, weights) for module in (ours, tree))
    assert mine.tree_.predict(X.astype(np.float32)) == pytest.approx(theirs.tree_.predict(X.astype(np.float32)))


@pytest.mark.parametrize("n_rows", [1, 2, 3, 256, 257, 20_000])
def test_the_bootstrap_is_scikit_learns(n_rows):
    forest = ours.RandomForestRegressor(20, max_depth=1, random_state=n_rows).fit(np.zeros((n_rows, 1)), range(n_rows))
    assert [each.tree_.value.item() for each in forest] == near(
        [rows.mean() for rows in forest.estimators_samples_], 1e-8
    )
