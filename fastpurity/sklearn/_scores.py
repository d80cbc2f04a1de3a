"""Score functions for `SelectKBest`."""

from .._algorithms.ranking.columns import score_columns
from .._numba.decorators import Array
from .._sources.protocol import Given
from ..typing import Categorical, IntoBins, IntoColumn, IntoTable, WeightKind


def _scores(
    measure: str,
    X: object,
    y: object,
    categorical: object,
    bins: object,
    sample_weight: object,
    weight_kind: str | None,
) -> Array:
    given = Given(y, sample_weight, "raise", X, "X")
    return score_columns(given, categorical, bins, weight_kind, whole_are_counts=True)[measure].copy()


def information_gain_scores(
    X: IntoTable,
    y: IntoColumn,
    *,
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    sample_weight: IntoColumn | None = None,
    weight_kind: WeightKind | None = None,
) -> Array:
    """Each column's information gain in bits, as `rank_features` finds it.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column
        Each row's class.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned: by `mdl_cuts`, or into that many `quantile_bins`. "auto" is MDL, and three
        equally filled bins for a column that MDL leaves uncut.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. By default, whole numbers are counts.

    Returns
    -------
    ndarray
        In the order of the columns.
    """
    return _scores("information_gain", X, y, categorical, bins, sample_weight, weight_kind)


def adjusted_gain_scores(
    X: IntoTable,
    y: IntoColumn,
    *,
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    sample_weight: IntoColumn | None = None,
    weight_kind: WeightKind | None = None,
) -> Array:
    """Each column's information gain in bits minus what chance would give, as `rank_features` finds it.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column
        Each row's class.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned: by `mdl_cuts`, or into that many `quantile_bins`. "auto" is MDL, and three
        equally filled bins for a column that MDL leaves uncut.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. By default, whole numbers are counts.

    Returns
    -------
    ndarray
        In the order of the columns.
    """
    return _scores("adjusted_gain", X, y, categorical, bins, sample_weight, weight_kind)


def gain_ratio_scores(
    X: IntoTable,
    y: IntoColumn,
    *,
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    sample_weight: IntoColumn | None = None,
    weight_kind: WeightKind | None = None,
) -> Array:
    """Each column's gain ratio, as `rank_features` finds it.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column
        Each row's class.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned: by `mdl_cuts`, or into that many `quantile_bins`. "auto" is MDL, and three
        equally filled bins for a column that MDL leaves uncut.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. By default, whole numbers are counts.

    Returns
    -------
    ndarray
        In the order of the columns.
    """
    return _scores("gain_ratio", X, y, categorical, bins, sample_weight, weight_kind)


def gini_gain_scores(
    X: IntoTable,
    y: IntoColumn,
    *,
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    sample_weight: IntoColumn | None = None,
    weight_kind: WeightKind | None = None,
) -> Array:
    """Each column's Gini gain, as `rank_features` finds it.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column
        Each row's class.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned: by `mdl_cuts`, or into that many `quantile_bins`. "auto" is MDL, and three
        equally filled bins for a column that MDL leaves uncut.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. By default, whole numbers are counts.

    Returns
    -------
    ndarray
        In the order of the columns.
    """
    return _scores("gini_gain", X, y, categorical, bins, sample_weight, weight_kind)
