"""One branch for each value of a feature."""

import pickle

import numpy as np
import pytest

import fastpurity as fp

from . import naive
from .zoo import near, plain_list, weights_for


@pytest.mark.parametrize("seed", range(30))
def test_measures_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 40, 400, 6000])
    x, y = (rng.integers(-1, rng.choice([1, 4, 70]), n) * rng.choice([1, 1, 10**17]) for _ in range(2))
    weights = weights_for(rng, n)
    options, amounts = {"sample_weight": weights}, plain_list(weights)
    gain = naive.gain(x.tolist(), y.tolist(), "entropy", amounts)
    of_x, of_y = (naive.impurity(each.tolist(), "entropy", amounts) for each in (x, y))
    table = fp.contingency(x, y, **options)
    assert fp.information_gain(x, y, **options) == table.information_gain() == near(gain)
    assert fp.conditional_entropy(y, given=x, **options) == table.conditional_entropy() == near(of_y - gain)
    assert (
        fp.gini_gain(x, y, **options) == table.gini_gain() == near(naive.gain(x.tolist(), y.tolist(), "gini", amounts))
    )
    if min(of_x, of_y) > 1e-3:
        assert fp.gain_ratio(x, y, **options) == table.gain_ratio() == near(gain / of_x, 1e-9)
        assert fp.symmetric_uncertainty(x, y, **options) == near(2 * gain / (of_x + of_y), 1e-9)


@pytest.mark.parametrize(("n_levels", "n_classes"), [(2, 2), (20, 5), (300, 300), (400_000, 3), (10**9, 2)])
def test_large_tables(n_levels, n_classes):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, n_levels, 500_000), rng.integers(0, n_classes, 500_000)
    x[-1], y[7] = -5, n_classes + 40
    joint = fp.entropy(x * (n_classes + 41) + y)
    assert fp.information_gain(x, y) == near(fp.entropy(x) + fp.entropy(y) - joint)


def test_many_levels_on_both_sides_need_no_dense_table():
    x = np.arange(1_000_000)
    table = fp.contingency(x, x[::-1])
    assert table.information_gain() == near(np.log2(len(x)))
    with pytest.raises(ValueError, match="limit of 268,435,456 cells"):
        _ = table.counts


def test_exact_zeros():
    x, y = np.repeat([0, 1, 2], [7, 21, 77]), np.tile([0, 1, 1, 2, 2, 2, 2], 15)
    for measure in (fp.information_gain, fp.gini_gain, fp.gain_ratio, fp.symmetric_uncertainty):
        assert [str(measure(a, b)) for a, b in [(x, y), (0 * x, y), (x, 0 * y)]] == ["0.0"] * 3


def test_missing_features():
    x, y = ["a", "a", "b", "b", None, None], [0, 0, 1, 1, 0, 1]
    assert fp.information_gain(x, y) == near(2 / 3)
    x, y = ["a", "b", None, None], [0, 1, 1, 1]
    assert fp.information_gain(x, y, missing_feature="c45") == 0.5
    assert fp.gain_ratio(x, y, missing_feature="c45") == near(0.5 / 1.5)
    assert fp.information_gain([None, None], [0, 1], missing_feature="c45") == 0


def test_tables_of_chunks_merge_and_pickle():
    x, y = ["b", None, "a", "b", "c"], [1, 2, 2, None, 1]
    chunks = [fp.contingency(x[i : i + 2], y[i : i + 2], missing="keep") for i in (0, 2, 4)]
    total = pickle.loads(pickle.dumps(sum(chunks)))
    assert total.levels.tolist() == ["a", "b", "c", None]
    assert total.counts.tolist() == [[0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert total.gain_ratio() == fp.gain_ratio(x, y, missing="keep")


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.int64, np.uint64])
@pytest.mark.parametrize("reach", [3, 100, 65_535, 65_536, 65_539])
def test_few_rows_at_the_ends_of_a_type_and_of_sixteen_bits(dtype, reach):
    rng, limits = np.random.default_rng(reach), np.iinfo(dtype)
    reach = min(reach, limits.max - limits.min)
    codes, y = rng.integers(0, 3, 32_768), rng.integers(0, 2, 32_768)
    for low in (limits.min, limits.max - reach):
        levels = np.array([low, low + 1, low + reach], dtype)
        table = fp.contingency(levels[codes], y)
        assert np.array_equal(table.levels, levels)
        assert np.array_equal(table.counts.ravel(), np.bincount(2 * codes + y))
        assert fp.information_gain(levels[codes], y) == table.information_gain() == fp.information_gain(codes, y)
    assert fp.contingency(y * 0, y * 0).counts.tolist() == [[len(y)]]
