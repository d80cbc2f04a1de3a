"""Information between columns: all pairs, and forward selection."""

from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
from fast_select import mRMR

import fastpurity as fp

from . import data
from .registry import Race, register

add = partial(register, "selection")


def one_hot_product(X, n_levels):
    """All gains from one symmetric float32 product. Level 0 is left out of it, and follows from the margins."""
    n_rows, n_columns = X.shape
    hot = np.empty((n_rows, n_levels - 1, n_columns), np.float32)
    for level in range(1, n_levels):
        np.equal(X, level, hot[:, level - 1])
    hot = hot.reshape(n_rows, -1)
    shared = (hot.T @ hot).reshape(n_levels - 1, n_columns, n_levels - 1, n_columns)
    sizes = np.einsum("ajaj->aj", shared)
    cells = [shared[a, :, b] for a, b in product(range(n_levels - 1), repeat=2)]
    edges = sizes[:, :, None] - shared.sum(2)
    cells += [*edges, *edges.transpose(0, 2, 1), (n_rows - sizes.sum(0)) - edges.sum(0)]
    counts = np.arange(n_rows + 1)
    terms = counts / n_rows * np.log2(n_rows / np.maximum(counts, 1))
    both = sum(terms[each.astype(np.intp)] for each in cells)
    return both.diagonal() + both.diagonal()[:, None] - both


def loop_of_gains(X):
    columns, gains = np.ascontiguousarray(X.T), np.empty((X.shape[1],) * 2)
    for i, j in combinations_with_replacement(range(len(columns)), 2):
        gains[i, j] = gains[j, i] = fp.information_gain(columns[i], columns[j])
    return gains


def all_pairs(shape, n_levels):
    X = data.labels((data.fewer(shape[0]), data.fewer(shape[1], 60)), n_levels, np.uint8)
    if n_levels < 10:
        theirs = {"a one-hot product in BLAS": lambda: one_hot_product(X, n_levels)}
    else:
        theirs = {"a loop of information_gain": lambda: loop_of_gains(X)}
    return Race(lambda: fp.information_matrix(X).values, theirs)


def discrete_table():
    """5,000 x 1,000 in five levels. Columns come in related groups, and twenty of the groups carry signal."""
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(5000, 200))
    X = np.searchsorted([-1.2, -0.4, 0.4, 1.2], causes.repeat(5, 1) + rng.normal(size=(5000, 1000)))
    return X[:, : data.fewer(1000, 150)], data.classes_of(causes[:, :20].sum(1), 2)


def against_fast_select(adjusted):
    X, y = discrete_table()
    return Race(
        lambda: fp.select_features(X, y, 50, method="mrmr", adjusted=adjusted, categorical=True).features,
        {"fast-select": lambda: mRMR(50, backend="cpu").fit(X, y).top_features_},
        tolerance=None if adjusted else 0,  # it has no correction for chance
    )


def jmi_against_mrmr():
    select = partial(fp.select_features, *discrete_table(), 50, categorical=True)
    return Race(lambda: select(method="jmi"), {"its own mRMR": lambda: select(method="mrmr")}, tolerance=None)


add("information_matrix: 100k x 1,000 binary", 5, all_pairs, (100_000, 1000), 2)
add("information_matrix: 20k x 2,000 of 3 levels", 10, all_pairs, (20_000, 2000), 3)
add("information_matrix: 100k x 200 of 10 levels", 4, all_pairs, (100_000, 200), 10)
add("select_features: mRMR, 50 of 5k x 1,000", 100, against_fast_select, False)
add("select_features: adjusted mRMR, 50 of 5k x 1,000", 100, against_fast_select, True)
add("select_features: JMI, 50 of 5k x 1,000", 1 / 3, jmi_against_mrmr)
