"""Arrays of several dimensions: whole, in pairs and by slices."""

import array
import mmap
import pickle
import tracemalloc
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import pytest

import fastpurity as fp
from fastpurity import compat

from . import naive
from .zoo import near

NAN = float("nan")
LAYOUTS = {
    "row-major": lambda a: a,
    "column-major": np.asfortranarray,
    "permuted": lambda a: a.transpose(1, 2, 0).copy().transpose(2, 0, 1),
    "flipped": lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "cropped": lambda a: np.pad(a, 1)[1:-1, 1:-1, 1:-1],
}


def peak_bytes(call):
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def by_slice(measure, axes, *arrays):
    moved = [np.moveaxis(each, axes, range(-len(axes), 0)) for each in arrays]
    shape = moved[0].shape[: -len(axes)]
    return np.reshape([measure(*(each[at].ravel().tolist() for each in moved)) for at in np.ndindex(shape)], shape)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("shape", [(2, 3, 4), (3, 300, 301)])
def test_an_array_is_its_elements_in_any_layout(shape, layout):
    rng = np.random.default_rng(0)
    x, y, weights = rng.random(shape) < 0.3, rng.integers(-2, 5, shape), rng.random(shape)
    assert repr(fp.class_counts(layout(y))) == repr(fp.class_counts(y.ravel()))
    assert fp.entropy(layout(y)) == fp.entropy(layout(y * 1.0)) == fp.entropy(y.ravel())
    assert fp.gini(layout(y), sample_weight=weights) == near(fp.gini(y.ravel(), sample_weight=weights.ravel()))
    assert fp.information_gain(layout(x), y) == fp.information_gain(x, layout(y)) == fp.information_gain(x.flat, y.flat)
    assert repr(fp.grouped_impurity(y, layout(x))) == repr(fp.grouped_impurity(y.ravel(), x.ravel()))
    assert np.array_equal(fp.encode(layout(y)).codes, y.ravel() + 2)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_no_layout_is_copied_whole(layout):
    labels = layout(np.random.default_rng(0).integers(0, 9, (40, 200, 500)))
    calls = [
        lambda: fp.entropy(labels),
        lambda: fp.gini(labels, axis=1),
        lambda: fp.entropy_from_counts(labels, axis=(0, 2)),
    ]
    default = fp.get_num_threads()
    fp.set_num_threads(1)
    peaks = list(map(peak_bytes, calls))
    fp.set_num_threads(default)
    assert max(peaks) < labels.nbytes // 4


def test_nested_lists_masks_and_dask():
    assert fp.entropy([[1, "1"], [1.0, 1]]) == fp.entropy([1, 1, 1, 2])
    assert fp.entropy([[[2**53, 2**53 + 1]], [[1.0, 1]]]) == 1.5
    assert fp.entropy([np.array([1, 2]), np.array([2, 3])]) == 1.5
    assert fp.entropy([(1, 2), (2, 1), (1, 2), (2, 1)]) == 1
    assert fp.entropy(np.ma.masked_equal([[1, 2], [0, 0]], 0), missing="drop") == 1
    assert fp.entropy(np.array([[1, 0], [1, 1]])) == fp.entropy([1, 1, 1, 0])
    for values in ([["a", pd.NA]], np.array([[1, 2]], "M8[D]"), np.array([["a", "b"]], "T"), [[0.99], [1.0]]):
        assert fp.entropy(values, missing="keep") == 1
    assert compat.shannon_entropy(np.eye(2)) == 1
    x, y = np.random.default_rng(0).integers(0, 4, (2, 6, 5, 4))
    assert fp.entropy(da.from_array(y, 2)) == fp.entropy(y)
    assert fp.information_gain(da.from_array(x, 3), da.from_array(y, (3, 2, 1))) == fp.information_gain(x, y)
    assert fp.entropy(da.from_array(np.array([[0, 1], [2, 3]]), 1)) == 2
    with pytest.raises(ValueError, match="one-hot"):
        fp.entropy(da.eye(4, chunks=2))
    assert fp.gini_gain(x, da.from_array(y, 2)) == fp.gini_gain(x, y)


