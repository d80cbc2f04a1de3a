"""Binning an ordered column, with labels or without."""

from typing import cast

from ._algorithms.ranking.bins import cuts_of, read_bin_limits, read_count
from ._algorithms.ranking.quantiles import equally_filled
from ._algorithms.ranking.sample_size import weigh
from ._columns.kinds import Encoded
from ._numba.decorators import Array
from ._sources import source_of
from ._sources.protocol import Given
from .typing import IntoColumn, Missing, WeightKind


def mdl_cuts(
    x: IntoColumn,
    y: IntoColumn,
    *,
    max_bins: int | None = None,
    min_samples_leaf: float = 1,
    sample_weight: IntoColumn | None = None,
    missing: Missing = "raise",
    weight_kind: WeightKind | None = None,
) -> Array:
    """Fayyad and Irani's cut points for an ordered column. Rows that miss `x` take no part.

    Parameters
    ----------
    x : column
        Numbers, dates or durations, in any order.
    y : column
        Each row's class.
    max_bins : int, optional
        The most bins. The cuts that gain most are made first.
    min_samples_leaf : int or float, default 1
        The fewest rows in a bin, as a number or as a fraction of all.
    sample_weight : column, optional
        Each row's weight, finite and not negative.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. Needed if all weights are whole numbers and some exceed
        1.

    Returns
    -------
    ndarray
        Ascending; `x <= cut` lies left of a cut.

    Examples
    --------
    >>> fp.mdl_cuts(range(30), [0] * 10 + [1] * 20)
    array([9.5])
    """
    limits = read_bin_limits(max_bins, min_samples_leaf)
    features, _ = weigh(source_of(Given(y, sample_weight, missing, x)).features("column"), weight_kind)
    return cuts_of(features, limits)[0]


def quantile_bins(x: IntoColumn, n_bins: int, *, sample_weight: IntoColumn | None = None) -> Encoded:
    """Equally filled bins, which turn a quantity into classes or a float column into categories.

    Equal values stay together, so there may be fewer bins than asked for. Up to `n_bins` distinct values get one each.

    Parameters
    ----------
    x : column
        Numbers, dates or durations, in any order.
    n_bins : int
        The most bins.
    sample_weight : column, optional
        Each row's weight. The bins then hold equal weight.

    Returns
    -------
    Encoded
        Each row's bin from 0, or -1 where it is missing. A bin's class is its least and its greatest value.
        Of a Dask collection, a lazy column of those numbers, with NaN where it is missing.

    Examples
    --------
    >>> bins = fp.quantile_bins([4.5, 1.5, None, 3.5, 2.5], 2)
    >>> bins.codes.tolist(), bins.classes.tolist()
    ([1, 0, -1, 1, 0], [(1.5, 2.5), (3.5, 4.5)])
    """
    return cast(Encoded, equally_filled(x, read_count("n_bins", n_bins), sample_weight))
