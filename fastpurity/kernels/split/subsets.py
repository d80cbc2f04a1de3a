"""The best subset of a categorical column's levels: of all subsets where they are few, and else of some orders."""

import math
from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..._numba.keys import order_key
from ..base.sums import EMPTY_SUM, add, rounded
from ..score.criteria import ROUNDING, SQUARED_ERROR, TIE_BAND, Parent, branch_mass, class_term, gain_from
from ..score.variance import ABOVE, BELOW, TOTAL_WEIGHT, describe_sums, residual_sum, variance_gain
from ..sort.radix import KEY, ROW, radix_sort, spare_length
from .nodes import Rule, take_scratch
from .scan import INADMISSIBLE, Admitted, sweep

EXHAUSTIVE_LEVELS = 12  # their 4,096 subsets take about as long as one heuristic search
_ORDERED_CLASSES = 8  # the largest ones, by whose shares the levels are ordered
_POWER_STEPS = 12  # towards the principal component, of which only the order matters


class Levels(NamedTuple):
    """Level `i` has `rows[i]` rows and the cells `starts[i]` to `starts[i + 1]`. A missing level is the last."""

    starts: Array
    classes: Array  # or moments
    amounts: Array
    rows: Array
    has_missing: bool


class Subsets(NamedTuple):
    """A search among the levels. The arrays have an element per level, but for the classes' `totals`."""

    levels: Levels
    rule: Rule
    totals: Array
    weights: Array
    sums: Array  # of residuals, for squared error
    order: Array
    gains: Array  # of sending the levels up to each place of `order` left
    goes_left: Array


class Subset(NamedTuple):
    gain: float  # INADMISSIBLE if there is none
    peak: float
    band: float
    is_exact: bool


@kernel
def _add_up(search: Subsets) -> tuple[Parent, int]:
    """Fill the sums. Returns the parent, and how many orders to try."""
    (starts, classes, amounts, _, _), totals, criterion = search.levels, search.totals, search.rule.criterion
    for c in range(len(totals)):
        totals[c] = EMPTY_SUM
    for level in range(len(search.weights)):
        weight = total = EMPTY_SUM
        for i in range(starts[level], starts[level + 1]):
            totals[classes[i]] = add(totals[classes[i]], amounts[i])
            weight = add(weight, amounts[i] * (criterion != SQUARED_ERROR or classes[i] == TOTAL_WEIGHT))
            total = add(total, amounts[i] * (signed(classes[i] == ABOVE) - signed(classes[i] == BELOW)))
        search.weights[level], search.sums[level] = rounded(weight), rounded(total)
    n_present = 0
    for c in range(len(totals)):
        n_present += totals[c] != 0
    is_one_order = criterion == SQUARED_ERROR or n_present <= 2
    return describe_sums(totals, criterion), 1 if is_one_order else lesser(n_present, _ORDERED_CLASSES) + 1


@step
def _admitted(gain: float, rule: Rule, parent: Parent, fewer_rows: float, lighter: float) -> float:
    is_heavy = lighter >= rule.min_leaf_weight - ROUNDING * parent.size / parent.unit
    return gain if (fewer_rows >= rule.min_leaf_rows) & is_heavy else INADMISSIBLE


@step
def _subset_sums(amounts: Array, sums: Array) -> None:
    """`sums[s]` is the sum of the amounts whose bits are set in `s`."""
    sums[0] = 0.0
    for bit in range(len(amounts)):
        without, including = window(sums, 0, 1 << bit), window(sums, 1 << bit, 2 << bit)
        for subset in range(len(without)):
            including[subset] = without[subset] + amounts[bit]


@step
def _class_gains(search: Subsets, parent: Parent, gains: Array, free: Array) -> None:
    """The gain of sending each subset of levels left."""
    (starts, classes, amounts, rows, _), (criterion, major_class, unit, size, impurity) = search.levels, parent
    major, free = take(free, len(gains), np.float64)
    minor, free = take(free, len(gains), np.float64)
    terms, free = take(free, len(gains), np.float64)
    sums, free = take(free, len(gains), np.float64)
    table, free = take(free, (len(search.totals), len(rows)), np.float64)
    for subset in range(len(gains)):
        major[subset] = minor[subset] = terms[subset] = 0.0
    for level in range(len(rows)):
        for c in range(len(table)):
            table[c, level] = 0.0
        for i in range(starts[level], starts[level + 1]):
            table[classes[i], level] = amounts[i]
    for c in range(len(table)):
        if search.totals[c] != 0:
            _subset_sums(table[c], major if c == major_class else sums)
            for subset in range(0 if c == major_class else len(gains)):
                minor[subset] += sums[subset] * unit
                terms[subset] += class_term(sums[subset] * unit, size, criterion)
    for subset in range(len(gains)):
        sums[subset] = branch_mass(major[subset] * unit, minor[subset], terms[subset], size, criterion)
    for subset in range(len(gains)):
        gains[subset] = gain_from(impurity, (sums[subset] + sums[np.uint64(len(gains) - 1 - subset)]) / size)


