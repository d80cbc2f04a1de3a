"""Splits of categorical columns."""

import numpy as np
import pytest

import fastpurity as fp
from fastpurity.kernels.split import subsets

from .. import naive
from ..zoo import near, plain_list, weights_for


def categorical_problem(seed, n_levels, n_classes, n=60):
    rng = np.random.default_rng(seed)
    x = rng.choice(np.array([None, *(f"level {i}" for i in range(n_levels - 1))])[::1], n)
    return x.tolist(), rng.integers(0, n_classes, n), weights_for(rng, n)


@pytest.mark.parametrize("seed", range(16))
def test_few_levels_give_the_best_subset(seed):
    x, y, weights = categorical_problem(seed, 2 + seed % 6, 2 + seed % 3)
    criterion, min_rows = ["entropy", "gini"][seed % 2], [1, 1, 14][seed % 3]
    split = fp.best_split(x, y, criterion, sample_weight=weights, min_samples_leaf=min_rows)
    expected = naive.best_subset_gain(x, y.tolist(), criterion, plain_list(weights), min_rows)
    assert (split.gain, split.exact, split.threshold) == (near(expected), True, None)
    assert naive.gain(split.goes_left(x).tolist(), y.tolist(), criterion, plain_list(weights)) == near(expected)


@pytest.mark.parametrize("seed", range(8))
def test_many_levels_are_exact_for_two_classes_only(seed, monkeypatch):
    for n_classes in (2, 4):
        x, y, weights = categorical_problem(seed, 12, n_classes, 400)
        optimal = fp.best_split(x, y, sample_weight=weights)
        with monkeypatch.context() as patch:
            patch.setattr(subsets, "EXHAUSTIVE_LEVELS", 3)
            ordered = fp.best_split(x, y, sample_weight=weights)
        assert ordered.exact == (n_classes == 2)
        assert ordered.gain == (near(optimal.gain) if ordered.exact else pytest.approx(optimal.gain, rel=0.2))
        assert ordered.gain == near(fp.information_gain(ordered.goes_left(x), y, sample_weight=weights))


def test_a_leaf_limit_that_excludes_the_best_subset_is_reported():
    x, y = np.arange(40), np.arange(40) == 7
    assert fp.best_split(x, y, categorical=True).exact
    limited = fp.best_split(x, y, categorical=True, min_samples_leaf=5)
    assert (limited.exact, min(limited.n_left, limited.n_right)) == (False, 5)
    assert "exact=False" in repr(limited)


def test_unseen_and_missing_categories_follow_the_larger_side():
    split = fp.best_split(list("abbb"), [0, 1, 1, 1])
    assert split.categories.tolist() == ["a"]
    assert split.goes_left(["a", "b", "new", None]).tolist() == [True, False, False, False]
    assert fp.best_split(list("aaab"), [0, 0, 0, 1]).goes_left(["b", "new", None]).tolist() == [False, True, True]


def test_which_columns_are_categories():
    x, y = [1, 2, 3], [0, 1, 0]
    assert fp.best_split(fp.encode(x), y).categories.tolist() == [1, 3]
    assert fp.best_split(np.c_[x, x], y, categorical=[1]).feature == 1
    assert fp.best_split([True, False, True], y).categories.tolist() == [False]
    assert fp.best_split(["a", "a", None], [0, 0, 1]).gain == near(fp.entropy(y))
