"""A column as the numbers of its equally filled bins."""

from functools import partial

import numpy as np

from ..._arrays.layout import converted
from ..._columns.kinds import Column, Encoded
from ..._columns.libraries import Foreign, is_lazy
from ..._columns.objects import as_list, object_array
from ..._columns.ordered import as_ordered
from ..._columns.read import read_column
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources import source_of
from ..._sources.dask.mapping import floats_from
from ..._sources.protocol import Given
from ...kernels.rank.binning import Binning
from .bins import find_bins


def _cuts_and_classes(n_bins: int, target: Target, feature: Feature, column: Column) -> tuple[Array, Array]:
    """A bin's class is its least and its greatest value."""
    ordered = as_ordered(column, target.keep, feature.title)
    cuts, ends, values, _ = find_bins(ordered, target, Binning(False, n_bins))
    lows, highs = (
        as_list(ordered.decode(each) if ordered.decode else each.view(ordered.dates or each.dtype))
        for each in (values[np.append(0, ends)[:-1]], values[ends - 1])
    )
    return cuts, object_array(list(zip(lows, highs, strict=True)))


def _encoded(cuts: Array, classes: Array, x: object) -> Encoded:
    bins, is_missing = as_ordered(read_column(x, "x"), None, "x").bins(cuts)
    codes = converted(bins, np.int32)
    codes[is_missing if len(classes) else slice(None)] = -1
    return Encoded(codes, classes)


def _numbered(cuts: Array, classes: Array, x: object) -> Array:
    codes = _encoded(cuts, classes, x).codes
    return np.where(codes < 0, np.nan, codes)


def equally_filled(x: Foreign, n_bins: int, sample_weight: Foreign) -> Foreign:
    """Rows without weight shape no bin, but fall in one."""
    if not (is_lazy(x) or is_lazy(sample_weight)):
        x = read_column(x, "x")
    features = source_of(Given(None, sample_weight, "raise", x, "x", "x", has_labels=False)).features("column")
    cuts, classes = features.map(lambda target: partial(_cuts_and_classes, n_bins, target))[0]
    return floats_from(x, partial(_numbered, cuts, classes)) if is_lazy(x) else _encoded(cuts, classes, x)
