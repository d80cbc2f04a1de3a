"""An exact CART classifier on `fastpurity.kernels`.

Each column's rows are sorted once. A node is a stretch of those sorted lists, and splitting it partitions each list in
place, so the children's rows stay sorted. The tree grows a level at a time, with the columns shared between threads.
"""

from dataclasses import dataclass

import numpy as np
from numba import get_num_threads, get_thread_id, njit, prange

import fastpurity as fp
from fastpurity import kernels

LEAF = -1
NODE = np.dtype(
    [
        ("start", np.int64),  # its rows are order[:, start:stop]
        ("stop", np.int64),
        ("label", np.int64),  # the code of its commonest class
        ("impurity", np.float64),
        ("feature", np.int64),
        ("threshold", np.float64),
        ("gain", np.float64),
        ("missing_left", np.bool_),
        ("left", np.int64),  # the right child comes next
    ],
    align=True,
)


@dataclass
class Tree:
    nodes: np.ndarray
    classes: np.ndarray
    n_features: int

    @property
    def node_count(self) -> int:
        return len(self.nodes)

    def predict(self, X) -> np.ndarray:
        X = _as_floats(X)
        if X.shape[1] != self.n_features:
            raise ValueError(f"X has {X.shape[1]} columns, but the tree was grown on {self.n_features}")
        return self.classes[_descend(self.nodes, X)]


def fit(X, y, criterion="gini", max_depth=None, min_samples_leaf=1) -> Tree:
    """Grow a tree on a table of numbers, in which NaN is missing."""
    columns, labels = np.ascontiguousarray(_as_floats(X).T), fp.encode(y)
    n_rows, n_classes = len(labels), len(labels.classes)
    if labels.codes.min() < 0 or min_samples_leaf < 1 or criterion not in ("gini", "entropy"):
        raise ValueError("fit needs y without missing values, min_samples_leaf >= 1, and 'gini' or 'entropy'")
    codes = labels.codes.astype(np.uint8 if n_classes <= 256 else np.int32)
    order = np.tile(np.arange(n_rows, dtype=np.int32), (len(columns), 1))
    workspaces = np.empty((get_num_threads(), kernels.workspace_size(n_rows, n_classes)), np.uint8)
    kernels.check_inputs(columns.T, codes, order[0], n_classes, workspaces[0])  # prange can lose an exception

    rule = (kernels.GINI if criterion == "gini" else kernels.ENTROPY, min_samples_leaf)
    nodes = _grow(columns, codes, n_classes, order, workspaces, rule, n_rows if max_depth is None else max_depth)
    return Tree(nodes, labels.classes, len(columns))


def _as_floats(X) -> np.ndarray:
    X = np.asarray(X)
    if X.ndim != 2 or not X.size:
        raise ValueError("X must have rows and columns")
    return X if X.dtype == np.float32 else X.astype(np.float64, copy=False)


@njit(cache=True)
def _start_node(node, start, stop, rows, codes, counts, criterion):
    counts[:] = 0
    kernels.count_classes(codes, counts, None, rows[start:stop])
    is_gini = criterion == kernels.GINI
    node.impurity = kernels.gini_from_counts(counts) if is_gini else kernels.entropy_from_counts(counts)
    node.start, node.stop, node.label, node.feature, node.gain = start, stop, counts.argmax(), LEAF, -1.0


@njit(cache=True)
def _offer(node, feature, threshold, gain, missing_left):
    """Features come in ascending order, so of tied splits the first stays."""
    if gain > node.gain + kernels.TIE_BAND * node.impurity:
        node.feature, node.threshold, node.gain, node.missing_left = feature, threshold, gain, missing_left


@njit(cache=True, parallel=True)
def _choose_splits(level, columns, codes, n_classes, order, workspaces, rule):
    """Each thread finds every node's best split among its own columns; then the best of those is kept."""
    n_threads, (criterion, min_samples_leaf) = len(workspaces), rule
    drafts = level.repeat(n_threads).reshape(len(level), n_threads).T.copy()
    for thread in prange(n_threads):
        children, workspace = np.empty((2, n_classes), np.int64), workspaces[thread]
        for j in range(len(columns) * thread // n_threads, len(columns) * (thread + 1) // n_threads):
            for node in drafts[thread]:
                if node.impurity > 0:
                    rows = order[j, node.start : node.stop]
                    cut = kernels.best_split_sorted(
                        columns[j], codes, rows, children, workspace, criterion, None, min_samples_leaf, 0.0, node.gain
                    )
                    if cut.found:
                        _offer(node, j, cut.threshold, cut.gain, cut.missing_left)
    for thread in range(n_threads):
        for i, draft in enumerate(drafts[thread]):
            _offer(level[i], draft.feature, draft.threshold, draft.gain, draft.missing_left)


@njit(cache=True, parallel=True)
def _apply_splits(level, columns, order, workspaces):
    """Returns how many rows of each node go left."""
    goes_left, n_left = np.empty(order.shape[1], np.bool_), np.zeros((len(order), len(level)), np.int64)
    for node in level:
        if node.feature != LEAF:
            rows = order[node.feature, node.start : node.stop]
            kernels.mark_left(columns[node.feature], rows, node.threshold, node.missing_left, goes_left)
    for j in prange(len(order)):
        for i, node in enumerate(level):
            if node.feature != LEAF:
                n_left[j, i] = kernels.partition(
                    order[j, node.start : node.stop], goes_left, workspaces[get_thread_id()]
                )
    return n_left[0]


@njit(cache=True, parallel=True)
def _grow(columns, codes, n_classes, order, workspaces, rule, max_depth):
    for j in prange(len(columns)):
        kernels.sort_rows(columns[j], order[j], workspaces[get_thread_id()])
    nodes, counts = np.empty(2 * len(codes), NODE), np.empty(n_classes, np.int64)
    _start_node(nodes[0], 0, len(codes), order[0], codes, counts, rule[0])
    n_done, n_nodes, depth = 0, 1, 0
    while n_done < n_nodes and depth < max_depth:
        level, n_done, depth = nodes[n_done:n_nodes], n_nodes, depth + 1
        _choose_splits(level, columns, codes, n_classes, order, workspaces, rule)
        n_left = _apply_splits(level, columns, order, workspaces)
        for i, node in enumerate(level):
            if node.feature != LEAF:
                node.left, middle = n_nodes, node.start + n_left[i]
                _start_node(nodes[n_nodes], node.start, middle, order[0], codes, counts, rule[0])
                _start_node(nodes[n_nodes + 1], middle, node.stop, order[0], codes, counts, rule[0])
                n_nodes += 2
    return nodes[:n_nodes].copy()


@njit(cache=True, parallel=True)
def _descend(nodes, X):
    labels = np.empty(len(X), np.int64)
    for row in prange(len(X)):
        at = 0
        while nodes[at].feature != LEAF:
            value = X[row, nodes[at].feature]
            goes_left = nodes[at].missing_left if np.isnan(value) else value <= nodes[at].threshold
            at = nodes[at].left + (not goes_left)
        labels[row] = nodes[at].label
    return labels


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 5))
    y = np.where(X[:, 0] * X[:, 1] + X[:, 2] > 0, "carp", "crucian")
    tree = fit(X[:40_000], y[:40_000], max_depth=12)
    print(f"{tree.node_count} nodes; {(tree.predict(X[40_000:]) == y[40_000:]).mean():.1%} right on unseen rows")
