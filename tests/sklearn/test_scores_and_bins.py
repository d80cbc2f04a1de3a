import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import fastpurity as fp
from fastpurity.sklearn import (
    InformationSelector,
    MDLDiscretizer,
    adjusted_gain_scores,
    gain_ratio_scores,
    gini_gain_scores,
    information_gain_scores,
)


@pytest.mark.parametrize("scores", [information_gain_scores, adjusted_gain_scores, gain_ratio_scores, gini_gain_scores])
@pytest.mark.parametrize("wrap", [np.asarray, scipy.sparse.csr_array])
def test_select_k_best(scores, wrap):
    X, y = load_iris(return_X_y=True)
    selector = SelectKBest(scores, k=2).fit(wrap(X), y)
    assert selector.get_support().tolist() == [False, False, True, True]
    measure = scores.__name__.removesuffix("_scores")
    assert selector.scores_.max() == pytest.approx(getattr(fp.rank_features(X, y, sort_by=measure)[0], measure))


@pytest.mark.parametrize("estimator", [MDLDiscretizer(), MDLDiscretizer(3, 2, True), InformationSelector(2)], ids=str)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize(("frame", "library"), [(pd.DataFrame, "pandas"), (pl.DataFrame, "polars")])
def test_frames_keep_their_names_precision_and_gaps(frame, library):
    y = np.arange(40) // 20
    X = frame({"wide": 2**60 + y, "gaps": np.append(np.nan, y[1:]), "when": y.astype("M8[ms]")})
    discretizer = MDLDiscretizer().set_output(transform=library)
    binned = discretizer.fit_transform(X, y)
    assert list(binned.columns) == discretizer.get_feature_names_out().tolist() == ["wide", "gaps", "when"]
    np.testing.assert_array_equal(binned.to_numpy(), np.c_[y, np.append(np.nan, y[1:]), y])
    assert discretizer.n_bins_.tolist() == [2, 2, 2]


def test_a_value_on_a_cut_goes_left():
    x = np.arange(10_000)
    discretizer = MDLDiscretizer().fit(x[:, None], x // 100)
    assert discretizer.transform([[99.5], [99.6], [1e9]]).ravel().tolist() == [0, 1, 99]


def test_masks_wide_integers_and_counts():
    y = np.arange(40) // 20
    hidden = np.ma.masked_equal(y[:, None], 1)
    assert np.isnan(MDLDiscretizer().fit(hidden, y).transform(hidden)).ravel().tolist() == y.tolist()
    wide = [[2**60 + int(label), 0.5] for label in y]
    assert MDLDiscretizer().fit_transform(wide, y)[:, 0].tolist() == y.tolist()
    X, labels, counts = [[0], [0], [1], [1]], [0, 1, 0, 1], [60, 40, 30, 70]
    assert MDLDiscretizer().fit(X, labels, counts).n_bins_.tolist() == [2]
    assert information_gain_scores(X, labels, sample_weight=counts) == pytest.approx(
        fp.gain_from_counts([[6, 4], [3, 7]])
    )


def test_a_pipeline_survives_missing_values_that_it_never_saw():
    X, y = load_iris(return_X_y=True)
    model = make_pipeline(InformationSelector(2), MDLDiscretizer(max_bins=2, missing_bin=True), CategoricalNB()).fit(
        X, y
    )
    assert model[1].n_bins_.tolist() == [3, 3]
    assert model[1].transform([[np.nan, 0], [9, np.nan]]).tolist() == [[0, 1], [2, 0]]
    assert model.predict([[5, 3, np.nan, 0.2]]).tolist() == [0]


def test_a_discretizer_pickled_without_its_parameters():
    stored = MDLDiscretizer().fit(np.arange(40)[:, None], np.arange(40) > 9)
    for name in stored.get_params():
        delattr(stored, name)
    opened = pickle.loads(pickle.dumps(stored))
    assert (repr(opened), repr(clone(opened)), opened.transform([[20]])) == ("MDLDiscretizer()", "MDLDiscretizer()", 1)


def test_selector_on_a_raw_frame():
    y = np.arange(60) % 4
    frame = pd.DataFrame(
        {"low": np.where(y % 2, "odd", None), "copy": y // 2, "noise": np.arange(60) // 4, "high": y > 1}
    )
    selector = InformationSelector(2, "mrmr").set_output(transform="pandas").fit(frame, y)
    pd.testing.assert_frame_equal(selector.transform(frame), frame[["low", "copy"]])
    assert list(frame.columns[selector.order_]) == selector.selection_.features
    with pytest.warns(UserWarning, match="only 4 columns"):
        assert InformationSelector().fit(frame, y).get_support().all()
    assert InformationSelector("all").fit(frame, y).get_support().all()
