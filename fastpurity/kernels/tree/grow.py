"""Growing a tree.

A node is a stretch of `rows`, and the same stretch of `splits` has room for all the splits below it, so threads grow
different branches without meeting. A large node's split lies at its `middle`, and a small branch's lie side by side.

Nodes are searched in scikit-learn's order and with its random draws, each of which depends on all before it. So that
threads can share a large tree, the children of a large node start their draws afresh, from seeds of their own.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, inlined, kernel, step
from ..._numba.intrinsics import folded_product, greater, lesser, signed, take, window
from ..base.checks import are_equal
from ..base.rows import OptionalArray
from ..node.draws import draw_columns
from ..node.public_node import best_split_node
from ..node.table import RankedTable, field_of, value_at
from ..score.criteria import TINY
from ..split.cut import Cut, new_cut, no_split
from ..split.public_subsets import best_split_subset

SPLIT = np.dtype(
    [
        *((name, np.int32) for name in ("start", "middle", "stop", "depth", "parent", "left", "right", "column")),
        ("n_constant", np.int32),  # columns known to be
        ("missing_left", np.bool_),
        ("threshold", np.float64),
        ("priority", np.float64),
        ("state", np.uint32),  # of the draws
    ],
    align=True,
)
UNSEARCHED = np.dtype([(name, np.int32) for name in ("start", "stop", "parent")], align=True)
LEAF = 0  # as a child. Position 0 holds a split that has nothing on its left, and the root on its right
MAX_LEVELS = 256  # of a categorical column
_TIED = 1e-10  # of a gain
_GOLDEN = 0x9E3779B97F4A7C15
_BRANCH_VALUES = 1 << 17  # rows times draws, up to which a node is not large
_BRANCH_ROWS = 1 << 12
_draw_columns, _best_split_node = inlined(draw_columns), inlined(best_split_node)


class Training(NamedTuple):
    table: RankedTable
    y: Array  # int32 codes, or float64 values
    n_classes: int
    criterion: int
    levels: OptionalArray  # columns x rows: codes of the categorical columns, -1 where missing
    order: Array  # of the rows: by class where nodes would otherwise have to group them
    level_rows: Array  # each column's row in `levels`, or -1


class Stopping(NamedTuple):
    max_features: int
    max_depth: int
    max_leaves: int  # 0 for no limit; otherwise the splits that gain most come first
    min_samples_split: int
    min_samples_leaf: int
    min_weight_leaf: float
    min_decrease: float  # of a gain times its node's weight


class Growth(NamedTuple):
    rows: Array
    weights: Array
    splits: Array  # of SPLIT
    left_levels: OptionalArray  # a row of MAX_LEVELS for each split, at its middle


class Frontier(NamedTuple):
    """One thread's work in hand."""

    stack: Array  # of UNSEARCHED nodes
    heap: Array  # under a limit on leaves: the positions of splits that wait their turn
    pool: Array  # of columns, for the draws


Progress = tuple[int, int, int, int]  # the sizes of the stack and the heap, the leaves, and the state of the draws


@step
def _best_threshold(
    data: Training, stopping: Stopping, growth: Growth, start: int, stop: int, columns: Array, is_constant: Array,
    min_gain: float, free: Array,
) -> Cut:  # fmt: skip
    return _best_split_node(
        data.table, data.y, window(growth.rows, start, stop), columns, is_constant, data.n_classes, free,
        data.criterion, growth.weights, stopping.min_samples_leaf, stopping.min_weight_leaf, min_gain,
    )  # fmt: skip


@step
def _best_threshold_or_subset(
    data: Training, stopping: Stopping, growth: Growth, start: int, stop: int, columns: Array, is_constant: Array,
    min_gain: float, free: Array,
) -> Cut:  # fmt: skip
    """Column by column, so that of tied ones the first drawn wins. The rows are left in the winner's order."""
    rows, best = window(growth.rows, start, stop), no_split(0.0)
    children, free = take(free, (2, greater(data.n_classes, 2)), np.float64)
    left_levels, free = take(free, MAX_LEVELS, np.bool_)
    for i in range(len(columns)):
        column, own = signed(columns[i]), window(columns, i, i + 1)
        if data.level_rows[column] < 0:
            cut = _best_threshold(data, stopping, growth, start, stop, own, is_constant, min_gain, free)
        else:
            cut = best_split_subset(
                data.levels[data.level_rows[column]], data.y, rows, left_levels, children, free, data.criterion,
                growth.weights, stopping.min_samples_leaf, stopping.min_weight_leaf, min_gain,
            )  # fmt: skip
        if cut.found:
            best = new_cut(cut.threshold, cut.gain, cut.missing_left, cut.n_left, column)
            min_gain = cut.gain * (1 + _TIED) + TINY
    if best.found and data.level_rows[best.column] >= 0:
        levels, n_left = data.levels[data.level_rows[best.column]], 0
        for i in range(len(rows)):
            if left_levels[levels[rows[i]]] if levels[rows[i]] >= 0 else best.missing_left:
                rows[n_left], rows[i], n_left = rows[i], rows[n_left], n_left + 1
        for level in range(MAX_LEVELS):
            growth.left_levels[start + n_left, level] = left_levels[level]
    return best


@by_type
def _best_of(data: types.Type, *_: types.Type) -> Body:
    return _best_threshold if data[data.fields.index("levels")] == types.none else _best_threshold_or_subset


