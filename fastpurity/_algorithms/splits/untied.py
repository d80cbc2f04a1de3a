"""The passes of the bucket search that `kernels.split.untied` describes. They need the rows in memory."""

import math
import operator
from functools import partial, reduce

import numpy as np

from ..._arrays.bucketing import fit_map
from ..._columns.ordered import Ordered
from ..._numba.decorators import Array
from ..._sources.protocol import Part, Pass, Plan, rows_changed_error
from ...kernels.base.workspace import make_workspace
from ...kernels.sort.bucket_map import BucketMap
from ...kernels.split.untied import GROUP, choose_buckets, count_in_buckets, search_open
from .contest import Contender, Goal, threshold_contender
from .parts import GATHERED_ROWS, join_rows, rows_in_buckets


def _count(bucket_map: BucketMap, part: Part) -> Array:
    counts = np.empty((len(part.classes), bucket_map.missing // GROUP + 2, GROUP), np.uint32)
    count_in_buckets(part.rows.values, part.rows.labels, bucket_map, counts)
    return counts


def _room(n_rows: int, n_buckets: int, classes: Array) -> Array:
    return make_workspace(n_rows // 4 + n_buckets * (2 + len(classes) // 16), len(classes))


def search_untied(
    goal: Goal, column: Ordered, classes: Array, sample: Array, n_buckets: int, n_rows: int
) -> Plan[list[Contender | None]]:
    """A list of the result, or an empty one if too many rows would have to be gathered."""
    bucket_map, rule = fit_map(sample, n_buckets)._replace(mode=math.nan), goal.rule(n_rows, n_rows)
    (counts,) = yield [Pass(partial(_count, bucket_map), partial(reduce, operator.iadd))]
    is_open = np.zeros(counts.shape[1] * GROUP, np.uint8)
    n_open = choose_buckets(counts, column.values, rule, goal.floor, is_open, _room(0, len(is_open), classes))
    if not 0 < n_open <= min(GATHERED_ROWS, n_rows // 2):
        return [] if n_open else [None]
    ((values, labels, _),) = yield [Pass(partial(rows_in_buckets, bucket_map, is_open, n_open), join_rows)]
    if len(values) != n_open:
        raise rows_changed_error()
    n_finer = (int(np.count_nonzero(is_open)) + 1) * (1 + GROUP)
    children, workspace = (np.empty((2, len(classes)), np.int64), _room(n_open, n_finer + len(is_open), classes))
    boundary = search_open(counts, is_open, bucket_map, values, labels, rule, goal.floor, children, workspace)
    return [threshold_contender(boundary, children, column, classes, n_rows)]