@kernel
def _of_all_subsets(search: Subsets, parent: Parent, floor: float, workspace: Array) -> Subset:
    n_levels, band = len(search.weights), TIE_BAND * parent.impurity
    gains, free = take(workspace, 1 << n_levels, np.float64)
    weights, free = take(free, len(gains), np.float64)
    rows, free = take(free, len(gains), np.float64)
    _subset_sums(search.weights, weights)
    if parent.criterion == SQUARED_ERROR:
        _subset_sums(search.sums, rows)
        for left in range(len(gains)):
            right = np.uint64(len(gains) - 1 - left)
            gains[left] = variance_gain(parent, weights[left], rows[left], weights[right], rows[right])
    else:
        _class_gains(search, parent, gains, free)
    _subset_sums(search.levels.rows, rows)
    for left in range(len(gains)):
        right = np.uint64(len(gains) - 1 - left)
        gains[left] = _admitted(
            gains[left], search.rule, parent, lesser(rows[left], rows[right]), lesser(weights[left], weights[right])
        )

    # The first level goes left. The missing one joins it only where that gains more.
    missing, peak = len(gains) >> 1 if search.levels.has_missing else 0, INADMISSIBLE
    for is_chosen in range(2):
        for known in range(1, len(gains) - missing, 2):
            subset = known + missing * (gains[known + missing] > gains[known] + band)
            if is_chosen and gains[subset] >= greater(greater(peak - band, floor), 0.0):
                for level in range(n_levels):
                    search.goes_left[level] = subset >> level & 1
                return Subset(gains[subset], peak, band, True)
            peak = greater(peak, gains[subset])
    return Subset(INADMISSIBLE, peak, band, True)


@step
def _nth_largest(totals: Array, n: int) -> int:
    """Of equal classes, the first counts as the larger."""
    previous = -1
    for _ in range(n + 1):
        ceiling, chosen = rounded(totals[previous]) if previous >= 0 else math.inf, -1
        for c in range(len(totals)):
            size = rounded(totals[c])
            if (size < ceiling or (size == ceiling and c > previous)) and (
                chosen < 0 or size > rounded(totals[chosen])
            ):
                chosen = c
        previous = chosen
    return previous


@step
def _score_levels(search: Subsets, parent: Parent, n: int, is_principal: bool, scores: Array, free: Array) -> None:
    """By their mean, their share of the `n`th largest class, or their place along the first principal component."""
    (starts, classes, amounts, _, _), weights, size = search.levels, search.weights, parent.size / parent.unit
    if parent.criterion == SQUARED_ERROR:
        for level in range(len(scores)):
            scores[level] = search.sums[level] / weights[level]
        return
    direction, free = take(free, len(search.totals), np.float64)
    chosen = -1 if is_principal else _nth_largest(search.totals, n)
    for c in range(len(direction)):
        direction[c] = math.cos(c) if is_principal else c == chosen
    for _ in range(_POWER_STEPS if is_principal else 1):
        mean = widest = 0.0
        for level in range(len(scores)):
            scores[level] = 0.0
            for i in range(starts[level], starts[level + 1]):
                scores[level] += amounts[i] / weights[level] * direction[classes[i]]
            mean += weights[level] / size * scores[level]
        for c in range(len(direction)):
            direction[c] = 0.0
        for level in range(len(scores) if is_principal else 0):
            for i in range(starts[level], starts[level + 1]):
                direction[classes[i]] += amounts[i] / size * (scores[level] - mean)
                widest = greater(widest, math.fabs(direction[classes[i]]))
        for c in range(len(direction) if widest else 0):
            direction[c] /= widest


@step
def _prefix_gains(search: Subsets, parent: Parent, free: Array) -> None:
    """By the one scan, over the levels' cells in their order."""
    (starts, classes, amounts, _, _), order, gains = search.levels, search.order, search.gains
    if parent.criterion == SQUARED_ERROR:
        weight = total = EMPTY_SUM
        for place in range(len(order)):
            weight, total = add(weight, search.weights[order[place]]), add(total, search.sums[order[place]])
            right, right_sum = add(search.totals[TOTAL_WEIGHT], -weight), add(residual_sum(search.totals), -total)
            gains[place] = variance_gain(parent, rounded(weight), rounded(total), rounded(right), rounded(right_sum))
        return
    labels, free = take(free, len(classes), np.uint32)
    moved, free = take(free, len(classes), np.float64)
    after, free = take(free, len(classes) + 1, np.float64)
    scratch, free = take_scratch(free, len(search.totals), search.totals)
    n_cells = 0
    for place in range(len(order)):
        for i in range(starts[order[place]], starts[order[place] + 1]):
            labels[n_cells], moved[n_cells], n_cells = classes[i], amounts[i], n_cells + 1
    for c in range(len(search.totals)):
        scratch.counts[c] = EMPTY_SUM
    sweep(parent, search.totals, labels, moved, Admitted(0, n_cells, 0.0), scratch, after)
    n_cells = 0
    for place in range(len(order)):
        n_cells += starts[order[place] + 1] - starts[order[place]]
        gains[place] = after[n_cells]


