"""A numeric target is searched as residuals of about size 1, so that no offset or scale costs digits."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from ..._arrays.layout import optional_rows
from ..._arrays.threads import fixed_parts, over_rows, run
from ..._arrays.tuning import THREAD_ROWS
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.split import Split
from ..._sources.protocol import SomeFeatures
from ...kernels.score.variance import ABOVE, BELOW, TOTAL_WEIGHT, summarise_values, write_residuals


class _Centre(NamedTuple):
    weight: float
    mean: float
    reach: float  # no value is further from the mean


def _merge_centres(parts: list[_Centre]) -> _Centre:
    weight, origin = sum(part.weight for part in parts), max(parts).mean
    mean = origin + sum(part.weight / weight * (part.mean - origin) for part in parts)
    return _Centre(weight, mean, max(part.reach + abs(part.mean - mean) for part in parts))


def _centre_of(target: Target) -> _Centre:
    def of_part(rows: slice) -> _Centre:
        values, weights = target.codes[rows], optional_rows(target.weights, rows)
        origin = float(values[0 if weights is None else weights.argmax()])  # light rows may lie far from the mean
        weight, total, widest = summarise_values(values, weights, origin)
        return _Centre(weight, origin + total / weight, 2 * widest)

    return _merge_centres(run(of_part, fixed_parts(len(target.codes), THREAD_ROWS)))


def _as_residuals(mean: float, scale: float, target: Target) -> Target:
    values, residuals = target.codes, np.empty(len(target.codes))
    over_rows(lambda rows: write_residuals(values[rows], mean, scale, residuals[rows]), len(values))
    return replace(target, codes=residuals)


class Centring(NamedTuple):
    """What was subtracted from the target, and the power of two that it was then multiplied by."""

    mean: float
    scale: float

    def in_users_units(self, split: Split | None) -> Split | None:
        if split is None:
            return None
        sides = cast(tuple[Array, Array], (split.left_counts, split.right_counts))
        split.left_mean, split.right_mean = (self._mean_of(side.tolist()) for side in sides)
        split.gain = split.gain / self.scale / self.scale
        split.classes = split.left_counts = split.right_counts = None
        return split

    def _mean_of(self, moments: list[float]) -> float:
        return self.mean + (moments[ABOVE] - moments[BELOW]) / moments[TOTAL_WEIGHT] / self.scale


def centred(features: SomeFeatures) -> tuple[SomeFeatures, Centring]:
    _, mean, reach = features.summarise_target(_centre_of, _merge_centres)
    if not (math.isfinite(mean) and reach * reach < math.inf):
        raise ValueError("y, or y times sample_weight, is too large to square in a float64; scale it down")
    scale = 2.0 ** -max(math.frexp(reach)[1], -1000)
    return features.reweighed(partial(_as_residuals, mean, scale)), Centring(mean, scale)
