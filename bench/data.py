"""Seeded inputs."""

import os

import numpy as np

QUICK = "FASTPURITY_QUICK"  # in the environment, it shrinks every input
REAL_TABLES = os.environ.get("FASTPURITY_TABLES")  # a folder with letter.csv and adult.csv, whose last column is y


def fewer(n, at_most=10_000):
    return min(n, at_most) if QUICK in os.environ else n


MILLION = fewer(1_000_000)


def labels(n_rows, n_classes, dtype=np.int64, seed=0):
    return np.random.default_rng(seed).integers(0, n_classes, n_rows).astype(dtype)


def uneven(n_rows, n_classes, dtype=np.int64, seed=0):
    """Labels by Zipf's law: the second commonest is half as common as the first, the third a third."""
    rng, shares = np.random.default_rng(seed), 1 / np.arange(1, n_classes + 1)
    return rng.choice(rng.permutation(n_classes).astype(dtype), n_rows, p=shares / shares.sum())


def words(n_rows, n_distinct):
    """Of 5 to 18 letters, and unevenly common."""
    rng = np.random.default_rng(3)
    vocabulary = ["".join(map(chr, rng.integers(97, 123, length))) for length in rng.integers(5, 19, n_distinct)]
    return np.array(vocabulary)[uneven(n_rows, n_distinct)]


def weights(n_rows):
    return np.random.default_rng(1).exponential(size=n_rows)


def classes_of(signal, n_classes, seed=2):
    """Equally large classes that follow the signal, under as much noise again."""
    noisy = signal / signal.std() + np.random.default_rng(seed).normal(size=len(signal))
    return np.quantile(noisy[:100_000], np.arange(1, n_classes) / n_classes).searchsorted(noisy)


def feature(n_rows, n_classes=2, dtype=np.float32, seed=1):
    x = np.random.default_rng(2 * seed + 1).normal(size=n_rows)
    return x.astype(dtype), classes_of(x, n_classes, 2 * seed)


def table(n_rows, n_columns, n_classes=2):
    """float32 and row-major. Five columns carry signal, two of them only together."""
    X = np.random.default_rng(4).normal(size=(n_rows, n_columns)).astype(np.float32)
    return X, classes_of(X[:, 0] * X[:, 1] + X[:, 2] + np.sin(2 * X[:, 3]) + np.abs(X[:, 4]), n_classes)
