"""Joints, the matrix of all pairs and forward selection, against the oracle and through every source of rows."""

import pickle
from functools import partial
from itertools import product

import dask.array as da
import dask.dataframe as dd
import matplotlib.figure
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from dask.callbacks import Callback

import fastpurity as fp

from . import naive
from .sources.test_every_source import on_dask
from .zoo import COLUMNS, near

N_ROWS = 330
MEASURES = ["information_gain", "adjusted_gain", "symmetric_uncertainty", "theils_u"]
WEIGHTS = {
    None: None,
    "counts": np.random.default_rng(1).integers(0, 4, N_ROWS),
    "relative": np.random.default_rng(1).exponential(size=N_ROWS),
}


@pytest.fixture(scope="module")
def mixed():
    """A column for each way of coding and of counting: bit sets, bytes, and too many levels for either."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, N_ROWS)
    return pd.DataFrame(
        {
            "id": [f"row {i}" for i in range(N_ROWS)],
            "flag": rng.random(N_ROWS) < 0.2 + 0.3 * y,
            "plan": [None if rng.random() < 0.1 else "abc"[(label + (rng.random() < 0.4)) % 3] for label in y],
            "postcode": [f"z{i}" for i in rng.integers(0, 15, N_ROWS) + 10 * y],
            "amount": np.where(rng.random(N_ROWS) < 0.1, np.nan, y + rng.normal(size=N_ROWS)),
            "step": (rng.integers(-9, 3, N_ROWS) + 2 * y).astype(np.int8),
            "when": (rng.integers(0, 50, N_ROWS) + 9 * y).astype("M8[s]"),
            "constant": 7,
            "blank": np.nan,
            "y": y,
        }
    )


def levels_of(column, cuts):
    values = column.to_numpy()
    if cuts is None:
        return [None if pd.isna(value) else value for value in values]
    return [None if pd.isna(value) else sum(cut < value for cut in cuts) for value in values]


def coded(frame, **options):
    """Each column as the levels that the ranking reports."""
    cuts = {s.feature: s.cuts if s.kind == "numeric" else None for s in fp.rank_features(frame, frame.y, **options)}
    return {name: levels_of(frame[name], cuts[name]) for name in frame}


def term(x, y, weights, adjusted):
    amounts = None if weights is None else weights.tolist()
    if not adjusted:
        return naive.gain(x, y, "entropy", amounts)
    x, y = (
        [value for value, n in zip(each, amounts or [1] * len(y), strict=True) for _ in range(n)] for each in (x, y)
    )
    return naive.gain(x, y) - naive.expected_gain(x, y)


def greedy(columns, y, k, method, information):
    chosen, scores, relevance = [], [], {name: information(x, y) for name, x in columns.items()}
    summed, criterion = dict.fromkeys(columns, 0.0), relevance
    while len(chosen) < k:
        best = max(value for name, value in criterion.items() if name not in chosen)
        chosen.append(next(name for name in columns if name not in chosen and criterion[name] > best - 1e-11))
        scores.append(criterion[chosen[-1]])
        for name, x in columns.items():
            last = columns[chosen[-1]]
            summed[name] += information(list(zip(x, last, strict=True)), y) if method == "jmi" else information(x, last)
        criterion = summed if method == "jmi" else {n: relevance[n] - summed[n] / len(chosen) for n in columns}
    return chosen, scores


@pytest.mark.parametrize("kind", WEIGHTS)
def test_matrix_against_the_oracle(mixed, kind):
    options = {"sample_weight": WEIGHTS[kind], "weight_kind": kind, "bins": 4}
    columns = list(coded(mixed, **options).values())
    gains = np.array([[term(a, b, WEIGHTS[kind], False) for a in columns] for b in columns])
    entropies = gains.diagonal()
    found = {measure: fp.information_matrix(mixed, measure, **options).values for measure in MEASURES}
    assert found["information_gain"] == near(gains)
    assert found["theils_u"] == near(gains / np.maximum(entropies, 1e-3)[:, None])
    assert found["symmetric_uncertainty"] == near(2 * gains / np.maximum(entropies + entropies[:, None], 1e-3))
    assert all(np.array_equal(found[measure], found[measure].T) for measure in MEASURES[:3])
    assert (found["theils_u"][:7, 0] == near(1, 0 if kind is None else 1e-15)) and not gains[7:9].any()
    for measure in MEASURES[:2]:
        lazy = fp.information_matrix(on_dask(mixed), measure, **options).values
        assert lazy == near(found[measure], 1e-12 if kind == "relative" else 0)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_adjusted_matrix_is_the_mean_of_both_rankings(mixed, kind):
    options = {"sample_weight": WEIGHTS[kind], "weight_kind": kind, "categorical": True}
    frame = mixed.drop(columns=["amount"])
    rankings = [fp.rank_features(frame, fp.encode(frame[name]), missing="keep", **options) for name in frame]
    one_way = np.array([[ranking[name].adjusted_gain for name in frame] for ranking in rankings])
    assert fp.information_matrix(frame, "adjusted_gain", **options).values == near((one_way + one_way.T) / 2, 1e-11)


@pytest.mark.parametrize(("dtype", "order"), [("u1", "C"), ("i8", "F"), ("f4", "C"), ("?", "C")])
def test_matrix_of_several_panels_and_stretches_of_rows(dtype, order, on_threads):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 1 + np.arange(45) % 23, (33_001, 45)) - 5 * (dtype[0] in "if")
    X[:, 30:] += X[:, :15] % 2 * 2
    X = X.astype(dtype, order)
    first, *others = on_threads(lambda: fp.information_matrix(X, categorical=True).values)
    assert np.array_equal(others, [first, first])
    assert first == near(np.array([[fp.information_gain(a, b) for a in X.T.copy()] for b in X.T.copy()]))


@pytest.mark.parametrize("spread", ["classes", "counts", 1, 15, 200])
def test_weights_of_any_spread_are_counted_exactly(spread):
    rng = np.random.default_rng(0)
    X = rng.integers(0, [2] * 7 + [3] * 4, (33_001, 11))
    X[:, 0] = X[:, 7] == 1
    weights = {"classes": 0.1 + X[:, 1] / 3, "counts": rng.integers(1, 99, len(X))}.get(spread)
    weights = 10 ** -rng.uniform(0, spread, len(X)) if weights is None else weights
    shares = fp.information_matrix(X, "theils_u", sample_weight=weights).values
    assert shares == near(np.array([[fp.gain_ratio(a, b, sample_weight=weights) for b in X.T] for a in X.T]))
    assert shares[0, 7] == 1


@pytest.mark.parametrize("n_rows", [900, 33_001])
def test_short_and_long_columns_get_the_rankings_bins(n_rows):
    rng = np.random.default_rng(0)
    columns = {name: make(rng, n_rows) for name, make in COLUMNS.items()} | {"runs": np.arange(n_rows) // 50 * 1.0}
    frame = pd.DataFrame(columns).assign(y=np.arange(n_rows) // 100 % 2)
    for bins in ("auto", 300):
        for score in fp.rank_features(frame, "y", bins=bins):
            chosen = fp.select_features(frame[[score.feature]], frame.y, 1, bins=bins)
            assert chosen.scores[0] == near(score.adjusted_gain), score.feature


def test_independent_columns_give_exactly_zero():
    X = np.array(list(product(range(2), [0, 0, 1, 2, 2, 2, 2], range(19))))
    assert not np.triu(fp.information_matrix(X, categorical=True).values, 1).any()


@pytest.mark.parametrize("method", ["jmi", "mrmr"])
@pytest.mark.parametrize(("kind", "adjusted"), [(None, False), (None, True), ("counts", True), ("relative", False)])
def test_selection_against_the_oracle(mixed, method, kind, adjusted):
    frame = mixed.drop(columns=["id", "constant", "blank"] * adjusted)
    options = {"sample_weight": WEIGHTS[kind], "weight_kind": kind}
    columns = coded(frame, **options)
    del columns["y"]
    names, scores = greedy(
        columns, frame.y.tolist(), 4, method, partial(term, weights=WEIGHTS[kind], adjusted=adjusted)
    )
    for rows in (frame, on_dask(frame)):
        found = fp.select_features(rows, "y", 4, method=method, adjusted=adjusted, **options)
        assert (found.features, found.scores.tolist()) == (names, near(scores, 1e-10))


@pytest.mark.parametrize("method", ["jmi", "mrmr"])
def test_terms_under_relative_weights_are_the_rankings(mixed, method):
    options = {"sample_weight": WEIGHTS["relative"], "categorical": True}
    frame = mixed[["flag", "postcode", "step", "when", "y"]]

    def information(x, y):
        return fp.rank_features(pd.DataFrame({"x": x}), fp.encode(y), **options)[0].adjusted_gain

    names, scores = greedy(frame.drop(columns="y").to_dict("list"), frame.y.tolist(), 3, method, information)
    for rows in (frame, on_dask(frame)):
        found = fp.select_features(rows, "y", 3, method=method, **options)
        assert (found.features, found.scores.tolist()) == (names, near(scores, 1e-10))


@pytest.mark.parametrize("method", ["jmi", "mrmr"])
def test_identifiers_and_constants_come_last(mixed, method):
    chosen = fp.select_features(mixed, "y", 9, method=method)
    assert set(chosen.features[6:]) == {"id", "constant", "blank"}
    assert fp.select_features(mixed, "y", 1, method=method, adjusted=False).features == ["id"]


@pytest.mark.parametrize("bins", ["auto", "mdl", 4])
@pytest.mark.parametrize("kind", [None, "relative"])
def test_every_container_gives_the_same_result(bins, kind):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, N_ROWS)
    X = (rng.integers(-3, 4, (N_ROWS, 12)) + 2 * y[:, None]) * (rng.random((N_ROWS, 12)) < np.linspace(0, 1, 12))
    gaps = np.where(X == 5, np.nan, X / 8)
    options = {"categorical": [3], "sample_weight": WEIGHTS[kind]}
    for table, others in (
        (X / 8, [X, np.asfortranarray(X), X.tolist(), pl.DataFrame(X), scipy.sparse.csr_array(X)]),
        (gaps, [scipy.sparse.csc_matrix(gaps), da.from_array(gaps, (100, 5))]),
    ):
        calls = [
            lambda X, m=m: fp.select_features(X, y, 4, method=m, bins=bins, **options).scores for m in ("jmi", "mrmr")
        ]
        calls += [lambda X: fp.information_matrix(X, bins=bins, **options).values] * (bins != "mdl")
        for call, other in product(calls, others):
            assert call(other) == near(call(table))


def test_missing_labels_and_many_classes(mixed):
    labels = mixed.y.mask(mixed.index % 7 == 0)
    dropped = fp.select_features(mixed.assign(y=labels), "y", 3, missing="drop")
    assert dropped.scores.tolist() == fp.select_features(mixed[labels.notna()], "y", 3).scores.tolist()
    rng = np.random.default_rng(0)
    for n_classes in (100, 300, 3000):  # the classes within a column's levels outgrow bit sets, bytes and blocks
        X = rng.integers(0, 5, (20_000, 4))
        y = (rng.integers(0, n_classes // 2, 20_000) + X[:, 1] * 3 + X[:, 3] * (n_classes // 9)) % n_classes
        chosen = fp.select_features(X, y, 2, adjusted=False, categorical=True)
        assert chosen.scores[1] == near(fp.information_gain(fp.joint(X[:, chosen.features]), y))


def test_selection_on_dask_takes_a_pass_for_each_choice(mixed):
    passes = []
    with Callback(start=passes.append):
        fp.select_features(dd.from_pandas(mixed, npartitions=3), "y", 3)
    assert len(passes) == 1 + 3


def test_joint():
    both = fp.joint([2, 1, None, 2, 1], pa.array(["b", "b", "a", None, "a"]), np.zeros((5, 2), bool))
    assert both.classes.tolist() == [(1, "a", False, False), (1, "b", False, False), (2, "b", False, False)]
    assert (both.codes.tolist(), both.codes.dtype) == ([2, 1, -1, -1, 0], np.int32)
    assert fp.joint(iter("ab")).classes.tolist() == [("a",), ("b",)]
    assert fp.joint(scipy.sparse.eye_array(2)).classes.tolist() == [(0, 1), (1, 0)]


def test_a_joint_of_more_combinations_than_a_key_holds():
    X = np.random.default_rng(0).integers(-400, 400, (500, 30)).repeat(2, 0)
    both = fp.joint(X)
    assert both.classes[both.codes].tolist() == list(map(tuple, X.tolist()))
    assert both.classes.tolist() == sorted(set(both.classes))


def test_fractions_in_a_joint_are_counted_but_are_no_branches():
    both = fp.joint([0.5, 1.5], "ab")
    assert fp.entropy(both) == fp.information_gain(fp.encode(both), [0, 1]) == 1
    with pytest.raises(ValueError, match="quantile_bins"):
        fp.information_gain(both[:], [0, 1])


@pytest.mark.parametrize("wrap", [lambda rows: rows, on_dask], ids=["memory", "dask"])
@pytest.mark.parametrize("kind", [None, "relative"])
def test_conditioning(mixed, wrap, kind):
    rows, weights, y = wrap(mixed), WEIGHTS[kind], mixed.y.tolist()
    options, plan = {"sample_weight": weights}, levels_of(mixed.plan, None)
    known = [plan and (plan, flag) for plan, flag in zip(plan, mixed.flag, strict=True)]
    gain = partial(term, y=y, weights=weights, adjusted=False)
    remaining = gain(y) - gain(known)
    for given in (rows[["plan", "flag"]], fp.joint(rows.plan, mixed.flag)):
        assert fp.conditional_entropy(rows.y, given=given, **options) == near(remaining)
        added = gain(list(zip(known, mixed.step, strict=True))) - gain(known)
        assert fp.information_gain(rows.step, rows.y, given=given, **options) == near(added)
        groups, _ = fp.grouped_impurity(rows.y, given, **options)
        assert groups.tolist() == [*product("abc", [False, True]), None]
    added = gain(list(zip(plan, mixed.flag, strict=True))) - gain(mixed.flag.tolist())
    assert fp.information_gain(rows.plan, rows.y, given=rows.flag, **options) == near(added)
    assert fp.information_gain(rows.plan, rows.y, given=rows.plan, **options) == 0
    assert fp.entropy(fp.joint(rows[["plan", "flag"]]), missing="keep") == near(naive.impurity(known))
    assert fp.best_split(fp.joint(rows.flag, rows.constant), rows.y).gain == near(naive.gain(mixed.flag.tolist(), y))
    with pytest.raises(ValueError, match=f"{plan.count(None)} missing values"):
        fp.entropy(fp.joint(rows.flag, rows.plan))


def test_conditioning_reads_iterators_once():
    columns = map(iter, ("abab", [0, 1, 1, 0], "ccdd", [1, 1, 1, 1]))
    assert fp.information_gain(next(columns), next(columns), given=next(columns), sample_weight=next(columns)) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fp.joint(), ValueError, "no columns"),
        (lambda: fp.joint([], []), ValueError, "empty"),
        (lambda: fp.joint([1, 2], [1]), ValueError, "2 and 1 rows"),
        (lambda: fp.entropy(pd.DataFrame(np.eye(2))), ValueError, "joint.*axis=0.*rank_features"),
        (lambda: fp.information_gain("ab", "ab", given="abc"), ValueError, "given has 3 rows"),
        (lambda: fp.information_gain("ab", "ab", given="ab", missing_feature="c45"), ValueError, "beside given"),
        (lambda: fp.information_matrix(np.eye(2), "gain"), ValueError, "measure must be"),
        (lambda: fp.information_matrix(np.eye(2), bins="mdl"), ValueError, "MDL would need labels"),
        (lambda: fp.information_matrix(np.ones((0, 2))), ValueError, "X is empty"),
        (lambda: fp.information_matrix(np.eye(2), "adjusted_gain", sample_weight=[1, 2]), ValueError, "weight_kind"),
        (lambda: fp.information_matrix(np.ones((2, 40_000))), ValueError, "40,000 x 40,000.*select_features"),
        (lambda: fp.information_matrix(scipy.sparse.eye_array(10**6)), ValueError, "past the limit"),
        (lambda: fp.select_features(np.eye(2), [0, 1], 3), ValueError, "only 2 feature columns"),
        (lambda: fp.select_features(np.eye(2), [0, 1], 0), ValueError, "k must be at least 1"),
        (lambda: fp.select_features(np.eye(2), [0, 1], 0.5), TypeError, "k must be a whole number"),
        (lambda: fp.select_features(np.eye(2), [0, 1], 1, method="JMI"), ValueError, "method must be"),
        (lambda: fp.select_features(np.eye(30), range(30), 1), ValueError, "quantile_bins.*encode"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_results_keep_names_as_text(capsys):
    names = ["<b>&", "$x_1$", "feature"]
    frame = pd.DataFrame(dict(zip(names, (list("aabb"), list("abcd"), list("abab")), strict=True)))
    matrix = pickle.loads(pickle.dumps(fp.information_matrix(frame, "theils_u", progress=True)))
    chosen = pickle.loads(pickle.dumps(fp.select_features(frame, [0, 0, 1, 1], 2, progress=True)))
    assert {"6/6", "2/2"} < set(capsys.readouterr().err.split())
    assert (matrix["<b>&", "$x_1$"], matrix.to_pandas().loc["$x_1$", "<b>&"]) == (1, 0.5)
    assert matrix.to_polars().row(1) == ("$x_1$", 0.5, 1, 0.5)
    assert chosen.to_pandas()["feature"].tolist() == chosen.to_polars()["feature"].to_list() == ["<b>&", "feature"]
    for result in (matrix, chosen):
        assert "<b>&" in repr(result) and "&lt;b&gt;&amp;" in result._repr_html_() and "<b>" not in result._repr_html_()
    figure = matplotlib.figure.Figure()
    ax, large = figure.subplots(2)
    labels = matrix.plot(ax).get_xticklabels() + ax.get_yticklabels()
    assert [(label.get_text(), label.get_parse_math()) for label in labels] == [(name, False) for name in names] * 2
    assert max(fp.information_matrix(np.eye(700)).plot(large).images[0].get_array().shape) < 700
    figure.draw_without_rendering()


@pytest.mark.parametrize(
    "wrap", [np.asarray, np.asfortranarray, np.ndarray.tolist, lambda grid: da.from_array(grid, 4)]
)
@pytest.mark.parametrize("shape", [(9, 5), (6, 3, 4)])
def test_grids_of_one_shape_pair_up_by_element(wrap, shape):
    def measures(x, y, z, w):
        return [
            fp.information_gain(x, y, given=z, sample_weight=w),
            fp.conditional_entropy(y, given=z, sample_weight=w),
            *fp.grouped_impurity(y, z, sample_weight=w).values,
        ]

    grids = np.random.default_rng(0).integers(1, 4, (4, *shape))
    assert measures(*map(wrap, grids)) == pytest.approx(measures(*map(np.ravel, grids)), abs=1e-12)
