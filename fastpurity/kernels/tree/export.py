"""A grown tree in scikit-learn's layout: each node comes before its left branch, and that before its right."""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, take, window
from ..._numba.lanes import loosely_added
from ..base.rows import is_quantity
from ..score.criteria import GINI, class_term
from .grow import LEAF, Growth, Training

_NO_CHILD, _UNDEFINED = -1, -2  # scikit-learn's marks for a leaf


class Nodes(NamedTuple):
    """Views of the fields of scikit-learn's records, so that the kernel does not depend on their layout."""

    left_child: Array
    right_child: Array
    feature: Array
    n_node_samples: Array
    threshold: Array
    impurity: Array
    weighted_n_node_samples: Array
    missing_go_to_left: Array


@step
def _summarise_leaf(data: Training, rows: Array, weights: Array, value: Array) -> tuple[float, float]:
    """Write the classes' weights or the mean. Returns the weight, and the weighted squares about that mean."""
    y, weight, squares, run = data.y, 0.0, 0.0, 0.0
    for c in range(len(value)):
        value[c] = 0.0
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        weight += weights[row]
        if is_quantity(y):
            value[0] += weights[row] * (y[row] - y[rows[0]])
            continue
        run += weights[row]  # a leaf's rows mostly share their class, and a register does not wait as memory does
        if i + 1 == len(rows) or y[rows[i + 1]] != y[row]:
            value[np.uint64(y[row])], run = value[np.uint64(y[row])] + run, 0.0
    if is_quantity(y):
        value[0] = y[rows[0]] + value[0] / weight
        for i in range(len(rows)):
            residual = y[rows[i]] - value[0]
            squares += weights[rows[i]] * residual * residual
    return weight, squares


@step
def _finish_classes(value: Array, weight: float, criterion: int) -> float:
    """Turn the classes' weights into fractions, and return their impurity."""
    terms = 0.0
    for c in range(len(value)):
        value[c] /= weight
    for c in range(len(value)):
        if criterion == GINI or value[c]:
            terms = loosely_added(terms, class_term(value[c], 1.0, criterion))
    return greater(1 - terms if criterion == GINI else terms, 0.0)


@step
def _link(splits: Array, nodes: Nodes, middles: Array, spans: Array, free: Array) -> int:
    """Write the tree's shape and each node's stretch of rows. Returns its depth."""
    waiting, _ = take(free, (len(middles), 2), np.uint32)  # nodes whose right branches are to come, and those
    position, start, stop, n_waiting, depth = splits[0].right, 0, splits[0].stop, 0, 0
    for i in range(len(middles)):
        split = splits[np.uint64(position)]
        spans[i, 0], spans[i, 1], nodes.n_node_samples[i], middles[i] = start, stop, stop - start, split.middle
        if position != LEAF:
            nodes.left_child[i], nodes.feature[i], nodes.threshold[i] = i + 1, split.column, split.threshold
            nodes.missing_go_to_left[i], depth = split.missing_left, greater(depth, split.depth + 1)
            waiting[np.uint64(n_waiting), 0], waiting[np.uint64(n_waiting), 1] = i, split.right
            n_waiting, position, stop = n_waiting + 1, split.left, split.middle
            continue
        nodes.left_child[i] = nodes.right_child[i] = _NO_CHILD
        nodes.feature[i], nodes.threshold[i], nodes.missing_go_to_left[i] = _UNDEFINED, _UNDEFINED, False
        if n_waiting:
            n_waiting -= 1
            parent, position = waiting[np.uint64(n_waiting), 0], waiting[np.uint64(n_waiting), 1]
            nodes.right_child[parent], start, stop = i + 1, middles[parent], spans[parent, 1]
    return depth


@kernel
def export_tree(data: Training, growth: Growth, nodes: Nodes, values: Array, middles: Array, workspace: Array) -> int:
    """Fill the first nodes, their values, and the middle of each one's split. Returns the depth of the tree."""
    spans, free = take(workspace, (len(middles), 2), np.uint32)
    depth = _link(growth.splits, nodes, middles, spans, free)
    weights, impurities = nodes.weighted_n_node_samples, nodes.impurity  # which first hold the weighted squares
    for done in range(len(middles)):
        i = np.uint64(len(middles) - 1 - done)
        value, left, right = values[i], i + np.uint64(1), np.uint64(nodes.right_child[i])
        if nodes.left_child[i] == _NO_CHILD:
            rows = window(growth.rows, spans[i, 0], spans[i, 1])
            weights[i], impurities[i] = _summarise_leaf(data, rows, growth.weights, value)
            continue
        weights[i] = weights[left] + weights[right]
        if is_quantity(data.y):
            gap, share = values[right, 0] - values[left, 0], weights[right] / weights[i]
            value[0] = values[left, 0] + share * gap
            impurities[i] = impurities[left] + impurities[right] + weights[left] * share * gap * gap
        else:
            on_left, on_right = values[left], values[right]
            for c in range(len(value)):
                value[c] = on_left[c] + on_right[c]
    for node in range(len(middles)):
        weight = weights[node]
        impurities[node] = (
            impurities[node] / weight if is_quantity(data.y) else _finish_classes(values[node], weight, data.criterion)
        )
    return depth
