"""The five measures of a feature."""

from ..._numba.decorators import Array, kernel, step
from ..score.cell_scores import Scores, gain_ratio, score_cells, symmetric_uncertainty
from ..score.chance import Chance, expected_conditional_entropy

MEASURES = ("information_gain", "adjusted_gain", "gain_ratio", "symmetric_uncertainty", "gini_gain")


@step
def write_measures(scores: Scores, level_rows: Array, chance: Chance, out: Array) -> int:
    """Write the MEASURES, and return how many levels occur."""
    n_levels = 0
    for level in range(len(level_rows)):
        n_levels += level_rows[level] != 0
    adjusted = 0.0
    if n_levels > 1 and scores.class_entropy:
        adjusted = expected_conditional_entropy(level_rows, chance) - scores.conditional_entropy
    measures = scores.information_gain, adjusted, gain_ratio(scores), symmetric_uncertainty(scores), scores.gini_gain
    for i in range(len(measures)):
        out[i] = measures[i]
    return n_levels


@kernel
def measure_cells(
    levels: Array, classes: Array, counts: Array, level_sizes: Array, class_sizes: Array, level_rows: Array,
    chance: Chance, out: Array,
) -> int:  # fmt: skip
    """`score_cells`, then `write_measures`. Where a unit of weight is a row, `level_rows` is `level_sizes`."""
    return write_measures(score_cells(levels, classes, counts, level_sizes, class_sizes), level_rows, chance, out)
