"""What the public split kernels share: their rows, their targets and their results."""

import math

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, step
from ..._numba.intrinsics import greater, take, window
from ..base.checks import BAD_TARGETS, checked_row, checked_weight, require_room_for
from ..base.rows import OptionalArray, is_quantity
from ..base.sums import EMPTY_SUM, add, rounded
from ..base.workspace import take_weights
from ..score.criteria import TINY
from ..score.variance import N_MOMENTS, TOTAL_WEIGHT, residual_sum, summarise_values, write_residuals
from .cut import Cut, new_cut, no_split
from .refine import Boundary


@step
def is_heavier_left(codes: Array, children: Array) -> bool:
    excess = EMPTY_SUM
    for c in range(1 if is_quantity(codes) else children.shape[1]):
        excess = add(add(excess, float(children[0, c])), -float(children[1, c]))
    return rounded(excess) > 0


@step
def as_cut(boundary: Boundary, has_missing: bool, codes: Array, children: Array) -> Cut:
    if boundary.gain < 0:
        return no_split(boundary.threshold)
    missing_left = boundary.missing_left if has_missing else is_heavier_left(codes, children)
    return new_cut(boundary.threshold, boundary.gain, missing_left, boundary.n_left, 0)


@by_type
def rows_with_weight(rows: types.Type, weights: types.Type, free: types.Type) -> Body:
    def listed(rows: Array, weights: OptionalArray, free: Array) -> tuple[Array, Array]:
        kept, free = take(free, len(rows), np.int64)
        n_kept, total = 0, 0.0
        for position in range(len(rows)):
            kept[n_kept] = row = checked_row(rows, position, len(weights))
            n_kept += checked_weight(weights[row]) > 0
            total += weights[row]
        checked_weight(total)
        return window(kept, 0, n_kept), free

    return (lambda rows, weights, free: (rows, free)) if weights == types.none else listed


@step
def check_children(children: Array, codes: Array, weights: OptionalArray) -> None:
    require_room_for(weights, children)
    if len(children) != 2 or (is_quantity(codes) and not (children.shape[1] == 2 and is_quantity(children))):
        raise ValueError("children must have the shape (2, n_classes), or be float64 of shape (2, 2) for squared error")


@by_type
def take_residuals_of(
    free: types.Type, x: types.Type, codes: types.Type, weights: types.Type, rows: types.Type
) -> Body:
    """`(x, labels, weights, rows, centre, free)`: as given for classes, and else copies that hold residuals."""

    def of_numbers(free: Array, x: Array, codes: Array, weights: OptionalArray, rows: Array) -> tuple[object, ...]:
        values, free = take(free, len(rows), x)
        labels, free = take(free, len(rows), np.float64)
        amounts, free = take_weights(free, len(rows), weights)
        for i in range(len(rows)):
            row = checked_row(rows, i, len(x))
            values[i], labels[i] = x[row], codes[row]
            if weights is not None:
                amounts[i] = weights[row]
        origin = labels[0] if len(rows) else 0.0
        weight, total, widest = summarise_values(labels, amounts, origin)
        if not widest * widest * weight < math.inf:
            raise ValueError(BAD_TARGETS)
        centre = origin + total / greater(weight, TINY)
        write_residuals(labels, centre, 1.0, labels)
        return values, labels, amounts, None, centre, free

    if isinstance(codes.dtype, types.Float):
        return of_numbers
    return lambda free, x, codes, weights, rows: (x, codes, weights, rows, 0.0, free)


@by_type
def take_sides(free: types.Type, codes: types.Type, children: types.Type) -> Body:
    """Where a search writes its two branches: `children`, or room for their moments."""
    if isinstance(codes.dtype, types.Float):
        return lambda free, codes, children: take(free, (2, N_MOMENTS), np.float64)
    return lambda free, codes, children: (children, free)


@step
def write_means(sides: Array, centre: float, children: Array) -> None:
    for side in range(2):
        weight = sides[side, TOTAL_WEIGHT]
        children[side, 0], children[side, 1] = weight, centre + rounded(residual_sum(sides[side])) / weight
