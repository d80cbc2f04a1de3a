"""Counts and impurities of one column."""

import math
import pickle
import tracemalloc
from collections import Counter
from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest

import fastpurity as fp
from fastpurity._columns.weights import read_weights

from . import naive
from .zoo import near, plain_list, weights_for

NAN = float("nan")
INTEGERS = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"]


def as_dict(tally):
    return dict(zip(tally.classes.tolist(), tally.counts.tolist(), strict=True))


def assert_counts(y, weights=None):
    classes, codes = np.unique(y, return_inverse=True)
    tally, counts = fp.class_counts(y, sample_weight=weights), np.bincount(codes, weights)
    assert np.array_equal(tally.classes, classes[counts > 0])
    assert np.allclose(tally.counts, counts[counts > 0], rtol=1e-11, atol=0)
    assert fp.entropy(y, sample_weight=weights) == near(tally.entropy(), 1e-14)


def test_fish_bucket():
    fish = ["crucian"] * 39 + ["carp"] * 61
    assert fp.entropy(fish) == fp.impurity(fish) == near(0.9647995485050872, 2e-16)
    assert fp.gini(fish) == fp.impurity(fish, impurity_t="gini") == near(0.4758)
    assert fp.entropy(fish, base=math.e) == near(0.9647995485050872 * math.log(2))


def test_entropy_is_within_two_ulps():
    with localcontext(prec=40):
        for counts in (
            np.random.default_rng(0)
            .integers(1, 10 ** np.arange(1, 13), (40, 2, 12))
            .swapaxes(1, 2)
            .reshape(-1, 2)
            .tolist()
        ):
            shares = [Decimal(count) / sum(counts) for count in counts]
            exact = -sum(share * share.ln() for share in shares) / Decimal(2).ln()
            assert abs(Decimal(fp.entropy_from_counts(counts)) - exact) <= 2.5 * math.ulp(exact)


@pytest.mark.parametrize("seed", range(30))
def test_impurities_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(-3, rng.choice([-2, 0, 9, 999]), rng.integers(1, 300)) * rng.choice([1, 10**15])
    weights = weights_for(rng, len(y))
    for criterion in ("entropy", "gini"):
        expected = naive.impurity(y.tolist(), criterion, plain_list(weights))
        assert fp.impurity(y, criterion, sample_weight=weights) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("n_classes", [1, 2, 32, 33, 250, 2100, 60_000])
def test_every_counter_at_both_ends_of_every_type(dtype, n_classes):
    limits, rng = np.iinfo(dtype), np.random.default_rng(n_classes)
    n_classes = min(n_classes, limits.max)
    for n_rows in (50, 5000, 300_001):
        offsets = rng.integers(0, n_classes, n_rows).astype(dtype)
        assert_counts(limits.min + offsets)
        assert_counts(limits.max - offsets)


@pytest.mark.parametrize("stray", [-1, 40, 3000, 10**6, -(2**63), 2**63 - 1])
@pytest.mark.parametrize("n_classes", [2, 6, 100, 5000])
def test_keys_that_the_sample_misses(stray, n_classes):
    y = np.random.default_rng(0).integers(0, n_classes, 400_000)
    y[[1, 123_457, -1]] = stray
    assert_counts(y)
    assert_counts(y, np.random.default_rng(1).random(len(y)))
    assert np.array_equal(fp.encode(y).codes, np.unique(y, return_inverse=True)[1])


@pytest.mark.parametrize("n_distinct", [3, 5000, 10**9])
def test_sparse_keys(n_distinct):
    y = np.random.default_rng(0).integers(0, n_distinct, 2_200_000) * 7_000_000_001
    assert_counts(y)
    assert_counts(y[:50_000], np.arange(50_000) % 3)


@pytest.mark.parametrize("dtype", ["i4", "u8", "i8"])
@pytest.mark.parametrize("n_rows", [90, 1280, 300_001])
@pytest.mark.parametrize("n_distinct", [2, 16, 17])
def test_a_few_keys_far_apart(n_distinct, n_rows, dtype):
    rng, limits = np.random.default_rng(n_rows), np.iinfo(dtype)
    y = rng.choice(rng.integers(limits.min, limits.max, n_distinct, dtype), n_rows)
    for stray_at in ([], [1], [-1]):
        y[stray_at] = 5 + np.array(stray_at, int)
        assert_counts(y)
        assert_counts(y, rng.integers(0, 3, n_rows))
        assert np.array_equal(fp.encode(y).codes, np.unique(y, return_inverse=True)[1])


@pytest.mark.parametrize("value", [-32769, -32768, -32767, -1, 32765, 32766, 32767, 32768])
def test_nan_never_shares_a_key_with_a_whole_float(value):
    tally = fp.class_counts(np.array([value, NAN, value, value - 1.0]), missing="keep")
    assert np.array_equal(tally.classes, [value - 1, value, NAN], equal_nan=True)
    assert tally.counts.tolist() == [1, 2, 1]
    assert fp.encode(np.array([NAN, value, NAN], "f4")).codes.tolist() == [-1, 0, -1]


