"""Bad input gets an error that names its cause."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import fastpurity as fp

FRAME = pd.DataFrame({"a": [1, 2], "lists": [[1], [2]]})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fp.entropy([]), ValueError, "labels is empty"),
        (lambda: fp.entropy(np.array([], "U1")), ValueError, "labels is empty"),
        (lambda: fp.encode(np.array([])), ValueError, "values is empty"),
        (lambda: fp.information_gain([], []), ValueError, "empty"),
        (lambda: fp.best_split([], []), ValueError, "empty"),
        (lambda: fp.rank_features(np.ones((2, 0)), [0, 1]), ValueError, "no feature columns"),
        (lambda: fp.entropy(io.BytesIO(b"a")), TypeError, "open file"),
        (lambda: fp.impurity([1], "entropy", impurity_t="gini"), ValueError, "disagree"),
        (lambda: fp.mdl_cuts([1], [1], weight_kind="rows"), ValueError, "weight_kind must be"),
        (lambda: fp.rank_features(np.eye(2), [0, 1], categorical=np.array([2])), ValueError, "names 2"),
        (lambda: fp.rank_features(np.eye(2), [0, 1])["a"], KeyError, "a"),
        (lambda: fp.entropy(3), TypeError, "labels must be"),
        (lambda: fp.entropy({"a": 1}), TypeError, "entropy_from_counts"),
        (lambda: fp.entropy({1, 2}), TypeError, "entropy_from_counts"),
        (lambda: fp.entropy([{}, {}]), TypeError, "hashable"),
        (lambda: fp.entropy(np.eye(2)), ValueError, "one-hot.*axis="),
        (lambda: fp.class_counts([[True, False], [True, False]]), ValueError, "one-hot"),
        (lambda: fp.entropy(FRAME), ValueError, "2 columns.*joint.*axis=0.*rank_features"),
        (lambda: fp.entropy([[1, 2], [3]]), ValueError, "differ in length"),
        (lambda: fp.entropy(np.ones((2, 0))), ValueError, "labels is empty"),
        (lambda: fp.entropy(np.ones((2, 0)), axis=0), ValueError, "labels is empty"),
        (lambda: fp.entropy(np.ones((2, 2)), axis=(0, -2)), ValueError, "repeated axis"),
        (lambda: fp.entropy(np.ones((2, 2)), axis=0.0), TypeError, "axis must be"),
        (lambda: fp.entropy(np.ones((2, 3)), sample_weight=np.ones((3, 2))), ValueError, "one shape"),
        (lambda: fp.gini(np.ones((2, 3, 4)), axis=(1, 2), sample_weight=[1, 1]), ValueError, "or a slice's"),
        (lambda: fp.information_gain(np.ones((2, 3)), np.ones((3, 2))), ValueError, "one shape"),
        (lambda: fp.information_gain(np.ones((2, 3)), [0, 1]), ValueError, "joint or rank_features"),
        (lambda: fp.rolling_impurity([1], 0), ValueError, "window must be at least 1"),
        (lambda: fp.rolling_impurity([1], 1, step=0.5), TypeError, "step must be a whole"),
        (lambda: fp.rolling_impurity([1, None], 1), ValueError, "1 missing value"),
        (lambda: fp.rolling_impurity([0.25, 0.75], 1), ValueError, "probabilities"),
        (lambda: fp.local_impurity(np.ones((2, 2)), [1, 1]), ValueError, "footprint must have"),
        (lambda: fp.local_impurity(np.ones((2, 2)), np.zeros((1, 1))), ValueError, "footprint must have"),
        (lambda: fp.local_impurity(np.ones((2, 2)), 3, mask=[1, 1]), ValueError, "mask must have"),
        (lambda: fp.local_impurity(np.ones((2, 0)), 3), ValueError, "image is empty"),
        (lambda: fp.local_impurity([[1, np.nan]], 3), ValueError, "image has 1 missing"),
        (lambda: fp.local_impurity(5, 3), TypeError, "image must be an array"),
        (lambda: fp.entropy(np.eye(2), axis=2), ValueError, "axis 2"),
        (lambda: fp.entropy([0.25, 0.75]), ValueError, "entropy_from_counts"),
        (lambda: fp.entropy([None], missing="drop"), ValueError, "no rows are left"),
        (lambda: fp.entropy([1], missing="ignore"), ValueError, "missing must be"),
        (lambda: fp.entropy([1], base=1), ValueError, "base"),
        (lambda: fp.entropy([1], base="2"), TypeError, "base"),
        (lambda: fp.impurity([1], "mse"), ValueError, "criterion"),
        (lambda: fp.gini([1, 2], sample_weight=[0, 0]), ValueError, "no rows are left"),
        (lambda: fp.gini([1, 2], sample_weight=[1]), ValueError, "sample_weight has 1 rows"),
        (lambda: fp.gini([1, 2], sample_weight=[1, -1]), ValueError, "sample_weight must be finite"),
        (lambda: fp.gini([1, 2], sample_weight=[1, np.inf]), ValueError, "sample_weight must be finite"),
        (lambda: fp.gini([1, 2], sample_weight=["1", "2"]), TypeError, "sample_weight must hold numbers"),
        (lambda: fp.class_counts([1, 1], sample_weight=[1e308] * 2), ValueError, "scale the weights down"),
        (lambda: fp.entropy_from_counts([1, -1]), ValueError, "counts must be finite"),
        (lambda: fp.entropy_from_counts([0, 0]), ValueError, "add up to 0"),
        (lambda: fp.entropy_from_counts([[1, 1], [2, -1]]), ValueError, "counts must be finite"),
        (lambda: fp.gini_from_counts(np.full((2, 99), np.inf)), ValueError, "counts must be finite"),
        (lambda: fp.gain_from_counts([1, 2]), ValueError, "row per branch"),
        (lambda: fp.information_gain([1], [1, 2]), ValueError, "x has 1 rows"),
        (lambda: fp.information_gain([0.5, 1], [1, 2]), ValueError, "x has floats.*best_split"),
        (lambda: fp.best_split([1, 2], [0.5, 1]), ValueError, "y has floats"),
        (lambda: fp.best_split([1, 2], [0, None]), ValueError, "y has 1 missing value;"),
        (lambda: fp.best_split([1, 2], [0, 1], min_samples_leaf=0), ValueError, "min_samples_leaf"),
        (lambda: fp.best_split([1, 2], [0, 1], min_samples_leaf=1.5), ValueError, "min_samples_leaf"),
        (lambda: fp.best_split([1, 2], [0, 1], min_weight_fraction_leaf=0.6), ValueError, "min_weight_fraction"),
        (lambda: fp.best_split([[1, 2], [3]], [0, 1]), ValueError, "differ in length"),
        (lambda: fp.best_split(FRAME, "b"), ValueError, "y names 'b'"),
        (lambda: fp.best_split(FRAME, [0, 1], categorical=["c"]), ValueError, "categorical names 'c'"),
        (lambda: fp.best_split(scipy.sparse.eye(2), [0, 1]), TypeError, "sparse"),
        (lambda: fp.best_split([1, 2], [0, 1]).goes_left(["a"]), TypeError, "threshold"),
        (lambda: fp.scan_thresholds(["a", "b"], [0, 1]), TypeError, "categories"),
        (lambda: fp.rank_features(FRAME, "a"), TypeError, "column 'lists'"),
        (lambda: fp.rank_features([1, 2], [0, 1]), TypeError, "X must be"),
        (lambda: fp.rank_features(FRAME, "a", sort_by="gain"), ValueError, "sort_by"),
        (lambda: fp.Encoded(np.array([2]), np.array([1])), ValueError, "codes must be from -1 to 0"),
        (lambda: fp.set_num_threads(0), ValueError, "at least 1"),
    ],
)
def test_error(call, error, message):
    with pytest.raises(error, match=message):
        call()
