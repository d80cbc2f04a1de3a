"""What a column gains by chance: its mean gain when it is shuffled against the rows' labels and weights."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from ..._arrays.threads import blocks
from ..._columns.kinds import Labels
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.contingency import Contingency, merge_tables, tabulate
from ...kernels.score.chance import Chance
from ...kernels.score.criteria import ENTROPY, TINY, describe

_MEMO = 1 << 20  # sizes of level whose expectation is remembered
_WEIGHT_SHIFT = 50  # leaves four groups of weights to each doubling, within which they vary too little to matter
_OFF_EDGE = 0.7390851332151607  # keeps simple ratios of weights, which rounding moves, away from the groups' edges
_LIGHTEST = 2.0**-64
_KNOT_STEP = 1.4
_BATCH_TERMS = 1 << 18


def exact_chance(class_sizes: Array) -> Chance:
    """For rows that weigh the same."""
    n, (sizes, n_classes), none = int(class_sizes.sum()), np.unique(class_sizes, return_counts=True), np.empty(0)
    return Chance(
        float(n), 0.0, sizes.astype(np.float64), n_classes.astype(np.float64), none, none, np.zeros(min(n + 2, _MEMO))
    )


def weight_groups(target: Target) -> list[Contingency]:
    """The rows and the weight of each class, in groups of like weight."""
    weights = cast(Array, target.weights)
    groups = Labels((np.maximum(weights * _OFF_EDGE, _LIGHTEST).view(np.int64) >> _WEIGHT_SHIFT).astype(np.int16))
    return [tabulate(groups, replace(target, keep=None), amounts) for amounts in (None, weights)]


def merge_groups(parts: list[list[Contingency]]) -> list[Contingency]:
    return list(map(merge_tables, zip(*parts, strict=True)))


def _mean_gains(rows: Array, weights: Array, starts: Array, sizes: Array) -> Array:
    """What a level of each size adds to the gain, in bits. The groups of class `c` begin at `starts[c]`.

    A level whose classes weigh `S[c]`, and `S` in all, adds `sum(J(S[c])) - J(S)` over the total weight, where
    `J(S) = E[S ln S] - E[S] ln E[S]` is the integral of `(E[exp(-tS)] - exp(-t E[S])) / t^2` over `t`.

    That transform is simple where rows are drawn with replacement, which is exact for one row. What drawing without
    replacement takes away is read off two other simple models: each row joins the level once or not at all, against a
    Poisson number of times.
    """
    n, total, class_weights = rows.sum(), weights.sum(), np.add.reduceat(weights, starts)
    shares, means = sizes[:, None] / n, np.append(class_weights, total)
    lightest = max(class_weights.min(), 1e-12 * total) / n
    times = np.exp(np.arange(math.log(1e-4 / total), math.log(1e3 / lightest)))  # steps of 1 are within 1e-4
    integrals = np.zeros((3, len(sizes)))

    def by_class(terms: Array) -> Array:
        sums = np.add.reduceat(terms * rows, starts, -1)
        return np.concatenate([sums, sums.sum(-1, keepdims=True)], -1)

    for batch in blocks(len(times), max(_BATCH_TERMS // (len(sizes) * len(rows)), 1)):
        t = times[batch, None, None]
        drops = np.expm1(-t * (weights / rows))
        summed = by_class(drops)
        replaced = sizes[:, None] * np.log1p(np.maximum(summed / n, 1e-16 - 1))
        for integral, logs in zip(
            integrals, (replaced, by_class(np.log1p(shares * drops)), shares * summed), strict=True
        ):
            excess = (np.exp(logs) * -np.expm1(-logs - t * shares * means) / t).sum(0)
            integral += excess[:, :-1].sum(1) - excess[:, -1]
    replaced, at_most_once, poisson = np.maximum(integrals, 1e-150)
    correction = at_most_once / poisson
    return replaced * np.minimum(correction / correction[0], 1) / total / math.log(2)


def weighted_chance(groups: list[Contingency]) -> Chance:
    """For relative weights, from their `weight_groups`."""
    row_table, weight_table = groups
    order = row_table.cells[1].argsort(kind="stable")
    classes, rows, weights = row_table.cells[1][order], row_table.cells[2][order], weight_table.cells[2][order]
    starts, n = classes.searchsorted(np.arange(len(row_table.classes))), int(rows.sum())
    small = np.round(np.geomspace(1, n / 2, int(math.log(n, _KNOT_STEP)) + 1))
    sizes = np.unique(np.append(small, n - small))
    entropy = describe(np.add.reduceat(weights, starts), ENTROPY).impurity
    gains = np.clip(_mean_gains(rows, weights, starts, sizes), TINY, np.maximum(entropy * sizes / n, TINY))
    none = np.empty(0)
    return Chance(
        float(n), entropy, none, none, np.log(sizes / (n - sizes)), np.log(gains), np.zeros(min(n + 2, _MEMO))
    )
