"""The public kernel that splits a whole node."""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import greater, signed, take, window
from ..._numba.key_vectors import KEY_LANES, extremes
from ..base.checks import are_equal, check_lengths, require_integers
from ..base.rows import OptionalArray, row_at
from ..base.values import midpoint
from ..base.workspace import check_workspace
from ..score.criteria import ENTROPY
from ..split.cut import Cut, new_cut, no_split
from ..split.nodes import checked_rule
from .classes import search_classes
from .keys import Keys, move_rows, take_keys, with_keys
from .means import search_means
from .reading import NodeRows, gain_of, take_node_rows
from .standing import Standing, no_cut
from .table import FEW_VALUES, RankedTable, gather_ranks, prefetch_ranks, value_at

_CACHED_BYTES = 1 << 23
_PREFETCHED_ROWS = 1 << 10  # the cache misses of more rows overlap by themselves


@by_type
def _search(
    y: types.Type,
    column: types.Type,
    low: types.Type,
    high: types.Type,
    node: types.Type,
    bar: types.Type,
    free: types.Type,
) -> Body:
    def of_numbers(y: Array, column: Keys, low: int, high: int, node: NodeRows, bar: float, free: Array) -> Standing:
        return search_means(column, low, high, node.residuals, node.limits, no_cut(bar), free)

    def of_classes(y: Array, column: Keys, low: int, high: int, node: NodeRows, bar: float, free: Array) -> Standing:
        if node.by_means:
            return search_means(column, low, high, node.residuals, node.limits, no_cut(bar), free)
        return search_classes(column, low, high, node.classes, node.purity, node.limits, no_cut(bar), free)

    return of_numbers if isinstance(y.dtype, types.Float) else of_classes


@step
def _read_keys(table: RankedTable, column: int, rows: Array, keys: Array) -> tuple[int, int]:
    """Returns the lowest and the highest."""
    if not 0 <= column < len(table.ranks):
        raise IndexError("a column is out of range")
    gather_ranks(table, column, rows, keys)
    return extremes(keys, 0)


@step
def _put_missing_first(keys: Array, missing: int) -> None:
    for i in range(len(keys)):
        keys[i] = 0 if keys[i] == missing else keys[i] + 1


@step
def _values_around(
    table: RankedTable, column: int, keys: Array, rows: Array, cut: int, is_shifted: bool
) -> tuple[float, float]:
    """The values on either side of the cut. Where the missing rows were put first, all other keys `is_shifted` by 1."""
    nearest_above, nearest_below = extremes(keys, cut)
    if table.missing_ranks[column] < FEW_VALUES:  # these are at hand, while a row of the table is a cache miss
        values = table.few_values[column]
        return values[np.uint8(nearest_below - is_shifted)], values[np.uint8(nearest_above - is_shifted)]
    below = above = np.uint32(0)
    for i in range(len(keys)):
        below = greater(below, rows[i] if keys[i] == nearest_below else np.uint32(0))
        above = greater(above, rows[i] if keys[i] == nearest_above else np.uint32(0))
    return value_at(table, int(below), column), value_at(table, int(above), column)


