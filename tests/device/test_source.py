"""Arrays on a device give what the host gives, and stay where they are."""

import numpy as np
import pytest

import fastpurity as fp
from fastpurity._columns import grids, read
from fastpurity._columns.tensors import as_numpy, is_on_device
from fastpurity._sources.device import counting, slices

from ..zoo import near

NAN = float("nan")


@pytest.fixture
def crossings(monkeypatch):
    """The size of each array that is copied to the host."""
    sizes = []

    def copy(tensor):
        sizes.append((values := as_numpy(tensor)).size)
        return values

    for module in (counting, grids, read):
        monkeypatch.setattr(module, "as_numpy", copy)
    return sizes


def assert_same(values, expected):
    assert is_on_device(values)
    values = as_numpy(values)
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-12 if values.dtype == np.float64 else 1e-5)
    assert not np.signbit(values[values == 0]).any()


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-128, 0, 127], "i1"),
        np.arange(256, dtype="u1"),
        np.array([0, 65535], "u2"),
        np.array([5, 2**32 - 1], "u4"),
        np.array([-(2**31), 7, 2**31 - 1], "i4"),
        np.arange(2**63 - 9, 2**63 + 9, dtype="u8"),
        np.arange(10**15, 10**15 + 3),
        np.arange(-100, 156, dtype="i2"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_only_counts_cross(classes, put, crossings, monkeypatch):
    monkeypatch.setattr(counting, "DEVICE_ROWS", 2000)
    rng = np.random.default_rng(0)
    x, y = put(rng.integers(-1, 2, (40, 100), np.int8)), put(rng.choice(classes, (40, 100)))
    assert repr(fp.class_counts(y)) == repr(fp.class_counts(as_numpy(y)))
    assert fp.entropy(y) == fp.entropy(as_numpy(y))
    assert fp.information_gain(x, y) == fp.information_gain(as_numpy(x), as_numpy(y))
    assert repr(fp.grouped_impurity(x, y)) == repr(fp.grouped_impurity(as_numpy(x), as_numpy(y)))
    assert max(crossings) <= 3 * 256


def test_weights_are_summed_exactly(put, crossings):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 3, (2, 4000))
    weights = put(rng.random(4000) * np.array([0, 1e-30, 1])[y])
    table = fp.contingency(put(x), put(y), sample_weight=weights)
    assert np.array_equal(table.counts, fp.contingency(x, y, sample_weight=as_numpy(weights)).counts)
    assert max(crossings) <= 9 or as_numpy(weights).dtype == np.float32  # a device without float64


@pytest.mark.parametrize("n_classes", [1, 3, 1000])
def test_slices_stay(n_classes, put, crossings, monkeypatch):
    monkeypatch.setattr(slices, "DEVICE_ROWS", 60)
    labels = np.random.default_rng(0).integers(0, n_classes, (4, 5, 6))
    counts = labels * (np.arange(5) > 0)[:, None].astype(np.float32)
    assert_same(fp.entropy(put(labels), axis=(2, 0), base=3), fp.entropy(labels, axis=(2, 0), base=3))
    assert_same(fp.gini(put(labels), axis=(0, 2)), fp.gini(labels, axis=(0, 2)))
    assert_same(fp.entropy_from_counts(put(counts)), fp.entropy_from_counts(counts))
    assert_same(fp.gini_from_counts(put(labels)), fp.gini_from_counts(labels))
    assert set(crossings) == {2}  # the labels' range


def test_all_else_is_copied_a_column_at_a_time(put, crossings):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 9, (50, 3)).astype(np.float32), rng.integers(0, 3, 50)
    assert repr(fp.best_split(put(X), put(y))) == repr(fp.best_split(X, y))
    assert list(fp.rank_features(put(X), put(y))) == list(fp.rank_features(X, y))
    assert (
        fp.information_gain(y[::-1], put(y)) == fp.information_gain(put(y[::-1]), y) == fp.information_gain(y[::-1], y)
    )
    assert fp.entropy_from_counts(put(y)) == fp.entropy_from_counts(y)
    assert max(crossings) == 50
    assert fp.entropy(put([1, 2, NAN]), missing="drop") == fp.entropy(put([1, 2]), axis=0) == near(1)
    assert_same(fp.gini(put(X), axis=1, sample_weight=put([1, 2, 3])), fp.gini(X, axis=1, sample_weight=[1, 2, 3]))
    assert_same(fp.rolling_impurity(put(y), 5), fp.rolling_impurity(y, 5))
    assert_same(fp.local_impurity(put(X), 3), fp.local_impurity(X, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda put: fp.entropy(put(np.eye(3, dtype=bool))), "one-hot"),
        (lambda put: fp.entropy(put([0.25, 0.75])), "probabilities"),
        (lambda put: fp.gini(put([[0.25, 0.75]] * 2), axis=1), "probabilities"),
        (lambda put: fp.entropy(put(np.ones(0, int))), "empty"),
        (lambda put: fp.entropy(put([1, 2]), sample_weight=put([1.0, -1])), "finite and not negative"),
        (lambda put: fp.entropy(put([1, 2]), sample_weight=put([0.0, 0])), "no rows are left"),
        (lambda put: fp.gini_gain(put([[1, 2, 3]] * 2), put([[1, 2]] * 3)), "one shape"),
        (lambda put: fp.entropy_from_counts(put([[1, NAN]] * 2)), "finite and not negative"),
    ],
)
def test_errors_are_the_hosts(call, message, put):
    with pytest.raises(ValueError, match=message):
        call(put)
