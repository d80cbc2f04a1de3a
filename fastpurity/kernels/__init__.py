"""Numba kernels for tree learners, callable from Python and from `@njit` code.

They take plain arrays, release the GIL, start no threads and allocate nothing. Class labels are codes from 0 to
`n_classes - 1`, as `fastpurity.encode` gives them.
"""

from .base.checks import check_inputs
from .base.workspace import make_workspace, workspace_size
from .count.public_counters import build_histogram, count_classes, entropy_from_counts, gini_from_counts
from .node.draws import draw_columns
from .node.public_node import best_split_node
from .node.table import RankedTable, prepare_table
from .score.criteria import ENTROPY, GINI, SQUARED_ERROR, TIE_BAND
from .sort.row_lists import mark_left, partition, sort_rows
from .split.cut import NO_CUT, Cut
from .split.public_histogram import best_split_histogram
from .split.public_splitters import best_split_sorted, best_split_unsorted, scan_sorted
from .split.public_subsets import best_split_subset

__all__ = [
    "ENTROPY",
    "GINI",
    "NO_CUT",
    "SQUARED_ERROR",
    "TIE_BAND",
    "Cut",
    "RankedTable",
    "best_split_histogram",
    "best_split_node",
    "best_split_sorted",
    "best_split_subset",
    "best_split_unsorted",
    "build_histogram",
    "check_inputs",
    "count_classes",
    "draw_columns",
    "entropy_from_counts",
    "gini_from_counts",
    "make_workspace",
    "mark_left",
    "partition",
    "prepare_table",
    "scan_sorted",
    "sort_rows",
    "workspace_size",
]
