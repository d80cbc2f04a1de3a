"""Ranking the columns of a table."""

from ._algorithms.ranking.columns import score_columns
from ._arrays.sorting import stable_order
from ._columns.options import check_choice
from ._results.ranking import Ranking
from ._sources.protocol import Given
from .kernels.rank.measures import MEASURES
from .typing import Categorical, IntoBins, IntoColumn, IntoTable, Measure, Missing, WeightKind


def rank_features(
    X: IntoTable,
    y: IntoColumn | str,
    *,
    sort_by: Measure = "adjusted_gain",
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    progress: bool = False,
    sample_weight: IntoColumn | str | None = None,
    missing: Missing = "raise",
    weight_kind: WeightKind | None = None,
) -> Ranking:
    """Score every column of a table against the labels, best first.

    Ordered columns are binned, and missing is a value of its own. Columns with equal scores keep their order.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column or str
        Each row's class or, beside a data frame, the name of that column.
    sort_by : str, default "adjusted_gain"
        Any of the five scores of a `FeatureScore`. The default subtracts what chance alone would gain, so identifiers
        and noise score about 0.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned: by `mdl_cuts`, or into that many `quantile_bins`. "auto" is MDL, and three
        equally filled bins for a column that MDL leaves uncut.
    progress : bool, default False
        Show a progress bar, which needs tqdm or Dask.
    sample_weight : column or str, optional
        Each row's weight or, beside a data frame, the name of that column.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. Needed if all weights are whole numbers and some exceed
        1.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> X = [[f"tag {i}", i < 10] for i in range(20)]
    >>> [score.feature for score in fp.rank_features(X, [0] * 10 + [1] * 10)]
    [1, 0]
    """
    check_choice("sort_by", sort_by, MEASURES)
    scores = score_columns(Given(y, sample_weight, missing, X, "X"), categorical, bins, weight_kind, progress)
    order = stable_order(-scores[sort_by])
    return Ranking({name: values.take(order) for name, values in scores.items()}, sort_by)
