"""What a user would write without fastpurity. Each returns the value that fastpurity must agree with."""

import math
from collections import Counter

import duckdb
import fast_histogram
import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.stats
import xgboost
from sklearn.tree import DecisionTreeClassifier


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
    tree = DecisionTreeClassifier(max_depth=1, criterion=criterion).fit(x.reshape(len(x), -1), y, weights).tree_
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
