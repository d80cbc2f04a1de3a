"""From the caller's table and choices to its coded columns."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np

from ..._columns.libraries import is_sparse
from ..._sources.dask.features import DaskFeatures
from ..._sources.memory.features import MemoryFeatures
from ..._sources.protocol import Features, Given
from ...kernels.rank.binning import Binning
from ..ranking.bins import check_classes
from ..ranking.sample_size import weigh
from ..ranking.shuffling import exact_chance
from ..ranking.sparse import bin_sparse
from .at_hand import AtHand
from .coded import Coded
from .coding import code_features
from .in_pieces import InPieces
from .tables import SparseTable


class Recipe(NamedTuple):
    """The caller's choices that shape the codes."""

    categorical: object
    binning: Binning
    weight_kind: str | None
    is_adjusted: bool
    progress: bool
    whole_are_counts: bool = False


def feature_names(given: Given, features: Features) -> Sequence[Hashable]:
    return range(given.x.shape[1]) if is_sparse(given.x) else [feature.name for feature in features.columns]


def code_table(
    given: Given, features: Features, recipe: Recipe, width_for: Callable[[int], int], is_dense: bool
) -> Coded:
    """`width_for` gives the levels of a panel from those of all. A sparse matrix stays so unless `is_dense`."""
    categorical, binning, weight_kind, is_adjusted, progress, whole_are_counts = recipe
    needs_sample_size = is_adjusted or binning.uses_mdl
    features, are_relative = weigh(features, weight_kind, whole_are_counts or not needs_sample_size)
    if isinstance(features, DaskFeatures):
        return InPieces(features, binning, are_relative, width_for, progress)
    check_classes(target := cast(MemoryFeatures, features).target)
    if not is_sparse(given.x):
        return AtHand(code_features(cast(MemoryFeatures, features), binning, progress), width_for, progress)
    unused = exact_chance(np.array([len(target.codes)]))  # that of one class costs next to nothing
    table = SparseTable(target, *bin_sparse(given.x, categorical, target, binning, unused, progress))
    return AtHand(table.as_dense() if is_dense else table, width_for, progress)
