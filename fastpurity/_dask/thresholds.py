"""One ordered column's search, as the client follows it from pass to pass."""

from dataclasses import dataclass, field

import numpy as np

from .._arrays import Array
from .._columns.ordered import EXACT_INTEGERS, Ordered
from .._search.buckets import mark, without_empty
from .._search.found import Found, Rows, cut_among, new_node, threshold_split
from .._sorting import sort_together
from ..kernels.bounds import EDGE, OPEN, SKIP
from ..kernels.buckets import BucketMap, subdivide
from ..kernels.nodes import Histogram, Node, Rule


@dataclass
class Search:
    position: int
    column: Ordered  # without rows
    bucket_map: BucketMap
    node: Node
    marks: Array = field(init=False)

    @classmethod
    def start(cls, position: int, column: Ordered, bucket_map: BucketMap, counted: Histogram, rule: Rule) -> "Search":
        return cls(position, column, bucket_map, new_node(without_empty(counted)[0], rule))

    @property
    def open_sizes(self) -> Array:
        return self.node.histogram.sizes * (self.marks == OPEN)

    def _no_rows(self) -> Rows:
        is_weighted = self.node.totals.dtype.kind == "c"
        return Rows(self.column.values[:0], np.empty(0, np.uint32), np.empty(0) if is_weighted else None)

    def prune(self, floor: float) -> float:
        """Mark what could reach `floor`. Returns the best gain that the buckets' edges already show."""
        self.marks = mark(self.node, floor)[0]
        return cut_among(self.node, np.minimum(self.marks, EDGE), self._no_rows(), floor)[0].best_gain

    def finer_ranges(self, n_ranges: int) -> tuple[Array, Array]:
        """The fullest open buckets, and about `n_ranges` ranges of values that cover them."""
        sizes = self.open_sizes
        chosen = np.sort(np.argsort(-sizes)[: min(np.count_nonzero(sizes), max(n_ranges // 8, 1))])
        extremes = self.node.histogram.extremes[chosen]
        ranges = np.empty((len(chosen), max(n_ranges // len(chosen), 2), 2), extremes.dtype)
        subdivide(extremes, ranges)
        return chosen, ranges.reshape(-1, 2)

    def refine(self, replaced: Array, finer: Histogram) -> None:
        old, new = self.node.histogram, without_empty(finer)[0]
        counts, extremes = np.hstack([new.counts, old.counts]), np.vstack([new.extremes, old.extremes])
        sizes = np.append(new.sizes, old.sizes)
        kept = np.delete(np.arange(len(sizes) - 1), [len(new.sizes) - 1, *(replaced + len(new.sizes))])
        order = np.append(kept[extremes[kept, 0].argsort()], len(sizes) - 1)
        self.node = new_node(Histogram(counts.take(order, 1), sizes[order], extremes[order]), self.node.rule)

    def groups(self, max_rows: int) -> list[Array]:
        """The marks, divided so that each group's open buckets hold about `max_rows` rows at most."""
        group_of = (self.open_sizes.cumsum() - self.open_sizes) // max_rows
        return [self.marks * (group_of == group) for group in np.unique(group_of[self.marks != SKIP])]

    def best(self, marks: Array, classes: Array, floor: float, rows: Rows | None = None) -> Found | None:
        """`rows` are those of the buckets that `marks` opens, in any order."""
        choice, children = cut_among(self.node, marks, Rows(*sort_together(*(rows or self._no_rows()))), floor)
        _, sizes, extremes = self.node.histogram
        if (
            extremes.dtype.kind in "iu"
            and -EXACT_INTEGERS <= int(extremes[0, 0]) <= int(extremes[-2, 1]) <= EXACT_INTEGERS
        ):
            choice = choice._replace(threshold=(choice.below + choice.above) / 2)
        return threshold_split(choice, children, self.column, classes, int(sizes.sum()))
