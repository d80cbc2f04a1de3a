"""The measures of each column of a sparse matrix, in time proportional to its stored values.

Each class's implicit zeros make one entry. The classes with no stored value at all lie wholly at zero, so they share
one more entry, a `Lump`, which changes no information gain.
"""

from typing import NamedTuple

import numpy as np

from ..._numba.decorators import Array, kernel, step
from ..._numba.intrinsics import greater, lesser, signed, take, window
from ..._numba.keys import HIGHEST_KEY, order_key
from ..base.checks import checked_row
from ..base.sums import EMPTY_SUM, SUM, add, rounded
from ..base.values import midpoint
from ..score.cell_scores import Scores, score_cells
from ..score.chance import Chance
from ..score.criteria import ENTROPY, GINI, TINY, class_term
from ..sort.radix import KEY, ROW, radix_sort, spare_length
from .binning import Binning, mark_by_mdl, mark_if_uncut
from .mdl import NO_LUMP, Lump
from .measures import write_measures
from .prefix_tree import Entries

ROWS, WEIGHT, SQUARES, ENTROPY_TERM, GINI_TERM = range(5)  # what is summed for each class
N_SUMS = 5


class SparseColumns(NamedTuple):
    """In CSC form."""

    stored: Array
    rows: Array
    starts: Array
    is_categorical: Array


class SparseTarget(NamedTuple):
    labels: Array
    amounts: Array  # rows x (ROWS, WEIGHT, SQUARES)
    class_sums: Array  # classes x N_SUMS
    totals: Array  # over all classes


class SparseScores(NamedTuple):
    """An element for each column, except that the cuts between its levels stand where its stored values do."""

    measures: Array
    n_levels: Array
    n_missing: Array
    n_cuts: Array
    cuts: Array


class _Column(NamedTuple):
    """Sorted entries, the missing last, with classes numbered from 0 in this column."""

    values: Array
    labels: Array
    amounts: Array  # (ROWS, WEIGHT, SQUARES) x entries
    n_known: int
    n_classes: int
    lump: Lump
    lump_squares: float  # its classes' squared weights, minus the square of their sum


@kernel
def sum_classes(target: SparseTarget) -> None:
    """Fill the zeroed sums."""
    labels, amounts, class_sums, totals = target
    for row in range(len(labels)):
        for kind in (ROWS, WEIGHT, SQUARES):
            class_sums[labels[row], kind] = add(class_sums[labels[row], kind], amounts[row, kind])
            totals[kind] = add(totals[kind], amounts[row, kind])
    for c in range(len(class_sums)):
        for kind, criterion in ((ENTROPY_TERM, ENTROPY), (GINI_TERM, GINI)):
            class_sums[c, kind] = class_term(rounded(class_sums[c, WEIGHT]), rounded(totals[WEIGHT]), criterion)
            totals[kind] = add(totals[kind], class_sums[c, kind])


@step
def _sum_zeros(rows: Array, target: SparseTarget, code_of: Array, labels: Array, free: Array) -> tuple[Array, Array]:
    """Number the stored rows' classes into `labels`. Returns what each has at zero, and last what all others have."""
    present, free = take(free, len(rows), np.int64)
    n_present = 0
    for i in range(len(rows)):
        label = target.labels[checked_row(rows, i, len(target.labels))]
        if code_of[label] < 0:
            code_of[label], present[n_present] = n_present, label
            n_present += 1
        labels[i] = code_of[label]
    zeros, free = take(free, (n_present + 1, N_SUMS), SUM)
    rest = zeros[n_present]
    for kind in range(N_SUMS):
        rest[kind] = target.totals[kind]
    for c in range(n_present):
        own, sums, code_of[present[c]] = zeros[c], target.class_sums[present[c]], -1
        for kind in range(N_SUMS):
            own[kind], rest[kind] = sums[kind], add(rest[kind], -sums[kind])
    for i in range(len(rows)):
        own, amounts = zeros[labels[i]], target.amounts[checked_row(rows, i, len(target.labels))]
        for kind in range(len(amounts)):
            own[kind] = add(own[kind], -amounts[kind])
    return zeros, free


@step
def _take_column(
    free: Array, stored: Array, rows: Array, target: SparseTarget, code_of: Array
) -> tuple[_Column, Array]:
    room = len(rows) + lesser(len(rows), len(code_of)) + 1
    values, free = take(free, room, np.float64)
    labels, free = take(free, room, np.uint32)
    amounts, kept = take(free, (target.amounts.shape[1], room), np.float64)
    stored_labels, free = take(kept, len(rows), np.uint32)
    items, free = take(free, (len(rows), 2), np.int64)
    spare, free = take(free, (spare_length(len(rows)), 2), np.int64)
    n_negative = n_missing = 0
    for i in range(len(rows)):
        value = stored[i]
        items[i, KEY], items[i, ROW] = order_key(value) if value == value else HIGHEST_KEY, i
        n_negative, n_missing = n_negative + (value < 0), n_missing + (value != value)
    radix_sort(items, spare)

    zeros, free = _sum_zeros(rows, target, code_of, stored_labels, free)
    at = n_negative
    for c in range(len(zeros)):
        if rounded(zeros[c, ROWS]) > 0:
            values[at], labels[at] = 0.0, c
            for kind in range(len(amounts)):
                amounts[kind, at] = greater(rounded(zeros[c, kind]), TINY)
            at += 1
    for i in range(len(rows)):
        place, source = i if i < n_negative else i + at - n_negative, items[i, ROW]
        values[place], labels[place] = stored[source], stored_labels[source]
        for kind in range(len(amounts)):
            amounts[kind, place] = target.amounts[checked_row(rows, source, len(target.labels)), kind]

    lump, lump_squares, lumped = NO_LUMP, 0.0, zeros[len(zeros) - 1]
    n_lumped = len(code_of) - (len(zeros) - 1)
    if n_lumped > 1:
        weight, total = rounded(lumped[WEIGHT]), rounded(target.totals[WEIGHT])
        lump = Lump(at - 1, n_lumped, greater(rounded(lumped[ENTROPY_TERM]) - class_term(weight, total, ENTROPY), 0.0))
        lump_squares = rounded(lumped[GINI_TERM]) - class_term(weight, total, GINI)
    n_entries = len(rows) + at - n_negative
    values, labels = window(values, 0, n_entries), window(labels, 0, n_entries)
    return _Column(values, labels, amounts, n_entries - n_missing, len(zeros), lump, lump_squares), kept


