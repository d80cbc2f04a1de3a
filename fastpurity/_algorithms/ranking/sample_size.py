"""What weights mean for the number of rows, which MDL and the correction for chance need."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from ..._columns.options import check_choice
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._sources.protocol import SomeFeatures
from ...kernels.score.criteria import TINY

_MAX_COUNT = 2.0**53  # beyond it every float is whole, and none counts anything


class _Extremes(NamedTuple):
    least: float
    greatest: float
    total: float  # their sum; infinite unless they are whole


def _extremes_of(target: Target) -> _Extremes:
    weights = cast(Array, target.weights)
    least, greatest = float(weights.min()), float(weights.max())
    are_whole = least.is_integer() and greatest.is_integer() and np.array_equal(weights, np.floor(weights))
    return _Extremes(least, greatest, float(weights.sum()) if are_whole and greatest <= _MAX_COUNT else math.inf)


def _merge_extremes(parts: list[_Extremes]) -> _Extremes:
    least, greatest, counts = zip(*parts, strict=True)
    return _Extremes(min(least), max(greatest), sum(counts))


def _as_counts(target: Target) -> Target:
    repeats = cast(Array, target.weights).astype(np.int64)
    return replace(target, weights=repeats, repeats=repeats)


def _as_relative(greatest: float, target: Target) -> Target:
    """At most 1, so that the squares do not overflow."""
    weights = np.maximum(cast(Array, target.weights) / greatest, TINY)
    return replace(target, weights=weights, squares=np.maximum(weights * weights, TINY))


def weigh(features: SomeFeatures, weight_kind: str | None, whole_are_counts: bool = False) -> tuple[SomeFeatures, bool]:
    """The features with their weights as the sample size needs them, and whether those are relative and unequal."""
    if weight_kind is not None:
        check_choice("weight_kind", weight_kind, ("counts", "relative"))
    if not features.is_weighted:
        return features, False
    least, greatest, count = features.summarise_target(_extremes_of, _merge_extremes)
    may_count = count * features.weights.scale <= _MAX_COUNT
    if weight_kind == "counts" and not may_count:
        raise ValueError("with weight_kind='counts', sample_weight must be whole numbers that add up to at most 2^53")
    if weight_kind is None and may_count and greatest > 1 and not whole_are_counts:
        raise ValueError(
            "sample_weight holds whole numbers, and the sample size depends on what they mean; pass "
            "weight_kind='counts' if each row stands for that many, or "
            "weight_kind='relative' if only their ratios matter"
        )
    if may_count and greatest > 1 and weight_kind != "relative":
        return features.reweighed(_as_counts), False
    if least == greatest:
        return features.reweighed(partial(replace, weights=None)), False
    return features.reweighed(partial(_as_relative, greatest)), True
