"""Seeded inputs, most of them awkward."""

import numpy as np
from pytest import approx


def near(value, tolerance=1e-12):
    return approx(value, abs=tolerance, rel=0)


def _with(values, share, value, rng):
    return np.where(rng.random(len(values)) < share, np.array(value, values.dtype), values)


# Each is built to defeat the buckets, the bound or a careless threshold.
COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "float32": lambda rng, n: rng.normal(size=n).astype(np.float32),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "one outlier": lambda rng, n: np.append(rng.random(n - 1), 1e300),
    "mostly zeros": lambda rng, n: _with(rng.exponential(size=n), 0.97, 0, rng),
    "few values": lambda rng, n: rng.integers(0, 4, n) * 0.25,
    "a few ulps": lambda rng, n: 1 + rng.integers(0, 6, n) * np.finfo(float).eps,
    "float32 ulps": lambda rng, n: (1 + rng.integers(0, 6, n) * 2.0**-23).astype(np.float32),
    "subnormal": lambda rng, n: rng.integers(-20, 20, n) * 5e-324,
    "extremes": lambda rng, n: rng.choice([-np.inf, -1.7e308, -1e308, -0.0, 0.0, 1e308, 1.7e308, np.inf], n),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "descending": lambda rng, n: np.arange(n, 0.0, -1),
    "periodic": lambda rng, n: np.arange(n) % 16 + rng.random(n),
    "two clumps": lambda rng, n: rng.choice([-1e9, 1e9], n) + rng.normal(size=n) * 1e-3,
    "some missing": lambda rng, n: _with(rng.normal(size=n), 0.2, np.nan, rng),
    "mostly missing": lambda rng, n: _with(rng.normal(size=n).round(), 0.9, np.nan, rng),
    "int8": lambda rng, n: rng.integers(-128, 128, n).astype(np.int8),
    "int64": lambda rng, n: rng.integers(-50, 50, n),
    "wide int64": lambda rng, n: rng.choice([-(2**63), 2**60, 2**63 - 40], n) + rng.integers(0, 40, n),
    "uint64": lambda rng, n: rng.choice(np.array([0, 2**63 - 9, 2**64 - 20], "u8"), n) + rng.integers(0, 20, n, "u8"),
    "dates": lambda rng, n: _with(
        np.datetime64("2020", "ns") + rng.integers(0, 99, n).astype("m8[ns]"), 0.1, "NaT", rng
    ),
    "durations": lambda rng, n: rng.integers(-999, 999, n).astype("m8[s]"),
}


def labels_for(x, rng, n_classes):
    """Noise, a signal, a period or a rare class, by turns."""
    ranks = x.argsort(kind="stable").argsort()
    noise, kind = rng.integers(0, n_classes, len(x)), rng.integers(4)
    if kind == 1:
        return np.where(rng.random(len(x)) < 0.7, ranks * n_classes // len(x), noise)
    if kind == 2:
        return ranks % n_classes
    return noise * (rng.random(len(x)) < 0.05 + 3 / len(x)) if kind == 3 else noise


def weights_for(rng, n):
    """None, whole numbers with zeros, ordinary ones or wildly uneven ones, by turns."""
    kind = rng.integers(5)
    whole = np.append(1, rng.integers(0, 4, n - 1))
    return [None, None, whole, rng.exponential(size=n), 10 ** rng.uniform(-12, 12, n)][kind]


def problem(column, seed, n):
    """A feature, labels, and the other arguments of a split."""
    rng = np.random.default_rng([seed, n])
    x = COLUMNS[column](rng, n)
    options = {
        "criterion": ["entropy", "gini"][seed % 2],
        "sample_weight": weights_for(rng, n),
        "min_samples_leaf": int(rng.choice([1, 1, 1, 3, n // 3 + 1])),
        "min_weight_fraction_leaf": rng.choice([0, 0, 0, 0.1, 0.45]),
    }
    return x, labels_for(x, rng, rng.choice([2, 2, 3, 9])), options


def numeric_problem(column, seed, n):
    """The same with a numeric target: steps, noise or heavy tails, near 0 or far from it."""
    x, y, options = problem(column, seed, n)
    rng = np.random.default_rng([seed, n, 1])
    noise = [0, rng.normal(size=n), rng.standard_cauchy(n)][rng.integers(3)]
    return x, y + noise + rng.choice([0.0, 0.0, 1e9]), options | {"criterion": "squared_error"}


def plain_list(x):
    """Dates as ticks, for the oracle."""
    if x is None or x.dtype.kind not in "mM":
        return None if x is None else x.tolist()
    return [None if missing else tick for tick, missing in zip(x.view("i8").tolist(), np.isnat(x), strict=True)]


def assert_same_split(found, expected, weighted=False):
    """To the bit, except for the last digits of sums of weights."""
    if not weighted or found is None or expected is None:
        assert found == expected
        return
    for name in ("feature", "threshold", "missing_left", "n_left", "n_right", "exact"):
        assert getattr(found, name) == getattr(expected, name), name
    assert np.array_equal(found.categories, expected.categories)
    if found.classes is None:
        assert found.gain == approx(expected.gain, rel=1e-9, abs=1e-12)
        assert (found.left_mean, found.right_mean) == approx((expected.left_mean, expected.right_mean), 1e-12, 1e-9)
        return
    assert found.gain == near(expected.gain)
    assert found.left_counts == approx(expected.left_counts, rel=1e-12, abs=0)
    assert found.right_counts == approx(expected.right_counts, rel=1e-12, abs=0)
