"""Rolling windows, and the neighbourhoods of pixels."""

import math

import numpy as np
import pytest

import fastpurity as fp
from fastpurity import compat

from . import naive
from .zoo import near

NAN = float("nan")


def of_known(labels, criterion, empty):
    known = [label for label in labels if not naive.is_missing(label)]
    return naive.impurity(known, criterion) if known else empty


def assert_near(values, expected):
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(24))
def test_rolling_matches_the_oracle(seed):
    rng, criterion = np.random.default_rng(seed), ["entropy", "gini"][seed % 2]
    window, step = rng.choice([1, 2, 9, 300]), rng.choice([1, 2, 7, 350])
    labels = rng.integers(0, rng.choice([2, 30, 256, 5000]), window + 40 * step).astype(float)
    labels[rng.random(len(labels)) < 0.3] = NAN
    windows = np.lib.stride_tricks.sliding_window_view(labels, window)[::step].tolist()
    for given in (labels, [None if math.isnan(label) else str(label) for label in labels]):
        dropped = fp.rolling_impurity(given, window, criterion, step=step, missing="drop")
        assert_near(dropped, [of_known(each, criterion, NAN) for each in windows])
    kept = fp.rolling_impurity(labels, window, criterion, step=step, missing="keep")
    assert_near(kept, [naive.impurity(each, criterion) for each in windows])


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_a_window_has_one_value_however_it_was_reached(criterion, on_threads):
    labels = np.random.default_rng(0).integers(0, 256, 1_000_000, np.uint8)
    labels[-100:] = 7
    values, *others = on_threads(lambda: fp.rolling_impurity(labels, 100, criterion))
    assert all(np.array_equal(values, other) for other in others)
    assert np.array_equal(values[::100], fp.impurity(labels.reshape(-1, 100), criterion, axis=1))
    assert np.array_equal(values[::3], fp.rolling_impurity(labels, 100, criterion, step=3))
    assert values[-1] == 0
    assert not np.signbit(values).any()


def test_long_windows_bases_and_short_input():
    labels = np.random.default_rng(0).integers(0, 50_000, 700_000)
    values = fp.rolling_impurity(labels, 200_000, base=10)
    assert_near(values[::250_000], [fp.entropy(labels[at : at + 200_000], base=10) for at in (0, 250_000, 500_000)])
    for size in (1 << 17, 3_000_001):  # rounding adds up most where all labels differ
        assert_near(fp.rolling_impurity(np.arange(size + 2), size), math.log2(size))
    assert not fp.rolling_impurity(np.ones(300_000), 200_001).any()
    assert fp.rolling_impurity("ab", 3).shape == (0,)
    assert fp.rolling_impurity("abb", 2, step=10**30).tolist() == [1]


@pytest.mark.parametrize("seed", range(24))
def test_neighbourhoods_match_the_oracle(seed):
    rng, criterion, n_dimensions = np.random.default_rng(seed), ["entropy", "gini"][seed % 2], seed % 3 + 1
    image = rng.integers(0, rng.choice([2, 9, 9999]), rng.integers(1, 7, n_dimensions)).astype(float)
    image[rng.random(image.shape) < 0.1] = NAN
    footprint, mask = rng.random(rng.integers(1, 6, n_dimensions)) < 0.6, rng.random(image.shape) < 0.8
    footprint.flat[rng.integers(footprint.size)] = True
    padded, offsets = np.pad(np.where(mask, image, NAN), 5, constant_values=NAN), np.argwhere(footprint)
    offsets += 5 - np.array(footprint.shape) // 2
    expected = [of_known(padded[*(offsets + at).T].tolist(), criterion, 0) for at in np.ndindex(image.shape)]
    values = fp.local_impurity(image, footprint, criterion, mask=mask, missing="drop")
    assert_near(values, np.reshape(expected, image.shape))
    assert np.array_equal(values, fp.local_impurity(image, footprint, criterion, mask=mask & ~np.isnan(image)))


@pytest.mark.parametrize("shape", [(300_000,), (2, 150_000), (150_000, 2)])
def test_long_lines_are_shared_between_threads(shape):
    image, along = np.random.default_rng(0).integers(0, 9, shape), int(np.argmax(shape))
    footprint = np.ones([5 if axis == along else 1 for axis in range(len(shape))])
    line = fp.local_impurity(image, footprint, base=3).swapaxes(along, -1).reshape(-1, max(shape))[-1]
    assert_near(line[2:-2], fp.rolling_impurity(image.swapaxes(along, -1).reshape(-1, max(shape))[-1], 5, base=3))


def test_images_are_as_scikit_image_measures_them():
    skimage, rng = pytest.importorskip("skimage"), np.random.default_rng(0)
    cases = [
        (rng.integers(0, 256, (130, 140), np.uint8), skimage.morphology.disk(5)),
        (rng.integers(0, 900, (20, 30), np.uint16), np.triu(np.ones((4, 6), np.uint8))),
        (rng.integers(0, 5, (7, 8, 9), np.uint8), skimage.morphology.ball(2)),
    ]
    for image, footprint in cases:
        mask = rng.random(image.shape) < 0.8
        mask[..., : image.shape[-1] // 2] = False
        for given in (None, mask):
            expected = skimage.filters.rank.entropy(image, footprint, mask=given)
            assert_near(fp.local_impurity(image, footprint, mask=given), expected)
        for pixels in (image, image / image.sum(), np.where(mask, image, NAN)):
            assert compat.shannon_entropy(pixels, 3) == near(skimage.measure.shannon_entropy(pixels, 3))
    assert np.array_equal(fp.local_impurity(image, 3), fp.local_impurity(image, np.ones((3, 3, 3))))
