"""Kullback-Leibler divergence."""

import math

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import greater, stack_array, window
from ..base.sums import EMPTY_SUM, add, rounded
from .criteria import GINI, describe, log2_ratio

_BLOCK = 256
_LIFT = 2.0**500  # keeps the smallest probabilities above the floor of `log2_ratio`


@kernel
def divergences(p: Array, q: Array, width: int, out: Array) -> None:
    """In bits, for each `width` elements of `p` and of `q`. NaN where either has no finite, positive total."""
    terms = stack_array(_BLOCK, np.float64)
    for row in range(len(out)):
        first, last = row * width, (row + 1) * width
        p_node, q_node = describe(window(p, first, last), GINI), describe(window(q, first, last), GINI)
        p_scale, q_scale = _LIFT / p_node.size, _LIFT / q_node.size
        total, is_infinite = EMPTY_SUM, False
        for start in range(first, last, _BLOCK):
            ps, qs = window(window(p, 0, last), start, start + _BLOCK), window(q, start, last)
            for i in range(len(ps)):
                own, other = ps[i] * p_node.unit * p_scale, qs[i] * q_node.unit * q_scale
                terms[i] = own * log2_ratio(own, other, own - other)
                is_infinite |= (ps[i] > 0) & (qs[i] == 0)
            block = 0.0
            for i in range(len(ps)):
                block += terms[i]
            total = add(total, block)
        is_defined = 0 < p_node.size < math.inf and 0 < q_node.size < math.inf
        out[row] = math.nan if not is_defined else math.inf if is_infinite else greater(rounded(total) / _LIFT, 0.0)