def test_layouts_give_one_answer_and_input_stays():
    y = np.random.default_rng(0).integers(0, 7, 100_000)
    frozen, unaligned = y.copy(), np.frombuffer(b"0" + y.tobytes(), np.int64, offset=1)
    frozen.flags.writeable = False
    forms = [y[::-1], y.repeat(3)[::3], frozen, unaligned, y[:, None], np.ma.array(y), iter(y.tolist()), tuple(y)]
    forms += [y.astype(dtype) for dtype in (">i4", "f2", "f4", ">f8", "g", "c16", "m8[s]", "U1", "S1", "T", object)]
    assert {fp.entropy(form) for form in forms} == {fp.entropy(y)}
    assert np.array_equal(frozen, y)
    assert fp.entropy(np.broadcast_to("a", 9)) == fp.entropy(np.broadcast_to(3, 10**6)) == 0


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, 1.0, True, "1"], {1: 3, "1": 1}),
        ([0.0, -0.0, 2.5], {0: 2, 2.5: 1}),
        ([2**53, 2**53 + 1, 1.0], {1: 1, 2**53: 1, 2**53 + 1: 1}),
        ([2**64, -1, 2**64], {-1: 1, 2**64: 2}),
        (["b", 3, "a"], {"b": 1, 3: 1, "a": 1}),
        ([(2, 1), (1, 2), (2, 1)], {(1, 2): 1, (2, 1): 2}),
        (["nan", "a\0", "a"], {"a": 1, "a\0": 1, "nan": 1}),
        ("abca", {"a": 2, "b": 1, "c": 1}),
        (b"aab", {97: 2, 98: 1}),
        (range(2), {0: 1, 1: 1}),
        (np.array([True, False, True]), {False: 1, True: 2}),
    ],
)
def test_labels_are_equal_as_python_finds_them(labels, expected):
    assert list(as_dict(fp.class_counts(labels)).items()) == list(expected.items())


@pytest.mark.parametrize(
    "labels",
    [
        [1, 2, None, NAN],
        ["a", "b", pd.NA, pd.NaT],
        np.array([1.5, 2, NAN, -NAN]),
        np.ma.array([255, 0, 1, 1], "u1", mask=[0, 0, 1, 1]),
        np.ma.array(list("abab"), mask=[0, 0, 1, 1]),
        np.array(["2020", "2021", "NaT", "NaT"], "M8[Y]"),
        fp.encode([5, 6, None, None]),
    ],
)
def test_missing_policies(labels):
    with pytest.raises(ValueError, match=r"2 missing values.*'drop'.*'keep'"):
        fp.entropy(labels)
    assert (fp.entropy(labels, missing="drop"), fp.entropy(labels, missing="keep")) == (1, 1.5)
    assert fp.entropy(labels, sample_weight=[1, 1, 0, 0]) == 1
    assert fp.class_counts(labels, missing="keep").counts.tolist() == [1, 1, 2]
    assert fp.encode(labels).codes[2:].tolist() == [-1, -1]


def test_zero_is_positive_and_weights_have_no_scale():
    assert math.copysign(1, fp.entropy([3, 3], sample_weight=[0.1, 0.7])) == 1
    for scale in (5e-324, 1e-200, 1e200, 5e307):
        assert fp.gini([0, 1, 1], sample_weight=np.array([2, 1, 1]) * scale) == 0.5
    assert as_dict(fp.class_counts([0, 1], sample_weight=[0, 2])) == {1: 2}


def test_threads_and_row_order_change_no_bit(on_threads):
    rng = np.random.default_rng(0)
    y, weights = rng.zipf(1.5, 900_000) % 5000, rng.random(900_000)
    assert len({*on_threads(lambda: fp.entropy(y)), fp.entropy(np.sort(y)), fp.entropy(y.astype(str))}) == 1
    assert len(set(on_threads(lambda: fp.entropy(y, sample_weight=weights)))) == 1


@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 5), (700, 2), (3, 9000)])
@pytest.mark.parametrize("dtype", ["u1", "i8", "f8", "U1"])
def test_axis(shape, dtype):
    rng = np.random.default_rng(0)
    y = rng.integers(2, 6, shape).astype(dtype)
    for axis in (0, -1):
        weights = rng.random(shape[axis])
        assert fp.entropy(y, axis=axis) == near(np.apply_along_axis(fp.entropy, axis, y))
        expected = np.apply_along_axis(fp.gini, axis, y, sample_weight=weights)
        assert fp.gini(y, axis=axis, sample_weight=weights) == near(expected)


def test_axis_on_frames_lists_and_missing_values():
    frame = pd.DataFrame({"a": [1, 1, 2, None], "b": ["x", "y", "z", "w"]})
    assert fp.entropy(frame, axis=0, missing="keep").tolist() == [1.5, 2]
    assert fp.entropy([[1, "1"], [2, 2]], axis=1).tolist() == [1, 0]
    assert fp.gini(np.ma.masked_equal([[1, 2, 0], [1, 0, 0]], 0), axis=1, missing="drop").tolist() == [0.5, 0]
    assert fp.gini([[1, 2], [1, 2]], axis=1, sample_weight=[[1, 1], [1, 0]]).tolist() == [0.5, 0]


