"""An exact random forest classifier on `fastpurity.kernels`. With every column and no bootstrap, a tree is CART."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit

import fastpurity as fp
from fastpurity import kernels

LEAF = -1
NODE = np.dtype(
    [
        ("start", np.int32),  # its rows are rows[start:stop]
        ("stop", np.int32),
        ("depth", np.int32),
        ("column", np.int32),
        ("left", np.int32),  # the right child comes next
        ("label", np.int32),  # the code of a leaf's heaviest class
        ("threshold", np.float64),
        ("missing_left", np.bool_),
    ],
    align=True,
)


@dataclass
class Forest:
    trees: list[np.ndarray]
    classes: np.ndarray
    n_columns: int

    def predict(self, X) -> np.ndarray:
        X = np.asarray(X, float)
        if X.shape[1:] != (self.n_columns,):
            raise ValueError(f"X must have {self.n_columns} columns")
        votes = np.zeros((len(X), len(self.classes)))
        for nodes in self.trees:
            _vote(nodes, X, votes)
        return self.classes[votes.argmax(1)]


def fit(X, y, n_trees=100, *, n_drawn=None, bootstrap=True, max_depth=1 << 30, criterion=kernels.GINI) -> Forest:
    """Grow trees on a table of numbers, in which NaN is missing. Each node searches `n_drawn` random columns."""
    labels = fp.encode(y)

    def grow(seed):
        rng, n = np.random.default_rng(seed), len(labels)
        weights = np.bincount(rng.integers(0, n, n), minlength=n).astype(float) if bootstrap else np.ones(n)
        rule = criterion, n_drawn or int(np.sqrt(X.shape[1])), max_depth
        return _grow(table, labels.codes, len(labels.classes), weights, *rule, rng.integers(1 << 32))

    with ThreadPoolExecutor(fp.get_num_threads()) as pool:
        table = kernels.prepare_table(X, pool.map)
        return Forest(list(pool.map(grow, range(n_trees))), labels.classes, X.shape[1])


@njit(cache=True, nogil=True)
def _grow(table, codes, n_classes, weights, criterion, n_draws, max_depth, state):
    rows, pool, drawn = np.flatnonzero(weights), np.arange(table.n_columns), np.empty(table.n_columns, np.int64)
    workspace, is_constant = kernels.make_workspace(len(rows), n_classes), np.empty(len(pool), np.bool_)
    nodes, counts = np.empty(2 * len(rows), NODE), np.empty(n_classes)
    nodes[0].start, nodes[0].stop, nodes[0].depth = 0, len(rows), 0
    waiting, n_nodes = [(0, 0)], 1  # each node, with the number of columns that are constant in its parent
    while waiting:
        index, n_constant = waiting.pop()
        node = nodes[index]
        own, cut = rows[node.start : node.stop], kernels.NO_CUT
        if len(own) > 1 and node.depth < max_depth:
            n, n_constant, state = kernels.draw_columns(table, own, pool, n_constant, n_draws, state, drawn, workspace)
            cut = kernels.best_split_node(
                table, codes, own, drawn[:n], is_constant, n_classes, workspace, criterion, weights
            )
        if not cut.found:
            counts[:] = 0
            kernels.count_classes(codes, counts, weights, own)
            node.column, node.label = LEAF, counts.argmax()
            continue
        node.column, node.threshold, node.missing_left, node.left = cut.column, cut.threshold, cut.missing_left, n_nodes
        for start, stop in ((0, cut.n_left), (cut.n_left, len(own))):
            child = nodes[n_nodes]
            child.start, child.stop, child.depth = node.start + start, node.start + stop, node.depth + 1
            waiting.append((n_nodes, n_constant))
            n_nodes += 1
    return nodes[:n_nodes].copy()


@njit(cache=True)
def _vote(nodes, X, votes):
    for row in range(len(X)):
        node = nodes[0]
        while node.column != LEAF:
            value = X[row, node.column]
            node = nodes[node.left + (not (node.missing_left if np.isnan(value) else value <= node.threshold))]
        votes[row, node.label] += 1


if __name__ == "__main__":
    X = np.random.default_rng(0).normal(size=(50_000, 5))
    y = np.where(X[:, 0] * X[:, 1] + X[:, 2] > 0, "carp", "crucian")
    forest = fit(X[:40_000], y[:40_000])
    print(f"{(forest.predict(X[40_000:]) == y[40_000:]).mean():.1%} right on unseen rows")
