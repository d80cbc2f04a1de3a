"""The full scan of a column: every threshold's gain, in blocks on all cores."""

from typing import NamedTuple

import numpy as np

from .._arrays import Array, new_sums, part
from .._dense import sums_by
from .._sorting import count_known, sort_together
from .._threads import cut, run
from ..kernels.bounds import EDGE, OPEN
from ..kernels.criteria import TIE_BAND
from ..kernels.nodes import Histogram, Node, Rule
from ..kernels.refine import Choice
from ..kernels.scan import scan_rows
from ..kernels.sums import add_into
from ..kernels.values import count_steps
from .found import Rows, cut_among, new_node, new_scratch

_BLOCK_ROWS = 1 << 16
_MAX_BLOCKS = 256


class Scan(NamedTuple):
    """The candidates of sorted `rows`. Those that a leaf limit excludes have a negative gain."""

    thresholds: Array
    gains: Array
    n_left: Array
    missing_left: Array
    rows: Rows
    node: Node
    blocks: list[slice]  # of rows; the last holds the missing ones
    peaks: list[float]  # the best gain in each block

    def neighbours(self) -> tuple[Array, Array]:
        """The values just below and just above each candidate."""
        n_known_left = self.n_left - self.missing_left * (len(self.rows.values) - self.node.n_known)
        return self.rows.values[n_known_left - 1], self.rows.values[np.minimum(n_known_left, self.node.n_known - 1)]

    def best(self, floor: float) -> tuple[Choice, Array] | None:
        """Rescans the first block that reaches the band of ties, so that the tie rule stands in one place."""
        floor = max(floor, max(self.peaks) - TIE_BAND * self.node.parent.impurity, 0.0)
        if not self.node.parent.impurity or max(self.peaks) < floor:
            return None
        first = next(index for index, peak in enumerate(self.peaks) if peak >= floor)
        marks = np.zeros(len(self.blocks), np.uint8)
        marks[first] = OPEN if first + 1 < len(marks) else EDGE
        rows = Rows(*(part(array, self.blocks[first]) for array in self.rows))
        choice, children = cut_among(self.node, marks, rows, floor)
        return choice._replace(best_gain=max(self.peaks)), children


def scan_column(rows: Rows, n_classes: int, rule: Rule) -> Scan | None:
    """`None` if every value is missing."""
    values, labels, weights = rows = Rows(*sort_together(*rows))
    n_known = count_known(values)
    if not n_known:
        return None
    n_blocks = min(n_known // max(_BLOCK_ROWS, 16 * n_classes), _MAX_BLOCKS)
    blocks = [*cut(n_known, n_blocks), slice(n_known, len(values))]

    def count(block: slice) -> tuple[Array, int]:
        counts = sums_by(labels[block], part(weights, block), n_classes)
        if block.start == n_known:
            return counts, int(block.stop > n_known)
        return counts, count_steps(values[max(block.start - 1, 0) : block.stop])[0]

    counts, n_candidates = zip(*(run(count, blocks) if n_blocks > 1 else map(count, blocks)), strict=True)
    sizes = np.array([block.stop - block.start for block in blocks])
    extremes = values[np.array([(block.start, block.stop - 1) for block in blocks[:-1]] + [(0, 0)])]
    node = new_node(Histogram(np.stack(counts, axis=1), sizes, extremes), rule)
    before = [new_sums(n_classes, weights)]
    for block_counts in counts[:-1]:
        before.append(before[-1].copy())
        add_into(before[-1], block_counts)

    starts = np.cumsum([0, *n_candidates])
    dtypes = np.float64 if values.dtype.kind == "f" else values.dtype, np.float64, np.int64, bool
    thresholds, gains, n_left, missing_left = outputs = [np.empty(starts[-1], dtype) for dtype in dtypes]

    def scan(index: int) -> float:
        out = tuple(array[starts[index] : starts[index + 1]] for array in outputs)
        if not len(out[0]):
            return -1.0
        block = blocks[index] if index + 1 < len(blocks) else slice(n_known, n_known + 1)
        scan_rows(node, values, labels, weights, block.start, block.stop, new_scratch(before[index]), out)
        return float(out[1].max())

    peaks = run(scan, range(len(blocks))) if n_blocks > 1 else [scan(0), scan(1)]
    return Scan(thresholds, gains, n_left, missing_left, rows, node, blocks, peaks)