@pytest.mark.parametrize("shares", [[[0.2, 0.8], [0.5, 0.5]], [[0.1, 0.2], [0.3, 0.4]], [[Decimal("0.5")] * 2] * 3])
def test_arrays_of_probabilities_are_refused(shares):
    for values in (shares, np.transpose(shares), np.array(shares)[None]):
        with pytest.raises(ValueError, match="from_counts"):
            fp.entropy(values)
    assert fp.class_counts(shares).counts.sum() == np.size(shares)


def test_buffers(tmp_path):
    content = np.random.default_rng(0).integers(0, 256, 1 << 20, np.uint8)
    content.tofile(tmp_path / "content")
    for _ in range(20):  # closing fails if any thread still holds a view
        with open(tmp_path / "content", "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            assert fp.entropy(mapped) == fp.entropy(content)
            assert fp.rolling_impurity(mapped, 1000, step=1000)[0] == near(fp.entropy(content[:1000]))
    assert fp.entropy(array.array("q", [1, 256])) == fp.entropy(bytearray(b"ab")) == 1
    assert fp.entropy(memoryview(b"aaab").cast("B", (2, 2)), axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("text", ["abca", "żółw żre", "日本語の本😀\ud800", "é日" * 200, "ab" * 3000])
def test_a_string_is_its_characters(text):
    assert fp.entropy(text) == fp.entropy(list(text))
    assert repr(fp.class_counts(text)) == repr(fp.class_counts(list(text)))


@pytest.mark.parametrize("seed", range(24))
def test_slices_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    shape, criterion = rng.permutation([2, 3, rng.choice([1, 7, 300])]), ["entropy", "gini"][seed % 2]
    labels = rng.integers(-1, rng.choice([1, 5, 200, 9999]), shape) * rng.choice([1, 1, 10**12])
    axes, weights = tuple(rng.permutation(3)[: rng.integers(1, 3)].tolist()), rng.random(shape)
    given = rng.choice(list(LAYOUTS.values()))(labels)
    expected = by_slice(lambda y: naive.impurity(y, criterion), axes, labels)
    assert fp.impurity(given, criterion, axis=axes) == near(expected)
    expected = by_slice(lambda y, w: naive.impurity(y, criterion, w), axes, labels, weights)
    assert fp.impurity(given, criterion, axis=axes, sample_weight=weights) == near(expected)
    known = by_slice(lambda y: naive.impurity(y, criterion) if (y := [v for v in y if v >= 0]) else NAN, axes, labels)
    dropped = fp.impurity(np.where(labels < 0, NAN, labels), criterion, axis=axes, missing="drop")
    np.testing.assert_allclose(dropped, known, rtol=0, atol=1e-12)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_slices_of_many_tiles(layout, on_threads):
    labels = np.random.default_rng(0).integers(0, 3, (3, 260, 270), np.uint8)
    for axis in (0, 1, (2, 0), (1, 2)):
        counts = np.stack([(labels == c).sum(axis) for c in range(3)])
        first, *others = on_threads(lambda axis=axis: fp.entropy(layout(labels), axis=axis))
        assert np.abs(first - fp.entropy_from_counts(counts, axis=0)).max() < 1e-12
        assert all(np.array_equal(first, other) for other in others)
    assert fp.entropy(layout(labels), axis=(0, 1, 2)) == near(fp.entropy(labels))


def test_weights_of_a_slice_follow_the_order_of_the_axes():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(0, 3, (4, 2, 4)), rng.random((4, 4))
    expected = [fp.gini(labels[:, j].T, sample_weight=weights) for j in range(2)]
    assert fp.gini(labels, axis=(2, 0), sample_weight=weights) == near(expected)
    frame = pd.DataFrame(labels[:, 0])
    assert fp.gini(frame, axis=0, sample_weight=pd.DataFrame(weights)) == near(
        fp.gini(labels[:, 0], axis=0, sample_weight=weights)
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i8", "u1"])
@pytest.mark.parametrize("shape", [(150, 1), (150, 3), (17, 32), (4, 33), (2, 1500)])
def test_rows_of_counts_match_the_oracle(shape, dtype):
    rng = np.random.default_rng(0)
    counts = (rng.random(shape) ** 4 * 200).astype(dtype) * (rng.random(shape) < 0.8)
    counts[:, 0] += 1
    counts[0, 1:] = 0
    if dtype in ("f4", "f8"):
        counts[1, 1:] *= 1e-20
    for criterion, measure in [("entropy", fp.entropy_from_counts), ("gini", fp.gini_from_counts)]:
        expected = pytest.approx([naive.impurity_of(row, criterion) for row in counts.tolist()], rel=1e-14, abs=0)
        assert measure(counts) == expected
        assert measure(counts.T.copy(), axis=0) == expected
        assert not np.signbit(measure(counts)).any()
        assert measure(counts, axis=None) == near(measure(counts.ravel()))


@pytest.mark.parametrize("shape", [(1500, 3), (4, 1500)])
def test_gains_of_large_tables(shape):
    rng = np.random.default_rng(0)
    table = rng.integers(0, 3, shape) * (np.arange(shape[0]) != 1)[:, None]
    x, y = np.indices(shape)
    for criterion, measure in [("entropy", fp.information_gain), ("gini", fp.gini_gain)]:
        for scale in (1, 0.1, 5e-324, 1e307):
            assert fp.gain_from_counts(table * scale, criterion) == near(measure(x, y, sample_weight=table))
        assert fp.gain_from_counts(np.outer(*(rng.integers(1, 999, n) for n in shape)), criterion) == 0
    with pytest.raises(ValueError, match="table must be finite"):
        fp.gain_from_counts(table - 1)


def test_probabilities_are_read_as_they_are():
    shares = np.full((4000, 1000), 0.001, np.float32)
    assert peak_bytes(lambda: fp.entropy_from_counts(shares)) < shares.nbytes // 100


def test_an_empty_slice_or_group_is_nan():
    def assert_values(values, expected):
        np.testing.assert_array_equal(values, expected)

    assert_values(fp.gini_from_counts([[0, 0], [1, 1]]), [NAN, 0.5])
    assert_values(fp.gini([[1, 2], [1, 2]], axis=1, sample_weight=[[0, 0], [1, 1]]), [NAN, 0.5])
    assert_values(fp.gini(pd.DataFrame({"a": [None, None], "b": ["x", "y"]}), axis=0, missing="drop"), [NAN, 0.5])
    labels, by = np.array([NAN, NAN, 1, 2, NAN, 3]), np.array([9, 9, 5, 5, 7, 8])
    for wrap in (np.asarray, lambda values: da.from_array(values, 2)):
        dropped = fp.grouped_impurity(wrap(labels), wrap(by), missing="drop")
        assert_values(dropped, [[5, 7, 8, 9], [1, NAN, 0, NAN]])
        assert_values(
            fp.grouped_impurity(wrap(labels), wrap(by), sample_weight=wrap(np.nan_to_num(labels) > 0)), dropped
        )
    assert_values(fp.grouped_impurity([None], ["a"], missing="drop").values, [NAN])


def test_missing_labels_are_counted_over_all_slices():
    with pytest.raises(ValueError, match="300,000 missing"):
        fp.entropy(np.tile([1, NAN], (300_000, 1)), axis=1)
    with pytest.raises(ValueError, match="2 missing"):
        fp.entropy(pd.DataFrame({"a": [1, None], "b": [None, "x"]}), axis=0)


def test_groups_and_tables_as_data_frames():
    x, y = ["b", "b", "a", None], [1, 2, 2, 2]
    grouped = pickle.loads(pickle.dumps(fp.grouped_impurity(y, x)))
    assert grouped.to_pandas().dropna().iloc[:2].to_dict() == {"a": 0, "b": 1}
    assert grouped.to_polars().rows() == [("a", 0), ("b", 1), (None, 0)]
    assert fp.contingency(x[:3], y[:3]).to_pandas().equals(pd.crosstab(np.array(x[:3]), np.array(y[:3])))
    assert fp.contingency(x, y).to_polars().rows() == [("a", 2, 1), ("b", 1, 1), ("b", 2, 1), (None, 2, 1)]
    mixed = fp.contingency([(1, 2), (1, 3)], [1, "a"])
    assert mixed.to_polars().rows() == [("(1, 2)", "1", 1), ("(1, 3)", "a", 1)]
    assert mixed.to_pandas().index.tolist() == [(1, 2), (1, 3)]
    days = np.array(["2020-01", "NaT"], "M8[M]")
    assert fp.grouped_impurity([0, 1], days).to_polars()["group"].cast(str).str.head(7).to_list() == ["2020-01", None]
