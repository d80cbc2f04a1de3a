"""The gain of every subset of a few levels."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import take, window
from ..score.criteria import Parent, branch_mass, class_term, gain_from


@kernel
def subset_sums(amounts: Array, sums: Array) -> None:
    """`sums[s]` is the sum of the amounts whose bits are set in `s`."""
    sums[0] = 0.0
    for bit in range(len(amounts)):
        without, including = window(sums, 0, 1 << bit), window(sums, 1 << bit, 2 << bit)
        for subset in range(len(without)):
            including[subset] = without[subset] + amounts[bit]


@kernel
def subset_gains(table: Array, parent: Parent, gains: Array, free: Array) -> None:
    """The gain of sending each subset of levels left. `table` is classes x levels."""
    criterion, major_class, unit, size, impurity = parent
    major, free = take(free, len(gains), np.float64)
    minor, free = take(free, len(gains), np.float64)
    terms, free = take(free, len(gains), np.float64)
    sums, free = take(free, len(gains), np.float64)
    for subset in range(len(gains)):
        major[subset] = minor[subset] = terms[subset] = 0.0
    for c in range(len(table)):
        subset_sums(table[c], major if c == major_class else sums)
        if c != major_class:
            for subset in range(len(gains)):
                minor[subset] += sums[subset] * unit
                terms[subset] += class_term(sums[subset] * unit, size, criterion)
    for subset in range(len(gains)):
        sums[subset] = branch_mass(major[subset] * unit, minor[subset], terms[subset], size, criterion)
    for subset in range(len(gains)):
        gains[subset] = gain_from(impurity, (sums[subset] + sums[np.uint64(len(gains) - 1 - subset)]) / size)
