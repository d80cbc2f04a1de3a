"""The best cut of any stretch of a sorted column, in time that grows with the logarithm of its length.

The entries are counted once, in leaves of equal length. Each aligned run of 2, 4, 8, ... leaves also records how far
each class's count swings away from growing in step with the total. Within a run, a class's (own, others) weight on the
left therefore stays in a thin parallelogram, whose corners bound the gain as the rectangle's do in `split.bounds`.
"""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import bit_length, greater, lesser, stack_array, take, window
from ..base.rows import OptionalArray, weight_of, zero_for
from ..base.sums import Sum, add, rounded
from ..score.criteria import ENTROPY, GINI, TIE_BAND, TINY, Parent, share
from ..split.bounds import BOUND_MARGIN, class_mass
from ..split.nodes import Scratch, count_stretch, take_scratch
from ..split.scan import INADMISSIBLE, Admitted, sweep

_MIN_LEAF = 32  # entries; bounding fewer costs more than scanning them
_ENOUGH_LEAVES, _LONG_LEAF = 1 << 14, 64  # longer leaves make a long column's tree quicker to build
_LOW, _HIGH = 0, 1
_MAX_RUNS = 256  # waiting at once: two of each length that cover a stretch, and one of each on the way down


class Entries(NamedTuple):
    """A column's known rows in sorted order. An entry may stand for several rows of one value and class."""

    is_step: Array  # whether an entry's value is above that of the one before
    labels: Array
    weights: OptionalArray
    squares: OptionalArray  # the sum of the squared weights of an entry's rows


class PrefixTree(NamedTuple):
    entries: Entries
    leaf: int
    counts: Array  # edges x classes: what lies left of each edge between leaves
    sizes: Array  # the same over all classes
    squares: Array
    swings: Array  # edges x classes x (_LOW, _HIGH), of the run that has this edge in its middle


class Stretch(NamedTuple):
    """The entries `first` to `last`."""

    first: int
    last: int
    before: Array  # of each class, left of the stretch
    totals: Array
    parent: Parent
    allowed: tuple[int, int]  # the first and the last entry that may follow a cut


class _Runs(NamedTuple):
    """A stack of runs of leaves that are still to be searched."""

    starts: Array
    widths: Array
    bounds: Array  # the gain that no cut in a run exceeds


