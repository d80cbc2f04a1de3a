"""The information gain of every table in a block. The logarithms run along its rows, where they vectorise."""

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import lesser, take, window
from ..base.sums import Sum, add, rounded
from ..score.cell_scores import Scores, gain_ratio, symmetric_uncertainty
from ..score.chance import Chance, expected_conditional_entropy
from ..score.criteria import ENTROPY, gain_from, share

PAIR_MEASURES = ("information_gain", "adjusted_gain", "symmetric_uncertainty", "theils_u")
_SYMMETRIC_UNCERTAINTY, _THEILS_U = 2, 3


@step
def _sum_rows(cells: Array, sizes: Array) -> None:
    for level in range(len(sizes)):
        sizes[level] = 0
    for a in range(len(cells)):
        row = cells[a]
        for level in range(len(sizes)):
            sizes[level] = add(sizes[level], row[level])


@step
def _mass_of(count: int | Sum, total: int | Sum) -> float:
    return share(rounded(count), rounded(add(total, -count)), ENTROPY)


@step
def _take_sum(masses: Array, start: int, stop: int) -> float:
    """Leaves zeros behind."""
    total = 0.0
    for level in range(start, stop):
        total, masses[np.uint64(level)] = total + masses[np.uint64(level)], 0.0
    return total


@kernel
def pair_gains(
    block: Array, left: tuple[Array, Array, Array], right: tuple[Array, Array], total: float, gains: Array,
    workspace: Array,
) -> None:  # fmt: skip
    """`gains[i, j]` of each left column with each right one. A side is its starts, entropies and perhaps level sizes.

    As in `score_cells`, each gain is taken from the smaller of the two entropies.
    """
    (left_starts, left_entropies, left_sizes), (right_starts, right_entropies) = left, right
    sizes, workspace = take(workspace, block.shape[1], block)
    masses, workspace = take(workspace, block.shape[1], np.float64)
    entropies, workspace = take(workspace, block.shape[1], np.float64)
    for j in range(len(right_entropies)):
        for level in range(right_starts[j], right_starts[j + 1]):
            masses[level], entropies[level] = 0.0, right_entropies[j]
    for i in range(len(left_entropies)):
        entropy, out = left_entropies[i], gains[i]
        _sum_rows(window(block, left_starts[i], left_starts[i + 1]), sizes)
        for a in range(left_starts[i], left_starts[i + 1]):
            row, row_size = block[a], left_sizes[a]
            for level in range(len(row)):
                size = sizes[level]
                masses[level] += _mass_of(row[level], row_size if entropies[level] < entropy else size)
        for j in range(len(out)):
            out[j] = _take_sum(masses, right_starts[j], right_starts[j + 1])
        for j in range(len(out)):
            out[j] = gain_from(lesser(entropy, right_entropies[j]), out[j] / total)


@kernel
def joint_gains(
    block: Array, n_classes: int, starts: Array, entropy: float, total: float, gains: Array, workspace: Array
) -> None:
    """What each right column, together with one more, tells about some classes of this `entropy`.

    The block's rows are the classes, within each level of that other column.
    """
    sizes, workspace = take(workspace, block.shape[1], block)
    masses, workspace = take(workspace, block.shape[1], np.float64)
    for level in range(len(masses)):
        masses[level] = 0.0
    for first in range(0, len(block), n_classes):
        _sum_rows(window(block, first, first + n_classes), sizes)
        for a in range(first, first + n_classes):
            row = block[a]
            for level in range(len(row)):
                masses[level] += _mass_of(row[level], sizes[level])
    for j in range(len(gains)):
        gains[j] = gain_from(entropy, _take_sum(masses, starts[j], starts[j + 1]) / total)


@kernel
def subtract_chance(level_rows: Array, starts: Array, entropy: float, chance: Chance, gains: Array) -> None:
    """Take off what each column would gain if it were shuffled. Its levels lie in all rows of `level_rows`."""
    for j in range(len(gains)):
        remaining, is_constant = 0.0, False
        for group in range(len(level_rows)):
            rows = window(level_rows[group], starts[j], starts[j + 1])
            remaining += expected_conditional_entropy(rows, chance)
            for level in range(len(rows)):
                is_constant |= rows[level] == chance.n
        gains[j] -= 0.0 if is_constant else entropy - remaining


@step
def _pair_measure(gain: float, own: float, other: float, measure: int) -> float:
    scores = Scores(other, own, other - gain, gain, 0.0)
    if measure == _SYMMETRIC_UNCERTAINTY:
        return symmetric_uncertainty(scores)
    return gain_ratio(scores) if measure == _THEILS_U else gain


@kernel
def place_measures(
    gains: Array, left: Array, right: Array, is_upper: bool, entropies: Array, measure: int, matrix: Array
) -> None:
    """Write one of the PAIR_MEASURES for the columns `left` and `right`, on both sides of the diagonal."""
    for i in range(len(left)):
        row, own = matrix[left[i]], entropies[left[i]]
        for j in range((i + 1) * is_upper, len(right)):
            row[np.uint64(right[j])] = _pair_measure(gains[i, j], own, entropies[np.uint64(right[j])], measure)
    for j in range(len(right)):
        row, own = matrix[right[j]], entropies[right[j]]
        for i in range(j + 1 if is_upper else len(left)):
            gain = own if is_upper and i == j else gains[i, j]
            row[np.uint64(left[i])] = _pair_measure(gain, own, entropies[np.uint64(left[i])], measure)