@step
def _push(heap: Array, n_waiting: int, splits: Array, position: int) -> None:
    while n_waiting and splits[heap[(n_waiting - 1) // 2]].priority < splits[position].priority:
        heap[n_waiting], n_waiting = heap[(n_waiting - 1) // 2], (n_waiting - 1) // 2
    heap[n_waiting] = position


@step
def _pop(heap: Array, n_waiting: int, splits: Array) -> int:
    first, last, place = heap[0], heap[n_waiting - 1], 0
    while 2 * place + 2 < n_waiting:
        child = 2 * place + 1 + (splits[heap[2 * place + 2]].priority > splits[heap[2 * place + 1]].priority)
        if splits[heap[child]].priority <= splits[last].priority:
            break
        heap[place], place = heap[child], child
    heap[place] = last
    return first


@step
def _has_missing(table: RankedTable, rows: Array, column: int) -> bool:
    for i in range(len(rows) if field_of(table, column).has_missing else 0):
        if math.isnan(value_at(table, rows[i], column)):
            return True
    return False


@kernel
def plant(order: Array, growth: Growth, frontier: Frontier) -> int:
    """List the rows that have weight, stack the root, and return their number."""
    n_rows = 0
    for i in range(len(order)):
        growth.rows[np.uint64(n_rows)] = row = order[i]
        n_rows += growth.weights[row] > 0
    top, root = growth.splits[0], frontier.stack[0]
    top.start, top.middle, top.stop, top.depth, top.right, top.n_constant = 0, 0, n_rows, -1, LEAF, 0
    root.start, root.stop, root.parent = 0, n_rows, 0
    return n_rows


@step
def _seed_of_child(state: int, is_right: bool) -> int:
    """Bits that look random, also from consecutive states."""
    word = np.uint64(2 * state + is_right + 1) * np.uint64(_GOLDEN)
    return signed(np.uint32(folded_product(word, word ^ np.uint64(_GOLDEN >> 1))))


@step
def _adopt(splits: Array, position: int, stack: Array, n_stacked: int) -> None:
    """Make a split part of the tree, and stack its children."""
    split, right, left = splits[np.uint64(position)], stack[np.uint64(n_stacked)], stack[np.uint64(n_stacked + 1)]
    parent = splits[np.uint64(split.parent)]
    is_left = split.stop == parent.middle
    parent.left, parent.right = position if is_left else parent.left, parent.right if is_left else position
    left.start, left.stop, left.parent = split.start, split.middle, position
    right.start, right.stop, right.parent = split.middle, split.stop, position


@kernel
def grow_splits(
    data: Training, stopping: Stopping, growth: Growth, frontier: Frontier, progress: Progress, budget: int,
    workspace: Array,
) -> Progress:  # fmt: skip
    """Search nodes of about `budget` rows in all. Without a limit on leaves, any thread can take those left stacked."""
    (stack, heap, pool), (n_stacked, n_waiting, n_leaves, state), splits = frontier, progress, growth.splits
    columns, free = take(workspace, len(pool), np.uint32)
    is_constant, free = take(free, len(pool), np.bool_)
    branch_rows, last = lesser(_BRANCH_VALUES // stopping.max_features, _BRANCH_ROWS), 0
    while (n_stacked or n_waiting) and n_leaves != stopping.max_leaves:
        if not n_stacked:
            _adopt(splits, signed(_pop(heap, n_waiting, splits)), stack, 0)
            n_stacked, n_waiting, n_leaves = 2, n_waiting - 1, n_leaves + 1
            continue
        node = stack[np.uint64(n_stacked - 1)]
        start, stop, above = signed(node.start), signed(node.stop), signed(node.parent)
        parent, rows = splits[np.uint64(above)], window(growth.rows, start, stop)
        is_afresh = above == 0 or (parent.stop - parent.start > branch_rows and not stopping.max_leaves)
        if budget <= 0 and (is_afresh or stopping.max_leaves):
            break
        n_stacked -= 1
        if len(rows) < stopping.min_samples_split or parent.depth + 1 >= stopping.max_depth or are_equal(data.y, rows):
            continue

        n_constant, budget = 0 if is_afresh or stopping.max_leaves else signed(parent.n_constant), budget - len(rows)
        if is_afresh:
            state, last = _seed_of_child(signed(parent.state), start == parent.middle) if above else state, start
            for column in range(len(pool)):
                pool[column] = column
        n_drawn, n_constant, state = _draw_columns(
            data.table, rows, pool, n_constant, stopping.max_features, state, columns, free
        )
        cut = _best_of(data, stopping, growth, start, stop, window(columns, 0, n_drawn), is_constant, 0.0, free)
        if not cut.found:
            continue
        decrease = 0.0
        for i in range(len(rows) if stopping.max_leaves or stopping.min_decrease > 0 else 0):
            decrease += cut.gain * growth.weights[rows[i]]
        if decrease < stopping.min_decrease:
            continue

        last = start + cut.n_left if len(rows) > branch_rows or stopping.max_leaves else last + 1
        split = splits[np.uint64(last)]
        split.start, split.middle, split.stop = start, start + cut.n_left, stop
        split.depth, split.parent = parent.depth + 1, above
        split.left, split.right, split.column, split.threshold = LEAF, LEAF, cut.column, cut.threshold
        split.n_constant, split.state, split.priority = n_constant, state, decrease
        # Where no row was missing, scikit-learn sends later ones to the side with more rows, whatever they weigh.
        has_missing = _has_missing(data.table, rows, cut.column)
        split.missing_left = cut.missing_left if has_missing else 2 * cut.n_left > len(rows)
        if stopping.max_leaves:
            _push(heap, n_waiting, splits, last)
            n_waiting += 1
        else:
            _adopt(splits, last, stack, n_stacked)
            n_stacked, n_leaves = n_stacked + 2, n_leaves + 1
    return (0, 0, n_leaves, state) if n_leaves == stopping.max_leaves else (n_stacked, n_waiting, n_leaves, state)
