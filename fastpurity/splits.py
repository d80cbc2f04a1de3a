"""Two-branch splits.

`min_samples_leaf` counts rows, and `min_weight_fraction_leaf` is a share of the total weight. Rows that miss the
feature go to the side where they gain more.
"""

from typing import Any

import numpy as np

from ._columns.features import categorical_positions, separate_target
from ._columns.ordered import as_ordered
from ._columns.read import any_lazy, check_rows, read_column, read_table
from ._columns.target import Target, read_target
from ._dask import splits as lazy_splits
from ._options import Criterion, Missing, check_missing, read_criterion, read_leaf_limits
from ._results.split import Split, ThresholdScan
from ._search.columns import search_column, search_table
from ._search.found import Rows, threshold_split
from ._search.scan import scan_column
from .kernels.nodes import Rule


def _rule(criterion: int, limits: tuple[int, float], target: Target) -> Rule:
    min_rows, fraction = limits
    total = float(target.weights.sum()) if fraction and target.weights is not None else len(target.codes)
    return Rule(criterion, min_rows, fraction * total)


def _in_users_units(split: Split | None, bits: float, target: Target | None) -> Split | None:
    if split is not None:
        split.gain /= bits
        if target is not None and target.given.scale != 1:
            split.left_counts, split.right_counts = map(target.given.restored, (split.left_counts, split.right_counts))
    return split


def scan_thresholds(
    x: Any,
    y: Any,
    criterion: Criterion = "entropy",
    *,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
    min_samples_leaf: int = 1,
    min_weight_fraction_leaf: float = 0,
) -> ThresholdScan:
    """The gain at every admissible threshold of an ordered column. Unsorted input is sorted first."""
    code, bits = read_criterion(criterion, base)
    limits = read_leaf_limits(min_samples_leaf, min_weight_fraction_leaf)
    column, target = read_column(x, "x"), read_target(y, sample_weight, missing)
    check_rows("x", len(column), target.n_given)
    ordered = as_ordered(column, target.keep, "x")
    scan = scan_column(
        Rows(ordered.values, target.codes, target.weights), len(target.classes), _rule(code, limits, target)
    )
    if scan is None:
        return ThresholdScan(np.empty(0), np.empty(0), np.empty(0, np.int64), np.empty(0, bool), None, criterion)

    sides = scan.neighbours() if ordered.decode else (None, None)
    arrays = [ordered.thresholds(scan.thresholds, *sides), scan.gains, scan.n_left, scan.missing_left]
    if limits != (1, 0):
        admissible = scan.gains >= 0
        arrays = [array[admissible] for array in arrays]
    if bits != 1:
        arrays[1] /= bits
    cut = scan.best(0.0)
    found = cut and threshold_split(*cut, ordered, target.classes, len(target.codes))
    thresholds, gains, n_left, missing_left = arrays
    best = _in_users_units(found.split if found else None, bits, target)
    return ThresholdScan(thresholds, gains, n_left, missing_left, best, criterion)


def best_split(
    x: Any,
    y: Any,
    criterion: Criterion = "entropy",
    *,
    categorical: Any = None,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
    min_samples_leaf: int = 1,
    min_weight_fraction_leaf: float = 0,
) -> Split | None:
    """The exact best split of a column, or of any column of a table.

    Returns `None` if the labels are pure or no split is admissible. Strings, booleans, categoricals and `Encoded` split
    into subsets, as do the columns that `categorical` lists by name or position (`True` for all). Beside a data frame,
    `y` may name the target column. Of tied splits, the first column wins, and then the lowest threshold.
    """
    code, bits = read_criterion(criterion, base)
    limits = read_leaf_limits(min_samples_leaf, min_weight_fraction_leaf)
    if any_lazy(x, y, sample_weight):
        check_missing(missing)
        return _in_users_units(
            lazy_splits.best_split(x, y, sample_weight, missing, categorical, code, limits), bits, None
        )
    table = read_table(x, "x")
    if table is None:
        column, target = read_column(x, "x"), read_target(y, sample_weight, missing)
        as_categories = categorical is not None and bool(categorical_positions(categorical, [getattr(x, "name", 0)]))
        found = search_column(column, as_categories, target, _rule(code, limits, target), 0.0, "x")
        return _in_users_units(found.split if found else None, bits, target)
    positions, y = separate_target(table, y)
    target = read_target(y, sample_weight, missing)
    check_rows("x", table.n_rows, target.n_given)
    return _in_users_units(
        search_table(table, positions, categorical, target, _rule(code, limits, target)), bits, target
    )