@kernel
def _try_order(search: Subsets, parent: Parent, n: int, is_principal: bool, workspace: Array) -> tuple[float, float]:
    """Fill `order` and `gains`. Returns the best gain, and the best one if there were no leaf limits."""
    order, gains, rows = search.order, search.gains, search.levels.rows
    _score_levels(search, parent, n, is_principal, gains, workspace)
    items, free = take(workspace, (len(order), 2), np.int64)
    spare, free = take(free, (spare_length(len(order)), 2), np.int64)
    n_right = 0
    for level in range(len(order)):
        items[level, KEY], items[level, ROW], n_right = order_key(gains[level]), level, n_right + rows[level]
    radix_sort(items, spare)
    for place in range(len(order)):
        order[place] = items[place, ROW]
    _prefix_gains(search, parent, workspace)
    n_left, weight, peak, unlimited = 0, EMPTY_SUM, INADMISSIBLE, 0.0
    for place in range(len(order)):
        n_left, n_right, weight = (
            n_left + rows[order[place]],
            n_right - rows[order[place]],
            add(weight, search.weights[order[place]]),
        )
        lighter, unlimited = (
            lesser(rounded(weight), parent.size / parent.unit - rounded(weight)),
            greater(unlimited, gains[place]),
        )
        gains[place] = _admitted(gains[place], search.rule, parent, lesser(n_left, n_right), lighter)
        peak = greater(peak, gains[place])
    return peak, unlimited


@kernel
def _choose_prefix(search: Subsets, bar: float) -> float:
    """Send the first prefix that reaches `bar` one way, and the first level left. Returns its gain."""
    order, goes_left, last = search.order, search.goes_left, 0
    while search.gains[last] < bar:
        last += 1
    for place in range(len(order)):
        goes_left[order[place]] = place <= last
    for level in range(len(order) - 1, -1, -1):
        goes_left[level] = goes_left[level] == goes_left[0]
    return search.gains[last]


@step
def search_subsets(search: Subsets, floor: float, tries_all: bool, workspace: Array) -> Subset:
    """Fill `goes_left`. From Python this runs as it stands, and so hears Ctrl-C between two orders.

    For squared error or two classes, the best subset is a prefix of the levels in order of their means (Breiman),
    unless a leaf limit excludes it. `tries_all` has few levels searched exhaustively even then.
    """
    parent, n_orders = _add_up(search)
    band, peak, unlimited = TIE_BAND * parent.impurity, INADMISSIBLE, 0.0
    if len(search.weights) < 2 or not parent.impurity:
        return Subset(INADMISSIBLE, peak, band, True)
    if len(search.weights) - search.levels.has_missing <= EXHAUSTIVE_LEVELS and (tries_all or n_orders > 1):
        return _of_all_subsets(search, parent, floor, workspace)
    for attempt in range(2 * n_orders):  # the second round stops at the first order that ties with the best
        n = attempt % n_orders
        best, best_unlimited = _try_order(search, parent, n, 0 < n == n_orders - 1, workspace)
        peak, unlimited = max(peak, best), max(unlimited, best_unlimited)
        bar = max(peak - band, floor, 0.0)
        if (attempt >= n_orders or n_orders == 1) and best >= bar:
            return Subset(_choose_prefix(search, bar), peak, band, n_orders == 1 and peak >= unlimited - band)
        if attempt + 1 >= n_orders and peak < bar:
            break
    return Subset(INADMISSIBLE, peak, band, True)


@kernel
def sum_sides(search: Subsets, sums: Array) -> int:
    """Add the cells to the zeroed `sums`, 2 x classes. Returns how many rows go left."""
    starts, classes, amounts, rows, _ = search.levels
    n_left = 0
    for level in range(len(rows)):
        side, n_left = sums[1 - search.goes_left[level]], n_left + rows[level] * search.goes_left[level]
        for i in range(starts[level], starts[level + 1]):
            side[classes[i]] = add(side[classes[i]], amounts[i])
    return n_left
