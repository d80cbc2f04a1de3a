"""MDL bins, and the ranking of a table's columns."""

import pickle
from itertools import product

import dask.array as da
import matplotlib.figure
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import fastpurity as fp

from . import naive
from .zoo import near, plain_list, weights_for

NAMES = ["<b>&", "$x_1$", "色泽"]


@pytest.mark.parametrize("seed", range(12))
def test_mdl_cuts_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2 + seed % 4, 90)
    x = np.where(rng.random(90) < 0.1, np.nan, (y + rng.normal(size=90) * 0.4).round(1))
    weights = weights_for(rng, 90)
    assert fp.mdl_cuts(x, y, sample_weight=weights, weight_kind="relative").tolist() == near(
        naive.mdl_cuts(x.tolist(), y.tolist(), plain_list(weights))
    )


def test_mdl_with_more_classes_than_three_to_the_k_allows():
    x = np.arange(70_000)
    assert fp.mdl_cuts(x, x // 100).tolist() == np.arange(99.5, 69_999, 100).tolist()
    assert fp.mdl_cuts([None, None], [0, 1]).tolist() == fp.mdl_cuts([1], [0]).tolist() == []


@pytest.fixture(scope="module")
def columns():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 2000)
    return {
        "id": [f"row {i}" for i in range(2000)],
        "postcode": [f"z{i}" for i in rng.integers(0, 400, 2000)],
        "plan": [None if rng.random() < 0.1 else "abc"[(label + (rng.random() < 0.4)) % 3] for label in y],
        "amount": [None if rng.random() < 0.1 else label + rng.normal() for label in y],
        "constant": [1] * 2000,
        "y": y.tolist(),
    }


def test_signal_outranks_identifiers_from_every_library(columns):
    ranking = fp.rank_features(pd.DataFrame(columns), "y")
    assert [score.feature for score in ranking[:2]] == ["plan", "amount"]
    assert all(abs(score.adjusted_gain) < 0.05 for score in ranking[2:])
    assert ranking == fp.rank_features(pl.DataFrame(columns), "y") == fp.rank_features(pa.table(columns), "y")
    assert fp.rank_features(pd.DataFrame(columns), "y", sort_by="information_gain")[0].feature == "id"
    assert pickle.loads(pickle.dumps(ranking)) == ranking


def test_scores_are_those_of_the_single_functions(columns):
    y, weights = columns["y"], np.arange(2000) % 5
    for score in fp.rank_features(pd.DataFrame(columns), "y", sample_weight=weights, weight_kind="relative"):
        x = columns[score.feature]
        assert score.n_missing == sum(value is None for value, weight in zip(x, weights, strict=True) if weight)
        if score.kind == "numeric":
            assert list(score.cuts) == fp.mdl_cuts(x, y, sample_weight=weights, weight_kind="relative").tolist()
            x = [value and np.searchsorted(score.cuts, value) for value in x]
        table = fp.contingency(x, y, sample_weight=weights)
        assert score.n_levels == len(table.levels)
        for measure in ("information_gain", "gain_ratio", "symmetric_uncertainty", "gini_gain"):
            assert getattr(score, measure) == near(getattr(table, measure)())


@pytest.mark.parametrize(("n", "n_levels", "n_classes"), [(5, 3, 2), (200, 150, 4), (900, 2, 30), (6500, 2, 2)])
def test_adjusted_gain_subtracts_the_exact_expectation(n, n_levels, n_classes):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, n_levels, n), np.arange(n) % n_classes
    (score,) = fp.rank_features(x[:, None], y, categorical=True)
    assert score.information_gain - score.adjusted_gain == near(naive.expected_gain(x.tolist(), y.tolist()), 1e-11)
    (equal,) = fp.rank_features(x[:, None], y, categorical=True, sample_weight=np.full(n, 1e-200))
    assert equal.adjusted_gain == near(score.adjusted_gain, 1e-11)


