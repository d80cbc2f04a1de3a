"""What a feature tells about the labels, with one branch for each of its distinct values."""

from ._columns.grids import has_several_columns
from ._columns.joint import Joint
from ._columns.options import bits_per_digit, check_choice
from ._columns.read import read_column
from ._columns.refusals import check_rows
from ._columns.several import as_one
from ._columns.weights import read_weights
from ._results.contingency import Contingency
from ._sources import source_of
from ._sources.memory.source import MemorySource
from ._sources.protocol import Given, Source
from .kernels.score import cell_scores
from .kernels.score.cell_scores import Scores
from .kernels.score.criteria import gain_from
from .typing import IntoColumn, IntoTable, Missing, MissingFeature


def _source(given: Given, missing_feature: str) -> Source:
    check_choice("missing_feature", missing_feature, ("keep", "c45"))
    return source_of(given)


def _scores(
    x: object, y: object, sample_weight: object, missing: str, missing_feature: str, x_name: str = "x"
) -> Scores:
    return _source(Given(y, sample_weight, missing, x, x_name), missing_feature).scores(missing_feature)


def contingency(
    x: IntoColumn,
    y: IntoColumn,
    *,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> Contingency:
    """Count a feature against the labels once, for several measures or to merge with other batches.

    Parameters
    ----------
    x : column
        The feature. Each distinct value is a branch.
    y : column
        Each row's class.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    Contingency

    Examples
    --------
    >>> fp.contingency("aab", [0, 1, 1]).counts
    array([[1, 1],
           [0, 1]])
    """
    return _source(Given(y, sample_weight, missing, x), missing_feature).contingency(
        lambda table: table, missing_feature
    )


def _conditional_gain(x: object, y: object, given: object, sample_weight: object, missing: str) -> float:
    """`H(y | given) - H(y | given, x)`."""
    given = as_one(given, "given", y)
    is_at_hand = isinstance(source_of(Given(y, sample_weight, missing, Joint((given, x)))), MemorySource)
    if is_at_hand and not has_several_columns(y):  # each is read once
        x, y, given = read_column(x, "x"), read_column(y, "y"), read_column(given, "given")
        check_rows("x", len(x), len(y))
        sample_weight = sample_weight if sample_weight is None else read_weights(sample_weight, len(y))
    before, after = (
        _scores(branches, y, sample_weight, missing, "keep", name).conditional_entropy
        for branches, name in ((given, "given"), (Joint((given, x), keeps_missing=True), "x"))
    )
    return gain_from(before, after)


def information_gain(
    x: IntoColumn,
    y: IntoColumn,
    *,
    given: IntoColumn | IntoTable | None = None,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """`H(y) - H(y | x)`, which is also the mutual information of the two.

    Parameters
    ----------
    x : column
        The feature. Each distinct value is a branch.
    y : column
        Each row's class.
    given : column or table, optional
        What is known already. The result is then what `x` adds: `H(y | given) - H(y | given, x)`.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.information_gain("abcc", [0, 0, 1, 1])
    1.0
    >>> fp.information_gain("abab", [0, 1, 1, 0], given="ccdd")
    1.0
    """
    bits = bits_per_digit(base)
    if given is None:
        return _scores(x, y, sample_weight, missing, missing_feature).information_gain / bits
    check_choice("missing_feature, beside given,", missing_feature, ("keep",))
    return _conditional_gain(x, y, given, sample_weight, missing) / bits


def conditional_entropy(
    y: IntoColumn,
    *,
    given: IntoColumn | IntoTable,
    base: float = 2,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """`H(y | given)`: the entropy that remains within the branches.

    Parameters
    ----------
    y : column
        Each row's class.
    given : column or table
        The feature, or several as their `joint`. Each distinct value is a branch.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.conditional_entropy([0, 1, 1, 1], given="aabb")
    0.5
    """
    bits = bits_per_digit(base)
    given = as_one(given, "given", y)
    return _scores(given, y, sample_weight, missing, missing_feature, "given").conditional_entropy / bits


def gini_gain(
    x: IntoColumn,
    y: IntoColumn,
    *,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """The labels' Gini impurity minus the size-weighted impurity of the branches.

    Parameters
    ----------
    x : column
        The feature. Each distinct value is a branch.
    y : column
        Each row's class.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.gini_gain("abcc", [0, 0, 1, 1])
    0.5
    """
    return _scores(x, y, sample_weight, missing, missing_feature).gini_gain


def gain_ratio(
    x: IntoColumn,
    y: IntoColumn,
    *,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """Information gain over `H(x)`, or 0 for a constant feature.

    Parameters
    ----------
    x : column
        The feature. Each distinct value is a branch.
    y : column
        Each row's class.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.gain_ratio("abcd", [0, 0, 1, 1])
    0.5
    """
    return cell_scores.gain_ratio(_scores(x, y, sample_weight, missing, missing_feature))


def symmetric_uncertainty(
    x: IntoColumn,
    y: IntoColumn,
    *,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    missing_feature: MissingFeature = "keep",
) -> float:
    """Information gain over the mean of `H(x)` and `H(y)`, or 0 where both are 0.

    Parameters
    ----------
    x : column
        The feature. Each distinct value is a branch.
    y : column
        Each row's class.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    missing_feature : {"keep", "c45"}, default "keep"
        Whether the rows that miss the feature are a branch, or scale down the gain on the others, as in C4.5.

    Returns
    -------
    float

    Examples
    --------
    >>> fp.symmetric_uncertainty("abcc", [0, 0, 1, 1])
    0.8
    """
    return cell_scores.symmetric_uncertainty(_scores(x, y, sample_weight, missing, missing_feature))
