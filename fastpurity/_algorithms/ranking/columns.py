"""The scores of each column of a table."""

from functools import partial
from typing import cast

import numpy as np

from ..._arrays.counting import Cells, count_keys, count_pairs
from ..._arrays.numbering import code_type
from ..._arrays.tuning import FEW_ROWS
from ..._columns.kinds import Column
from ..._columns.labels import as_labels
from ..._columns.libraries import is_sparse
from ..._columns.objects import as_list
from ..._columns.ordered import as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.ranking import FeatureScore, Fields, fields_of
from ..._results.scores import new_margins
from ..._sources import source_of
from ..._sources.memory.features import MemoryFeatures
from ..._sources.memory.source import MemorySource
from ..._sources.protocol import Features, Given
from ...kernels.base.sums import SUM
from ...kernels.rank.binning import Binning
from ...kernels.rank.equal_bins import number_runs
from ...kernels.rank.measures import MEASURES, measure_cells
from ...kernels.score.chance import Chance
from .bins import check_classes, find_bins, read_binning
from .sample_size import weigh
from .shuffling import exact_chance, merge_groups, weight_groups, weighted_chance
from .sparse import score_sparse, without_columns


def measure(cells: Cells, level_rows: Array | None, chance: Chance) -> tuple[int, list[float]]:
    """How many levels occur, and the MEASURES. `level_rows` is needed where a unit of weight is not a row."""
    (level_sizes, class_sizes), out = new_margins(cells), np.empty(len(MEASURES))
    rows = level_sizes if level_rows is None else level_rows.astype(SUM)
    counts = cells.counts.astype(np.float64)
    return measure_cells(cells.levels, cells.classes, counts, level_sizes, class_sizes, rows, chance, out), out.tolist()


def _class_sizes(target: Target) -> Array:
    """Few rows do not repay compiling a counter."""
    codes, weights = target.codes, target.weights
    return np.bincount(codes, weights) if len(codes) <= FEW_ROWS else count_keys(codes, weights)[1]


def _measure_keys(keys: Array, target: Target, chance: Chance) -> tuple[int, list[float]]:
    level_rows = None if target.squares is None else count_keys(keys, target.repeats)[1]
    return measure(count_pairs(keys, target.codes, target.weights), level_rows, chance)


def _score(target: Target, binning: Binning, chance: Chance, feature: Feature, column: Column) -> FeatureScore:
    if feature.has_thresholds(column):
        cuts, ends, _, target = find_bins(as_ordered(column, target.keep, feature.title), target, binning)
        edges = np.concatenate([[0], ends, [len(target.codes)]])
        keys: Array = np.empty(len(target.codes), code_type(len(edges) - 1))
        number_runs(edges, keys)
        n_levels, measures = _measure_keys(keys, target, chance)
        n_missing = len(keys) - edges[-2] if target.repeats is None else target.repeats[edges[-2] :].sum()
        return FeatureScore(feature.name, "numeric", n_levels, int(n_missing), tuple(as_list(cuts)), *measures)
    labels = as_labels(column)
    keys, n_missing = target.kept(labels.keys), 0
    if labels.missing is not None:
        is_missing = keys == labels.missing
        n_missing = np.count_nonzero(is_missing) if target.repeats is None else target.repeats[is_missing].sum()
    n_levels, measures = _measure_keys(keys, target, chance)
    return FeatureScore(feature.name, "categorical", n_levels, int(n_missing), (), *measures)


def features_of(given: Given, categorical: object) -> Features:
    """Those of a sparse matrix list no columns."""
    source = source_of(given)
    is_matrix = is_sparse(given.x) and given.x.ndim == 2 and isinstance(source, MemorySource)
    return without_columns(given) if is_matrix else source.features("table", categorical)


def score_columns(
    given: Given,
    categorical: object,
    bins: object,
    weight_kind: str | None,
    progress: bool = False,
    whole_are_counts: bool = False,
) -> Fields:
    """In the order of the columns."""
    binning = read_binning(bins)
    features, are_relative = weigh(features_of(given, categorical), weight_kind, whole_are_counts)
    shared = weighted_chance(features.summarise_target(weight_groups, merge_groups)) if are_relative else None

    def chance_for(target: Target) -> Chance:
        check_classes(target)
        return shared or exact_chance(_class_sizes(target))

    if is_sparse(given.x):
        target = cast(MemoryFeatures, features).target
        return score_sparse(given.x, categorical, target, binning, chance_for(target), progress)
    return fields_of(features.map(lambda target: partial(_score, target, binning, chance_for(target)), progress))