@pytest.mark.parametrize("n_levels", [10, 300, 5000, 10**9])
def test_weighted_noise_stays_near_zero(n_levels):
    rng = np.random.default_rng(0)
    x, y, weights = rng.integers(0, n_levels, 20_000), rng.integers(0, 3, 20_000), rng.exponential(size=20_000)
    (score,) = fp.rank_features(x[:, None], y, categorical=True, sample_weight=weights)
    assert abs(score.adjusted_gain) < 0.002 + 0.1 * score.information_gain


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["u1", "i2", "i8", "?"])
def test_wide_arrays_of_categories(order, dtype, on_threads):
    rng = np.random.default_rng(0)
    X, y = (
        np.asarray(rng.integers(0, np.arange(1, 150, 4), (20_003, 38)).astype(dtype), order=order),
        rng.integers(0, 3, 20_003),
    )
    X[-1, 5] = 127
    first, *others = on_threads(lambda: fp.rank_features(X, y, categorical=True))
    assert others == [first, first]
    for score in first:
        assert score.information_gain == fp.information_gain(X[:, score.feature], y)
        assert score.n_levels == len(np.unique(X[:, score.feature]))


@pytest.mark.parametrize("layout", [scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "?"])
def test_sparse_matrices_rank_as_their_dense_form(layout, dtype):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 400)
    X = ((rng.integers(-2, 3, (400, 12)) + 2 * y[:, None]) * (rng.random((400, 12)) < np.linspace(0, 1, 12))).astype(
        dtype
    )
    if X.dtype.kind == "f":
        X[:30, 8] = np.nan
    for weights, bins in product((None, rng.random(400) * (np.arange(400) % 7 > 0)), ("auto", "mdl", 4)):
        options = {"categorical": [3], "sample_weight": weights, "bins": bins}
        sparse, dense = (sorted(fp.rank_features(each, y, **options)) for each in (layout(X), X))
        for found, expected in zip(sparse, dense, strict=True):
            assert found[:5] == expected[:5]
            assert found[5:] == near(expected[5:], 1e-11)


@pytest.fixture(scope="module")
def ranking():
    return fp.rank_features(pd.DataFrame(dict.fromkeys(NAMES, np.arange(40))), np.arange(40) > 9)


def test_ranking_as_text_html_and_frames(ranking):
    lines = repr(ranking).splitlines()
    assert lines[0].split()[:2] == ["feature", "kind"]
    assert [len(line) for line in lines] == [len(lines[0])] * 3 + [
        len(lines[0]) - 2
    ]  # CJK characters are twice as wide
    assert "&lt;b&gt;&amp;" in ranking._repr_html_()
    assert "<b>" not in ranking._repr_html_()
    assert ranking.to_pandas()["feature"].tolist() == ranking.to_polars()["feature"].to_list() == NAMES
    assert ranking.to_polars()["cuts"].to_list() == [[9.5]] * 3


@pytest.mark.filterwarnings("ignore:Glyph")
def test_plots(ranking):
    figure = matplotlib.figure.Figure()
    bars, curve, dates = figure.subplots(3)
    labels = ranking.plot(bars).get_yticklabels()
    assert [(label.get_text(), label.get_parse_math()) for label in labels] == [(name, False) for name in NAMES]
    x = np.random.default_rng(0).normal(size=200_000)
    scan = fp.scan_thresholds(x, x > 1)
    line, best = scan.plot(ax=curve).lines
    assert len(line.get_xdata()) < 10_000
    assert max(line.get_ydata()) == best.get_ydata()[0] == scan.best.gain
    assert len(fp.scan_thresholds(np.arange(4).astype("M8[D]"), [0, 0, 1, 1]).plot(dates).lines) == 2
    figure.draw_without_rendering()


def test_a_tuple_names_the_target():
    frame = pd.DataFrame({("a", "x"): [1, 2, 3], ("a", "y"): [0, 1, 1]})
    assert [score.feature for score in fp.rank_features(frame, ("a", "y"))] == [("a", "x")]
    assert len(fp.rank_features(frame, (0, 1, 1))) == 2


