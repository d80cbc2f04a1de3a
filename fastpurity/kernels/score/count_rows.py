"""The impurity of each row of counts or probabilities, read as they are.

As in `criteria`, the major class is set against the sum of the others, so that a nearly pure row is exact relative to
itself. A row that has a negative count, or whose total is not of an ordinary size, gets NaN.
"""

import math

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, stack_array, window
from ..._numba.lanes import GATHERED, gather_column, loosely_added
from ..base.sums import EMPTY_SUM, add, rounded
from ..count.counters import read_ahead
from .criteria import ENTROPY, GINI, branch_mass, class_term, log2_reduced, reduce_ratio, share

SHORT_ROW = 32  # classes; longer rows fill vectors of their own

_LANES = 128  # short rows at a time
_LANE_CELLS = _LANES * SHORT_ROW
_BLOCK = 512  # counts of a long row, which are few enough to add up without compensation
_MAJOR = 0.75  # of a long row's weight; well above a half, which two classes could pass by rounding
_SIZES = 2.0**-200, 2.0**200  # between which nothing overflows or vanishes


@step
def _checked(count: float) -> float:
    return np.float64(count) if count >= 0 else math.nan


@step
def is_ordinary(size: float) -> bool:
    return (_SIZES[0] < size) & (size < _SIZES[1])


@step
def _per_row(mass: float, size: float) -> float:
    return mass / size if is_ordinary(size) else math.nan


@step
def _begin_share(own: float, others: float, size: float, criterion: int) -> tuple[float, float]:
    """A logarithm is one long chain of steps. The processor overlaps far more of them in two loops than in one."""
    return (share(own, others, GINI), 0.0) if criterion == GINI else reduce_ratio(size, own, others)


@step
def _end_share(own: float, first: float, second: float, criterion: int) -> float:
    return first if criterion == GINI else own * log2_reduced(first, second)


@step
def _score_lanes(cells: Array, upcoming: Array, criterion: int, out: Array) -> None:
    """The `upcoming` rows are fetched meanwhile."""
    n_classes = upcoming.shape[1]
    majors, minors = stack_array(_LANES, np.float64), stack_array(_LANES, np.float64)
    firsts, seconds = stack_array(_LANES, np.float64), stack_array(_LANES, np.float64)
    masses = stack_array(_LANES, np.float64)
    for i in range(_LANES):
        majors[i], minors[i], masses[i] = _checked(cells[i]), 0.0, 0.0
    for c in range(1, n_classes):
        for i in range(_LANES):
            own = _checked(cells[np.uint64(c * _LANES + i)])
            majors[i], minors[i] = greater(own, majors[i]), minors[i] + lesser(majors[i], own)
    for c in range(n_classes):
        owns = window(cells, c * _LANES, _LANE_CELLS)
        read_ahead(upcoming, c * _LANES, _LANES)
        for i in range(_LANES):
            own, size = np.float64(owns[i]), majors[i] + minors[i]
            firsts[i], seconds[i] = _begin_share(own, minors[i] + (majors[i] - own), size, criterion)
        for i in range(_LANES):
            masses[i] += _end_share(np.float64(owns[i]), firsts[i], seconds[i], criterion)
    for i in range(len(out)):
        out[i] = _per_row(masses[i], majors[i] + minors[i])


@kernel
def score_short_rows(counts: Array, criterion: int, out: Array) -> None:
    """Up to SHORT_ROW classes, with any strides. Each lane of a vector takes a row."""
    cells, n_classes = stack_array(_LANE_CELLS, counts), counts.shape[1]
    for start in range(0, len(out), _LANES):
        some = window(out, start, start + _LANES)
        for lane in range(0, _LANES, GATHERED):
            for c in range(n_classes):
                lanes = window(cells, c * _LANES + lane, _LANE_CELLS)
                if lane + GATHERED <= len(some):
                    gather_column(counts, start + lane, c, lanes)
                    continue
                for i in range(GATHERED):
                    lanes[i] = 0
                for i in range(len(some) - lane):
                    lanes[i] = counts[start + lane + i, c]
        if criterion == GINI:
            _score_lanes(cells, counts[start + _LANES :], GINI, some)
        else:
            _score_lanes(cells, counts[start + _LANES :], ENTROPY, some)


@step
def _score_long_row(row: Array, criterion: int) -> float:
    owns, firsts = stack_array(_BLOCK, np.float64), stack_array(_BLOCK, np.float64)
    seconds = stack_array(_BLOCK, np.float64)
    total = terms = minors = masses = EMPTY_SUM
    for start in range(0, len(row), _BLOCK):
        block, size, squares = window(row, start, start + _BLOCK), 0.0, 0.0
        for c in range(len(block)):
            own = _checked(block[c])
            size, squares = loosely_added(size, own), loosely_added(squares, class_term(own, 0.0, GINI))
        total, terms = add(total, size), add(terms, squares)
    size = rounded(total)
    if criterion == GINI and 2 * rounded(terms) < size * size:  # far from pure, so one pass is exact enough
        return _per_row(branch_mass(0.0, size, rounded(terms), size, GINI), size)
    for start in range(0, len(row), _BLOCK):
        block, minor, mass = window(row, start, start + _BLOCK), 0.0, 0.0
        read_ahead(row, len(row) + start, len(block))
        for c in range(len(block)):
            owns[c] = 0.0 if block[c] > _MAJOR * size else np.float64(block[c])
            minor = loosely_added(minor, owns[c])
        for c in range(len(block)):
            firsts[c], seconds[c] = _begin_share(owns[c], size - owns[c], size, criterion)
        for c in range(len(block)):
            mass = loosely_added(mass, _end_share(owns[c], firsts[c], seconds[c], criterion))
        minors, masses = add(minors, minor), add(masses, mass)
    minor = rounded(minors)
    return _per_row(rounded(masses) + (share(size - minor, minor, criterion) if 2 * minor < size else 0.0), size)


@kernel
def score_long_rows(counts: Array, criterion: int, out: Array) -> None:
    """`counts` holds the rows end to end."""
    width = len(counts) // len(out)
    for i in range(len(out)):
        row = window(counts, i * width, (i + 1) * width)
        out[i] = _score_long_row(row, GINI) if criterion == GINI else _score_long_row(row, ENTROPY)
