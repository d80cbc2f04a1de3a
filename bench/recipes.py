"""What a user could write in a few lines of NumPy, or as a plain Numba loop. None of it checks its input."""

import math

import numba
import numpy as np


@numba.njit
def counts_of(y, n_classes):
    counts = np.zeros(n_classes, np.int64)
    for label in y:
        counts[np.uint64(label)] += 1
    return counts


@numba.njit
def table_of(x, y, n_levels, n_classes):
    table = np.zeros((n_levels, n_classes), np.int64)
    for row in range(len(y)):
        table[np.uint64(x[row]), np.uint64(y[row])] += 1
    return table


@numba.njit
def weights_of(y, n_classes, weights):
    sums = np.zeros(n_classes)
    for row in range(len(y)):
        sums[np.uint64(y[row])] += 1.0 if weights is None else weights[row]
    return sums


@numba.njit
def weight_table_of(x, y, n_levels, n_classes, weights):
    table = np.zeros((n_levels, n_classes))
    for row in range(len(y)):
        table[np.uint64(x[row]), np.uint64(y[row])] += weights[row]
    return table


@numba.njit
def entropy(counts):
    total, bits = counts.sum(), 0.0
    for count in counts:
        if count:
            bits -= count / total * math.log2(count / total)
    return bits


@numba.njit
def gini(counts):
    return 1 - (counts * counts).sum() / counts.sum() ** 2


@numba.njit
def gain(table):
    return entropy(table.sum(0)) + entropy(table.sum(1)) - entropy(table.ravel())


@numba.njit
def block_entropies(blocks, n_classes):
    return np.array([entropy(counts_of(block, n_classes)) for block in blocks])


@numba.njit
def rolling_entropy(y, window, n_classes):
    terms, counts = np.arange(window + 1) * np.log2(np.maximum(np.arange(window + 1), 1)), np.zeros(n_classes, np.int64)
    out, total = np.empty(len(y)), 0.0
    for row in range(len(y)):
        if row >= window:
            counts[y[row - window]] -= 1
            total -= terms[counts[y[row - window]] + 1] - terms[counts[y[row - window]]]
        counts[y[row]] += 1
        total += terms[counts[y[row]]] - terms[counts[y[row]] - 1]
        out[row] = (terms[window] - total) / window
    return out[window - 1 :]


def variance_split(x, y):
    """The best gain in squared error. For 0/1 labels it is half of that in Gini impurity."""
    order, n = x.argsort(), len(x)
    sums, sizes, x = y[order].cumsum(), np.arange(1.0, n), x[order]
    gains = (sums[:-1] - sizes * (sums[-1] / n)) ** 2 / (sizes * (n - sizes))
    return gains[x[:-1] < x[1:]].max()


@numba.njit
def _scan(x, y, weights, is_gini, lists_all):
    right = weights_of(y, y.max() + 1, weights)
    left, sizes, terms, best = np.zeros_like(right), np.array([0.0, right.sum()]), np.zeros(2), -np.inf

    def term(weight):
        return weight * weight if is_gini else weight * math.log2(weight) if weight > 1e-9 else 0.0

    def purity(terms, size):
        return terms / size if is_gini else terms - term(size)

    for c in range(len(right)):
        terms[1] += term(right[c])
    total, whole = sizes[1], purity(terms[1], sizes[1])
    thresholds, gains, n_cuts = np.empty(len(x) * lists_all), np.empty(len(x) * lists_all), 0
    for row in range(len(x) - 1):
        c, weight = y[row], 1.0 if weights is None else weights[row]
        terms[0] += term(left[c] + weight) - term(left[c])
        terms[1] += term(right[c] - weight) - term(right[c])
        left[c], right[c], sizes[0], sizes[1] = (
            left[c] + weight,
            right[c] - weight,
            sizes[0] + weight,
            sizes[1] - weight,
        )
        if x[row] < x[row + 1]:
            gain = (purity(terms[0], sizes[0]) + purity(terms[1], sizes[1]) - whole) * (1 / total)
            best = max(best, gain)
            if lists_all:
                thresholds[n_cuts], gains[n_cuts], n_cuts = (x[row] + x[row + 1]) / 2, gain, n_cuts + 1
    return best, thresholds[:n_cuts], gains[:n_cuts]


def sort_and_scan(x, y, criterion="entropy", weights=None, is_sorted=False, lists_all=False):
    """The best gain, by `argsort` and a loop. Missing rows go right."""
    order = slice(None) if is_sorted else x.argsort()
    return _scan(x[order], y[order], None if weights is None else weights[order], criterion == "gini", lists_all)[0]
