"""The best subset of a categorical column's levels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._arrays.dense import sums_by
from ..._numba.decorators import Array
from ..._results.contingency import Contingency
from ..._results.split import Split
from ..._sources.protocol import Rows
from ...kernels.base.sums import rounded_sums
from ...kernels.base.workspace import make_workspace
from ...kernels.score.criteria import ROUNDING, TIE_BAND, Parent, describe
from ...kernels.split.nodes import Rule
from ...kernels.split.subset_gains import subset_gains, subset_sums
from .contest import Contender
from .full_scan import scan_column

EXHAUSTIVE_LEVELS = 12  # their 4,096 subsets take about as long as one heuristic search
_ORDERED_CLASSES = 8  # the largest ones, by whose shares the levels are ordered
_POWER_STEPS = 12  # towards the principal component, of which only the order matters


class _Levels(NamedTuple):
    table: Contingency
    rows: Array
    weights: Array
    class_weights: Array
    parent: Parent
    rule: Rule

    def limited(self, gains: Array, left_rows: Array, left_weights: Array) -> Array:
        """The gains, with -1 where a leaf would be too small."""
        n_rows, total = self.rows.sum(), self.parent.size / self.parent.unit
        enough_rows = np.minimum(left_rows, n_rows - left_rows) >= self.rule.min_leaf_rows
        enough_weight = np.minimum(left_weights, total - left_weights) >= self.rule.min_leaf_weight - ROUNDING * total
        return np.where(enough_rows & enough_weight if self.rule.min_leaf_weight else enough_rows, gains, -1.0)


class _Subset(NamedTuple):
    goes_left: Array  # for each level
    gain: float
    peak: float
    is_exact: bool


def _first_tied(gains: Array, parent: Parent, floor: float) -> int | None:
    tied = gains >= max(gains.max(initial=-1) - TIE_BAND * parent.impurity, floor, 0.0)
    return int(tied.argmax()) if tied.any() else None


def _of_all_subsets(levels: _Levels, floor: float) -> _Subset | None:
    n_levels, parent = len(levels.rows), levels.parent
    gains, rows, weights = np.empty((3, 1 << n_levels))
    table = np.ascontiguousarray(levels.table.counts.T, np.float64)
    subset_gains(table, parent, gains, make_workspace(len(gains), 0))
    subset_sums(levels.rows.astype(np.float64), rows)
    subset_sums(levels.weights, weights)
    gains, subsets = levels.limited(gains, rows, weights), np.arange(1, len(gains), 2)  # the first level goes left
    if levels.table.has_missing_level:
        without, including = np.split(subsets, 2)
        subsets = np.where(gains[including] > gains[without] + TIE_BAND * parent.impurity, including, without)
    gains = gains[subsets]
    index = _first_tied(gains, parent, floor)
    return (
        None
        if index is None
        else _Subset(subsets[index] >> np.arange(n_levels) & 1 == 1, gains[index], gains.max(), True)
    )


def _orderings(levels: _Levels) -> Iterator[Array]:
    """Scores to line the levels up by: their share of a class and, with many classes, their principal component."""
    cell_levels, cell_classes, counts = levels.table.cells
    shares, n_levels = counts / levels.weights[cell_levels], len(levels.rows)
    n_classes = len(levels.class_weights)
    for c in np.argsort(-levels.class_weights, kind="stable")[: 1 if n_classes == 2 else _ORDERED_CLASSES]:
        yield np.bincount(cell_levels, shares * (cell_classes == c), n_levels)
    if n_classes > 2:
        prior, direction = levels.weights / levels.weights.sum(), np.cos(np.arange(n_classes))
        for _ in range(_POWER_STEPS):
            scores = np.bincount(cell_levels, shares * direction[cell_classes], n_levels)
            scores -= (prior * scores).sum()
            direction = np.bincount(cell_classes, shares * (prior * scores)[cell_levels], n_classes)
            direction = direction / (np.abs(direction).max() or 1)
        yield scores


def _of_ordered_subsets(levels: _Levels, floor: float) -> _Subset | None:
    """With two classes the best subset is a prefix of the levels in order of either class's share (Breiman)."""
    cell_levels, cell_classes, counts = levels.table.cells
    n_classes, ranks, gains, unlimited = len(levels.class_weights), [], [], 0.0
    for scores in _orderings(levels):
        order = scores.argsort(kind="stable")
        ranks.append(np.empty(len(order)))
        ranks[-1][order] = np.arange(len(order))
        rows = Rows(ranks[-1][cell_levels], cell_classes.astype(np.uint32), counts.astype(np.float64))
        scan = scan_column(rows, n_classes, Rule(levels.rule.criterion, 1, 0.0))
        assert scan is not None
        left_weights = levels.weights[order].cumsum(dtype=np.longdouble)
        gains.append(levels.limited(scan.gains, levels.rows[order].cumsum()[:-1], left_weights[:-1]))
        unlimited = max(unlimited, scan.gains.max())
    every_gain = np.concatenate(gains)
    if (index := _first_tied(every_gain, levels.parent, floor)) is None:
        return None
    ordering, last = divmod(index, len(levels.rows) - 1)
    left = ranks[ordering] <= last
    exact = n_classes == 2 and every_gain.max() >= unlimited - TIE_BAND * levels.parent.impurity
    return _Subset(left == left[0], every_gain[index], every_gain.max(), bool(exact))


def best_subset(table: Contingency, level_rows: Array, rule: Rule, floor: float) -> Contender | None:
    """`level_rows` counts the rows of each level of `table`. The labels are not pure."""
    cell_levels, cell_classes, counts = table.cells
    n_levels, n_classes = len(table.levels), len(table.classes)
    n_known = n_levels - table.has_missing_level
    if n_levels < 2:
        return None
    weights = rounded_sums(sums_by(cell_levels, counts, n_levels)).astype(np.float64)
    class_weights = rounded_sums(sums_by(cell_classes, counts, n_classes)).astype(np.float64)
    levels = _Levels(table, level_rows, weights, class_weights, describe(class_weights, rule.criterion), rule)
    found = (_of_all_subsets if n_known <= EXHAUSTIVE_LEVELS else _of_ordered_subsets)(levels, floor)
    if found is None:
        return None

    left, gain, best_gain, exact = found
    children = rounded_sums(sums_by(cell_classes + n_classes * ~left[cell_levels], counts, 2 * n_classes))
    n_left, n_right = int(level_rows[left].sum()), int(level_rows[~left].sum())
    missing_left = bool(left[-1]) if table.has_missing_level else n_left > n_right
    known, left = table.levels[:n_known], left[:n_known]
    counts_by_side = children[:n_classes], children[n_classes:]
    split = Split(None, missing_left, float(gain), table.classes, *counts_by_side, n_left, n_right)
    split.categories, split.right_categories, split.exact = known[left], known[~left], exact
    return Contender(split, float(best_gain), TIE_BAND * levels.parent.impurity)
