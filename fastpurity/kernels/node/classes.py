"""The best cut of a column for any number of classes, by counting where it has few keys and otherwise by sorting.

A score is a gain times the node's weight. Sums are plain floats: a node is small, or its weights are whole.
"""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, step
from ..._numba.intrinsics import greater, lesser, take, window
from ..._numba.simd import lane_sum, load, spread, store
from ..score.criteria import ENTROPY, GINI, class_term
from .keys import Keys, key_of, pick, sort_picked
from .standing import Limits, Standing, offered

_WHOLE_TERMS = np.arange(1024.0) * np.log2(np.maximum(np.arange(1024.0), 1))  # bootstrap weights are whole numbers
COUNTED_CELLS = 8  # to a row; a larger table takes longer to clear and read than the rows take to sort
_CLASS_LANES = 8
_REFRESHED = 256  # rows, after which running sums are added up anew, so that they do not drift


class Classes(NamedTuple):
    """The node's rows, with the classes that it holds numbered from 0."""

    labels: Array
    weights: Array
    totals: Array
    criterion: int


@step
def take_zeros(free: Array, n_classes: int) -> tuple[Array, Array]:
    """A few classes get one plain store. A read would have to wait for the masked one that `memset` makes."""
    sums, free = take(free, greater(n_classes, _CLASS_LANES), np.float64)
    store(sums, 0, spread(0.0, _CLASS_LANES))
    for c in range(_CLASS_LANES, n_classes):
        sums[c] = 0.0
    return window(sums, 0, n_classes), free


@step
def _term(weight: float, criterion: int) -> float:
    """`class_term` of a parent that weighs 1, negated for entropy so that it grows with purity for both criteria."""
    if criterion == GINI:
        return class_term(weight, 1.0, GINI)
    whole = np.uint32(lesser(greater(weight, 0.0), len(_WHOLE_TERMS) - 1))
    return _WHOLE_TERMS[whole] if whole == weight else -class_term(weight, 1.0, ENTROPY)


@step
def _purity(terms: float, weight: float, criterion: int) -> float:
    """A branch's weight minus its mass for Gini, and just its negated mass for entropy."""
    return lesser(terms / weight, weight) if criterion == GINI else terms - _term(weight, ENTROPY)


@step
def node_purity(node: Classes, weight: float) -> float:
    terms = 0.0
    for c in range(len(node.totals)):
        terms += _term(node.totals[c], node.criterion)
    return _purity(terms, weight, node.criterion)


@step
def mass_from(purity: float, weight: float, criterion: int) -> float:
    return greater((weight if criterion == GINI else 0.0) - purity, 0.0)


@step
def _terms_of(right: Array, totals: Array, criterion: int) -> tuple[float, float]:
    on_left = on_right = 0.0
    for c in range(len(totals)):
        on_left, on_right = on_left + _term(totals[c] - right[c], criterion), on_right + _term(right[c], criterion)
    return on_left, on_right


@step
def _scan(
    items: Array, node: Classes, criterion: int, purity: float, limits: Limits, best: Standing, right: Array
) -> Standing:
    labels, weights, totals, _ = node
    weight, block = 0.0, greater(len(totals), _REFRESHED)
    for top in range(len(items), 0, -block):
        on_left, on_right = _terms_of(right, totals, criterion)
        for i in range(top - 1, greater(top - block, 0) - 1, -1):
            item = items[np.uint64(i)]
            c, amount = labels[np.uint32(item)], weights[np.uint32(item)]
            moved, staying = right[c], totals[c] - right[c]
            right[c], weight = moved + amount, weight + amount
            on_right += _term(moved + amount, criterion) - _term(moved, criterion)
            on_left += _term(staying - amount, criterion) - _term(staying, criterion)
            rest = limits.weight - weight
            if criterion == GINI and on_right * rest + on_left * weight < (best.bar + purity) * (weight * rest):
                continue  # known without dividing
            if i == 0 or key_of(items[np.uint64(i - 1)]) != key_of(item):
                score = _purity(on_left, rest, criterion) + _purity(on_right, weight, criterion) - purity
                if score >= best.bar:
                    best = offered(best, limits, score, key_of(item), len(items) - i, weight)
    return best


@step
def scan_classes(items: Array, node: Classes, purity: float, limits: Limits, best: Standing, free: Array) -> Standing:
    """Nothing lies above the sorted items."""
    right, _ = take_zeros(free, len(node.totals))
    if node.criterion == GINI:
        return _scan(items, node, GINI, purity, limits, best, right)
    return _scan(items, node, ENTROPY, purity, limits, best, right)


@step
def _count(
    column: Keys, n_picked: int, low: int, n_keys: int, node: Classes, purity: float, limits: Limits, best: Standing,
    free: Array,
) -> Standing:  # fmt: skip
    labels, weights, totals, criterion = node
    width, size = len(totals) + _CLASS_LANES - 1 & -_CLASS_LANES, limits.weight
    cells, free = take(free, (n_keys + 1) * width, np.float64)
    shares, free = take(free, width, np.float64)
    n_rows, free = take(free, n_keys, np.uint32)
    for i in range(len(cells)):
        cells[i] = 0.0
    for i in range(n_picked):
        position = column.picked[i]
        cells[np.uint64((column.picked_keys[i] - low) * width + labels[position])] += weights[position]
    counts_rows = limits.min_rows > 1  # otherwise every cut leaves enough on either side
    for level in range(n_keys if counts_rows else 0):
        n_rows[level] = 0
    for i in range(n_picked if counts_rows else 0):
        n_rows[np.uint64(column.picked_keys[i] - low)] += np.uint32(1)
    for c in range(width):
        shares[c] = totals[c] * (1 / size) if c < len(totals) else 0.0
    right, weight, n_right = window(cells, n_keys * width, len(cells)), 0.0, int(not counts_rows)
    for level in range(n_keys - 1, -1, -1):
        amounts = squares = spread(0.0, _CLASS_LANES)
        for c in range(0, width, _CLASS_LANES):
            amounts += load(cells, level * width + c, _CLASS_LANES)
        amount = lane_sum(amounts)
        weight, n_right = weight + amount, n_right + (n_rows[np.uint64(level)] if counts_rows else 0)
        for c in range(0, width, _CLASS_LANES):
            moved = load(right, c, _CLASS_LANES) + load(cells, level * width + c, _CLASS_LANES)
            excess = moved - load(shares, c, _CLASS_LANES) * weight
            store(right, c, moved)
            squares += excess * excess
        if criterion == GINI:
            deviation = lane_sum(squares)
            if deviation * size >= best.bar * (weight * (size - weight)):
                best = offered(
                    best, limits, deviation * size / (weight * (size - weight)), low + level, n_right, weight
                )
        elif amount:
            on_left, on_right = _terms_of(right, totals, ENTROPY)
            score = _purity(on_left, size - weight, ENTROPY) + _purity(on_right, weight, ENTROPY) - purity
            if score >= best.bar:
                best = offered(best, limits, score, low + level, n_right, weight)
    return best


@step
def search_classes(
    column: Keys, low: int, high: int, node: Classes, purity: float, limits: Limits, best: Standing, free: Array
) -> Standing:
    n_picked, n_keys = pick(column, low + 1, high), high - low
    if n_keys * (len(node.totals) + _CLASS_LANES + 1) <= COUNTED_CELLS * n_picked:
        return _count(column, n_picked, low + 1, n_keys, node, purity, limits, best, free)
    sort_picked(column, n_picked, low + 1, high)
    return scan_classes(window(column.items, 0, n_picked), node, purity, limits, best, free)
