"""Trees and forests beside scikit-learn's and Intel's, and the split kernels on a few rows beside a naive scan."""

import math
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from numba import njit
from sklearn import datasets, ensemble, tree

import fastpurity as fp
from docs.examples import tree as example
from fastpurity import kernels
from fastpurity import sklearn as ours

from . import data, peers, recipes
from .registry import Race, register

add = partial(register, "trees")


def real_table(name):
    frame = pd.read_csv(Path(data.REAL_TABLES, f"{name}.csv"))
    return pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float), pd.factorize(frame.iloc[:, -1])[0]


def pixels(n_rows):
    """scikit-learn's digits at 24 x 24, shifted and dimmed at random."""
    rng, digits = np.random.default_rng(0), datasets.load_digits()
    drawn = rng.integers(0, len(digits.target), n_rows)
    images = np.kron(digits.images[drawn], np.ones((1, 3, 3)))
    images = np.stack(
        [np.roll(image, shift, (0, 1)) for image, shift in zip(images, rng.integers(-2, 3, (n_rows, 2)), strict=True)]
    )
    return np.clip(images * 16 * rng.uniform(0.6, 1.1, images.shape), 0, 255).round().reshape(
        n_rows, -1
    ), digits.target[drawn]


continuous = partial(datasets.make_classification, n_informative=10, random_state=0)
TABLES = {  # how to make it, and a forest's targets over scikit-learn and over oneDAL
    "100k x 50": (partial(continuous, 100_000, 50), 15, 2),
    "2k x 20": (partial(continuous, 2000, 20), 8, 2),
    "20k x 576 pixels": (partial(pixels, data.fewer(20_000, 2000)), 8, 2),
    "regression, 50k x 20": (partial(datasets.make_friedman1, 50_000, 20, noise=1, random_state=0), 10, None),
}
if data.REAL_TABLES:
    TABLES |= {"letter": (partial(real_table, "letter"), 8, 2), "adult, one-hot": (partial(real_table, "adult"), 5, 2)}


def load(name):
    X, y = TABLES[name][0]()
    X, y = X[: data.fewer(len(y), 2000)], y[: data.fewer(len(y), 2000)]
    return np.ascontiguousarray(X, np.float32), y, "Regressor" if "regression" in name else "Classifier"


def score_blurred(X, y, model):
    """On rows that have a quarter of their values from the row before, so that the model has not seen them."""
    X, y = X[:2000], y[:2000]
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.25, np.roll(X, 1, 0), X)
    return np.mean(model.predict(X) == y) if y.dtype.kind == "i" else model.score(X, y)


def forest(name, peer):
    X, y, kind = load(name)

    def fit(module):
        return getattr(module, f"RandomForest{kind}")(n_jobs=-1, random_state=0).fit(X, y)

    if peer == "oneDAL":
        from sklearnex import ensemble as module
    else:
        module = ensemble
    return Race(
        partial(fit, ours), {peer: partial(fit, module)}, 0.06, value=partial(score_blurred, X, y), has_threads=False
    )


def one_tree(name):
    X, y, kind = load(name)

    def n_leaves(module):
        return math.log(getattr(module, f"DecisionTree{kind}")(random_state=0).fit(X, y).get_n_leaves())

    return Race(partial(n_leaves, ours), {"scikit-learn": partial(n_leaves, tree)}, 0.03)  # ties fall differently


def example_forest(name):
    X, y, _ = load(name)
    theirs = {"our estimator": lambda: ours.RandomForestClassifier(random_state=0).fit(X, y)}
    return Race(lambda: example.fit(X, y), theirs, 0.06, value=partial(score_blurred, X, y), has_threads=False)


def regression_split():
    x, _ = data.feature(data.MILLION)
    y = x + np.random.default_rng(0).normal(size=len(x))
    return Race(
        lambda: fp.best_split(x, y, "squared_error").gain,
        {"scikit-learn": lambda: peers.stump(x, y, "squared_error")},
        1e-5,  # the best cut lies between values within 1e-7, which scikit-learn merges
        {"NumPy": lambda: recipes.variance_split(x, y)},
    )


@njit
def _mass(counts, size, criterion):
    mass = 0.0
    for count in counts:
        if criterion == kernels.GINI:
            mass += count * (1 - count / size)
        elif count:
            mass -= count * math.log2(count / size)
    return mass


@njit
def naive_nodes(x, codes, nodes, n_classes, criterion):
    """The summed best gains of sorted nodes, by the textbook's scan. It checks nothing, and allocates once."""
    left, right, total = np.empty(n_classes), np.empty(n_classes), 0.0
    for rows in nodes:
        left[:], right[:], n, best = 0, 0, len(rows), 0.0
        for row in rows:
            right[codes[row]] += 1
        whole = _mass(right, n, criterion)
        for i in range(1, n):
            left[codes[rows[i - 1]]] += 1
            right[codes[rows[i - 1]]] -= 1
            if x[rows[i - 1]] < x[rows[i]]:
                best = max(best, (whole - _mass(left, i, criterion) - _mass(right, n - i, criterion)) / n)
        total += best
    return total


@njit
def our_nodes(x, codes, nodes, n_classes, criterion):
    children, workspace, total = (
        np.empty((2, n_classes), np.int64),
        kernels.make_workspace(nodes.shape[1], n_classes),
        0.0,
    )
    for rows in nodes:
        total += kernels.best_split_sorted(x, codes, rows, children, workspace, criterion).gain
    return total


def few_rows(n_rows, criterion):
    x, y = data.feature(20_000, 3)
    nodes = data.labels((5000, n_rows), len(x))
    arguments = x, y, np.take_along_axis(nodes, x[nodes].argsort(1), 1), 3, criterion
    return Race(lambda: our_nodes(*arguments), {"a naive scan": lambda: naive_nodes(*arguments)}, has_threads=False)


for name, (_, over_sklearn, over_intel) in TABLES.items():
    add(f"forest: {name}", over_sklearn, forest, name, "scikit-learn")
    if find_spec("sklearnex"):
        add(f"forest: {name}, against Intel", over_intel, forest, name, "oneDAL")
    if name != "2k x 20" and "regression" not in name:
        add(f"one tree: {name}", 20 if name == "100k x 50" else 5, one_tree, name)
for name in ("100k x 50", "20k x 576 pixels"):
    add(f"example forest: {name}", 0.77, example_forest, name)
add("best_split: 1M, squared error", 50, regression_split)
for name, criterion in {"gini": kernels.GINI, "entropy": kernels.ENTROPY}.items():
    for n_rows in (2, 8, 32):
        add(f"best_split_sorted: 5,000 nodes of {n_rows} rows, {name}", 1, few_rows, n_rows, criterion)
