"""Every public function, through every container and on awkward data, beside what a user would otherwise write."""

import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.sparse
import scipy.stats
import sklearn.ensemble
import sklearn.metrics
import sklearn.tree
from skimage import filters

import fastpurity as fp
from fastpurity import compat
from fastpurity import sklearn as trees

from . import data, peers, recipes
from .registry import Race, register
from .selection import one_hot_product

SIZES = {"100": 100, "10k": 10_000, "1M": 1_000_000, "100M": 100_000_000}
COLUMNS = {"list": np.ndarray.tolist, "pandas": pd.Series, "Polars": pl.Series, "Arrow": pa.array}
FRAMES = {"pandas": pd.DataFrame, "Polars": pl.DataFrame, "Arrow": pa.table}
SHAPES = ["NumPy", "many classes", "long runs", "heavy skew", "strided", "read-only", "weights", "missing", "huge keys"]
N_COLUMNS = 10


def inputs(n_rows, case):
    """Labels `y`, a feature of categories `x`, one of numbers `z`, and the options that go with them."""
    z, y = data.feature(n_rows, min(n_rows // 5, 100) if case == "many classes" else 3, np.float64)
    x, rng = data.uneven(n_rows, min(n_rows // 5, 1000) if case == "many classes" else 10), np.random.default_rng(6)
    if case == "long runs":
        order = np.lexsort((x, y))
        x, y, z = x[order], y[order], z[order]
    elif case == "heavy skew":
        x, y, z = (column * (rng.random(n_rows) < 0.05) for column in (x, y, z))
    elif case == "strided":
        x, y, z = (column.repeat(2)[::2] for column in (x, y, z))
    elif case == "read-only":
        x.flags.writeable = y.flags.writeable = z.flags.writeable = False
    elif case == "missing":
        x, y, z = (np.where(rng.random(n_rows) < 0.1, np.nan, column) for column in (x, y, z))
    elif case == "huge keys":
        x, y = (x + 1) << 40, (y + 1) << 40
    elif case in COLUMNS:
        x, y, z = map(COLUMNS[case], (x, y, z))
    weights = data.weights(n_rows) if case == "weights" else None
    options = {"weights": {"sample_weight": weights}, "missing": {"missing": "drop"}}.get(case, {})
    return SimpleNamespace(x=x, y=y, z=z, weights=weights, options=options)


def known(d, *columns):
    """As a peer must have them: without the rows that miss a label, and with -1 for a missing category."""
    if "missing" not in d.options:
        return columns
    rows = ~np.isnan(d.y)
    return [
        column[rows] if column is d.z else np.nan_to_num(column[rows], nan=-1).astype(int) + 1 for column in columns
    ]


def counts(d):
    return peers.tally(*known(d, d.y), d.weights)


def crosstab(d):
    return peers.crosstab(*known(d, d.x, d.y), d.weights)


def loop_counts(d):
    arguments = d.y, d.y.max() + 1
    return recipes.counts_of(*arguments) if d.weights is None else recipes.weights_of(*arguments, d.weights)


def loop_table(d):
    arguments = d.x, d.y, d.x.max() + 1, d.y.max() + 1
    return recipes.table_of(*arguments) if d.weights is None else recipes.weight_table_of(*arguments, d.weights)


def scan(d):
    return peers.scan(*known(d, d.z, d.y), d.weights)


def over(table, *axes):
    """The gain over the mean entropy of some margins."""
    return peers.gain(table) * len(axes) / sum(peers.impurity(table.sum(axis)) for axis in axes)


def grouped(d):
    table = crosstab(d)
    return peers.entropies(table[table.any(1)]).sum()


CALLS = {  # ours, and the NumPy that gives the same
    "entropy": (lambda d: fp.entropy(d.y, **d.options), lambda d: peers.impurity(counts(d))),
    "gini": (lambda d: fp.gini(d.y, **d.options), lambda d: peers.impurity(counts(d), "gini")),
    "impurity": (lambda d: fp.impurity(d.y, **d.options), lambda d: peers.impurity(counts(d))),
    "class_counts": (lambda d: fp.class_counts(d.y, **d.options).counts.max(), lambda d: np.max(counts(d))),
    "encode": (lambda d: len(fp.encode(d.x).classes), lambda d: len(pd.factorize(np.asarray(d.x), sort=True)[1])),
    "grouped_impurity": (lambda d: fp.grouped_impurity(d.y, d.x, **d.options)[1].sum(), grouped),
    "contingency": (lambda d: fp.contingency(d.x, d.y, **d.options).counts.max(), lambda d: crosstab(d).max()),
    "information_gain": (lambda d: fp.information_gain(d.x, d.y, **d.options), lambda d: peers.gain(crosstab(d))),
    "conditional_entropy": (
        lambda d: fp.conditional_entropy(d.y, given=d.x, **d.options),
        lambda d: peers.impurity(table := crosstab(d)) - peers.impurity(table.sum(1)),
    ),
    "gini_gain": (lambda d: fp.gini_gain(d.x, d.y, **d.options), lambda d: peers.gain(crosstab(d), "gini")),
    "gain_ratio": (lambda d: fp.gain_ratio(d.x, d.y, **d.options), lambda d: over(crosstab(d), 1)),
    "symmetric_uncertainty": (
        lambda d: fp.symmetric_uncertainty(d.x, d.y, **d.options),
        lambda d: over(crosstab(d), 0, 1),
    ),
    "scan_thresholds": (lambda d: fp.scan_thresholds(d.z, d.y, **d.options).best.gain, scan),
    "best_split": (lambda d: fp.best_split(d.z, d.y, **d.options).gain, scan),
    "mdl_cuts": (lambda d: fp.mdl_cuts(d.z, d.y, **d.options), scan),  # the peer finds only the first cut
}
ONE_COLUMN = ("entropy", "gini", "impurity", "class_counts")
LOOPS = {  # for small integers in NumPy arrays
    "entropy": lambda d: recipes.entropy(loop_counts(d)),
    "gini": lambda d: recipes.gini(loop_counts(d)),
    "impurity": lambda d: recipes.entropy(loop_counts(d)),
    "class_counts": lambda d: loop_counts(d).max(),
    "contingency": lambda d: loop_table(d).max(),
    "information_gain": lambda d: recipes.gain(loop_table(d)),
    "scan_thresholds": lambda d: recipes.sort_and_scan(d.z, d.y, "entropy", d.weights, lists_all=True),
    "best_split": lambda d: recipes.sort_and_scan(d.z, d.y, "entropy", d.weights),
}
OWN_COUNTERS = {
    "pandas": lambda y: y.value_counts(sort=False).to_numpy(),
    "Polars": lambda y: y.unique_counts().to_numpy(),
    "Arrow": lambda y: y.value_counts().field("counts").to_numpy(),
}


def on_columns(function, n_rows, case):
    d, (ours, theirs) = inputs(n_rows, case), CALLS[function]
    others = {"NumPy": partial(theirs, d)}
    if function in ONE_COLUMN and case in OWN_COUNTERS:
        finish = {"class_counts": np.max, "gini": partial(peers.impurity, criterion="gini")}.get(
            function, peers.impurity
        )
        others[case] = lambda: finish(OWN_COUNTERS[case](d.y))
    if isinstance(d.y, np.ndarray) and case not in ("missing", "huge keys") and function in LOOPS:
        others["a plain loop"] = partial(LOOPS[function], d)
    agrees = function != "mdl_cuts" and not (theirs is scan and case == "missing")  # that peer tries only one side
    return Race(partial(ours, d), others, 1e-6 if agrees else None)


def on_table(function, n_rows, case):
    X, y = data.table(n_rows // N_COLUMNS if n_rows > 100 else n_rows, N_COLUMNS)
    X = np.asarray(np.floor(X * 2) + 20, int) if case == "categories" else X
    columns = {f"x{j}": np.ascontiguousarray(X[:, j]) for j in range(N_COLUMNS)}
    table = FRAMES[case](columns) if case in FRAMES else np.asfortranarray(X) if case == "column-major" else X
    if case == "categories":
        return Race(
            lambda: max(score.information_gain for score in fp.rank_features(table, y, categorical=True)),
            {"NumPy": lambda: max(peers.gain(peers.crosstab(column, y)) for column in X.T)},
        )
    others = {"NumPy": lambda: max(peers.scan(column, y) for column in columns.values())}
    if function == "rank_features":  # the peer finds only each column's first cut
        return Race(lambda: fp.rank_features(table, y), others, None)
    return Race(lambda: fp.best_split(table, y).gain, others | {"scikit-learn": lambda: peers.stump(X, y)}, 1e-4)


def given_parity(d):
    x, y = np.asarray(d.x), np.asarray(d.y)
    return peers.gain(peers.crosstab(x, y, d.weights)) - peers.gain(peers.crosstab(d.parity, y, d.weights))


def joint_classes(d):
    _, keys = pd.factorize(np.asarray(d.x) * 100 + np.asarray(d.y), sort=True)
    return list(zip(*(part.tolist() for part in np.divmod(keys, 100)), strict=True))


def quantile_codes(d):
    return np.quantile(d.z, np.arange(1, 4) / 4).searchsorted(d.z).max()


PLAIN = ["NumPy", "strided", *COLUMNS]
OTHERS = {  # ours, the NumPy that gives the same, and the cases that this handles
    "best_split(squared_error)": (
        lambda d: fp.best_split(d.z, d.x, "squared_error").gain,
        lambda d: recipes.variance_split(np.asarray(d.z), np.asarray(d.x)),
        [*PLAIN, "heavy skew"],
    ),
    "information_gain(given)": (
        lambda d: fp.information_gain(d.x, d.y, given=d.parity, **d.options), given_parity, [*PLAIN, "weights"],
    ),
    "joint": (
        lambda d: len(fp.joint(d.x, d.y).classes),
        lambda d: len(joint_classes(d)),
        [*PLAIN, "many classes"],
    ),
    "quantile_bins": (lambda d: fp.quantile_bins(d.z, 4).codes.max(), quantile_codes, PLAIN),
}  # fmt: skip


def on_others(function, n_rows, case):
    d, (ours, theirs, _) = inputs(n_rows, case), OTHERS[function]
    d.parity = np.asarray(d.x) % 2
    return Race(partial(ours, d), {"NumPy": partial(theirs, d)}, 1e-6)


def mrmr(X, y, k):
    relevance, redundancy, chosen = np.array([peers.gain(peers.crosstab(x, y)) for x in X.T]), 0.0, []
    while len(chosen) < k:
        if chosen:
            redundancy += np.array([peers.gain(peers.crosstab(x, X[:, chosen[-1]])) for x in X.T])
        scores = relevance - redundancy / max(len(chosen), 1)
        scores[chosen] = -np.inf
        chosen.append(scores.argmax())
    return chosen


def on_several(function, n_rows, case):
    X, y = data.table(n_rows // N_COLUMNS if n_rows > 100 else n_rows, N_COLUMNS)
    is_tree = function.endswith("Classifier")
    X = X if is_tree else np.clip(X + 2, 0, 3).astype(int)
    table = FRAMES[case]({f"x{j}": X[:, j].copy() for j in range(N_COLUMNS)}) if case in FRAMES else X
    if is_tree:
        module, options = (
            (sklearn.tree, {}) if "Tree" in function else (sklearn.ensemble, {"n_estimators": 4, "n_jobs": -1})
        )
        mine, theirs = (
            partial(getattr(each, function)(**options, random_state=0).fit, table, y) for each in (trees, module)
        )
        return Race(mine, {"scikit-learn": theirs}, 0.05, value=lambda model: model.score(table, y))
    if function == "information_matrix":
        return Race(
            lambda: fp.information_matrix(table).values, {"BLAS": lambda: one_hot_product(np.asarray(table), 4)}
        )
    return Race(
        lambda: fp.select_features(table, y, 3, method="mrmr", adjusted=False, categorical=True).features,
        {"NumPy": lambda: mrmr(np.asarray(table), y, 3)},
        0,
        value=lambda names: [int(str(name).lstrip("x")) for name in names],
    )


def rolling(n_rows, window):
    y = data.uneven(n_rows, 20, np.uint8)
    return Race(
        lambda: fp.rolling_impurity(y, window), {"a plain loop": lambda: recipes.rolling_entropy(y, window, 20)}
    )


def texture(n_rows, side):
    image, square = data.uneven((math.isqrt(n_rows),) * 2, 200, np.uint8), np.ones((side, side), np.uint8)
    return Race(lambda: fp.local_impurity(image, square), {"scikit-image": lambda: filters.rank.entropy(image, square)})


def along_axis(n_rows, width, axis):
    y = data.labels((n_rows // width, width), 4)
    return Race(
        lambda: fp.entropy(y, axis=axis),
        {"NumPy": lambda: peers.entropies(np.stack([(y == c).sum(axis) for c in range(4)], -1))},
    )


def from_counts(function, n_rows, width):
    table = data.labels((n_rows // width, width), 1000) + 1
    ours, theirs = {
        "entropy_from_counts": (fp.entropy_from_counts, peers.entropies),
        "gini_from_counts": (fp.gini_from_counts, lambda t: 1 - np.einsum("ij,ij->i", t, t) / t.sum(1) ** 2.0),
        "gain_from_counts": (fp.gain_from_counts, peers.gain),
        "compat.entropy": (partial(compat.entropy, axis=1), partial(scipy.stats.entropy, axis=1)),
    }[function]
    return Race(partial(ours, table), {"SciPy" if "compat" in function else "NumPy": partial(theirs, table)})


def clusterings(function, n_rows, case):
    d, theirs = inputs(n_rows, case), getattr(sklearn.metrics, function)
    return Race(lambda: getattr(compat, function)(d.x, d.y), {"scikit-learn": lambda: theirs(d.x, d.y)})


def identifiers(n_rows):
    X, y = np.random.default_rng(7).permutation(n_rows)[:, None], data.labels(n_rows, 2)
    return Race(
        lambda: fp.rank_features(X, y, categorical=True)[0].information_gain,
        {"NumPy": lambda: peers.gain(peers.crosstab(X[:, 0], y))},
    )


def documents(n_stored):
    """Which of 100,000 terms each of 20,000 documents has."""
    X = scipy.sparse.random_array((20_000, 100_000), density=n_stored / 2e9, format="csr", rng=0).sign()
    y = data.labels(20_000, 20)

    def theirs():
        present, totals = X.T @ np.eye(20)[y], np.bincount(y)
        sides = present, totals - present
        return (peers.entropies(totals) - sum(side.sum(1) * peers.entropies(side) for side in sides) / len(y)).max()

    return Race(
        lambda: fp.rank_features(X, y, categorical=True, sort_by="information_gain")[0].information_gain,
        {"SciPy": theirs},
    )


def add(function, size, case, prepare, *arguments):
    register("sweep", f"{function}: {size}, {case}", None, prepare, *arguments)


for size, n_rows in SIZES.items():
    n_rows = data.fewer(n_rows)
    is_huge = size == "100M"  # lists and the sorting peers would not fit in memory
    for function, (_, theirs) in CALLS.items():
        for case in [*SHAPES, *COLUMNS] if not is_huge else [] if theirs is scan else ["NumPy", "Arrow"]:
            add(function, size, case, on_columns, function, n_rows, case)
    if is_huge:
        continue
    for function in ("best_split", "rank_features"):
        for case in ["row-major", "column-major", *FRAMES] + ["categories"] * (function == "rank_features"):
            add(function, size, f"table, {case}", on_table, function, n_rows, case)
    for width in (10, n_rows // 10):
        for axis in (0, 1):
            add("entropy", size, f"axis={axis} of {n_rows // width} x {width}", along_axis, n_rows, width, axis)
        for function in ("entropy_from_counts", "gini_from_counts", "gain_from_counts", "compat.entropy"):
            add(function, size, f"{n_rows // width} x {width}", from_counts, function, n_rows, width)
        if n_rows == 100:
            break
    for function, (_, _, cases) in OTHERS.items():
        for case in cases:
            add(function, size, case, on_others, function, n_rows, case)
    for function in ("information_matrix", "select_features", "DecisionTreeClassifier", "RandomForestClassifier"):
        for case in ("row-major", "pandas", "Polars"):
            add(function, size, case, on_several, function, n_rows, case)
    for window in (5, 49):
        add("rolling_impurity", size, f"window of {window}", rolling, n_rows, window)
    for side in (3, 9):
        add("local_impurity", size, f"{side} x {side}", texture, n_rows, side)
    for function in (
        "mutual_info_score",
        "normalized_mutual_info_score",
        "adjusted_mutual_info_score",
        "v_measure_score",
    ):
        for case in ("NumPy", "list", "pandas"):
            add(f"compat.{function}", size, case, clusterings, function, n_rows, case)
add("rank_features", "1M", "identifiers", identifiers, data.MILLION)
add("rank_features", "1M", "sparse 20,000 x 100,000", documents, data.MILLION)
