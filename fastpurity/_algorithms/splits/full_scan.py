"""The full scan of a column: every threshold's gain, in blocks on all cores."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..._arrays.sorting import count_known, sort_together
from ..._arrays.threads import cut, run
from ..._arrays.tuning import BATCH_ROWS, CALL_ROWS
from ..._columns.kinds import Column
from ..._columns.ordered import as_ordered
from ..._columns.selection import Feature
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.split import Split
from ..._sources.protocol import Rows
from ...kernels.base.sums import add_into, rounded_sums
from ...kernels.base.values import Value, count_steps
from ...kernels.base.workspace import make_workspace
from ...kernels.score.criteria import TIE_BAND
from ...kernels.split.nodes import Histogram, Node
from ...kernels.split.refine import Boundary
from ...kernels.split.scan import Candidates, scan_rows
from .contest import Goal, threshold_contender
from .histograms import new_node

MIN_BLOCK_ROWS = 1 << 14  # fewer do not repay a block's start
_MAX_BLOCKS = 256
_THREADED_COUNT = 1 << 20  # counting fewer is over before a thread wakes


class Scan(NamedTuple):
    """The candidates of sorted `rows`. Those that a leaf limit excludes have a negative gain."""

    thresholds: Array
    gains: Array
    n_left: Array
    missing_left: Array
    rows: Rows
    node: Node
    starts: list[int]  # of each block's candidates
    peaks: list[float]  # the best gain in each block

    def _n_known_left(self, chosen: int | slice) -> Value:
        n_missing = len(self.rows.values) - self.node.n_known
        return self.n_left[chosen] - self.missing_left[chosen] * n_missing if n_missing else self.n_left[chosen]

    def neighbours(self, chosen: int | slice = slice(None)) -> tuple[Value, Value]:
        """The values just below and just above the chosen candidates."""
        n_rows = self._n_known_left(chosen)
        return self.rows.values[n_rows - 1], self.rows.values[np.minimum(n_rows, self.node.n_known - 1)]

    def best(self, floor: float) -> tuple[Boundary, Array] | None:
        """The first candidate that is tied with the best and reaches `floor`, and its children's counts."""
        peak = max(self.peaks)
        floor = max(floor, peak - TIE_BAND * self.node.parent.impurity, 0.0)
        if not self.node.parent.impurity or peak < floor:
            return None
        block = next(index for index, gain in enumerate(self.peaks) if gain >= floor)
        i = self.starts[block] + int((self.gains[self.starts[block] : self.starts[block + 1]] >= floor).argmax())

        edge, missing_left = self._n_known_left(i), bool(self.missing_left[i])
        sides = slice(edge), slice(edge, self.node.n_known)
        children = np.array([self.rows.at(side).sums(len(self.node.totals)) for side in sides])
        if self.node.n_known < len(self.rows.values):
            add_into(children[0 if missing_left else 1], self.node.histogram.counts[:, -1].copy())
        gain, n_left = float(self.gains[i]), int(self.n_left[i])
        threshold = self.thresholds[i] if self.thresholds.dtype.kind == "M" else self.thresholds[i].item()
        return Boundary(
            gain, peak, TIE_BAND * self.node.parent.impurity, threshold, *self.neighbours(i), n_left, missing_left
        ), rounded_sums(children)


def scan_column(rows: Rows, n_classes: int, goal: Goal) -> Scan | None:
    """`None` if every value is missing."""
    values, labels, weights = rows = Rows(*sort_together(*rows))
    n_known = count_known(values)
    if not n_known:
        return None
    n_blocks = min(2 * -(-n_known // (2 * BATCH_ROWS)), n_known // max(MIN_BLOCK_ROWS, 16 * n_classes), _MAX_BLOCKS)
    blocks = [*cut(n_known, max(n_blocks, n_known // CALL_ROWS)), slice(n_known, len(values))]

    def count(block: slice) -> tuple[Array, int]:
        if block.start == len(values):
            return np.zeros(n_classes, rows.sum_type), 0
        counts = rows.at(block).sums(n_classes)
        if block.start == n_known:
            return counts, 1
        return counts, count_steps(values[max(block.start - 1, 0) : block.stop])[0]

    counts, n_candidates = zip(*(run(count, blocks) if n_known > _THREADED_COUNT else map(count, blocks)), strict=True)
    sizes = np.array([block.stop - block.start for block in blocks])
    extremes = values[np.array([(block.start, block.stop - 1) for block in blocks[:-1]] + [(0, 0)])]
    node = new_node(Histogram(np.array(counts).T.copy(), sizes, extremes), goal)
    before = [np.zeros(n_classes, rows.sum_type)]
    for block_counts in counts[: -1 if n_known < len(values) else -2]:
        before.append(before[-1].copy())
        add_into(before[-1], block_counts)

    starts = [0, *accumulate(n_candidates)]
    dtypes = np.float64 if values.dtype.kind == "f" else values.dtype, np.float64, np.int64, bool
    thresholds, gains, n_left, missing_left = outputs = [np.empty(starts[-1], dtype) for dtype in dtypes]

    def scan(index: int) -> float:
        if starts[index] == starts[index + 1]:
            return -1.0
        out = Candidates(*[array[starts[index] : starts[index + 1]] for array in outputs])
        block = blocks[index] if index + 1 < len(blocks) else slice(n_known, n_known + 1)
        scan_rows(
            node, values, labels, weights, block.start, block.stop, before[index], out, make_workspace(0, n_classes)
        )
        return float(out.gains.max())

    peaks = run(scan, range(len(blocks))) if n_blocks > 1 else [scan(0), scan(1)]
    return Scan(thresholds, gains, n_left, missing_left, rows, node, starts, peaks)


def scan_feature(goal: Goal, target: Target, feature: Feature, column: Column) -> tuple[Candidates, Split | None]:
    """Every admissible threshold, among the user's values, and the best split."""
    ordered = as_ordered(column, target.keep, feature.title)
    scan = scan_column(Rows(ordered.values, target.codes, target.weights), len(target.classes), goal)
    if scan is None:
        return Candidates(np.empty(0), np.empty(0), np.empty(0, np.int64), np.empty(0, bool)), None
    best = scan.best(0.0)
    contender = best and threshold_contender(*best, ordered, target.classes, len(target.codes))
    sides = scan.neighbours() if ordered.decode else (None, None)
    candidates = Candidates(ordered.thresholds(scan.thresholds, *sides), scan.gains, scan.n_left, scan.missing_left)
    if goal.leaf_rows != 1 or goal.leaf_fraction:
        admissible = scan.gains >= 0
        candidates = Candidates(*(array[admissible] for array in candidates))
    return candidates, contender and contender.split
