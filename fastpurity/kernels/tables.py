"""Scores of a levels x classes table, held as the cells that occur."""

from typing import NamedTuple

from ._jit import Array, kernel, step
from .criteria import ENTROPY, GINI, describe, gain_from, share_within
from .sums import add, divided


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
def score_cells(levels: Array, classes: Array, counts: Array, level_sizes: Array, class_sizes: Array) -> Scores:
    """Cell `i` holds `counts[i]` at `(levels[i], classes[i])`. Also adds up the two margins, as zeroed pairs."""
    for i in range(len(counts)):
        level_sizes[levels[i]] = add(level_sizes[levels[i]], counts[i])
        class_sizes[classes[i]] = add(class_sizes[classes[i]], counts[i])
    _, _, unit, size, class_entropy = describe(class_sizes, ENTROPY)
    level_entropy = describe(level_sizes, ENTROPY).impurity

    # Mutual information is symmetric. Taken from the smaller entropy, it is exact enough to be divided by either.
    within_levels = within_classes = gini_mass = 0j
    for i in range(len(counts)):
        within_levels = add(within_levels, share_within(level_sizes[levels[i]], counts[i], unit, ENTROPY))
        gini_mass = add(gini_mass, share_within(level_sizes[levels[i]], counts[i], unit, GINI))
        if level_entropy < class_entropy:
            within_classes = add(within_classes, share_within(class_sizes[classes[i]], counts[i], unit, ENTROPY))
    conditional = divided(within_levels, size)
    if level_entropy < class_entropy:
        gain = gain_from(level_entropy, divided(within_classes, size))
    else:
        gain = gain_from(class_entropy, conditional)
    gini_gain = gain_from(describe(class_sizes, GINI).impurity, divided(gini_mass, size))
    return Scores(class_entropy, level_entropy, conditional if gain else class_entropy, gain, gini_gain)
