"""Supervised binning."""

from ._algorithms.ranking.bins import cuts_of
from ._algorithms.ranking.sample_size import weigh
from ._numba.decorators import Array
from ._sources import source_of
from ._sources.protocol import Given
from .typing import IntoColumn, Missing, WeightKind


def mdl_cuts(
    x: IntoColumn,
    y: IntoColumn,
    *,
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
    features, _ = weigh(source_of(Given(y, sample_weight, missing, x)).features("column"), weight_kind)
    return cuts_of(features)[0]
