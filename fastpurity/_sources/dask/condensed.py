"""A whole column in little memory: one entry for each value and class that occur together."""

from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ..._arrays.layout import optional_rows
from ..._arrays.numbering import code_type
from ..._columns.kinds import Column, Labels, Values
from ..._columns.labels import as_labels, joined_classes, known_classes
from ..._columns.numpy import read_vector
from ..._columns.target import MOMENTS, Target
from ..._numba.decorators import Array
from ..._results.contingency import Contingency, merge_tables, tabulate
from ..._results.moments import tabulate_moments
from ...kernels.score.variance import ABOVE, BELOW, N_MOMENTS, SQUARED, TOTAL_WEIGHT


class Condensed(NamedTuple):
    tables: list[Contingency]  # with the same cells: of rows, then of any weights, then of any squared weights
    are_numbers: bool
    declared_order: Array | None
    is_quantity: bool  # then the tables are those of `tabulate_moments`
    is_target_ordered: bool


def condense(target: Target, column: Column) -> Condensed:
    labels = as_labels(column)
    amounts = [each for each in (target.weights, target.squares) if each is not None and each is not target.repeats]
    if target.is_quantity:
        tables = list(tabulate_moments(labels, target))
    else:
        tables = [tabulate(labels, target, each) for each in (target.repeats, *amounts)]
    order = labels.declared_order() if labels.declared_order else None
    return Condensed(tables, isinstance(column, Values) or labels.ordered, order, target.is_quantity, target.is_ordered)


def merge_condensed(parts: list[Condensed]) -> Condensed:
    tables = list(map(merge_tables, zip(*(part.tables for part in parts), strict=True)))
    orders = [part.declared_order for part in parts if part.declared_order is not None]
    order = None
    if len(orders) == len(parts):
        labels = joined_classes(orders)
        order = labels.decode(labels.keys[np.sort(np.unique(labels.keys, return_index=True)[1])])
    is_target_ordered = all(part.is_target_ordered for part in parts)
    return Condensed(tables, all(part.are_numbers for part in parts), order, parts[0].is_quantity, is_target_ordered)


def _class_entries(table: Contingency, *weighed: Contingency) -> tuple[Target, Array]:
    levels, classes, repeats = table.cells
    weights, squares, *_ = [each.cells[2] for each in weighed or [table]] + [cast(Array, None)]
    return Target(
        classes.astype(code_type(len(table.classes))), table.classes, weights, repeats=repeats, squares=squares
    ), levels


def _quantity_entries(rows: Contingency, moments: Contingency) -> tuple[Target, Array]:
    """Two entries for each level, a deviation either side of its mean, have its weight, sum and squares."""
    sums = np.zeros((N_MOMENTS, len(rows.levels)))
    sums[moments.classes] = moments.counts.T
    weights = sums[TOTAL_WEIGHT]
    means = (sums[ABOVE] - sums[BELOW]) / weights
    deviations = np.sqrt(np.maximum(sums[SQUARED] / weights - means * means, 0))
    residuals, repeats = np.append(means - deviations, means + deviations), np.pad(rows.cells[2], (0, len(means)))
    return Target(residuals, MOMENTS, np.tile(weights / 2, 2), repeats=repeats), np.tile(np.arange(len(means)), 2)


def entries_of(condensed: Condensed) -> tuple[Target, Column]:
    tables, are_numbers, order, is_quantity, is_target_ordered = condensed
    (target, levels), table = _quantity_entries(*tables) if is_quantity else _class_entries(*tables), tables[0]
    target.is_ordered = is_target_ordered
    if are_numbers:
        column = read_vector(table.levels, "x")
        if isinstance(column, Labels):
            return target, replace(column, keys=column.keys[levels])
        return target, Values(column.array[levels], optional_rows(column.mask, levels))
    missing = len(table.levels) - 1 if table.has_missing_level else None
    known = known_classes(table.levels) if table.has_missing_level else table.levels
    return target, Labels(levels, known.__getitem__, missing, declared_order=None if order is None else lambda: order)
