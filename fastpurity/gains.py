"""What a feature tells about the labels, with one branch for each of its distinct values.

`missing` is the policy for missing labels. `missing_feature="keep"` makes the rows that miss the feature one more
branch; `"c45"` takes the gain on the known rows, times their share.
"""

from typing import Any

from ._columns.read import any_lazy
from ._dask import counts as lazy_counts
from ._options import Missing, MissingFeature, bits_per_digit, check_choice, check_missing
from ._results.contingency import Contingency, listed_table, scores_of
from ._tables import count_pair, score_table
from .kernels import tables


def _check_policies(missing: str, missing_feature: str) -> None:
    check_missing(missing)
    check_choice("missing_feature", missing_feature, ("keep", "c45"))


def _scores(x: Any, y: Any, sample_weight: Any, missing: str, missing_feature: str, x_name: str = "x") -> tables.Scores:
    _check_policies(missing, missing_feature)
    if any_lazy(x, y, sample_weight):
        return lazy_counts.contingency(x, y, sample_weight, missing, missing_feature, scores_of, (x_name, "y"))
    levels, _, _, cells = count_pair(x, y, sample_weight, missing, (x_name, "y"))
    return score_table(cells, levels.missing if missing_feature == "c45" else None)


def contingency(
    x: Any, y: Any, *, sample_weight: Any = None, missing: Missing = "raise", missing_feature: MissingFeature = "keep"
) -> Contingency:
    """The table of `x` against `y`, from which all five measures follow."""
    _check_policies(missing, missing_feature)
    if any_lazy(x, y, sample_weight):
        return lazy_counts.contingency(x, y, sample_weight, missing, missing_feature, None)
    levels, labels, weights, cells = count_pair(x, y, sample_weight, missing)
    return listed_table(levels, labels, cells, weights.restored(cells.counts), missing_feature)


def information_gain(
    x: Any,
    y: Any,
    *,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """`H(y) - H(y | x)`, which is also the mutual information of the two."""
    bits = bits_per_digit(base)
    return _scores(x, y, sample_weight, missing, missing_feature).information_gain / bits


def conditional_entropy(
    y: Any,
    *,
    given: Any,
    base: float = 2,
    sample_weight: Any = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """`H(y | given)`: the entropy that remains within the branches."""
    bits = bits_per_digit(base)
    return _scores(given, y, sample_weight, missing, missing_feature, "given").conditional_entropy / bits


def gini_gain(
    x: Any, y: Any, *, sample_weight: Any = None, missing: Missing = "raise", missing_feature: MissingFeature = "keep"
) -> float:
    """The labels' Gini impurity minus the size-weighted impurity of the branches."""
    return _scores(x, y, sample_weight, missing, missing_feature).gini_gain


def gain_ratio(
    x: Any, y: Any, *, sample_weight: Any = None, missing: Missing = "raise", missing_feature: MissingFeature = "keep"
) -> float:
    """Information gain over `H(x)`, or 0 for a constant feature."""
    return tables.gain_ratio(_scores(x, y, sample_weight, missing, missing_feature))


def symmetric_uncertainty(
    x: Any, y: Any, *, sample_weight: Any = None, missing: Missing = "raise", missing_feature: MissingFeature = "keep"
) -> float:
    """Information gain over the mean of `H(x)` and `H(y)`, or 0 where both are 0."""
    return tables.symmetric_uncertainty(_scores(x, y, sample_weight, missing, missing_feature))
