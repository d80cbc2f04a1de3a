"""The full scan of a column: every threshold's gain, in blocks on all cores."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, new_sums, part, settled
from .._dense import sums_by
from .._sorting import count_known, sort_together
from .._threads import cut, run
from ..kernels.criteria import TIE_BAND
from ..kernels.nodes import Histogram, Node, Rule
from ..kernels.refine import Choice
from ..kernels.scan import scan_rows
from ..kernels.sums import add_into
from ..kernels.values import count_steps
from .found import Rows, new_node, new_scratch

MIN_BLOCK_ROWS = 1 << 14
_BLOCK_ROWS = 1 << 17
_MAX_BLOCKS = 256
_THREAD_ROWS = 1 << 20  # counting fewer is over before a thread wakes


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

    def _n_known_left(self, chosen: Any) -> Any:
        n_missing = len(self.rows.values) - self.node.n_known
        return self.n_left[chosen] - self.missing_left[chosen] * n_missing if n_missing else self.n_left[chosen]

    def neighbours(self, chosen: Any = slice(None)) -> tuple[Any, Any]:
        """The values just below and just above the chosen candidates."""
        n_rows = self._n_known_left(chosen)
        return self.rows.values[n_rows - 1], self.rows.values[np.minimum(n_rows, self.node.n_known - 1)]

    def best(self, floor: float) -> tuple[Choice, Array] | None:
        """The first candidate that is tied with the best and reaches `floor`, and its children's counts."""
        peak = max(self.peaks)
        floor = max(floor, peak - TIE_BAND * self.node.parent.impurity, 0.0)
        if not self.node.parent.impurity or peak < floor:
            return None
        block = next(index for index, gain in enumerate(self.peaks) if gain >= floor)
        i = self.starts[block] + int((self.gains[self.starts[block] : self.starts[block + 1]] >= floor).argmax())

        (_, labels, weights), edge, missing_left = self.rows, self._n_known_left(i), bool(self.missing_left[i])
        sides = slice(edge), slice(edge, self.node.n_known)
        children = np.array([sums_by(labels[side], part(weights, side), len(self.node.totals)) for side in sides])
        add_into(children[0 if missing_left else 1], self.node.histogram.counts[:, -1].copy())
        gain, n_left = float(self.gains[i]), int(self.n_left[i])
        threshold = self.thresholds[i] if self.thresholds.dtype.kind == "M" else self.thresholds[i].item()
        return Choice(gain, peak, threshold, *self.neighbours(i), n_left, missing_left), settled(children)


def scan_column(rows: Rows, n_classes: int, rule: Rule) -> Scan | None:
    """`None` if every value is missing."""
    values, labels, weights = rows = Rows(*sort_together(*rows))
    n_known = count_known(values)
    if not n_known:
        return None
    n_blocks = min(2 * -(-n_known // (2 * _BLOCK_ROWS)), n_known // max(MIN_BLOCK_ROWS, 16 * n_classes), _MAX_BLOCKS)
    blocks = [*cut(n_known, n_blocks), slice(n_known, len(values))]

    def count(block: slice) -> tuple[Array, int]:
        counts = sums_by(labels[block], part(weights, block), n_classes)
        if block.start == n_known:
            return counts, int(block.stop > n_known)
        return counts, count_steps(values[max(block.start - 1, 0) : block.stop])[0]

    counts, n_candidates = zip(*(run(count, blocks) if n_known > _THREAD_ROWS else map(count, blocks)), strict=True)
    sizes = np.array([block.stop - block.start for block in blocks])
    extremes = values[np.array([(block.start, block.stop - 1) for block in blocks[:-1]] + [(0, 0)])]
    node = new_node(Histogram(np.array(counts).T.copy(), sizes, extremes), rule)
    before = [new_sums(n_classes, weights)]
    for block_counts in counts[:-1]:
        before.append(before[-1].copy())
        add_into(before[-1], block_counts)

    starts = [0, *accumulate(n_candidates)]
    dtypes = np.float64 if values.dtype.kind == "f" else values.dtype, np.float64, np.int64, bool
    thresholds, gains, n_left, missing_left = outputs = [np.empty(starts[-1], dtype) for dtype in dtypes]

    def scan(index: int) -> float:
        if starts[index] == starts[index + 1]:
            return -1.0
        out = tuple([array[starts[index] : starts[index + 1]] for array in outputs])
        block = blocks[index] if index + 1 < len(blocks) else slice(n_known, n_known + 1)
        scan_rows(node, values, labels, weights, block.start, block.stop, new_scratch(before[index]), out)
        return float(out[1].max())

    peaks = run(scan, range(len(blocks))) if n_blocks > 1 else [scan(0), scan(1)]
    return Scan(thresholds, gains, n_left, missing_left, rows, node, starts, peaks)
