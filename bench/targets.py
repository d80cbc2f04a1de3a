"""The headline workloads, each with the ratio that it is meant to reach."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import sklearn.metrics
from sklearn.tree import DecisionTreeClassifier

import fastpurity as fp
from fastpurity import compat
from fastpurity import sklearn as ours

from . import data, peers, recipes
from .data import MILLION
from .registry import Race, register

LOOP = "a plain loop"
add = partial(register, "targets")


def counting(criterion, make, dtype, n_classes, n_threads=None):
    y, formula = make(10 * MILLION, n_classes, dtype), getattr(recipes, criterion)
    libraries = {} if n_threads else peers.counters(y, n_classes, criterion)
    loop = {LOOP: lambda: formula(recipes.counts_of(y, n_classes))}
    return Race(lambda: fp.impurity(y, criterion), libraries, recipes=loop, limit=y.max, n_threads=n_threads)


def recipe():
    y = data.uneven(MILLION, 10)
    return Race(lambda: fp.entropy(y), {"Counter recipe": lambda: peers.counter_recipe(y)})


def few_labels():
    y = data.uneven(100, 3)
    loop = {LOOP: lambda: recipes.entropy(recipes.counts_of(y, 3))}
    return Race(lambda: fp.entropy(y), {"np.bincount": lambda: peers.impurity(np.bincount(y))}, recipes=loop)


def pair():
    x, y = data.uneven(11 * MILLION, 24), data.uneven(11 * MILLION, 4, seed=1)
    theirs = {"np.bincount": lambda: peers.gain(np.bincount(x * 4 + y).reshape(24, 4))}
    loop = {LOOP: lambda: recipes.gain(recipes.table_of(x, y, 24, 4))}
    return Race(lambda: fp.information_gain(x, y), theirs, recipes=loop, limit=lambda: (x.max(), y.max()))


def against_stump(ours, x, y, criterion, weights=None, **scanning):
    few_lines = {"sort and loop": lambda: recipes.sort_and_scan(x, y, criterion, weights, **scanning)}
    if criterion == "gini" and weights is None and y.max() == 1:
        few_lines["NumPy"] = lambda: 2 * recipes.variance_split(x, y)
    # The stump casts to float32 and merges values within 1e-7, which can move its cut by a few rows.
    return Race(
        ours,
        {"scikit-learn": lambda: peers.stump(x, y, criterion, weights)},
        1e-6,
        {} if np.isnan(x).any() else few_lines,
    )


def scan(criterion, is_sorted, n_classes=2):
    x, y = data.feature(MILLION, n_classes)
    order = x.argsort() if is_sorted else slice(None)
    x, y = x[order], y[order]
    return against_stump(
        lambda: fp.scan_thresholds(x, y, criterion).best.gain, x, y, criterion, is_sorted=is_sorted, lists_all=True
    )


def split(criterion, n_rows=MILLION, n_classes=2, kind="float32"):
    x, y = data.feature(n_rows, n_classes, np.float64 if kind == "float64" else np.float32)
    weights, rng = data.weights(n_rows) if kind == "weights" else None, np.random.default_rng(5)
    if kind == "NaN":
        x[rng.random(n_rows) < 0.1] = np.nan
    if kind == "heavy tails":
        x /= np.abs(rng.normal(size=n_rows)).astype(np.float32)
    if kind == "ties, a rare class":
        x, y = np.exp(x + 3).round(), y * (rng.random(n_rows) < 0.2)
    if kind == "pure noise":
        rng.shuffle(y)
    return against_stump(lambda: fp.best_split(x, y, criterion, sample_weight=weights).gain, x, y, criterion, weights)


def binned_split():
    x, y = data.feature(MILLION)
    return Race(lambda: fp.best_split(x, y, "gini").threshold, {"LightGBM": lambda: peers.lightgbm_stump(x, y)}, 0.1)


def table_split(order):
    X, y = data.table(MILLION // 5, 20)
    X = np.asarray(X, order=order)
    theirs = {"XGBoost exact": lambda: peers.xgboost_stump(X, y)}
    few_lines = {"NumPy": lambda: np.argmax([recipes.variance_split(x, y) for x in X.T])}
    return Race(lambda: fp.best_split(X, y, "gini").feature, theirs, recipes=few_lines)


def grown_tree():
    X, y = data.table(MILLION // 5, 20)
    theirs = {"scikit-learn": lambda: DecisionTreeClassifier(max_depth=12).fit(X, y).tree_.node_count}
    tolerance = 30  # ties fall differently
    return Race(lambda: ours.DecisionTreeClassifier(max_depth=12).fit(X, y).tree_.node_count, theirs, tolerance)


STRINGS = {
    "pandas": (pd.Series, "value_counts", lambda column: column.value_counts()),
    "Polars": (pl.Series, "value_counts", lambda column: column.value_counts()["count"]),
    "Arrow": (pa.array, "value_counts", lambda column: pc.value_counts(column).field("counts")),
    "NumPy": (np.array, "np.unique", lambda column: np.unique(column, return_counts=True)[1]),
    "list": (list, "Counter", lambda column: list(Counter(column).values())),
}


def strings(container):
    wrap, name, count = STRINGS[container]
    column = wrap(data.words(2 * MILLION, 20).tolist())
    return Race(lambda: fp.entropy(column), {name: lambda: peers.impurity(count(column))})


def ranking(order):
    X, y = np.asarray(data.uneven((MILLION // 5, 50), 10, np.uint8), order=order), data.uneven(MILLION // 5, 3, seed=1)
    return Race(
        lambda: max(score.information_gain for score in fp.rank_features(X, y, categorical=True)),
        {"np.bincount": lambda: max(peers.bincount_gain(column, y, 3) for column in X.T)},
        recipes={LOOP: lambda: max(recipes.gain(recipes.table_of(column, y, 10, 3)) for column in X.T)},
    )


def binning():
    x, y = data.feature(MILLION)
    return Race(lambda: fp.mdl_cuts(x, y), {"scikit-learn, one cut": lambda: peers.stump(x, y)}, tolerance=None)


def mutual_information():
    x, y = data.uneven(10 * MILLION, 20), data.uneven(10 * MILLION, 5, seed=1)
    theirs = {"scikit-learn": lambda: sklearn.metrics.mutual_info_score(x, y)}
    loop = {LOOP: lambda: recipes.gain(recipes.table_of(x, y, 20, 5)) * np.log(2)}
    return Race(lambda: compat.mutual_info_score(x, y), theirs, recipes=loop)


for criterion, make, spread in (("entropy", data.uneven, "uneven"), ("gini", data.labels, "even")):
    for dtype, targets in {"uint8": {2: 20, 10: 5, 200: 3}, "int64": {2: 4, 1000: 3, 1_000_000: 2}}.items():
        for n_classes, target in targets.items():
            add(
                f"{criterion}: 10M {dtype}, {n_classes:,} {spread} classes",
                target,
                counting,
                criterion,
                make,
                dtype,
                n_classes,
            )
for dtype, n_classes in (("uint8", 200), ("int64", 200), ("int64", 1000)):
    for make, spread in ((data.uneven, "uneven"), (data.labels, "even")):
        name = f"entropy, one thread: 10M {dtype}, {n_classes:,} {spread} classes"
        add(name, (None, 1.2), counting, "entropy", make, dtype, n_classes, 1)
add("entropy: 1M int64, 10 classes", None, recipe)
add("entropy: 100 labels", 2, few_labels)
add("information_gain: 11M int64, 24 x 4", 5, pair)
for criterion in ("entropy", "gini"):
    add(f"scan_thresholds: 1M sorted, {criterion}", 25, scan, criterion, True)
    add(f"scan_thresholds: 1M sorted, 100 classes, {criterion}", 25, scan, criterion, True, 100)
    add(f"scan_thresholds: 1M unsorted, {criterion}", 15, scan, criterion, False)
for criterion in ("entropy", "gini"):
    add(f"best_split: 1M float32, {criterion}", (100, 30 if criterion == "gini" else None), split, criterion)
    add(f"best_split: 1M float32, 10 classes, {criterion}", 80, split, criterion, n_classes=10)
    for kind in ("float64", "weights", "NaN", "heavy tails", "ties, a rare class", "pure noise"):
        add(f"best_split: 1M, {kind}, {criterion}", 30, split, criterion, kind=kind)
    add(f"best_split: 100 rows, {criterion}", 30, split, criterion, n_rows=100)
add("best_split: 1M float32, against 255 bins", 30, binned_split)
for order in "CF":
    add(f"best_split: 200k x 20, {order} order", 20, table_split, order)
add("DecisionTreeClassifier: 200k x 20, depth 12", 20, grown_tree)
for container, target in [("pandas", 4), ("Polars", 4), ("Arrow", 4), ("NumPy", 20), ("list", 1)]:
    add(f"entropy: 2M strings, {container}", target, strings, container)
for order in "CF":
    add(f"rank_features: 200k x 50 uint8, {order} order", 5, ranking, order)
add("mdl_cuts: 1M float32", 10, binning)
add("compat.mutual_info_score: 10M", 200, mutual_information)
