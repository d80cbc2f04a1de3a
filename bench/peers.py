"""What a user would write with other libraries. Each returns the value that fastpurity must agree with."""

import math
from collections import Counter

import duckdb
import fast_histogram
import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.stats
import xgboost
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def impurity(counts, criterion="entropy"):
    counts = np.asarray(counts)
    shares = counts[counts > 0] / counts.sum()
    return -shares @ np.log2(shares) if criterion == "entropy" else 1 - shares @ shares


def gain(table, criterion="entropy"):
    if criterion == "entropy":
        return impurity(table.sum(0)) + impurity(table.sum(1)) - impurity(table.ravel())
    sizes = table.sum(1)
    return impurity(table.sum(0), "gini") - 1 + ((table**2.0).sum(1)[sizes > 0] / sizes[sizes > 0]).sum() / sizes.sum()


def bincount_gain(x, y, n_classes, weights=None):
    counts = np.bincount(x.astype(np.intp, copy=False) * n_classes + y, weights)
    return gain(np.pad(counts, (0, -len(counts) % n_classes)).reshape(-1, n_classes))


def counter_recipe(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


def counters(y, n_classes, criterion):
    """The usual ways to the impurity of integer labels. Wrapping `y` for Arrow and DuckDB is not timed."""
    column, database = pa.array(y), duckdb.connect()
    database.register("labels", pa.table({"y": column}))
    found = {
        "np.bincount": lambda: impurity(np.bincount(y), criterion),
        "PyArrow": lambda: impurity(pc.value_counts(column).field("counts"), criterion),
        "fast-histogram": lambda: impurity(
            fast_histogram.histogram1d(y, n_classes, (-0.5, n_classes - 0.5)), criterion
        ),
    }
    if criterion == "entropy":
        found["DuckDB"] = lambda: database.sql("select entropy(y) from labels").fetchall()[0][0]
        found["SciPy"] = lambda: scipy.stats.entropy(np.bincount(y), base=2)
    return found


def stump(x, y, criterion="entropy", weights=None):
    """The gain of scikit-learn's best split."""
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    tree = kind(max_depth=1, criterion=criterion).fit(x.reshape(len(x), -1), y, weights).tree_
    sizes = tree.weighted_n_node_samples
    return tree.impurity[0] - sizes[1:] @ tree.impurity[1:] / sizes[0]


def lightgbm_stump(x, y):
    """The threshold. Newton's gain on 0/1 labels ranks splits as Gini does."""
    options = {"objective": "binary", "num_leaves": 2, "max_bin": 255, "verbose": -1}
    model = lightgbm.train(options, lightgbm.Dataset(x[:, None], y), 1)
    return model.dump_model()["tree_info"][0]["tree_structure"]["threshold"]


def xgboost_stump(X, y):
    """The column."""
    options = {"objective": "binary:logistic", "tree_method": "exact", "max_depth": 1}
    (name,) = xgboost.train(options, xgboost.DMatrix(X, y), 1).get_score()
    return int(name[1:])


def tally(column, weights=None):
    """The counts of a column of small integers or, more slowly, of any values."""
    if isinstance(column, list) and weights is None:
        return list(Counter(column).values())
    values = np.asarray(column)
    if values.dtype.kind == "i" and values[:100].max() < 1 << 24:
        return np.bincount(values, weights)
    return (
        np.unique(values, return_counts=True)[1] if weights is None else np.bincount(pd.factorize(values)[0], weights)
    )


def codes(column):
    values = np.asarray(column)
    return values if values.dtype.kind == "i" and values[:100].max() < 1 << 24 else pd.factorize(values)[0]


def crosstab(x, y, weights=None):
    x, y = codes(x), codes(y)
    n_classes = y.max() + 1
    counts = np.bincount(x * n_classes + y, weights, (x.max() + 1) * n_classes)
    return counts.reshape(-1, n_classes)


def entropies(counts):
    """Of each row."""
    sizes = counts.sum(-1)
    return (xlogy(sizes, sizes) - xlogy(counts, counts).sum(-1)) / np.maximum(sizes, 1e-300) / math.log(2)


def scan(x, y, weights=None):
    """The best gain, by sorting and summing. Missing rows go right."""
    x, y = np.asarray(x), codes(y)
    order = x.argsort()
    left = np.zeros((len(y), y.max() + 1))
    left[np.arange(len(y)), y[order]] = 1 if weights is None else weights[order]
    x, left = x[order], left.cumsum(0)
    total, left = left[-1], left[:-1][x[:-1] < x[1:]]
    right = np.maximum(total - left, 0)
    remaining = (left.sum(1) * entropies(left) + right.sum(1) * entropies(right)) / total.sum()
    return entropies(total) - remaining.min()
