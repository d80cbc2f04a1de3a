"""One set of cases, through every source of rows."""

from decimal import Decimal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import fastpurity as fp

from .. import naive
from ..zoo import near, plain_list, problem


def on_dask(rows):
    edges = [0, 0, len(rows) // 3, len(rows) // 3 + 1, len(rows)]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            lambda a, b: rows.iloc[a:b], edges[:-1], edges[1:], meta=rows.iloc[:0], enforce_metadata=False
        )


@pytest.fixture(params=[lambda rows: rows, on_dask], ids=["memory", "dask"])
def frame(request):
    return lambda **columns: request.param(pd.DataFrame(columns))


@pytest.mark.parametrize("seed", range(6))
def test_against_the_oracle(frame, seed):
    x, y, options = problem("some missing", seed, 60)
    weights = options.pop("sample_weight")
    rows, amounts = frame(x=x, level=x.round(), y=y, w=1.0 if weights is None else weights), plain_list(weights)
    assert fp.gini(rows.y, sample_weight=rows.w) == near(naive.impurity(y.tolist(), "gini", amounts))
    gain = naive.gain(x.round().tolist(), y.tolist(), "entropy", amounts)
    assert fp.information_gain(rows.level, rows.y, sample_weight=rows.w) == near(gain)
    limits = {"min_rows": options["min_samples_leaf"], "min_fraction": options["min_weight_fraction_leaf"]}
    best = naive.best(x.tolist(), y.tolist(), options["criterion"], amounts, **limits)
    split = fp.best_split(rows[["x", "y", "w"]], "y", sample_weight="w", **options)
    assert (split and (split.n_left, split.gain)) == (best and (best.n_left, near(best.gain)))
    cuts = fp.mdl_cuts(rows.x, rows.y, sample_weight=rows.w, weight_kind="relative")
    assert cuts.tolist() == near(naive.mdl_cuts(x.tolist(), y.tolist(), amounts))


@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        ([Decimal("0.1"), Decimal("0.2"), None], Decimal("Infinity")),
        ([Decimal("0.1"), Decimal("0.2"), Decimal("0.4")], Decimal("0.3")),
        ([2**70, 2**70 + 2, 2**70 + 6], 2**70 + 4),
        (pd.array([1, 2, None], "Int64"), np.inf),
        (pd.array([2**60, 2**61, None], "Int64"), 2**63 - 1),
        (np.array([1, 2, np.nan], "f4"), np.inf),
        (np.array([1, 2, "NaT"], "m8[s]"), np.timedelta64(2**63 - 1, "s")),
    ],
)
def test_thresholds_of_any_ordered_type(frame, x, threshold):
    rows = frame(x=x, y=[0, 0, 1])
    assert fp.best_split(rows.x, rows.y).threshold == threshold


def test_booleans_have_an_order_when_one_is_asked_for(frame):
    for flags in (
        np.arange(40) < 20,
        pd.array([True] * 20 + [False] * 19 + [None]),
        np.array([True] * 20 + [False] * 20, object),
    ):
        rows = frame(flag=flags, y=np.arange(40) < 20)
        assert fp.mdl_cuts(rows.flag, rows.y).tolist() == [0.5]


def test_ordered_categories(frame):
    size = pd.Categorical(["S"] * 10 + ["M"] * 10 + ["XL"] * 14, ["XS", "S", "M", "L", "XL", "XXL"], ordered=True)
    rows = frame(size=size, y=size == "M")
    split = fp.best_split(rows, "y")
    assert (split.categories.tolist(), split.right_categories.tolist()) == (["XS", "S", "M", "L"], ["XL", "XXL"])
    assert (split.n_left, split.gain) == (20, near(fp.information_gain(size != "XL", size == "M")))
    assert fp.best_split(rows, "y", categorical=["size"]).gain == near(fp.entropy(size == "M"))


def test_counts_as_weights_repeat_their_rows(frame):
    rng = np.random.default_rng(0)
    x, counts = np.where(rng.random(200) < 0.1, np.nan, rng.integers(0, 9, 200)), rng.integers(0, 40, 200)
    columns = {"x": x, "word": rng.choice(["a", "b", None], 200), "y": x + rng.normal(size=200) > 4}
    rows, repeated = (
        frame(**columns, n=counts),
        pd.DataFrame({name: each.repeat(counts) for name, each in columns.items()}),
    )
    assert fp.rank_features(rows, "y", sample_weight="n", weight_kind="counts") == fp.rank_features(repeated, "y")
    with pytest.raises(ValueError, match=r"weight_kind='counts'.*weight_kind='relative'"):
        fp.rank_features(rows, "y", sample_weight="n")
    with pytest.raises(ValueError, match="whole numbers"):
        fp.mdl_cuts(rows.x, rows.y, sample_weight=rows.n / 3, weight_kind="counts")


def test_names_masks_and_fractions(frame):
    rows = frame(code=np.arange(100) % 4, x=np.arange(100.0), y=np.arange(100) < 3)
    for mask in ([True, False, False], np.array([True, False])):
        ranking = fp.rank_features(rows, "y", categorical=mask)
        assert (ranking["code"].kind, ranking["x"].kind) == ("categorical", "numeric")
    assert fp.best_split(rows.x, rows.y, min_samples_leaf=0.07).n_left == 7
    with pytest.raises(ValueError, match="mask of 1 columns"):
        fp.best_split(rows, "y", categorical=[True])
    with pytest.raises(TypeError, match="beside a data frame"):
        fp.entropy(rows.y, sample_weight="x")


@pytest.mark.parametrize("measure", [fp.entropy, fp.gini, fp.impurity])
@pytest.mark.parametrize(
    "shares", [[0.33, 0.33, 0.33], [0.0, 0.1, 0.9, None], [Decimal("0.5"), Decimal("0.25"), Decimal("0.25")]]
)
def test_probabilities_are_refused(frame, measure, shares):
    rows = frame(p=shares, w=np.arange(len(shares)) + 1)
    for weights in (None, rows.w):
        with pytest.raises(ValueError, match=r"from_counts.*encode.*grouped_impurity"):
            measure(rows.p, sample_weight=weights, missing="drop")
    assert measure(frame(p=[0.5, 0.55, 0.0]).p) == measure([1, 2, 3])
    assert measure(frame(p=pd.Categorical([0.25, 0.75, 0.0])).p) == measure([1, 2, 3])


@pytest.mark.parametrize("function", [fp.information_gain, fp.contingency, fp.best_split, fp.mdl_cuts])
def test_refusals(frame, function):
    rows = frame(x=range(6), gaps=[None, 1, 1, None, 0, None], fractions=np.arange(6) / 4, zeros=0)
    with pytest.raises(ValueError, match="y has 3 missing values"):
        function(rows.x, rows.gaps)
    with pytest.raises(ValueError, match="y has floats"):
        function(rows.x, rows.fractions)
    with pytest.raises(ValueError, match="no rows are left"):
        function(rows.x, rows.x, sample_weight=rows.zeros)
    with pytest.raises(ValueError, match="x has 6 rows"):
        function(rows.x, [0, 1])