def test_progress_bar(capsys):
    fp.rank_features(np.eye(3), [0, 1, 1], progress=True)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("weight_kind", [None, "counts", "relative"])
@pytest.mark.parametrize("categorical", [False, True])
def test_sparse_columns_that_most_classes_never_reach(weight_kind, categorical):
    rng = np.random.default_rng(0)
    y = np.minimum(rng.geometric(0.08, 3000), 60)
    X = (y[:, None] == np.arange(1, 21)) * rng.integers(-1, 4, (3000, 20)) + (rng.random((3000, 20)) < 0.002)
    options = {"sample_weight": weight_kind and rng.integers(0, 5, 3000), "weight_kind": weight_kind}
    sparse, dense = (
        sorted(fp.rank_features(each, y, categorical=categorical, **options)) for each in (scipy.sparse.csr_array(X), X)
    )
    assert categorical or any(score.cuts for score in dense)
    for found, expected in zip(sparse, dense, strict=True):
        assert (found[:5], found[5:]) == (expected[:5], near(expected[5:], 1e-11))


@pytest.mark.parametrize("layout", ["coo", "dia", "lil", "dok", "bsr"])
def test_every_sparse_layout(layout):
    X, y = scipy.sparse.eye(4), [0, 1, 0, 1]
    assert fp.rank_features(X.asformat(layout), y, categorical=True) == fp.rank_features(X.tocsr(), y, categorical=True)


def test_a_column_that_mdl_leaves_uncut_gets_equally_filled_bins():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.normal(size=(300, 2)) + np.outer(y, [3, 0.2])
    (strong, weak), by_mdl = fp.rank_features(X, y), fp.rank_features(X, y, bins="mdl")
    assert (strong, by_mdl[1].cuts, by_mdl[1].information_gain) == (by_mdl[0], (), 0)
    assert weak.information_gain == fp.information_gain(fp.quantile_bins(X[:, 1], 3), y) > 0
    assert fp.rank_features(X, y, bins=7)[0].information_gain == fp.information_gain(fp.quantile_bins(X[:, 0], 7), y)


@pytest.mark.parametrize("wrap", [np.asarray, scipy.sparse.csr_array, lambda X: da.from_array(X, 30)])
def test_a_quantity_is_not_taken_for_classes(wrap):
    X, y = wrap(np.arange(105.0)[:, None]), np.arange(105) % 22
    for quantity in (y, y * 1.0, y.tolist(), y.astype("M8[D]")):
        with pytest.raises(ValueError, match=r"22 distinct values in 105 rows.*quantile_bins.*encode"):
            fp.rank_features(X, quantity)
    for classes in (y.astype(str), pd.Categorical(y), np.arange(105) % 21, fp.encode(y)):
        assert len(fp.rank_features(X, classes)) == 1
    assert len(fp.rank_features(X, y, sample_weight=np.full(105, 2), weight_kind="counts")) == 1


def test_numbers_stay_clear_of_the_names_beside_negative_bars():
    X = np.c_[np.arange(40) > 9, np.arange(40) % 10]
    figure = matplotlib.figure.Figure()
    ax = fp.rank_features(X, X[:, 0], categorical=True).plot(figure.subplots())
    figure.draw_without_rendering()
    assert ax.patches[1].get_width() < 0
    assert all(ax.bbox.x0 < text.get_window_extent().x0 < text.get_window_extent().x1 < ax.bbox.x1 for text in ax.texts)


@pytest.mark.parametrize("n_classes", [2, 8, 9, 3000])
def test_mdl_has_room_for_a_long_weighted_column(n_classes):
    y = np.arange(300_000) * n_classes // 300_000
    cuts = fp.mdl_cuts(np.arange(len(y)), y, sample_weight=np.random.default_rng(0).uniform(1, 1.1, len(y)))
    assert np.array_equal(cuts, np.flatnonzero(np.diff(y)) + 0.5)
