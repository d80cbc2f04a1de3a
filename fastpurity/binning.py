"""Supervised binning."""

from typing import Any

from ._arrays import Array
from ._columns.ordered import as_ordered
from ._columns.read import any_lazy, check_rows, read_column
from ._columns.target import read_target
from ._dask import features as lazy_features
from ._options import Missing, check_missing
from ._scoring import find_bins


def mdl_cuts(x: Any, y: Any, *, sample_weight: Any = None, missing: Missing = "raise") -> Array:
    """Fayyad and Irani's cut points for an ordered column, ascending; `x <= cut` lies left of a cut.

    Rows that miss `x` take no part. With weights, the sample size in the stopping rule is the effective one.
    """
    check_missing(missing)
    if any_lazy(x, y, sample_weight):
        return lazy_features.mdl_cuts(x, y, sample_weight, missing)
    column, target = read_column(x, "x"), read_target(y, sample_weight, missing)
    check_rows("x", len(column), target.n_given)
    return find_bins(as_ordered(column, target.keep, "x"), target.codes, target.weights, None, len(target.classes)).cuts
