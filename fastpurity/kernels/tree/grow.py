"""Growing a tree.

A node is a stretch of `rows`, and its split is recorded at the position where its right child starts. No two nodes
share that position, so threads grow different branches without meeting. Random draws depend only on the path from the
root, so neither threads nor weights in the place of repeated rows change them.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import folded_product, greater, signed, take, window
from ..base.checks import are_equal
from ..base.rows import Index, OptionalArray
from ..node.public_node import best_split_node
from ..node.table import RankedTable, value_at
from ..score.criteria import TINY
from ..split.cut import Cut, new_cut, no_split
from ..split.public_subsets import best_split_subset

SPLIT = np.dtype(
    [
        *((name, np.int32) for name in ("start", "stop", "depth", "parent", "left", "right", "column")),
        ("missing_left", np.bool_),
        ("threshold", np.float64),
        ("priority", np.float64),
        ("state", np.uint64),  # of the random draws
    ],
    align=True,
)
LEAF = 0  # as a child. Position 0 holds a split that has nothing on its left, and the root on its right
MAX_LEVELS = 256  # of a categorical column
_TIED = 1e-10  # of a gain
_GOLDEN = 0x9E3779B97F4A7C15


class Training(NamedTuple):
    table: RankedTable
    y: Array  # int32 codes, or float64 values
    n_classes: int
    criterion: int
    levels: OptionalArray  # columns x rows: codes of the categorical columns, -1 where missing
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
    left_levels: OptionalArray  # splits x MAX_LEVELS


class _Draws(NamedTuple):
    order: Array  # of the columns; shuffled for a node, and then put back
    swaps: Array
    drawn: Array
    is_constant: Array
    constant_in: Array  # for each column, the start and stop of the last node in which it was constant


@step
def _scrambled(word: Index) -> Index:
    """Bits that look random, also from consecutive words."""
    spread = (word + np.uint64(1)) * np.uint64(_GOLDEN)
    return folded_product(spread, spread ^ np.uint64(_GOLDEN >> 1))


@step
def _draw(draws: _Draws, i: int, state: Index) -> Index:
    """One more step of Fisher and Yates's shuffle."""
    noise = _scrambled(state + np.uint64(i)) >> np.uint64(32)
    order, own = draws.order, np.uint64(i)
    other = own + (noise * np.uint64(len(order) - i) >> np.uint64(32))
    order[own], order[other], draws.swaps[own] = order[other], order[own], other
    return order[own]


@step
def _split_node(
    data: Training, stopping: Stopping, growth: Growth, draws: _Draws, state: Index, start: int, stop: int, free: Array
) -> Cut:
    """Constant columns count as drawn, but the drawing goes on until one is not constant, as in scikit-learn."""
    n_columns = len(draws.order)
    cut, n_drawn, n_varied = no_split(0.0), 0, 0
    while not n_varied and n_drawn < n_columns:
        while n_drawn < stopping.max_features or (not n_varied and n_drawn < n_columns):
            column, n_drawn = _draw(draws, n_drawn, state), n_drawn + 1
            draws.drawn[np.uint64(n_varied)] = column
            n_varied += (start < draws.constant_in[column, 0]) | (stop > draws.constant_in[column, 1])
        columns = window(draws.drawn, 0, n_varied)
        cut = _best_of(data, stopping, growth, start, stop, columns, draws.is_constant, free)
        for i in range(len(columns)):
            if draws.is_constant[i]:
                draws.constant_in[columns[i], 0], draws.constant_in[columns[i], 1] = start, stop
                n_varied -= 1
    for i in range(n_drawn):  # only these places have changed
        draws.order[i], draws.order[draws.swaps[i]] = i, draws.swaps[i]
    return cut


@step
def _best_threshold(
    data: Training,
    stopping: Stopping,
    growth: Growth,
    start: int,
    stop: int,
    columns: Array,
    is_constant: Array,
    free: Array,
) -> Cut:
    return best_split_node(
        data.table, data.y, window(growth.rows, start, stop), columns, is_constant, data.n_classes, free,
        data.criterion, growth.weights, stopping.min_samples_leaf, stopping.min_weight_leaf, 0.0,
    )  # fmt: skip


