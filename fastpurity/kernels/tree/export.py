"""A grown tree in scikit-learn's layout: each node comes before its left branch, and that before its right."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, take, window
from ..._numba.lanes import loosely_added
from ..base.rows import is_quantity
from ..score.criteria import GINI, class_term
from .grow import LEAF, Growth, Training

_NO_CHILD, _UNDEFINED = -1, -2  # scikit-learn's marks for a leaf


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


@kernel
def export_tree(data: Training, growth: Growth, nodes: Array, values: Array, middles: Array, workspace: Array) -> int:
    """Fill the nodes, their values, and the middle of each one's split. Returns the depth of the tree."""
    splits, n_rows = growth.splits, growth.splits[0].stop
    spans, free = take(workspace, (len(nodes), 2), np.uint32)
    positions, free = take(free, len(nodes), np.uint32)
    waiting, free = take(free, len(nodes), np.uint32)  # nodes whose right branches are still to come
    position, start, stop, n_waiting, depth = splits[0].right, 0, n_rows, 0, 0
    for i in range(len(nodes)):
        node, split = nodes[i], splits[np.uint64(position)]
        positions[i], spans[i, 0], spans[i, 1], node.n_node_samples = position, start, stop, stop - start
        middles[i] = split.middle
        if position != LEAF:
            node.left_child, node.feature, node.threshold = i + 1, split.column, split.threshold
            node.missing_go_to_left, depth = split.missing_left, greater(depth, split.depth + 1)
            waiting[np.uint64(n_waiting)], n_waiting, position, stop = i, n_waiting + 1, split.left, split.middle
            continue
        node.left_child, node.right_child, node.feature, node.threshold = _NO_CHILD, _NO_CHILD, _UNDEFINED, _UNDEFINED
        node.missing_go_to_left = False
        if n_waiting:
            n_waiting -= 1
            parent = waiting[np.uint64(n_waiting)]
            nodes[parent].right_child = i + 1
            position, start, stop = splits[positions[parent]].right, middles[parent], spans[parent, 1]

    for i in range(len(nodes) - 1, -1, -1):  # `impurity` holds a node's weighted squares until its parent has read them
        node, value = nodes[i], values[i]
        if positions[i] == LEAF:
            rows = window(growth.rows, spans[i, 0], spans[i, 1])
            node.weighted_n_node_samples, node.impurity = _summarise_leaf(data, rows, growth.weights, value)
            continue
        left, right = nodes[i + 1], nodes[np.uint64(node.right_child)]
        node.weighted_n_node_samples = left.weighted_n_node_samples + right.weighted_n_node_samples
        if is_quantity(data.y):
            gap, share = (
                values[node.right_child, 0] - values[i + 1, 0],
                right.weighted_n_node_samples / node.weighted_n_node_samples,
            )
            value[0] = values[i + 1, 0] + share * gap
            node.impurity = left.impurity + right.impurity + left.weighted_n_node_samples * share * gap * gap
        else:
            on_left, on_right = values[i + 1], values[np.uint64(node.right_child)]
            for c in range(len(value)):
                value[c] = on_left[c] + on_right[c]
    for i in range(len(nodes)):
        weight = nodes[i].weighted_n_node_samples
        nodes[i].impurity = (
            nodes[i].impurity / weight if is_quantity(data.y) else _finish_classes(values[i], weight, data.criterion)
        )
    return depth
