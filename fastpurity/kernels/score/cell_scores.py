"""Scores of a levels x classes table, held as the cells that occur."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import lesser, stack_array, take, window
from ..._numba.lanes import loosely_added
from ..base.sums import EMPTY_SUM, LANE_FLOATS, SUM, SUM_LANES, add, add_to_lane, divided, total_of
from ..count.few import table_words, tally_pairs
from .count_rows import is_ordinary
from .criteria import ENTROPY, GINI, Parent, describe, gain_from, share_within


class Scores(NamedTuple):
    """Entropies are in bits."""

    class_entropy: float
    level_entropy: float
    conditional_entropy: float
    information_gain: float
    gini_gain: float


@step
def gain_ratio(scores: Scores) -> float:
    return min(scores.information_gain / scores.level_entropy, 1.0) if scores.level_entropy else 0.0


@step
def symmetric_uncertainty(scores: Scores) -> float:
    both = scores.class_entropy + scores.level_entropy
    return 2 * scores.information_gain / both if both else 0.0


@kernel
def _impurity_within(groups: Array, group_sizes: Array, counts: Array, whole: Parent, criterion: int) -> float:
    """The size-weighted impurity of the groups that the cells belong to."""
    lanes, sizes = stack_array(LANE_FLOATS, np.float64), stack_array(SUM_LANES, SUM)
    for start in range(0, len(counts), SUM_LANES):
        block = window(counts, start, start + SUM_LANES)
        for i in range(len(block)):
            sizes[i] = group_sizes[np.uint64(groups[np.uint64(start + i)])]
        for i in range(len(block)):
            add_to_lane(lanes, start, i, share_within(sizes[i], block[i], whole.unit, criterion))
    return divided(total_of(lanes, len(counts)), whole.size)


@kernel
def score_cells(levels: Array, classes: Array, counts: Array, level_sizes: Array, class_sizes: Array) -> Scores:
    """Cell `i` holds `counts[i]` at `(levels[i], classes[i])`. Also adds up the two margins, as zeroed sums.

    The cells of a level are next to each other.
    """
    size, level = EMPTY_SUM, -1
    for i in range(len(counts)):
        size, level, c = add(size if levels[i] == level else EMPTY_SUM, counts[i]), levels[i], np.uint64(classes[i])
        level_sizes[np.uint64(level)] = size
        class_sizes[c] = add(class_sizes[c], counts[i])
    whole = describe(class_sizes, ENTROPY)
    class_entropy, level_entropy = whole.impurity, describe(level_sizes, ENTROPY).impurity
    conditional = _impurity_within(levels, level_sizes, counts, whole, ENTROPY)
    # Mutual information is symmetric. Taken from the smaller entropy, it is exact enough to be divided by either.
    if level_entropy < class_entropy:
        gain = gain_from(level_entropy, _impurity_within(classes, class_sizes, counts, whole, ENTROPY))
    else:
        gain = gain_from(class_entropy, conditional)
    gini = describe(class_sizes, GINI).impurity
    gini_gain = gain_from(gini, _impurity_within(levels, level_sizes, counts, whole, GINI))
    return Scores(class_entropy, level_entropy, conditional if gain else class_entropy, gain, gini_gain)


def scoring_words(n_cells: int) -> int:
    """The workspace of `score_pairs`: three lists of cells, and then the table or its margins."""
    return 3 * n_cells + 32 + table_words(n_cells)


@kernel
def score_pairs(x: Array, y: Array, shape: tuple[int, int], weights: Array | None, free: Array) -> Scores:
    """`tally_pairs`, and then `score_cells`."""
    n_levels, n_classes = shape
    most_cells = lesser(n_levels * n_classes, len(y))
    levels, free = take(free, most_cells, np.int64)
    classes, free = take(free, most_cells, np.int64)
    counts, free = take(free, most_cells, np.float64)
    counts = window(counts, 0, tally_pairs(x, y, shape, weights, levels, classes, counts, free))
    margins, free = take(free, n_levels + n_classes, SUM)
    for i in range(len(margins)):
        margins[i] = EMPTY_SUM
    return score_cells(levels, classes, counts, window(margins, 0, n_levels), window(margins, n_levels, len(margins)))


@kernel
def gain_of_rows(table: Array, impurities: Array, class_sizes: Array, criterion: int) -> float:
    """The gain of a flat, dense table whose rows have these `impurities`. Adds up the zeroed sums `class_sizes`.

    NaN if its total is 0, or so near the limits of a float that the table must be scaled first.
    """
    mass, width = EMPTY_SUM, len(class_sizes)
    for row in range(len(impurities)):
        for start in range(0, width, SUM_LANES):
            block, sums = (
                window(table, row * width + start, (row + 1) * width),
                window(class_sizes, start, start + SUM_LANES),
            )
            size = 0.0
            for c in range(len(sums)):
                sums[c], size = add(sums[c], np.float64(block[c])), loosely_added(size, block[c])
            mass = add(mass, size * impurities[row] if size else 0.0)
    whole = describe(class_sizes, criterion)
    size = whole.size / whole.unit
    return gain_from(whole.impurity, divided(mass, size)) if is_ordinary(size) else math.nan
