"""MDL on columns long enough for its tree of prefix counts, against cutting with `best_split` again and again."""

import math

import numpy as np
import pytest

import fastpurity as fp


def cuts_by_recursion(x, y, weights):
    cuts, waiting = [], [np.arange(len(x))]
    while waiting:
        rows = waiting.pop()
        if (split := fp.best_split(x[rows], y[rows], sample_weight=weights[rows])) is None:
            continue
        counts = split.left_counts + split.right_counts, split.left_counts, split.right_counts
        whole, *sides = (np.count_nonzero(each) * fp.entropy_from_counts(each) for each in counts)
        n = weights[rows].sum() ** 2 / (weights[rows] ** 2).sum()
        if split.gain > max(
            (math.log2(max(n - 1, 1e-300)) + math.log2(3 ** len(split.classes) - 2) - whole + sum(sides)) / n, 0
        ):
            cuts.append(split.threshold)
            waiting += [rows[x[rows] <= split.threshold], rows[x[rows] > split.threshold]]
    return sorted(cuts)


@pytest.mark.parametrize("n_classes", [2, 3, 12, 150])
@pytest.mark.parametrize("pattern", ["periodic", "random runs", "noisy runs", "trend"])
@pytest.mark.parametrize("spread", [0, 1, 8])
def test_cuts(n_classes, pattern, spread):
    rng, n = np.random.default_rng([n_classes, spread]), 6000
    runs = np.arange(n) // 60 if pattern == "periodic" else np.cumsum(rng.random(n) < 1 / 80)
    y = runs % n_classes if pattern == "periodic" else rng.integers(0, n_classes, n)[runs]
    if pattern == "noisy runs":
        y = np.where(rng.random(n) < 0.2, rng.integers(0, n_classes, n), y)
    if pattern == "trend":
        y = np.clip((np.arange(n) / n + 0.2 * rng.normal(size=n)) * n_classes, 0, n_classes - 1).astype(int)
    x, weights = (
        np.arange(n) // (1 + n_classes % 2) * 1.0,
        10 ** (spread * rng.random(n)[runs]) * rng.uniform(1, 1 + spread, n),
    )
    expected = cuts_by_recursion(x, y, weights)
    assert fp.mdl_cuts(x, y, sample_weight=weights if spread else None).tolist() == expected


def test_more_cuts_than_one_call_of_the_kernel_makes():
    x = np.arange(12_000_000.0)
    assert np.array_equal(fp.mdl_cuts(x, (x // 100 % 2).astype(np.uint8)), np.arange(99.5, len(x) - 1, 100))
