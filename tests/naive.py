"""The slow, obvious oracle: plain Python, exact fractions, and the definitions as the manual states them."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any, NamedTuple


def is_missing(value):
    return value is None or value != value


def tally(labels, weights=None):
    counts = defaultdict(Fraction)
    for label, weight in zip(labels, [1] * len(labels) if weights is None else weights, strict=True):
        if weight:
            counts[None if is_missing(label) else label] += Fraction(weight)
    return dict(counts)


def _log2(ratio):
    if abs(ratio - 1) < 0.5:
        return math.log1p(ratio - 1) / math.log(2)
    return math.log2(ratio.numerator) - math.log2(ratio.denominator) if ratio > 1e300 else math.log2(ratio)


def impurity_of(counts, criterion="entropy"):
    counts = [Fraction(count) for count in counts if count]
    shares = [count / sum(counts) for count in counts] if len(counts) < 50 else [*map(sum(counts).__rtruediv__, counts)]
    if criterion == "gini":
        return float(sum(share * (1 - share) for share in shares))
    return math.fsum(share * _log2(1 / share) for share in shares)


def _variance(values, weights):
    pairs = [(Fraction(value), Fraction(weight)) for value, weight in zip(values, weights, strict=True)]
    total = sum(weight for _, weight in pairs)
    mean = sum(value * weight for value, weight in pairs) / total
    return sum(weight * (value - mean) ** 2 for value, weight in pairs) / total


def _variance_gain(x, y, weights):
    remaining = 0
    for level in set(x):
        values, amounts = zip(*[row[1:] for row in zip(x, y, weights, strict=True) if row[0] == level], strict=True)
        remaining += sum(map(Fraction, amounts)) * _variance(values, amounts)
    return float(_variance(y, weights) - remaining / sum(map(Fraction, weights)))


def impurity(labels, criterion="entropy", weights=None):
    if criterion == "squared_error":
        return float(_variance(labels, weights or [1] * len(labels)))
    return impurity_of(tally(labels, weights).values(), criterion)


def gain(x, y, criterion="entropy", weights=None):
    if criterion == "squared_error":
        return _variance_gain(x, y, weights or [1] * len(y))
    branches = defaultdict(list)
    for (level, _), count in tally(
        [(None if is_missing(a) else a, None if is_missing(b) else b) for a, b in zip(x, y, strict=True)], weights
    ).items():
        branches[level].append(count)
    total = sum(map(sum, branches.values()))
    remaining = math.fsum(sum(counts) / total * impurity_of(counts, criterion) for counts in branches.values())
    return impurity(y, criterion, weights) - remaining


class Candidate(NamedTuple):
    below: Any  # the largest value that goes left
    gain: float
    missing_left: bool
    n_left: int


def _existing(x, y, weights):
    weights = [1] * len(y) if weights is None else weights
    return map(list, zip(*[row for row in zip(x, y, weights, strict=True) if row[2]], strict=True))


def _admissible_gain(left, y, criterion, weights, min_rows, min_fraction):
    weight = sum(Fraction(w) for w, side in zip(weights, left, strict=True) if side) / sum(map(Fraction, weights))
    if min(sum(left), len(left) - sum(left)) < min_rows or min(weight, 1 - weight) < min_fraction - 1e-14:
        return -1.0
    return max(gain(left, y, criterion, weights), 0.0)


def scan(x, y, criterion="entropy", weights=None, min_rows=1, min_fraction=0):
    x, y, weights = _existing(x, y, weights)
    has_missing, band = any(map(is_missing, x)), 1e-12 * impurity(y, criterion, weights)
    distinct = sorted({value for value in x if not is_missing(value)})
    candidates = []
    for below in distinct if has_missing else distinct[:-1]:
        sides = [[goes if is_missing(value) else value <= below for value in x] for goes in (False, True)]
        right, left = (_admissible_gain(side, y, criterion, weights, min_rows, min_fraction) for side in sides)
        missing_left = left > right + band if has_missing else 2 * sum(sides[0]) > len(x)
        if max(left, right) >= 0:
            candidates.append(Candidate(below, left if missing_left else right, missing_left, sum(sides[missing_left])))
    return candidates


def best(x, y, criterion="entropy", weights=None, **limits):
    candidates, parent = scan(x, y, criterion, weights, **limits), impurity(y, criterion, weights)
    if not candidates or not parent:
        return None
    peak = max(candidate.gain for candidate in candidates)
    return next(candidate for candidate in candidates if candidate.gain >= peak - 1e-12 * parent)


def best_subset_gain(x, y, criterion="entropy", weights=None, min_rows=1):
    x, y, weights = _existing(x, y, weights)
    levels = list(set(x))
    subsets = [subset for size in range(1, len(levels) // 2 + 1) for subset in combinations(levels, size)]
    gains = [
        _admissible_gain([value in subset for value in x], y, criterion, weights, min_rows, 0) for subset in subsets
    ]
    return max(gains, default=-1.0)


def mdl_cuts(x, y, weights=None):
    x, y, weights = _existing(x, y, weights)
    rows = sorted(row for row in zip(x, y, weights, strict=True) if not is_missing(row[0]))

    def cuts(rows):
        x, y, weights = zip(*rows, strict=True)
        if (found := best(x, y, "entropy", weights)) is None:
            return []
        left, right = rows[: found.n_left], rows[found.n_left :]
        k, n = len(set(y)), sum(weights) ** 2 / sum(w * w for w in weights)
        parts = [list(zip(*part, strict=True))[1:] for part in (rows, left, right)]
        whole, *sides = (len(set(labels)) * impurity(labels, "entropy", amounts) for labels, amounts in parts)
        if found.gain <= max((math.log2(n - 1) + math.log2(3**k - 2) - whole + sum(sides)) / n, 1e-14):
            return []
        return [*cuts(left), (left[-1][0] + right[0][0]) / 2, *cuts(right)]

    return cuts(rows) if rows else []


def midpoints(x):
    return [(a + b) / 2 for a, b in pairwise(sorted(set(x)))]


def expected_gain(x, y):
    """Information gain's mean over all shuffles of the labels."""
    n, total = len(y), 0.0
    for a in map(int, tally(x).values()):
        for b in map(int, tally(y).values()):
            draws, mean = math.comb(n, a), a * b // n
            for both in range(max(1, a + b - n, mean - 250), min(a, b, mean + 250) + 1):  # the rest is under 1e-30
                odds = math.comb(b, both) * math.comb(n - b, a - both) / draws
                total += odds * both / n * math.log2(n * both / (a * b))
    return total
