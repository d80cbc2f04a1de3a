"""On a short, wide array, a call for each column costs more than its search. The node kernel picks those worth one."""

import math

import numpy as np

from ..._arrays.threads import blocks, run
from ..._columns.ordered import EXACT_INTEGERS
from ..._sources.memory.features import MemoryFeatures
from ..._sources.protocol import Features
from ...kernels.base.workspace import make_workspace
from ...kernels.count.counters import BYTE_CODES
from ...kernels.node.public_node import best_split_node
from ...kernels.node.table import prepare_table
from .contest import Goal

_MIN_COLUMNS = 6
_MAX_ROWS = 400  # of columns that must be sorted to be ranked; small whole numbers need not be
_BLOCK_VALUES = 1 << 16  # ranked at a time, so that the table is never copied whole


def shortlist(features: Features, goal: Goal) -> Features:
    """The first best column of each block of columns, or all where the node kernel does not apply."""
    if not isinstance(features, MemoryFeatures) or len(features.columns) < _MIN_COLUMNS or features.is_weighted:
        return features
    array, target = features.table.array, features.target
    is_plain = type(array) is np.ndarray and array.dtype.kind in "iuf" and array.itemsize <= 8
    if array is None or not is_plain or target.keep is not None or any(each.is_listed for each in features.columns):
        return features
    low, high = (0, math.inf) if array.dtype.kind == "f" else (int(array.min()), int(array.max()))
    if (len(array) > _MAX_ROWS and high - low >= BYTE_CODES) or (
        array.dtype.kind != "f" and max(-low, high) > EXACT_INTEGERS
    ):
        return features
    n_rows, n_classes, rule = len(array), len(target.classes), goal.rule_for(target)
    y = target.codes if target.is_quantity else target.codes.astype(np.int32)

    def best_of(block: slice) -> int | None:
        table = prepare_table(np.array(array[:, block], np.result_type(array.dtype, np.float32), order="F"))
        rows, columns = np.arange(n_rows, dtype=np.uint32), np.arange(table.n_columns, dtype=np.uint32)
        room = np.empty(len(columns), bool), n_classes, make_workspace(n_rows, n_classes)
        cut = best_split_node(table, y, rows, columns, *room, rule.criterion, np.ones(n_rows), *rule[1:], 0.0)
        return block.start + cut.column if cut.found else None

    winners = run(best_of, list(blocks(array.shape[1], _BLOCK_VALUES // n_rows)))
    return features.only([features.columns[position] for position in winners if position is not None])
