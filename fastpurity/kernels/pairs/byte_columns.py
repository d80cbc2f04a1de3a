"""Columns of small whole numbers, which are binned from their histograms and need no sorting."""

import numpy as np
from numba import types

from ..._numba.decorators import Array, Body, by_type, kernel, step
from ..._numba.intrinsics import (
    address_of,
    array_at,
    distance,
    greater,
    is_outside,
    lesser,
    signed,
    stack_array,
    take,
    window,
)
from ..count.choice import count_cells
from ..count.counters import BYTE_CODES, extent, read_ahead
from ..rank.binning import mark_by_mdl, mark_if_uncut
from ..rank.mdl import NO_LUMP
from ..rank.prefix_tree import Entries

_BYTE_BLOCK = 1024  # values between two looks at whether to give up


@kernel
def copy_small(values: Array, out: Array) -> bool:
    """Write numbers of any type as int8. Returns whether all are whole and fit, and stops soon if not."""
    for start in range(0, len(values), _BYTE_BLOCK):
        read_ahead(values, start, _BYTE_BLOCK)
        block, small, strays = window(values, start, start + _BYTE_BLOCK), window(out, start, len(out)), False
        for i in range(len(block)):
            small[i], is_exact = _as_byte(block[i])
            strays |= not is_exact
        if strays:
            return False
    return True


@by_type
def _as_byte(value: types.Type) -> Body:
    def from_float(value: float) -> tuple[np.int8, bool]:
        byte = np.int32(lesser(greater(value, -128), 127))  # converting any other float is undefined
        return np.int8(byte), own_type(byte) == value

    own_type = value
    if isinstance(value, types.Float):
        return from_float
    low = -128 if value.signed else 0
    return lambda value: (np.int8(value), not is_outside(low, 128 - low, value))


@step
def _take_entries(free: Array, counts: Array) -> tuple[Entries, Array, Array]:
    """An entry for each cell of a classes x values table that is not zero, and the value of each."""
    is_step, free = take(free, counts.size, np.bool_)
    labels, free = take(free, counts.size, np.uint32)
    weights, free = take(free, counts.size, np.float64)
    values, free = take(free, counts.size, np.int64)
    n = 0
    for value in range(counts.shape[1]):
        for c in range(counts.shape[0]):
            if counts[c, value]:
                is_step[n], labels[n], weights[n], values[n] = (
                    n > 0 and values[n - 1] < value,
                    c,
                    counts[c, value],
                    value,
                )
                n += 1
    return Entries(window(is_step, 0, n), window(labels, 0, n), weights, weights), values, free


@step
def _recode_bytes(column: Array, low: int, code_of: Array, is_shift: bool) -> None:
    if not is_shift:
        for row in range(len(column)):
            column[row] = code_of[distance(low, column[row])]
    elif low:
        for row in range(len(column)):
            column[row] -= low


@kernel
def bin_bytes(
    table: Array, columns: Array, n_rows: int, labels: Array | None, n_classes: int, n_equal: int, n_levels: Array,
    workspace: Array,
) -> None:  # fmt: skip
    """Replace the int8 values in some rows of `table` with their bins' numbers. MDL runs if there are `labels`."""
    class_codes, workspace = take(workspace, n_classes, np.int64)
    code_of = stack_array(BYTE_CODES, np.uint8)
    for c in range(n_classes):
        class_codes[c] = -1
    for j in columns:
        column = window(table[j], 0, n_rows)
        low, high = extent(column)
        n_values = high - low + 1
        counts, free = take(workspace, n_classes * n_values, np.int64)
        for cell in range(len(counts)):
            counts[cell] = 0
        count_cells(labels, column, (0, n_classes, signed(low), n_values), None, counts)

        entries, values, free = _take_entries(free, array_at(address_of(counts), (n_classes, n_values), counts))
        is_cut, free = take(free, len(entries.is_step), np.bool_)
        for i in range(len(is_cut)):
            is_cut[i] = False
        if labels is not None:
            mark_by_mdl(entries, NO_LUMP, n_classes, class_codes, is_cut, free)
        mark_if_uncut(entries, n_equal, is_cut, free)

        code = 0
        for i in range(len(is_cut)):
            code += is_cut[i]
            code_of[values[i]] = code
        _recode_bytes(column, low, code_of, code + 1 == n_values)
        n_levels[j] = code + 1