@step
def _best_threshold_or_subset(
    data: Training,
    stopping: Stopping,
    growth: Growth,
    start: int,
    stop: int,
    columns: Array,
    is_constant: Array,
    free: Array,
) -> Cut:
    """Column by column, so that of tied ones the first drawn wins. The rows are left in the winner's order."""
    rows, best, min_gain = window(growth.rows, start, stop), no_split(0.0), 0.0
    children, free = take(free, (2, greater(data.n_classes, 2)), np.float64)
    left_levels, free = take(free, MAX_LEVELS, np.bool_)
    criterion, weights, min_rows, min_weight = (
        data.criterion,
        growth.weights,
        stopping.min_samples_leaf,
        stopping.min_weight_leaf,
    )
    for i in range(len(columns)):
        column, constant = signed(columns[i]), window(is_constant, i, i + 1)
        if data.level_rows[column] < 0:
            cut = best_split_node(
                data.table,
                data.y,
                rows,
                window(columns, i, i + 1),
                constant,
                data.n_classes,
                free,
                criterion,
                weights,
                min_rows,
                min_weight,
                min_gain,
            )
        else:
            levels = data.levels[data.level_rows[column]]
            cut = best_split_subset(
                levels, data.y, rows, left_levels, children, free, criterion, weights, min_rows, min_weight, min_gain
            )
            constant[0] = are_equal(levels, rows)
        if cut.found:
            best, min_gain = (
                new_cut(cut.threshold, cut.gain, cut.missing_left, cut.n_left, column),
                cut.gain * (1 + _TIED) + TINY,
            )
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
    for i in range(len(rows) if table.has_missing[column] else 0):
        if math.isnan(value_at(table, rows[i], column)):
            return True
    return False


@kernel
def plant(growth: Growth, heap: Array, seed: int) -> int:
    """List the rows that have weight, make the root wait, and return their number."""
    n_rows = 0
    for row in range(len(growth.weights)):
        growth.rows[n_rows] = row
        n_rows += growth.weights[row] > 0
    top = growth.splits[0]
    top.state = _scrambled(np.uint64(seed))
    top.start, top.stop, top.depth, top.parent, top.left, top.right, heap[0] = 0, n_rows, -1, 0, LEAF, LEAF, 0
    return n_rows


@kernel
def grow_splits(
    data: Training, stopping: Stopping, growth: Growth, heap: Array, n_waiting: int, n_leaves: int, budget: int,
    workspace: Array,
) -> tuple[int, int]:  # fmt: skip
    """Adopt waiting splits and search their children, until about `budget` rows have been searched.

    Returns the new `n_waiting` and `n_leaves`.
    """
    n_columns, splits = len(data.level_rows), growth.splits
    order, free = take(workspace, n_columns, np.uint32)
    swaps, free = take(free, n_columns, np.uint32)
    drawn, free = take(free, n_columns + 1, np.uint32)
    is_constant, free = take(free, n_columns, np.bool_)
    constant_in, free = take(free, (n_columns, 2), np.int64)
    for column in range(n_columns):
        order[column], constant_in[column, 0], constant_in[column, 1] = column, 0, 0
    draws = _Draws(order, swaps, drawn, is_constant, constant_in)

    while n_waiting and budget > 0:
        middle, n_waiting, n_leaves = signed(_pop(heap, n_waiting, splits)), n_waiting - 1, n_leaves + 1
        split = splits[middle]
        if 0 < middle < split.parent:
            splits[split.parent].left = middle
        else:
            splits[split.parent].right = middle
        if n_leaves == stopping.max_leaves:
            return 0, n_leaves
        for start, stop in ((signed(split.start), middle), (middle, signed(split.stop))):
            rows = window(growth.rows, start, stop)
            if (
                len(rows) < stopping.min_samples_split
                or split.depth + 1 >= stopping.max_depth
                or are_equal(data.y, rows)
            ):
                continue
            state, budget = _scrambled(split.state - np.uint64(1 + (start == middle))), budget - len(rows)
            cut = _split_node(data, stopping, growth, draws, state, start, stop, free)
            if not cut.found:
                continue
            decrease = 0.0
            for i in range(len(rows) if stopping.max_leaves or stopping.min_decrease > 0 else 0):
                decrease += cut.gain * growth.weights[rows[i]]
            if decrease < stopping.min_decrease:
                continue
            child = splits[start + cut.n_left]
            child.start, child.stop, child.depth, child.parent = start, stop, split.depth + 1, middle
            child.state = state
            child.left, child.right, child.column, child.threshold = LEAF, LEAF, cut.column, cut.threshold
            # Where no row was missing, scikit-learn sends later ones to the side with more rows, whatever they weigh.
            child.missing_left = (
                cut.missing_left if _has_missing(data.table, rows, cut.column) else 2 * cut.n_left > len(rows)
            )
            child.priority = decrease if stopping.max_leaves else -len(rows)  # small nodes first, while they are cached
            _push(heap, n_waiting, splits, start + cut.n_left)
            n_waiting += 1
    return n_waiting, n_leaves
