"""The gain expected by chance under relative weights, against shuffling."""

import numpy as np
import pytest

import fastpurity as fp

WEIGHTS = {
    "balanced": lambda rng, y: 1 / np.bincount(y)[y],
    "exponential": lambda rng, y: rng.exponential(size=len(y)),
    "heavy tail": lambda rng, y: rng.pareto(0.8, len(y)) + 0.01,
    "by class and row": lambda rng, y: rng.lognormal(2 * (y == 0), 1.5),
}


def mean_gain(x, y, weights, rng):
    n_shuffles, n_levels, n_classes = max(200, 2_000_000 // len(y)), x.max() + 1, y.max() + 1
    cells = rng.permuted(np.tile(x, (n_shuffles, 1)), axis=1) * n_classes + y
    tables = np.array([np.bincount(each, weights, n_levels * n_classes) for each in cells]).reshape(
        n_shuffles, n_levels, -1
    )
    joint = fp.entropy_from_counts(tables.reshape(n_shuffles, -1))
    gains = fp.entropy_from_counts(tables.sum(1)) + fp.entropy_from_counts(tables.sum(2)) - joint
    return gains.mean(), gains.std() / np.sqrt(n_shuffles)


@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize(
    ("n", "n_levels", "n_classes"), [(30, 3, 2), (400, 2, 2), (400, 150, 3), (4000, 12, 2), (4000, 500, 20)]
)
def test_within_five_percent(kind, n, n_levels, n_classes):
    rng = np.random.default_rng(n_levels)
    x, y = (
        (rng.random(n) ** 2 * n_levels).astype(int),
        np.minimum((rng.random(n) ** 0.3 * n_classes).astype(int), n_classes - 1),
    )
    y[0], y[1] = 0, 1
    weights = WEIGHTS[kind](rng, y)
    score, scaled = (
        fp.rank_features(x[:, None], y, categorical=True, sample_weight=w)[0] for w in (weights, weights * 1e-7)
    )
    expected, error = mean_gain(x, y, weights, rng)
    assert score.information_gain - score.adjusted_gain == pytest.approx(expected, abs=0.05 * expected + 2 * error)
    assert scaled.adjusted_gain == pytest.approx(score.adjusted_gain, abs=1e-9)
