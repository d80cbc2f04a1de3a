"""The best split of a column or a table: which route each column takes. All routes end in the same scan."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..._arrays.dense import sums_by
from ..._columns.kinds import Column
from ..._columns.labels import as_labels, places_in
from ..._columns.numpy import read_vector
from ..._columns.ordered import Ordered, as_ordered
from ..._columns.refusals import check_rows
from ..._columns.selection import Feature
from ..._columns.target import Target, read_target
from ..._numba.decorators import Array
from ..._results.contingency import Contingency, tabulate
from ..._results.moments import tabulate_moments
from ..._results.split import Split
from ..._sources.protocol import Features, Outline, Plan, Rows, Whole
from ...kernels.base.sums import SUM
from ...kernels.base.workspace import make_workspace
from ...kernels.split.nodes import Histogram
from ...kernels.split.presorted import search_sorted
from .contest import Contender, Goal, first_tied, threshold_contender
from .full_scan import scan_column
from .histograms import boundary_among, mark, new_node
from .shortlist import shortlist
from .subsets import best_subset
from .thresholds import search_buckets

SORTED_ROWS = 1 << 12  # up to here, sorting is quicker than bucketing
_ALONE = Feature(0, None, False)


def _of_rows(goal: Goal, target: Target, ordered: Ordered) -> Contender | None:
    values, n_classes, rule = ordered.values, len(target.classes), goal.rule_for(target)
    if len(values) > SORTED_ROWS:
        scan = scan_column(Rows(values, target.codes, target.weights), n_classes, goal)
        best = scan and scan.best(goal.floor)
        return best and threshold_contender(*best, ordered, target.classes, len(values))
    children = np.empty((2, n_classes), np.int64 if target.weights is None and not target.is_quantity else np.float64)
    workspace = make_workspace(len(values), n_classes)
    boundary = search_sorted(
        values, target.codes, target.weights, values.argsort(), rule, goal.floor, children, workspace
    )
    return threshold_contender(boundary, children, ordered, target.classes, len(values))


def _of_levels(goal: Goal, table: Contingency, level_rows: Array, levels: Ordered) -> Contender | None:
    """Each level is a bucket of one value, which never needs opening."""
    counts, order = table.counts.T, levels.values.argsort()
    if not table.has_missing_level:
        counts, level_rows, order = np.pad(counts, ((0, 0), (0, 1))), np.append(level_rows, 0), np.append(order, -1)
    if len(order) < 2:
        return None
    counts = np.ascontiguousarray(counts[:, order], np.int64 if counts.dtype.kind == "i" else SUM)
    extremes = levels.values.take(order).repeat(2).reshape(-1, 2)
    node = new_node(Histogram(counts, level_rows[order], extremes), goal)
    if not node.parent.impurity:
        return None
    boundary, children = boundary_among(node, mark(node, goal.floor), goal.floor)
    return threshold_contender(boundary, children, levels, table.classes, int(level_rows.sum()))


def _in_declared_order(goal: Goal, table: Contingency, level_rows: Array, order: Array) -> Contender | None:
    order = order[places_in(order, order) == np.arange(len(order))]
    ranks = places_in(order, table.levels)
    if contender := _of_levels(goal, table, level_rows, Ordered(np.where(ranks < 0, np.nan, ranks))):
        split, left = contender.split, np.arange(len(order)) <= contender.split.threshold
        split.threshold, split.categories, split.right_categories = None, order[left], order[~left]
    return contender


def _search_whole(goal: Goal, target: Target, feature: Feature, column: Column) -> Contender | None:
    if len(target.classes) < 2:
        return None
    has_thresholds = feature.has_thresholds(column)
    if has_thresholds and target.repeats is None:
        return goal.offer(_of_rows(goal, target, as_ordered(column, target.keep, feature.title)))
    labels = as_labels(column)
    if target.is_quantity:
        rows, table = tabulate_moments(labels, target)
    else:
        table = tabulate(labels, target, target.weights)
        rows = table if target.weights is target.repeats else tabulate(labels, target, target.repeats)
    levels, _, n_rows = rows.cells
    level_rows = sums_by(levels, n_rows, len(table.levels))
    if has_thresholds:
        return _of_levels(goal, table, level_rows, as_ordered(read_vector(table.levels, "x"), None, feature.title))
    if labels.declared_order and not feature.is_listed:
        return goal.offer(_in_declared_order(goal, table, level_rows, labels.declared_order()))
    return goal.offer(best_subset(table, level_rows, goal.rule_for(target), goal.floor))


def _plan(goal: Goal, outline: Outline) -> Plan[Contender | None]:
    whole = Whole(partial(_search_whole, goal))
    if outline.ordered is None:
        return goal.offer((yield [whole])[0])
    return goal.offer((yield from search_buckets(goal, outline, outline.ordered, whole)))


def split_vector(x: Array, y: Array, goal: Goal) -> Split | None:
    """The short route, for a few rows in NumPy vectors, where choosing a source would be a third of the cost."""
    target = read_target(y, None, "raise")
    check_rows("x", len(x), target.n_given)
    contender = _search_whole(goal, target, _ALONE, read_vector(x, "x"))
    return contender and contender.split


def find_best_split(features: Features, goal: Goal) -> Split | None:
    """The first split, in the first column, that ties with the best of all."""
    if features.n_rows and features.n_rows <= SORTED_ROWS:
        features = shortlist(features, goal)
        best = first_tied(features.map(lambda target: partial(_search_whole, goal, target)))
    else:
        best = first_tied(features.search(partial(_plan, goal)))
    if best is None:
        return None
    index, (split, peak, band) = best
    feature = features.columns[index]
    if split.gain < peak - band:
        return find_best_split(features.only([feature]), replace(goal, floor=peak - band))
    split.feature, split.is_named = feature.name, feature.is_named
    return split
