"""The best split of a column, and of a table, held in memory."""

import numpy as np

from .._columns.features import categorical_positions, map_columns
from .._columns.kinds import Column, Labels
from .._columns.labels import as_labels
from .._columns.ordered import as_ordered, is_ordered
from .._columns.read import Table, check_rows
from .._columns.target import Target
from .._counting import count_keys, count_pairs
from .._results.contingency import Contingency, listed_table
from .._results.split import Split
from ..kernels.criteria import TIE_BAND, describe
from ..kernels.nodes import Rule
from .found import Found, Rows, first_of_the_best, threshold_split
from .subsets import best_subset
from .thresholds import best_threshold


def tabulate(labels: Labels, target: Target, weights: np.ndarray | None) -> Contingency:
    """A column against the target, with any weights for the target's rows."""
    cells = count_pairs(target.kept(labels.keys), target.codes, weights)
    table = listed_table(labels, Labels(target.codes), cells, cells.counts)
    return Contingency(table.levels, target.classes, table.cells, has_missing_level=table.has_missing_level)


def rows_per_level(table: Contingency) -> np.ndarray:
    """For a table that was counted without weights."""
    return np.bincount(table.cells[0], table.cells[2]).astype(np.int64)


def search_column(
    column: Column, as_categories: bool, target: Target, rule: Rule, floor: float, name: str
) -> Found | None:
    check_rows(name, len(column), target.n_given)
    n_classes = len(target.classes)
    if n_classes < 2:
        return None
    if as_categories or not is_ordered(column):
        labels = as_labels(column)
        table = tabulate(labels, target, target.weights)
        unweighted = table if target.weights is None else tabulate(labels, target, None)
        return best_subset(table, rows_per_level(unweighted), rule, floor)
    ordered = as_ordered(column, target.keep, name)
    cut = best_threshold(Rows(ordered.values, target.codes, target.weights), n_classes, rule, floor)
    return cut and threshold_split(*cut, ordered, target.classes, len(target.codes))


def search_table(table: Table, positions: list[int], categorical: object, target: Target, rule: Rule) -> Split | None:
    as_categories = categorical_positions(categorical, table.names)
    band = TIE_BAND * describe(count_keys(target.codes, target.weights)[1], rule.criterion).impurity
    best_gains = [0.0]  # so far, in any thread; they spare later columns most of their work, and change no result

    def search(position: int, column: Column, floor: float) -> Found | None:
        return search_column(column, position in as_categories, target, rule, floor, table.title(position))

    def search_above_the_best(position: int, column: Column) -> Found | None:
        found = search(position, column, best_gains[0] - band)
        if found:
            best_gains[0] = max(best_gains[0], found.best_gain)
        return found

    def search_again(index: int, floor: float) -> Found | None:
        return search(positions[index], table.read(positions[index : index + 1])[0], floor)

    candidates = map_columns(search_above_the_best, table, positions)
    return first_of_the_best(candidates, [table.names[position] for position in positions], band, search_again)
