"""The bins of an ordered column: by MDL, equally filled, or the one behind the other."""

import heapq
from functools import partial
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ..._arrays.layout import converted
from ..._arrays.sorting import count_known, sort_together
from ..._arrays.threads import over_rows, stop_if_abandoned
from ..._columns.kinds import Column
from ..._columns.options import read_leaf_rows, rows_per_leaf
from ..._columns.ordered import Ordered, as_ordered
from ..._columns.refusals import refuse_quantity
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.protocol import Features
from ...kernels.base.values import midpoints
from ...kernels.base.workspace import make_workspace
from ...kernels.rank.binning import Binning
from ...kernels.rank.equal_bins import mark_equal_bins
from ...kernels.rank.mdl import NO_LUMP, Limits, find_cuts, start_cuts
from ...kernels.rank.prefix_tree import Entries

MDL = Binning(True, 1)
_AUTO = Binning(True, 3)  # the fewest bins that see a bump as well as a trend; each one more adds noise
_EACH_A_ROW = np.empty(0)


class Bins(NamedTuple):
    """A column's entries in sorted order: bin `i` ends at `ends[i]`, and any missing entries follow the last."""

    cuts: Array
    ends: Array
    values: Array
    target: Target


class BinLimits(NamedTuple):
    max_bins: int | None
    leaf_rows: float


def read_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return min(int(value), 1 << 62)


def read_binning(bins: object) -> Binning:
    if not isinstance(bins, str):
        return Binning(False, read_count("bins", bins, 2))
    if bins not in ("auto", "mdl"):
        raise ValueError(f"bins must be 'auto', 'mdl' or a number of equally filled bins, not {bins!r}")
    return MDL if bins == "mdl" else _AUTO


def read_bin_limits(max_bins: object, min_samples_leaf: float) -> BinLimits | None:
    limits = BinLimits(None if max_bins is None else read_count("max_bins", max_bins), read_leaf_rows(min_samples_leaf))
    return None if limits == (None, 1) else limits


def check_classes(target: Target) -> None:
    if target.is_ordered:
        refuse_quantity(len(target.classes), target.n_rows)


def _running_total(amounts: Array | None) -> Array:
    return _EACH_A_ROW if amounts is None else np.append(0.0, amounts.cumsum())


def _best_first(cuts: Array, origins: Array, n_cuts: int) -> list[int]:
    """The cuts made by always taking the greatest gain on offer. A cut is on offer once its stretch is a bin."""
    offers = {
        (int(start), int(stop)): (-gain, cut, int(start), int(stop))
        for cut, (start, stop, gain) in zip(cuts.tolist(), origins[cuts].tolist(), strict=True)
    }
    waiting, made = [offers[0, len(origins)]], list[int]()
    while len(made) < n_cuts:
        _, cut, start, stop = heapq.heappop(waiting)
        made.append(cut)
        for part in {(start, cut), (cut, stop)} & offers.keys():
            heapq.heappush(waiting, offers[part])
    return made


def _mark_by_mdl(is_step: Array, target: Target, wanted: BinLimits | None, is_cut: Array) -> None:
    n_entries, n_classes, limits = len(is_step), len(target.classes), None
    if wanted is not None:
        min_rows = rows_per_leaf(wanted.leaf_rows, target.n_rows)
        limits = Limits(min(min_rows, target.n_rows), _running_total(target.repeats), np.empty((n_entries, 3)))
    weights = None if target.weights is None else target.weights.astype(np.float64, copy=False)
    entries = Entries(
        is_step,
        converted(target.codes, target.codes.dtype),
        weights,
        weights if target.squares is None else target.squares,
    )
    pending, code_of = np.empty((n_entries // 2 + 1, 3), np.int64), np.full(n_classes, -1)
    workspace = make_workspace(n_entries // 12, 2 * n_classes)  # the tree takes up to 9 bytes an entry, and gains 8
    n_pending = start_cuts(pending, n_entries, n_classes)
    while n_pending:
        stop_if_abandoned()
        n_pending = find_cuts(entries, NO_LUMP, limits, pending, n_pending, code_of, is_cut, workspace)
    if limits and wanted and wanted.max_bins and len(cuts := is_cut.nonzero()[0]) >= wanted.max_bins:
        is_cut[cuts] = False
        is_cut[_best_first(cuts, limits.origins, wanted.max_bins - 1)] = True


def _ends(values: Array, target: Target, binning: Binning, limits: BinLimits | None) -> Array:
    """Where each bin of the sorted, known values ends."""
    n_entries = len(values)
    is_step, is_cut = np.empty(n_entries, bool), np.empty(n_entries + 1, bool)
    below, above = values[:-1], values[1:]

    def prepare(rows: slice) -> None:
        np.less(below[rows], above[rows], out=is_step[1:][rows])
        is_cut[1:][rows] = False  # `np.zeros` would leave the pages to be mapped later, by one thread with the GIL

    over_rows(prepare, len(above))
    is_cut[0], is_cut[n_entries] = False, n_entries > 0
    if binning.uses_mdl:
        _mark_by_mdl(is_step, target, limits, is_cut[:-1])
    if binning.n_equal > 1 and not np.count_nonzero(is_cut[:-1]):
        mark_equal_bins(is_step, _running_total(target.weights), binning.n_equal, is_cut)
    return is_cut.nonzero()[0]


def find_bins(ordered: Ordered, target: Target, binning: Binning, limits: BinLimits | None = None) -> Bins:
    amounts = target.weights, None if target.repeats is target.weights else target.repeats, target.squares
    values, codes, weights, repeats, squares = sort_together(ordered.values, target.codes, *amounts)
    repeats = weights if target.repeats is target.weights else repeats
    target = Target(codes, target.classes, weights, repeats=repeats, squares=squares)
    ends = _ends(values[: count_known(values)], target, binning, limits)
    below, above = values[ends[:-1] - 1], values[ends[:-1]]
    middles = np.empty(len(below), np.float64 if values.dtype.kind == "f" else values.dtype)
    midpoints(below, above, middles)
    return Bins(ordered.thresholds(middles, below, above), ends, values, target)


def _mdl_cuts(limits: BinLimits | None, target: Target, feature: Feature, column: Column) -> Array:
    check_classes(target)
    return find_bins(as_ordered(column, target.keep, feature.title), target, MDL, limits).cuts


def cuts_of(features: Features, limits: BinLimits | None) -> list[Array]:
    """By MDL."""
    return features.map(lambda target: partial(_mdl_cuts, limits, target))