def test_grouped_impurity():
    groups, values = fp.grouped_impurity([0, 1, 0, 0, 1, 2], ["b", "b", "a", "a", None, None], "gini")
    assert (groups.tolist(), values.tolist()) == (["a", "b", None], [0, 0.5, 0.5])


def test_from_counts():
    assert fp.entropy_from_counts(Counter("aabb")) == fp.entropy_from_counts([0.5, 0, 0.5]) == 1
    assert fp.entropy_from_counts([2**63, 2**63]) == fp.entropy_from_counts([1e308, 1e308]) == 1
    assert fp.gini_from_counts([[1, 1], [1, 0]], axis=0).tolist() == [0.5, 0]
    assert fp.gain_from_counts([[2, 3], [8, 12]]) == 0
    assert fp.gain_from_counts([[2, 0], [0, 2]], "gini") == 0.5


def test_encode():
    encoded = fp.encode(["b", None, "a", "b"])
    assert (encoded.codes.tolist(), encoded.classes.tolist()) == ([1, -1, 0, 1], ["a", "b"])
    assert fp.entropy(fp.encode([0.25, 0.75])) == 1
    assert fp.class_counts(encoded[2:]).classes.tolist() == ["a", "b"]


def test_counts_of_chunks_merge_and_pickle():
    chunks = [[2**60 + 1], np.array([2**60, 3], "u8"), [3.0, None], ["a", None]]
    total = sum(pickle.loads(pickle.dumps(fp.class_counts(chunk, missing="keep"))) for chunk in chunks)
    assert as_dict(total) == {2**60 + 1: 1, 3: 2, 2**60: 1, "a": 1, None: 2}
    assert as_dict(fp.class_counts([1]) + fp.class_counts([1, 2], sample_weight=[0.5, 2])) == {1: 1.5, 2: 2}


def test_a_memory_map_is_counted_without_a_copy(tmp_path):
    (np.arange(4_000_000) % 4).tofile(tmp_path / "labels")
    labels = np.memmap(tmp_path / "labels", np.int64, "r")
    fp.entropy(labels), fp.entropy(labels[::3])
    tracemalloc.start()
    assert fp.entropy(labels) == near(fp.entropy(labels[::3]), 1e-9) == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < labels.nbytes // 8


def test_each_slice_of_counts_has_its_own_scale():
    assert fp.entropy_from_counts([[1e308, 1e308], [1e-320, 1e-320]]).tolist() == [1, 1]


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, np.ma.masked_invalid, lambda rows: np.array(rows, object)])
def test_rows_of_probabilities_are_refused(wrap):
    with pytest.raises(ValueError, match="from_counts"):
        fp.gini(wrap([[0.33, 0.66, NAN], [0.1, 0.4, 0.5]]), axis=1, missing="drop")
    assert fp.gini(wrap([[0.5, 0.5], [0.1, 0.4]]), axis=1).tolist() == [0, 0.5]


@pytest.mark.parametrize("dtype", ["u1", "i1", "i4", "i8"])
@pytest.mark.parametrize("n_classes", [13, 33, 120, 256])
def test_many_rows_of_byte_sized_classes(dtype, n_classes):
    rng = np.random.default_rng(n_classes)
    y = (rng.zipf(1.5, 700_003) % n_classes).astype(dtype)
    assert_counts(y)
    y[500_001] = -3 if dtype != "u1" else 255  # no sample sees it
    assert_counts(y)
    assert_counts(np.sort(y))


@pytest.mark.parametrize("n_rows", [600, 5000, 140_000])
@pytest.mark.parametrize(
    ("common", "rare"), [([0, 1], 2), ([0, 2], 1), ([0, 1], 5), ([1, 2], 0), ([0, 1], -1), ([0], 256)]
)
def test_a_class_in_one_late_row_gets_its_code(n_rows, common, rare):
    y = np.random.default_rng(0).choice(common, n_rows)
    y[-2] = rare
    encoded = fp.encode(y)
    assert encoded.classes.tolist() == sorted([*common, rare])
    assert np.array_equal(encoded.classes[encoded.codes], y)


@pytest.mark.parametrize("n_rows", [3, 100])
def test_weights_at_the_edges_of_the_floats(n_rows):
    y, weights = np.arange(n_rows) > 0, np.ones(n_rows)
    for weights[0] in (-5e-324, -1.0, np.inf, -np.inf, NAN, -NAN):
        with pytest.raises(ValueError, match=f"1 of {n_rows} are not"):
            fp.class_counts(y, sample_weight=weights)
    for weights[0] in (0.0, -0.0, 5e-324, 2.0**-1042, 2.0**960, 1.7e308):
        assert fp.class_counts(y, sample_weight=weights).counts.tolist() == [weights[0], n_rows - 1][not weights[0] :]
        assert read_weights(weights, n_rows).has_zeros == (weights[0] == 0)
