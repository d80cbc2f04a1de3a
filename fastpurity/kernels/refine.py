"""The best cut among the marked parts of a histogram."""

from typing import Any, NamedTuple

from ._jit import Array, kernel, step
from ._machine import least, most, stack_array, window
from .bounds import OPEN, SKIP
from .criteria import TIE_BAND
from .nodes import Node, Scratch
from .scan import INADMISSIBLE, scan_piece
from .sums import add, weight_of, zero_for
from .values import midpoint


class Choice(NamedTuple):
    """The first cut that is tied with the best and reaches the floor. Its gain is INADMISSIBLE if there is none."""

    gain: float
    best_gain: float
    threshold: Any
    below: Any  # the values on either side; the same for missing against the rest
    above: Any
    n_left: int
    missing_left: bool


@step
def no_choice(values: Array) -> Choice:
    nothing = stack_array(1, values)[0]  # Numba zeroes it; it only gives the fields their types
    return Choice(INADMISSIBLE, INADMISSIBLE, midpoint(nothing, nothing), nothing, nothing, 0, False)


@step
def _choose(
    node: Node, marks: Array, values: Array, labels: Array, weights: Any, floor: float, scratch: Scratch
) -> Any:
    """One pass that keeps a cut until one beats it by more than the band. `overtaken` is the best gain before it."""
    counts, sizes, extremes = node.histogram
    before, gains, piece = scratch.before, scratch.gains[0], len(scratch.missing_left)
    band, n_buckets = TIE_BAND * node.parent.impurity, len(sizes) - 1
    for c in range(len(before)):
        before[c] = zero_for(weights)
    chosen = best = overtaken = INADMISSIBLE
    place, missing_left = (0, 0, 0, 0), False
    rows = taken = 0
    for bucket in range(n_buckets + 1):
        n_rows = sizes[bucket] if marks[bucket] == OPEN else 0
        n_positions = 0 if marks[bucket] == SKIP else most(n_rows, 1)
        for start in range(0, n_positions, piece):
            stop = least(start + piece, n_positions)
            first, last = taken + start, taken + least(stop, n_rows)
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
def best_cut(
    node: Node,
    marks: Array,
    values: Array,
    labels: Array,
    weights: Any,
    floor: float,
    scratch: Scratch,
    children: Array,
) -> Choice:
    """`values`, `labels` and `weights` are the rows of the OPEN buckets, sorted. Fills `children`, 2 x classes."""
    counts, sizes, extremes = node.histogram
    n_buckets = len(sizes) - 1
    while True:
        gain, best, overtaken, place, missing_left = _choose(node, marks, values, labels, weights, floor, scratch)
        floor = best - TIE_BAND * node.parent.impurity
        if overtaken < floor or overtaken == INADMISSIBLE:
            break  # otherwise an earlier cut is tied after all, and the known floor finds it
    if gain == INADMISSIBLE:
        return no_choice(extremes)

    bucket, taken, position, n_known_left = place
    for c in range(len(counts)):
        children[0, c] = children[1, c] = zero_for(weights)
        for b in range(n_buckets + 1):
            if b != bucket or not position:
                side = int(not missing_left if b == n_buckets else b >= bucket)
                children[side, c] = add(children[side, c], counts[c, b])
    if position:
        for i in range(taken, taken + sizes[bucket]):
            side = int(i >= taken + position)
            children[side, labels[i]] = add(children[side, labels[i]], weight_of(weights, i))
        below, above = values[taken + position - 1], values[taken + position]
    else:
        below = extremes[bucket - 1, 1]
        above = below if bucket == n_buckets else extremes[bucket, 0]
    n_left = n_known_left + sizes[n_buckets] * missing_left
    return Choice(gain, best, midpoint(below, above), below, above, n_left, missing_left)
