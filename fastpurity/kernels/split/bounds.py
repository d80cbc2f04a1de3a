"""Which buckets of a histogram could hold the best cut.

A class's part of the two branches' mass is concave in (its weight on the left, the other weight on the left). Inside
a bucket those two stay within a rectangle, so the part is least at a corner. Adding the classes' least corners bounds
the gain of every cut in the bucket from above, and the cuts at bucket edges bound the best gain from below.
For squared error the weight and the sum of residuals on each side are bounded instead.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, take
from ..base.sums import add, rounded
from ..score.criteria import SQUARED_ERROR, TIE_BAND, TINY, share
from ..score.variance import ABOVE, BELOW, SQUARED, TOTAL_WEIGHT, residual_sum
from .nodes import Node

SKIP, EDGE, OPEN = 0, 1, 2  # nothing to scan; only the cut before the bucket; that and every cut inside it
BOUND_MARGIN = 1e-10  # far above the rounding errors of the bound and of the scan


class _Edges(NamedTuple):
    """An element for each edge between buckets, or for the bucket that follows it."""

    left: Array  # the weight left of the edge
    at_edge: Array  # the branches' mass there
    inside: Array  # a mass that no cut inside the bucket goes below


@step
def class_mass(own: float, others: float, own_total: float, others_total: float, criterion: int) -> float:
    """A class's part of both branches' mass, when `own` of its weight and `others` of the rest lie on the left."""
    own_right, others_right = greater(own_total - own, 0.0), greater(others_total - others, 0.0)
    return share(own, greater(others, 0.0), criterion) + share(own_right, others_right, criterion)


@step
def _weigh(node: Node, side: int, free: Array) -> _Edges:
    """`side` is 1 to have the missing rows on the left."""
    counts, n_edges = node.histogram.counts, len(node.histogram.sizes)
    criterion, _, unit, size, _ = node.parent
    left, free = take(free, n_edges, np.float64)
    at_edge, free = take(free, n_edges, np.float64)
    inside, free = take(free, n_edges, np.float64)
    own, free = take(free, n_edges, np.float64)
    corner, free = take(free, n_edges, np.float64)
    for edge in range(n_edges):
        left[edge] = at_edge[edge] = inside[edge] = 0.0
    for weighing in range(2):  # the first round only adds up `left`
        for c in range(len(counts)):
            running = counts[c, n_edges - 1] * side
            for edge in range(n_edges):
                own[edge] = rounded(running) * unit
                running = add(running, counts[c, edge])
            if not weighing:
                for edge in range(n_edges):
                    left[edge] += own[edge]
                continue
            total = rounded(node.totals[c]) * unit
            for edge in range(n_edges):
                corner[edge] = class_mass(own[edge], left[edge] - own[edge], total, size - total, criterion)
                at_edge[edge] += corner[edge]
            for b in range(n_edges - 1):
                own_first = class_mass(own[b + 1], left[b] - own[b], total, size - total, criterion)
                own_last = class_mass(own[b], left[b + 1] - own[b + 1], total, size - total, criterion)
                inside[b] += lesser(lesser(corner[b], corner[b + 1]), lesser(own_first, own_last))
    return _Edges(left, at_edge, inside)


@step
def _explained(weight: float, total: float, squares: float) -> float:
    """What a branch's mean takes off its squared residuals, which is at most all of them."""
    return lesser(total * total / greater(weight, TINY), squares)


@step
def _weigh_moments(node: Node, side: int, free: Array) -> _Edges:
    """Inside a bucket, a branch's sum moves by at most the bucket's positive or its negative residuals."""
    counts, n_edges, unit = node.histogram.counts, len(node.histogram.sizes), node.parent.unit
    left, free = take(free, n_edges, np.float64)
    at_edge, free = take(free, n_edges, np.float64)
    inside, free = take(free, n_edges, np.float64)
    weight, total, squares = (
        counts[TOTAL_WEIGHT, -1] * side,
        residual_sum(counts[:, -1]) * side,
        counts[SQUARED, -1] * side,
    )
    all_sum, all_squares = residual_sum(node.totals), rounded(node.totals[SQUARED]) * unit
    for b in range(n_edges):
        left[b], left_sum, left_squares = rounded(weight) * unit, rounded(total) * unit, rounded(squares) * unit
        right, right_sum = rounded(add(node.totals[TOTAL_WEIGHT], -weight)) * unit, rounded(add(all_sum, -total)) * unit
        right_squares = all_squares - left_squares
        at_edge[b] = (
            all_squares - _explained(left[b], left_sum, left_squares) - _explained(right, right_sum, right_squares)
        )
        weight, total = add(weight, counts[TOTAL_WEIGHT, b]), add(total, residual_sum(counts[:, b]))
        squares = add(squares, counts[SQUARED, b])
        up, down = rounded(counts[ABOVE, b]) * unit, rounded(counts[BELOW, b]) * unit
        lightest_right = rounded(add(node.totals[TOTAL_WEIGHT], -weight)) * unit
        on_left = _explained(left[b], greater(left_sum + up, down - left_sum), rounded(squares) * unit)
        inside[b] = (
            all_squares - on_left - _explained(lightest_right, greater(up - right_sum, right_sum + down), right_squares)
        )
    return _Edges(left, at_edge, inside)


@kernel
def mark_buckets(node: Node, floor: float, marks: Array, free: Array) -> int:
    """Mark what could reach both `floor` and the band of ties. Returns the number of rows in the OPEN buckets."""
    _, sizes, extremes = node.histogram
    criterion, _, unit, size, impurity = node.parent
    n_buckets, min_rows, min_weight = len(sizes) - 1, node.rule.min_leaf_rows, node.rule.min_leaf_weight * unit
    n_missing, slack = sizes[n_buckets], BOUND_MARGIN * size
    edge_masses, free = take(free, len(sizes), np.float64)
    bucket_masses, free = take(free, len(sizes), np.float64)
    for b in range(n_buckets + 1):
        edge_masses[b] = bucket_masses[b] = math.inf

    reached = math.inf  # the least mass at an edge that is surely admissible
    for side in range(1 + (n_missing > 0)):
        left, at_edge, inside = (
            _weigh_moments(node, side, free) if criterion == SQUARED_ERROR else _weigh(node, side, free)
        )
        rows, last_row = side * n_missing, node.n_known + n_missing - min_rows
        for b in range(n_buckets):
            end = rows + sizes[b]
            if end >= min_rows and left[b + 1] >= min_weight - slack:
                if rows <= last_row and size - left[b] >= min_weight - slack and extremes[b, 0] < extremes[b, 1]:
                    bucket_masses[b] = lesser(bucket_masses[b], inside[b])
                room = lesser(left[b + 1], size - left[b + 1]) - min_weight
                if end <= last_row and room >= -slack and (b + 1 == n_buckets or extremes[b, 1] < extremes[b + 1, 0]):
                    edge_masses[b + 1] = lesser(edge_masses[b + 1], at_edge[b + 1])
                    if room >= slack:
                        reached = lesser(reached, at_edge[b + 1])
            rows = end

    limit = lesser(reached + TIE_BAND * impurity * size, (impurity - greater(floor, 0.0)) * size)
    limit += slack * impurity if criterion == SQUARED_ERROR else slack
    n_open = 0
    for b in range(n_buckets + 1):
        marks[b] = np.uint8(OPEN if bucket_masses[b] <= limit else EDGE if edge_masses[b] <= limit else SKIP)
        n_open += sizes[b] * (marks[b] == OPEN)
    return n_open
