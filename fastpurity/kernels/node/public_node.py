"""The public kernel that splits a whole node."""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, public_kernel, step
from ..._numba.intrinsics import lesser, signed, take, window
from ..base.checks import check_lengths, require_integers
from ..base.rows import OptionalArray
from ..base.values import midpoint
from ..base.workspace import check_workspace
from ..score.criteria import ENTROPY
from ..split.cut import Cut, new_cut, no_split
from ..split.nodes import checked_rule
from .all_cuts import CUT_LANES, best_lane, score_classes, score_means, search_two_keys, tops_from
from .classes import search_classes
from .keys import MOST_CUTS, take_keys
from .means import search_means
from .own_rows import ROW_LANES, move_rows, take_own_rows
from .ranks import prefetch_keys, read_keys, take_fetched, values_around
from .reading import NodeRows, gain_of, take_node_rows
from .standing import Standing, no_cut
from .table import RankedTable, field_of

_CACHED_WORDS = 1 << 20
_PREFETCHED_ROWS = 1 << 10  # the cache misses of more rows overlap by themselves


@by_type
def _counts_classes(y: types.Type, node: types.Type) -> Body:
    """Known at compile time for numbers, whose kernel then has no code for classes."""
    return (lambda y, node: False) if isinstance(y.dtype, types.Float) else (lambda y, node: not node.by_means)


@step
def _search(y: Array, keys: Array, low: int, high: int, node: NodeRows, bar: float, free: Array) -> Standing:
    best, limits, by_classes = no_cut(bar), node.limits, _counts_classes(y, node)
    n_cuts = lesser(high - low, limits.n_rows)
    if n_cuts == 1 and not by_classes:
        return search_two_keys(keys, high, node.residuals, limits, best)
    is_few = limits.n_rows <= MOST_CUTS or 1 < n_cuts <= CUT_LANES
    if is_few and not (by_classes and node.classes.criterion == ENTROPY):
        for start in range(0, n_cuts, CUT_LANES):
            tops = tops_from(keys, start, low, high, limits.n_rows)
            if by_classes:
                scores, weights = score_classes(keys, tops, node, free)
            else:
                scores, weights = score_means(keys, tops, node)
            best = best_lane(keys, tops, high, scores, weights, limits, best)
        return best
    column, free = take_keys(free, keys, limits.n_rows)
    if by_classes:
        return search_classes(column, low, high, node.classes, node.purity, limits, best, free)
    return search_means(column, low, high, node.residuals, limits, best, free)


@step
def _put_missing_first(keys: Array, missing: int) -> None:
    for i in range(len(keys)):
        keys[i] = 0 if keys[i] == missing else keys[i] + 1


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
        The node's row numbers, contiguous. They may repeat, and all must have weight.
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
        With the `column`, and the `n_left` rows that now come first. On each side, rows of one class keep their order.
    """
    require_integers(columns)
    check_lengths(table.n_rows, y, weights)
    check_workspace(workspace, len(rows), n_classes)
    rule = checked_rule(y, criterion, min_samples_leaf, min_weight_leaf)
    if len(is_constant) < len(columns):
        raise ValueError("is_constant needs an element for each of columns")
    for i in range(len(columns)):
        is_constant[i] = False
    if len(rows) < 2:
        return no_split(0.0)
    own_rows, free = take_own_rows(workspace, rows, table.n_rows)
    node, free = take_node_rows(free, y, own_rows, len(rows), n_classes, weights, rule)
    if not node.impurity:
        return no_split(0.0)
    fetched, free = take_fetched(free, own_rows)
    keys, free = take(free, len(own_rows), np.uint32)
    kept, free = take(free, len(own_rows), np.uint32)  # the keys of the best column so far

    is_scattered = table.words.size > _CACHED_WORDS and ROW_LANES < len(rows) < _PREFETCHED_ROWS
    band, perfect = node.limits.band, node.impurity / node.gain_per_score
    bar = min_gain / node.gain_per_score if min_gain > 0 else -math.inf
    best, winner, missing_side = no_cut(bar), -1, 0  # -1 where the missing rows go left, and 1 where right
    for i in range(len(columns)):
        j = signed(columns[i])
        low, high = read_keys(table, j, fetched, keys)
        if is_scattered and i + 1 < len(columns):
            prefetch_keys(table, signed(columns[i + 1]), window(own_rows, 0, len(rows)))
        is_constant[i], has_missing = low == high, high == field_of(table, j).n_ranks
        for missing_first in range(0 if low == high else 1 + has_missing):
            if missing_first:
                _put_missing_first(keys, high)
            found = _search(y, keys, 0 if missing_first else low, high, node, bar, free)
            if found.cut >= 0:
                best, winner, missing_side, bar = found, j, (1 - 2 * missing_first) * has_missing, found.score + band
        if winner == j:
            keys, kept = kept, keys
        if bar > perfect:
            break
    if winner < 0:
        return no_split(0.0)

    if missing_side > 0:  # the last search of that column had them first
        read_keys(table, winner, fetched, kept)
    below, above = values_around(table, winner, kept, own_rows, best.cut, missing_side < 0)
    if missing_side < 0 and below != below:  # rounding let the mirror image of missing against the rest win
        _, missing = read_keys(table, winner, fetched, kept)
        best, missing_side, above = Standing(bar, best.score, missing, 0.0), 1, below
    missing_left = missing_side < 0 if missing_side else 2 * best.right_weight < node.limits.weight
    n_left = move_rows(own_rows, kept, best.cut, rows)
    threshold = midpoint(below, above) if above == above else math.inf
    return new_cut(threshold, gain_of(best.score, node.gain_per_score, node.impurity), missing_left, n_left, winner)
