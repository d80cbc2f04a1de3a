"""The MDL bins of an ordered column."""

from typing import NamedTuple

import numpy as np

from ..._arrays.sorting import count_known, sort_together
from ..._arrays.threads import stop_if_abandoned
from ..._columns.kinds import Column
from ..._columns.ordered import as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.protocol import Features
from ...kernels.base.values import midpoints
from ...kernels.base.workspace import make_workspace
from ...kernels.rank.mdl import NO_LUMP, find_cuts, start_cuts
from ...kernels.rank.prefix_tree import Entries


class Bins(NamedTuple):
    """A column's entries in sorted order: bin `i` ends at `ends[i]`, and any missing entries follow the last."""

    cuts: Array
    ends: Array
    target: Target


def _mdl_ends(values: Array, target: Target) -> Array:
    """Where each bin of the sorted, known values ends."""
    n_entries, n_classes = len(values), len(target.classes)
    is_step, is_cut = np.empty(n_entries, bool), np.zeros(n_entries + 1, bool)
    np.less(values[:-1], values[1:], out=is_step[1:])
    weights = None if target.weights is None else target.weights.astype(np.float64, copy=False)
    entries = Entries(is_step, target.codes.copy(), weights, weights if target.squares is None else target.squares)
    pending, code_of = np.empty((n_entries // 2 + 1, 3), np.int64), np.full(n_classes, -1)
    workspace, n_pending = make_workspace(n_entries // 2, 2 * n_classes), start_cuts(pending, n_entries, n_classes)
    while n_pending:
        stop_if_abandoned()
        n_pending = find_cuts(entries, NO_LUMP, pending, n_pending, code_of, is_cut, workspace)
    is_cut[n_entries] = n_entries > 0
    return is_cut.nonzero()[0]


def find_bins(target: Target, feature: Feature, column: Column) -> Bins:
    ordered = as_ordered(column, target.keep, feature.title)
    amounts = target.weights, None if target.repeats is target.weights else target.repeats, target.squares
    values, codes, weights, repeats, squares = sort_together(ordered.values, target.codes, *amounts)
    repeats = weights if target.repeats is target.weights else repeats
    target = Target(codes, target.classes, weights, repeats=repeats, squares=squares)
    ends = _mdl_ends(values[: count_known(values)], target)
    below, above = values[ends[:-1] - 1], values[ends[:-1]]
    middles = np.empty(len(below), np.float64 if values.dtype.kind == "f" else values.dtype)
    midpoints(below, above, middles)
    return Bins(ordered.thresholds(middles, below, above), ends, target)


def cuts_of(features: Features) -> list[Array]:
    return features.map(lambda target: lambda feature, column: find_bins(target, feature, column).cuts)
