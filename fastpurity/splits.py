"""Two-branch splits."""

from functools import partial

import numpy as np

from ._algorithms.splits.contest import Goal
from ._algorithms.splits.full_scan import scan_feature
from ._algorithms.splits.quantities import centred
from ._algorithms.splits.search import SORTED_ROWS, find_best_split, split_vector
from ._columns.options import check_missing, read_criterion, read_leaf_fraction, read_leaf_rows
from ._columns.weights import UNWEIGHTED, Weights
from ._numba.decorators import Array
from ._results.split import Split, ThresholdScan
from ._sources import source_of
from ._sources.memory.source import MemorySource
from ._sources.protocol import Given
from .kernels.score.criteria import SQUARED_ERROR
from .typing import Categorical, IntoColumn, IntoTable, Missing, SplitCriterion


def _read_goal(
    criterion: str, base: float, min_samples_leaf: float, min_weight_fraction_leaf: float
) -> tuple[Goal, float]:
    code, bits = read_criterion(criterion, base, ("entropy", "gini", "squared_error"))
    return Goal(code, read_leaf_rows(min_samples_leaf), read_leaf_fraction(min_weight_fraction_leaf)), bits


def _in_users_units(split: Split | None, bits: float, weights: Weights) -> Split | None:
    if split is not None:
        split.gain /= bits
        if weights.scale != 1 and split.left_counts is not None and split.right_counts is not None:
            split.left_counts, split.right_counts = map(weights.restored, (split.left_counts, split.right_counts))
    return split


def scan_thresholds(
    x: IntoColumn,
    y: IntoColumn,
    criterion: SplitCriterion = "entropy",
    *,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    min_samples_leaf: float = 1,
    min_weight_fraction_leaf: float = 0,
) -> ThresholdScan:
    """The gain at every admissible threshold of an ordered column.

    Rows that miss the feature go to the side where they gain more.

    Parameters
    ----------
    x : column
        Numbers, dates or durations, in any order.
    y : column
        Each row's class or number.
    criterion : {"entropy", "gini", "squared_error"}, default "entropy"
        The impurity. Squared error is the variance of a numeric `y`.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    min_samples_leaf : int or float, default 1
        The fewest rows in a branch, as a number or as a fraction of all.
    min_weight_fraction_leaf : float, default 0
        The least share of the total weight in a branch.

    Returns
    -------
    ThresholdScan

    Examples
    --------
    >>> scan = fp.scan_thresholds([1, 2, 3, 4], "aabb")
    >>> scan.thresholds.tolist(), scan.gains.round(2).tolist()
    ([1.5, 2.5, 3.5], [0.31, 1.0, 0.31])
    """
    goal, bits = _read_goal(criterion, base, min_samples_leaf, min_weight_fraction_leaf)
    check_missing(missing)
    is_quantity = goal.criterion == SQUARED_ERROR
    features = MemorySource(Given(y, sample_weight, missing, x, is_quantity=is_quantity)).features("column")
    features, centring = centred(features) if is_quantity else (features, None)
    ((candidates, best),) = features.map(lambda target: partial(scan_feature, goal, target))
    thresholds, gains, n_left, missing_left = candidates
    if centring:
        best, gains = centring.in_users_units(best), gains / centring.scale / centring.scale
    if bits != 1:
        gains /= bits
    return ThresholdScan(
        thresholds, gains, n_left, missing_left, _in_users_units(best, bits, features.weights), criterion
    )


def _is_short_vector(x: Array) -> bool:
    return x.ndim == 1 and len(x) <= SORTED_ROWS and not x.dtype.names


def best_split(
    x: IntoColumn | IntoTable,
    y: IntoColumn | str,
    criterion: SplitCriterion = "entropy",
    *,
    categorical: Categorical = None,
    base: float = 2,
    sample_weight: IntoColumn | str | None = None,
    missing: Missing = "raise",
    min_samples_leaf: float = 1,
    min_weight_fraction_leaf: float = 0,
) -> Split | None:
    """The exact best split of a column, or of any column of a table.

    Rows that miss the feature go to the side where they gain more. Of tied splits, the first column wins, and then the
    lowest threshold.

    Parameters
    ----------
    x : column or table
        Ordered columns split at a threshold. Strings, booleans, categoricals and `Encoded` split into subsets.
    y : column or str
        Each row's class or number or, beside a data frame, the name of that column.
    criterion : {"entropy", "gini", "squared_error"}, default "entropy"
        The impurity. Squared error is the variance of a numeric `y`.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column or str, optional
        Each row's weight or, beside a data frame, the name of that column.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    min_samples_leaf : int or float, default 1
        The fewest rows in a branch, as a number or as a fraction of all.
    min_weight_fraction_leaf : float, default 0
        The least share of the total weight in a branch.

    Returns
    -------
    Split or None
        `None` if the labels are pure or no split is admissible.

    Examples
    --------
    >>> fp.best_split([14.0, 21.0, 33.0, 40.0], ["crucian", "crucian", "carp", "carp"])
    Split(x <= 27.0, gain=1, n_left=2, n_right=2, missing_left=False)
    """
    goal, bits = _read_goal(criterion, base, min_samples_leaf, min_weight_fraction_leaf)
    is_quantity = goal.criterion == SQUARED_ERROR
    is_plain = sample_weight is categorical is None and missing == "raise" and not is_quantity
    if is_plain and type(x) is np.ndarray and type(y) is np.ndarray and _is_short_vector(x):
        return _in_users_units(split_vector(x, y, goal), bits, UNWEIGHTED)
    features = source_of(Given(y, sample_weight, missing, x, "x", "y", is_quantity)).features("either", categorical)
    if is_quantity:
        features, centring = centred(features)
        return centring.in_users_units(find_best_split(features, goal))
    return _in_users_units(find_best_split(features, goal), bits, features.weights)
