"""Fayyad and Irani's recursive binning, which keeps a cut while it shortens the description of the labels."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, take, window
from ..base.sums import add, rounded
from ..score.criteria import ENTROPY, TINY, Parent, describe
from ..split.bounds import BOUND_MARGIN
from .equal_bins import position_reaching, weight_before
from .prefix_tree import Entries, PrefixTree, Stretch, best_position, count_before, take_tree

_WORK = 1 << 23  # entries that one call scans, about a tenth of a second's worth, so that Ctrl-C is heard
_FEW_CLASSES = 8  # numbering fewer anew saves nothing
_LIGHT = 2.0**-12  # a stretch with less of a tree's weight would lose digits in subtracting the tree's counts
_START, _STOP, _N_CLASSES = 0, 1, 2


class Lump(NamedTuple):
    """An entry whose label stands for several classes, which have no other entry. No cut can part them."""

    position: int
    n_classes: int
    mass: float  # their weight times the entropy among them


NO_LUMP = Lump(-1, 1, 0.0)


class Limits(NamedTuple):
    """The least size of a bin, and what it takes to limit their number afterwards."""

    min_rows: int
    rows_before: Array  # as in `equal_bins`
    origins: Array  # receives, at the entry after each cut: the stretch's start and stop, and its weight times the gain


@step
def _allowed_cuts(limits: Limits, start: int, first: int, last: int) -> tuple[int, int]:
    """The first and the last position that leave enough rows on both sides. All count from the entry `start`."""
    min_rows, before, _ = limits
    lowest = position_reaching(before, weight_before(before, start + first) + min_rows)
    too_high = position_reaching(before, weight_before(before, start + last) - min_rows + 1)
    return lowest - start, too_high - 1 - start


@step
def _description(counts: Array, parent: Parent, first: int, last: int, lump: Lump) -> tuple[int, float]:
    """The number of classes among some entries, and their entropy."""
    n_present = 0
    for c in range(len(counts)):
        n_present += rounded(counts[c]) > 0
    if first <= lump.position < last:
        return n_present + lump.n_classes - 1, parent.impurity + lump.mass * parent.unit / parent.size
    return n_present, parent.impurity


@step
def _renumber(labels: Array, code_of: Array, free: Array) -> int:
    """Number the classes that occur from 0, in place, and return how many. `code_of` is all -1, before and after."""
    present, _ = take(free, len(code_of), np.int64)
    n_present = 0
    for i in range(len(labels)):
        if code_of[labels[i]] < 0:
            code_of[labels[i]], present[n_present] = n_present, labels[i]
            n_present += 1
        labels[i] = code_of[labels[i]]
    for c in range(n_present):
        code_of[present[c]] = -1
    return n_present


@step
def _worthwhile_cut(
    tree: PrefixTree, stretch: Stretch, squares: float, lump: Lump, free: Array
) -> tuple[int, float, int]:
    """The entry after the best cut, or 0 if that does not pay for its description; its gain; and the work it took."""
    first, last, before, totals, parent, _ = stretch
    size = parent.size / parent.unit
    n = size / greater(squares, TINY) * size  # the effective number of rows
    k, entropy = _description(totals, parent, first, last, lump)
    n_labellings = k * math.log2(3.0) + math.log2(1 - 2 * math.exp(-k * math.log(3.0)))  # log2(3^k - 2), without 3^k
    cost = math.log2(greater(n - 1, TINY)) + n_labellings - k * entropy  # and more, for impure branches
    position, gain, work = best_position(tree, stretch, greater(cost / n - BOUND_MARGIN, 0.0), free)
    if gain <= 0:
        return 0, gain, work

    branch, free = take(free, len(totals), totals)
    count_before(tree, position, branch)
    for is_right in range(2):
        for c in range(len(totals)):
            branch[c] = add(totals[c], -branch[c]) if is_right else add(branch[c], -before[c])
        start, stop = (position, last) if is_right else (first, position)
        k, entropy = _description(branch, describe(branch, ENTROPY), start, stop, lump)
        cost += k * entropy
    return position if gain > cost / n else 0, gain, work


@kernel
def find_cuts(
    entries: Entries, lump: Lump, limits: Limits | None, pending: Array, n_pending: int, code_of: Array, is_cut: Array,
    workspace: Array,
) -> int:  # fmt: skip
    """Set `is_cut` at each entry that starts a bin. Returns how many stretches are still pending; call until none.

    A row of `pending` is a stretch's start, its stop, and its number of classes, or 0 to have them numbered anew. Each
    gets a tree of its own, and its parts are stacked from the far end of `pending`, which has a row for every two
    entries. `code_of` holds -1 for each class. The labels are overwritten.
    """
    work = 0
    while n_pending and work < _WORK:
        n_pending -= 1
        start, stop, n_classes = pending[n_pending, _START], pending[n_pending, _STOP], pending[n_pending, _N_CLASSES]
        is_step, labels = window(entries.is_step, start, stop), window(entries.labels, start, stop)
        own = Entries(is_step, labels, window(entries.weights, start, stop), window(entries.squares, start, stop))
        n_classes = n_classes or _renumber(labels, code_of, workspace)
        tree, free = take_tree(workspace, own, n_classes)
        before, free = take(free, n_classes, tree.counts)
        totals, free = take(free, n_classes, tree.counts)
        own_lump = Lump(lump.position - start, lump.n_classes, lump.mass)
        top, whole_size, budget = len(pending) - 1, 0.0, work + greater(_WORK, stop - start)
        pending[top, _START], pending[top, _STOP] = 0, stop - start
        while top < len(pending):
            first, last, top = pending[top, _START], pending[top, _STOP], top + 1
            squares = rounded(add(count_before(tree, last, totals), -count_before(tree, first, before)))
            n_present = 0
            for c in range(n_classes):
                totals[c] = add(totals[c], -before[c])
                n_present += rounded(totals[c]) > 0
            parent = describe(totals, ENTROPY)
            size = parent.size / parent.unit
            is_whole = last - first == stop - start
            whole_size = size if is_whole else whole_size
            is_light = size < _LIGHT * whole_size and entries.weights is not None
            if n_present < 2 and not is_light:
                continue
            if not is_whole and (is_light or work > budget or n_classes > greater(2 * n_present, _FEW_CLASSES)):
                pending[n_pending, _START], pending[n_pending, _STOP] = start + first, start + last
                pending[n_pending, _N_CLASSES] = 0
                n_pending += 1
                continue
            allowed = (first + 1, last - 1) if limits is None else _allowed_cuts(limits, start, first, last)
            if allowed[0] > allowed[1]:
                continue
            stretch = Stretch(first, last, before, totals, parent, allowed)
            position, gain, scanned = _worthwhile_cut(tree, stretch, squares, own_lump, free)
            work += scanned
            if position:
                is_cut[start + position] = True
                if limits is not None:
                    origin = limits.origins[start + position]
                    origin[0], origin[1], origin[2] = start + first, start + last, size * gain
                for part_first, part_last in ((position, last), (first, position)):
                    if part_last - part_first > 1:
                        top -= 1
                        pending[top, _START], pending[top, _STOP] = part_first, part_last
    return n_pending


@step
def start_cuts(pending: Array, n_entries: int, n_classes: int) -> int:
    """Make a whole column pending for `find_cuts`, and return `n_pending`."""
    pending[0, _START], pending[0, _STOP], pending[0, _N_CLASSES] = 0, n_entries, n_classes
    return int(n_entries > 1)
