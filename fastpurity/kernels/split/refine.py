"""The best cut among the marked parts of a histogram."""

from typing import NamedTuple

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, stack_array, take, window
from ..base.rows import OptionalArray, weight_of
from ..base.sums import add, rounded
from ..base.values import Value, above_all, midpoint
from ..score.criteria import TIE_BAND
from ..score.variance import add_row
from .bounds import OPEN, SKIP
from .nodes import Node, Scratch, take_scratch
from .scan import INADMISSIBLE, scan_piece


class Boundary(NamedTuple):
    """Where a column is cut: the first place that is tied with the best and reaches the floor."""

    gain: float  # INADMISSIBLE if there is no such place
    peak: float  # the best gain, which a tie may be slightly above `gain`
    band: float  # how far below the peak a gain is tied
    threshold: Value
    below: Value  # the values on either side; the same for missing against the rest
    above: Value
    n_left: int
    missing_left: bool


@step
def no_boundary(values: Array) -> Boundary:
    nothing = stack_array(1, values)[0]  # Numba zeroes it; it only gives the fields their types
    return Boundary(INADMISSIBLE, INADMISSIBLE, 0.0, midpoint(nothing, nothing), nothing, nothing, 0, False)


@step
def _choose(
    node: Node, marks: Array, values: Array, labels: Array, weights: OptionalArray, floor: float, scratch: Scratch
) -> tuple[float, float, float, tuple[int, int, int, int], bool]:
    """One pass that keeps a cut until one beats it by more than the band. `overtaken` is the best gain before it."""
    counts, sizes, extremes = node.histogram
    before, gains, piece = scratch.before, scratch.gains[0], len(scratch.missing_left)
    band, n_buckets = TIE_BAND * node.parent.impurity, len(sizes) - 1
    for c in range(len(before)):
        before[c] = 0
    chosen = best = overtaken = INADMISSIBLE
    place, missing_left = (0, 0, 0, 0), False
    rows = taken = 0
    for bucket in range(n_buckets + 1):
        n_rows = sizes[bucket] if marks[bucket] == OPEN else 0
        n_positions = 0 if marks[bucket] == SKIP else greater(n_rows, 1)
        for start in range(0, n_positions, piece):
            stop = lesser(start + piece, n_positions)
            first, last = taken + start, taken + lesser(stop, n_rows)
            classes, amounts = window(labels, first, last), window(weights, first, last)
            scan_piece(node, rows + start, classes, amounts, stop - start, scratch)
            for i in range(stop - start):
                if gains[i] <= best or gains[i] < floor:
                    continue
                if start + i > 0:
                    is_cut = values[first + i - 1] < values[first + i]
                else:
                    is_cut = bucket == n_buckets or extremes[bucket - 1, 1] < extremes[bucket, 0]
                if is_cut:
                    if gains[i] - band > chosen:
                        chosen, overtaken = gains[i], best
                        place, missing_left = (bucket, taken, start + i, rows + start + i), scratch.missing_left[i]
                    best = gains[i]
        if not n_rows:
            for c in range(len(before)):
                before[c] = add(before[c], counts[c, bucket])
        rows, taken = rows + sizes[bucket], taken + n_rows
    return chosen, best, overtaken, place, missing_left


@kernel
def best_boundary(
    node: Node, marks: Array, values: Array, labels: Array, weights: OptionalArray, floor: float, children: Array,
    free: Array,
) -> Boundary:  # fmt: skip
    """`values`, `labels` and `weights` are the rows of the OPEN buckets, sorted. Fills `children`, 2 x classes."""
    counts, sizes, extremes = node.histogram
    n_buckets = len(sizes) - 1
    scratch, free = take_scratch(free, len(counts), counts)
    sums, free = take(free, (2, len(counts)), counts)
    while True:
        gain, best, overtaken, place, missing_left = _choose(node, marks, values, labels, weights, floor, scratch)
        floor = best - TIE_BAND * node.parent.impurity
        if not overtaken >= floor or overtaken == INADMISSIBLE:
            break  # otherwise an earlier cut is tied after all, and the known floor finds it
    if gain == INADMISSIBLE:
        return no_boundary(extremes)

    bucket, taken, position, n_known_left = place
    for c in range(len(counts)):
        sums[0, c] = sums[1, c] = 0
        for b in range(n_buckets + 1):
            if b != bucket or not position:
                side = int(not missing_left if b == n_buckets else b >= bucket)
                sums[side, c] = add(sums[side, c], counts[c, b])
    if position:
        for i in range(taken, taken + sizes[bucket]):
            side = int(i >= taken + position)
            add_row(sums[side], labels[i], weight_of(weights, i))
        below, above = values[taken + position - 1], values[taken + position]
    else:
        below = extremes[bucket - 1, 1]
        above = below if bucket == n_buckets else extremes[bucket, 0]
    for c in range(len(counts)):
        children[0, c], children[1, c] = rounded(sums[0, c]), rounded(sums[1, c])
    threshold = above_all(below) if bucket == n_buckets else midpoint(below, above)
    return Boundary(
        gain,
        best,
        TIE_BAND * node.parent.impurity,
        threshold,
        below,
        above,
        n_known_left + sizes[n_buckets] * missing_left,
        missing_left,
    )