@public_kernel
def best_split_node(
    table: RankedTable, y: Array, rows: Array, columns: Array, is_constant: Array, n_classes: int, workspace: Array,
    criterion: int = ENTROPY, weights: OptionalArray = None, min_samples_leaf: int = 1, min_weight_leaf: float = 0.0,
    min_gain: float = 0.0,
) -> Cut:  # fmt: skip
    """The best split of a node on any of some columns. The rows that go left are moved to the front.

    Each column is counted, sorted or bounded in buckets, whichever is quickest. Of tied splits, the first of `columns`
    wins, and then the lowest threshold.

    Parameters
    ----------
    table : RankedTable
        From `prepare_table`.
    y : ndarray
        Each row's class, from 0 to `n_classes - 1`, or for squared error its target as a float.
    rows : ndarray of int
        The node's row numbers, which may repeat. All must have weight.
    columns : ndarray of int
        The columns to search.
    is_constant : ndarray of bool
        Receives, for each of `columns`, whether it was found to have one value in this node, and so in all below it.
        Once the search ends early, as on equal targets or a perfect split, the remaining columns get `False`.
    n_classes : int
        The number of classes, or 0 for squared error.
    workspace : ndarray
        From `make_workspace`.
    criterion : int, default ENTROPY
        `ENTROPY`, `GINI` or `SQUARED_ERROR`.
    weights : ndarray, optional
        Each row's weight.
    min_samples_leaf : int, default 1
        The fewest rows in a branch.
    min_weight_leaf : float, default 0
        The least weight in a branch.
    min_gain : float, default 0
        Splits that gain less are not looked for, so passing the best gain so far skips most of the work.

    Returns
    -------
    Cut
        With the `column`, and the `n_left` rows that now come first. Each side keeps its order.
    """
    require_integers(rows)
    require_integers(columns)
    check_lengths(table.n_rows, y, weights)
    check_workspace(workspace, len(rows), n_classes)
    rule = checked_rule(y, criterion, min_samples_leaf, min_weight_leaf)
    if len(is_constant) < len(columns):
        raise ValueError("is_constant needs an element for each of columns")
    for i in range(len(columns)):
        is_constant[i] = False
    if len(rows) < 2 or are_equal(y, rows):  # half of a tree's nodes
        return no_split(0.0)

    # Vectors read whole multiples of KEY_LANES. Copies of the first row fill the last, and change no range.
    n_rows, padded = len(rows), len(rows) + KEY_LANES - 1 & -KEY_LANES
    own_rows, free = take(workspace, padded, np.uint32)
    highest = np.uint64(0)
    for i in range(n_rows):
        row = row_at(rows, i)
        own_rows[i], highest = row, greater(highest, row)
    if highest >= np.uint64(table.n_rows):
        raise IndexError("a row is out of range")
    for i in range(n_rows, padded):
        own_rows[i] = own_rows[0]
    column, free = take_keys(free, n_rows)
    kept, free = take(free, padded, np.uint32)  # the keys of the best column so far
    keys, first, low, high = window(column.keys, 0, padded), -1, 0, 0
    while low == high:  # constant columns need no look at the targets
        first += 1
        if first == len(columns):
            return no_split(0.0)
        low, high = _read_keys(table, signed(columns[first]), own_rows, keys)
        is_constant[first] = low == high
    node, free = take_node_rows(free, y, own_rows, n_rows, n_classes, weights, rule)
    if not node.impurity:
        return no_split(0.0)

    is_scattered = table.ranks.size > _CACHED_BYTES and n_rows < _PREFETCHED_ROWS
    band, perfect = node.limits.band, node.impurity / node.gain_per_score
    bar = min_gain / node.gain_per_score if min_gain > 0 else -math.inf
    best, winner, missing_side = no_cut(bar), -1, 0  # -1 where the missing rows go left, and 1 where right
    for i in range(first, len(columns)):
        j = signed(columns[i])
        if i > first:
            low, high = _read_keys(table, j, own_rows, keys)
        if is_scattered and i + 1 < len(columns) and 0 <= columns[i + 1] < len(table.ranks):
            prefetch_ranks(table, signed(columns[i + 1]), window(own_rows, 0, n_rows))
        is_constant[i], has_missing = low == high, high == table.missing_ranks[j]
        for missing_first in range(0 if low == high else 1 + has_missing):
            if missing_first:
                _put_missing_first(keys, high)
            found = _search(y, column, 0 if missing_first else low, high, node, bar, free)
            if found.cut >= 0:
                best, winner, missing_side, bar = found, j, (1 - 2 * missing_first) * has_missing, found.score + band
        if winner == j:
            keys, kept = kept, keys
            column = with_keys(column, keys)
        if bar > perfect:
            break
    if winner < 0:
        return no_split(0.0)

    keys, column = kept, with_keys(column, kept)
    if missing_side > 0:  # the last search of that column had them first
        gather_ranks(table, winner, own_rows, keys)
    below, above = _values_around(table, winner, keys, own_rows, best.cut, missing_side < 0)
    if below != below:  # rounding let the mirror image of missing against the rest win
        gather_ranks(table, winner, own_rows, keys)
        best, missing_side, above = Standing(bar, best.score, table.missing_ranks[winner], 0.0), 1, below
    missing_left = missing_side < 0 if missing_side else 2 * best.right_weight < node.limits.weight
    n_left = move_rows(column, own_rows, best.cut, rows)
    threshold = midpoint(below, above) if above == above else math.inf
    return new_cut(threshold, gain_of(node, best), missing_left, n_left, winner)