@step
def take_tree(free: Array, entries: Entries, n_classes: int) -> tuple[PrefixTree, Array]:
    _, labels, weights, _ = entries
    leaf = greater(greater(4 * n_classes, _MIN_LEAF), lesser(len(labels) // _ENOUGH_LEAVES & -8, _LONG_LEAF))
    n_edges = len(labels) // leaf + 1
    counts, free = take(free, (n_edges, n_classes), zero_for(weights))
    sizes, free = take(free, n_edges, np.float64)
    squares, free = take(free, n_edges, zero_for(weights))
    swings, free = take(free, (n_edges, n_classes, 2), np.float64)
    tree = PrefixTree(entries, leaf, counts, sizes, squares, swings)
    for c in range(n_classes):
        counts[0, c] = 0
    sizes[0] = squares[0] = 0
    for edge in range(1, n_edges):
        squares[edge], sizes[edge] = _count_on(tree, edge - 1, edge * leaf, counts[edge]), 0.0
        for c in range(n_classes):
            sizes[edge] += rounded(counts[edge, c])
    half = 1
    while 2 * half < n_edges:
        for middle in range(half, n_edges - half, 2 * half):
            _join_swings(tree, middle, half)
        half *= 2
    return tree, free


@kernel
def _count_on(tree: PrefixTree, edge: int, position: int, counts: Array) -> int | Sum:
    """Always in the same order, so that a class which a stretch lacks has exactly equal counts at both its ends."""
    _, labels, weights, squares = tree.entries
    for c in range(len(counts)):
        counts[c] = tree.counts[edge, c]
    count_stretch(labels, weights, None, edge * tree.leaf, position, counts)
    total = tree.squares[edge]
    for i in range(edge * tree.leaf, position):
        total = add(total, weight_of(squares, np.uint64(i)))
    return total


@step
def count_before(tree: PrefixTree, position: int, counts: Array) -> int | Sum:
    """Fill `counts` with what lies left of an entry, and return the squared weights there."""
    return _count_on(tree, position // tree.leaf, position, counts)


@step
def _join_swings(tree: PrefixTree, middle: int, half: int) -> None:
    """A run swings as far as its halves do, plus what its middle lies off the straight line between its ends."""
    counts, sizes, swings, start, stop = tree.counts, tree.sizes, tree.swings, middle - half, middle + half
    along = (sizes[middle] - sizes[start]) / greater(sizes[stop] - sizes[start], TINY)
    for c in range(counts.shape[1]):
        first = rounded(counts[middle, c]) - rounded(counts[start, c])
        second = rounded(counts[stop, c]) - rounded(counts[middle, c])
        if half == 1:  # in a leaf, all of a class's weight may come first, or last
            high = greater(
                share(first, greater(sizes[middle] - sizes[start] - first, 0.0), GINI),
                share(second, greater(sizes[stop] - sizes[middle] - second, 0.0), GINI),
            )
            low = -high
        else:
            left, right = middle - half // 2, middle + half // 2
            low = lesser(swings[left, c, _LOW], swings[right, c, _LOW])
            high = greater(swings[left, c, _HIGH], swings[right, c, _HIGH])
        offset = first - along * (first + second)
        swings[middle, c, _LOW], swings[middle, c, _HIGH] = low + lesser(offset, 0.0), high + greater(offset, 0.0)


@step
def _bound(tree: PrefixTree, stretch: Stretch, start: int, width: int, origin: float, free: Array) -> float:
    """The gain that no cut exceeds in `width` leaves. `origin` is the weight left of the stretch."""
    _, _, unit, size, impurity = stretch.parent
    n_classes, stop = len(stretch.totals), start + width
    own, free = take(free, 4 * n_classes, np.float64)
    others, free = take(free, 4 * n_classes, np.float64)
    totals, free = take(free, 4 * n_classes, np.float64)
    near, far = (tree.sizes[start] - origin) * unit, (tree.sizes[stop] - origin) * unit
    for c in range(n_classes):
        first = rounded(add(tree.counts[start, c], -stretch.before[c])) * unit
        last = rounded(add(tree.counts[stop, c], -stretch.before[c])) * unit
        total, swing = rounded(stretch.totals[c]) * unit, tree.swings[start + width // 2, c]
        low, high = swing[_LOW] * unit, swing[_HIGH] * unit
        # The mass is concave only where no weight is negative. A parallelogram that reaches further is of no use.
        is_inside = (first + low >= 0) & (first + high <= near) & (last + high <= total)
        if (width > 1) & is_inside & (far - last - low <= size - total):
            corners = first + low, first + high, last + low, last + high
            rests = near - first - low, near - first - high, far - last - low, far - last - high
        else:
            corners, rests = (first, last, first, last), (near - first, near - first, far - last, far - last)
        for i in range(4):
            own[4 * c + i], others[4 * c + i], totals[4 * c + i] = corners[i], rests[i], total
    for i in range(len(own)):
        own[i] = class_mass(own[i], others[i], totals[i], size - totals[i], ENTROPY)
    mass = 0.0
    for i in range(0, len(own), 4):
        mass += lesser(lesser(own[i], own[i + 1]), lesser(own[i + 2], own[i + 3]))
    return impurity - mass / size + BOUND_MARGIN


@step
def _scan_leaf(tree: PrefixTree, stretch: Stretch, leaf: int, scratch: Scratch, gains: Array) -> float:
    """Write the gain of the cut before each of a leaf's entries, and return the best."""
    is_step, labels, weights, _ = tree.entries
    start, stop = greater(leaf * tree.leaf, stretch.first), lesser((leaf + 1) * tree.leaf, stretch.last)
    for c in range(len(stretch.totals)):
        scratch.counts[c] = add(tree.counts[leaf, c], -stretch.before[c]) * (start > stretch.first)
    admitted, found = Admitted(stretch.allowed[0] - start, stretch.allowed[1] - start, 0.0), scratch.gains[0]
    classes, amounts = window(labels, start, stop), window(weights, start, stop)
    _, major, unit, size, impurity = stretch.parent
    parent = Parent(ENTROPY, major, unit, size, impurity)  # as a constant, it spares compiling the sweep for Gini
    sweep(parent, stretch.totals, classes, amounts, admitted, scratch, window(found, 0, stop - start + 7 & -8))
    peak = INADMISSIBLE
    for i in range(stop - start):
        gains[start + i] = gain = found[i] if is_step[start + i] else INADMISSIBLE
        peak = greater(peak, gain)
    return peak


@step
def _push(runs: _Runs, bottom: int, top: int, start: int, width: int, bound: float) -> None:
    """Put a run at `top` or below it, so that from `bottom` up the more promising ones lie higher."""
    while top > bottom and runs.bounds[top - 1] > bound:
        runs.starts[top], runs.widths[top], runs.bounds[top] = (
            runs.starts[top - 1],
            runs.widths[top - 1],
            runs.bounds[top - 1],
        )
        top -= 1
    runs.starts[top], runs.widths[top], runs.bounds[top] = start, width, bound


@step
def best_position(tree: PrefixTree, stretch: Stretch, floor: float, free: Array) -> tuple[int, float, int]:
    """The entry after the first cut that is tied with the best, its gain, and how many entries were scanned.

    Where no cut reaches `floor`, the gain is INADMISSIBLE.
    """
    scratch, free = take_scratch(free, len(stretch.totals), tree.counts)
    gains, free = take(free, len(tree.entries.labels), np.float64)
    scanned, free = take(free, len(tree.sizes), np.int64)
    runs = _Runs(stack_array(_MAX_RUNS, np.int64), stack_array(_MAX_RUNS, np.int64), stack_array(_MAX_RUNS, np.float64))
    band, origin = TIE_BAND * stretch.parent.impurity, 0.0
    for c in range(len(stretch.before)):
        origin += rounded(stretch.before[c])

    first_leaf, last_leaf = stretch.first // tree.leaf, (stretch.last - 1) // tree.leaf
    n_ends, n_runs, n_scanned = 1 + (last_leaf > first_leaf), 0, 0
    start, stop, widest = first_leaf + 1, last_leaf, 1 << 62  # the leaves that are to be covered by runs
    while n_scanned < n_ends or start < stop or n_runs:
        leaf = -1
        if n_scanned < n_ends:  # they reach past the stretch, so their counts bound nothing
            leaf = last_leaf if n_scanned else first_leaf
        elif start < stop:
            bottom = n_runs
            while start < stop:
                width = lesser(lesser(start & -start, 1 << bit_length(stop - start) - 1), widest)
                bound = _bound(tree, stretch, start, width, origin, free)
                if bound >= floor:
                    _push(runs, bottom, n_runs, start, width, bound)
                    n_runs += 1
                start += width
        else:
            n_runs -= 1
            if runs.bounds[n_runs] >= floor and runs.widths[n_runs] > 1:
                start, widest = runs.starts[n_runs], runs.widths[n_runs] // 2
                stop = start + 2 * widest
            elif runs.bounds[n_runs] >= floor:
                leaf = runs.starts[n_runs]
        if leaf >= 0:
            floor = greater(floor, _scan_leaf(tree, stretch, leaf, scratch, gains) - band)
            scanned[n_scanned] = leaf
            n_scanned += 1

    position = stretch.last
    for k in range(n_scanned):
        leaf = scanned[k]
        for i in range(greater(leaf * tree.leaf, stretch.first), lesser((leaf + 1) * tree.leaf, position)):
            if gains[i] >= floor:
                position = i
                break
    return position, gains[position] if position < stretch.last else INADMISSIBLE, n_scanned * tree.leaf
