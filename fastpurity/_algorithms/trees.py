"""Growing trees on all cores: a forest's trees side by side, or the branches of one."""

from itertools import chain
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from .._arrays.layout import optional_rows
from .._arrays.numbering import code_type
from .._arrays.threads import available, run, stop_if_abandoned
from .._numba.decorators import Array
from ..kernels.base.workspace import make_workspace
from ..kernels.node.table import prepare_table
from ..kernels.tree.export import Nodes, export_tree
from ..kernels.tree.grow import MAX_LEVELS, SPLIT, UNSEARCHED, Frontier, Growth, Stopping, Training, grow_splits, plant

_CALL_VALUES = 1 << 25  # rows times columns that one call searches, about a tenth of a second's worth
_SHARED_VALUES = 1 << 19  # a smaller tree is over before sharing it pays


class Grown(NamedTuple):
    """In memory that the next tree will reuse."""

    nodes: Array
    values: Array
    left_levels: Array | None  # nodes x MAX_LEVELS
    depth: int


class Grower:
    """One thread's memory for growing trees on one table. Fresh pages would cost as much as a small tree does."""

    def __init__(self, data: Training, node_type: np.dtype) -> None:
        n_rows = data.table.n_rows
        self._data, self._rows = data, np.empty(n_rows + 1, np.uint32)
        self._splits, self._nodes, self._values = np.empty(n_rows, SPLIT), np.empty(0, node_type), np.empty(0)
        self._left_levels = None if data.levels is None else np.empty((n_rows, MAX_LEVELS), bool)
        self._frontier, self._workspace = self._thread_memory()

    def _thread_memory(self) -> tuple[Frontier, Array]:
        n_rows, n_columns = self._data.table[:2]
        frontier = Frontier(np.empty(n_rows, UNSEARCHED), np.empty(n_rows, np.int32), np.empty(n_columns, np.uint32))
        return frontier, make_workspace(n_rows + n_columns + MAX_LEVELS, self._data.n_classes)

    def grow(self, stopping: Stopping, weights: Array, seed: int) -> Grown:
        data, frontier = self._data, self._frontier
        growth = Growth(self._rows, weights, self._splits, self._left_levels)
        n_rows, progress = plant(data.order, growth, frontier), (1, 0, 1, seed)
        budget = max(_CALL_VALUES // stopping.max_features, 1)
        if available() > 1 and not stopping.max_leaves and n_rows * stopping.max_features > _SHARED_VALUES:
            progress = 0, 0, self._grow_together(stopping, growth, seed, min(budget, n_rows // 2)), 0
        while any(progress[:2]):
            stop_if_abandoned()
            progress = grow_splits(data, stopping, growth, frontier, progress, budget, self._workspace)

        n_nodes, width = 2 * progress[2] - 1, max(data.n_classes, 1)
        if len(self._nodes) < n_nodes:
            room = n_nodes * 9 // 8 + 1  # the field of a single record would count as contiguous, and compile again
            self._nodes, self._values = np.zeros(room, self._nodes.dtype), np.empty((room, width))
        nodes, values, middles = self._nodes[:n_nodes], self._values[:n_nodes], np.empty(n_nodes, np.int32)
        fields = Nodes._make(self._nodes[name] for name in Nodes._fields)
        depth = export_tree(data, growth, fields, values, middles, self._workspace)
        return Grown(nodes, values, optional_rows(self._left_levels, middles), depth)

    def _grow_together(self, stopping: Stopping, growth: Growth, seed: int, budget: int) -> int:
        """In rounds: each waiting branch gets a budget, and what is left is dealt out again. Returns the leaves."""
        memories: SimpleQueue[tuple[Frontier, Array]] = SimpleQueue()
        for memory in ((self._frontier, self._workspace), *(self._thread_memory() for _ in range(available() - 1))):
            memories.put(memory)

        def grow_branch(node: tuple[int, ...]) -> tuple[list[tuple[int, ...]], int]:
            frontier, workspace = memories.get()
            try:
                frontier.stack[0] = node
                n_stacked, _, n_leaves, _ = grow_splits(
                    self._data, stopping, growth, frontier, (1, 0, 1, seed), budget, workspace
                )
                return frontier.stack[:n_stacked].tolist(), n_leaves - 1
            finally:
                memories.put((frontier, workspace))

        waiting, n_leaves = self._frontier.stack[:1].tolist(), 1
        while waiting:
            stacks, n_splits = zip(*run(grow_branch, sorted(waiting, key=lambda node: node[0] - node[1])), strict=True)
            waiting, n_leaves = list(chain(*stacks)), n_leaves + sum(n_splits)
        return n_leaves


def training_data(X: Array, y: Array, n_classes: int, criterion: int, is_categorical: Array | None) -> Training:
    """`y` holds codes unless `n_classes` is 0. A categorical column holds codes below MAX_LEVELS, or NaN."""
    levels, level_rows = None, np.full(X.shape[1], -1)
    if is_categorical is not None and is_categorical.any():
        levels = np.nan_to_num(X.T[is_categorical], nan=-1).astype(np.int16, order="C")
        level_rows[is_categorical] = np.arange(len(levels))
    y = y.astype(np.int32 if n_classes else np.float64)
    order = y.astype(code_type(n_classes)).argsort(kind="stable") if n_classes > 2 else np.arange(len(y))
    return Training(prepare_table(X, run), y, n_classes, criterion, levels, order.astype(np.uint32), level_rows)