@step
def _mark_bins(
    column: _Column, is_categorical: bool, binning: Binning, code_of: Array, is_cut: Array, free: Array
) -> None:
    """Set `is_cut` at each entry that starts a level, but for the first."""
    values, n_known = column.values, column.n_known
    is_step, free = take(free, n_known, np.bool_)
    labels, free = take(free, n_known, np.uint32)
    for i in range(n_known):
        is_step[i], labels[i] = i > 0 and values[i - 1] < values[i], column.labels[i]
    for i in range(len(values)):
        is_cut[i] = is_step[i] & is_categorical if i < n_known else 0 < i == n_known
    entries = Entries(is_step, labels, column.amounts[WEIGHT], column.amounts[SQUARES])
    if binning.uses_mdl and not is_categorical:
        mark_by_mdl(entries, column.lump, column.n_classes, code_of, is_cut, free)
    mark_if_uncut(entries, 1 if is_categorical else binning.n_equal, is_cut, free)


@step
def _measure_bins(column: _Column, is_cut: Array, total: float, chance: Chance, out: Array, free: Array) -> int:
    labels, amounts, lump = column.labels, column.amounts, column.lump
    levels, free = take(free, len(labels), np.int64)
    classes, free = take(free, len(labels), np.int64)
    counts, free = take(free, len(labels), np.float64)
    level_rows, free = take(free, len(labels), np.float64)
    level_sizes, free = take(free, len(labels), SUM)
    class_sizes, free = take(free, column.n_classes, SUM)
    for c in range(column.n_classes):
        class_sizes[c] = EMPTY_SUM
    n_cells = n_levels = start = lump_level = 0
    for stop in range(1, len(labels) + 1):
        if stop < len(labels) and not is_cut[stop]:
            continue
        level_rows[n_levels], level_sizes[n_levels] = 0.0, EMPTY_SUM
        lump_level = n_levels if start <= lump.position else lump_level
        for i in range(start, stop):
            class_sizes[labels[i]] = add(class_sizes[labels[i]], amounts[WEIGHT, i])
            level_rows[n_levels] += amounts[ROWS, i]
        for i in range(start, stop):
            if class_sizes[labels[i]] != 0:
                levels[n_cells], classes[n_cells], counts[n_cells] = (
                    n_levels,
                    labels[i],
                    rounded(class_sizes[labels[i]]),
                )
                class_sizes[labels[i]] = EMPTY_SUM
                n_cells += 1
        n_levels, start = n_levels + 1, stop
    scores = score_cells(levels, classes, window(counts, 0, n_cells), window(level_sizes, 0, n_levels), class_sizes)

    within_lump = lump.mass / total
    gini_gain = scores.gini_gain + column.lump_squares / total * (1 / rounded(level_sizes[lump_level]) - 1 / total)
    scores = Scores(
        scores.class_entropy + within_lump, scores.level_entropy, scores.conditional_entropy + within_lump,
        scores.information_gain, greater(gini_gain, 0.0) if scores.information_gain else 0.0,
    )  # fmt: skip
    return write_measures(scores, window(level_rows, 0, n_levels), chance, out)


@kernel
def measure_sparse_columns(
    columns: SparseColumns, target: SparseTarget, binning: Binning, chance: Chance, out: SparseScores, first: int,
    last: int, workspace: Array,
) -> None:  # fmt: skip
    """Score the columns `first` to `last`."""
    code_of, workspace = take(workspace, len(target.class_sums), np.int64)
    for c in range(len(code_of)):
        code_of[c] = -1
    for j in range(first, last):
        start, stop = columns.starts[j], columns.starts[j + 1]
        stored, rows = window(columns.stored, start, stop), window(columns.rows, start, stop)
        column, free = _take_column(workspace, stored, rows, target, code_of)
        is_cut, free = take(free, len(column.values), np.bool_)
        _mark_bins(column, columns.is_categorical[j], binning, code_of, is_cut, free)
        out.n_levels[j] = _measure_bins(column, is_cut, rounded(target.totals[WEIGHT]), chance, out.measures[j], free)
        out.n_missing[j] = out.n_cuts[j] = 0
        for i in range(column.n_known, len(column.values)):
            out.n_missing[j] += signed(column.amounts[ROWS, i])
        for i in range(column.n_known):
            if is_cut[i]:
                out.cuts[start + out.n_cuts[j]] = midpoint(column.values[i - 1], column.values[i])
                out.n_cuts[j] += 1
