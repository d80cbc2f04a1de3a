"""Sorting, binning and coding a column in one call, where several calls would be most of the cost."""

import numpy as np

from ..._numba.decorators import Array, kernel
from ..._numba.intrinsics import greater, take
from ..._numba.keys import HIGHEST_KEY, order_key
from ..rank.binning import mark_by_mdl, mark_if_uncut
from ..rank.mdl import NO_LUMP
from ..rank.prefix_tree import Entries
from ..sort.radix import KEY, ROW, radix_sort, spare_length


@kernel
def bin_short_column(
    values: Array, labels: Array | None, n_classes: int, n_equal: int, codes: Array, workspace: Array
) -> int:
    """Write the floats' bins, the missing last, and return their number. MDL runs if there are `labels`."""
    items, free = take(workspace, (len(values), 2), np.int64)
    spare, _ = take(free, (spare_length(len(values)), 2), np.int64)
    n_known = 0
    for row in range(len(values)):
        value = values[row]
        items[row, KEY], items[row, ROW] = order_key(value) if value == value else HIGHEST_KEY, row
        n_known += value == value
    radix_sort(items, spare)

    is_step, free = take(free, n_known, np.bool_)
    is_cut, free = take(free, len(values), np.bool_)
    sorted_labels, free = take(free, n_known, np.uint8)
    for i in range(len(values)):
        is_cut[i] = False
    for i in range(n_known):
        is_step[i] = items[greater(i - 1, 0), KEY] < items[i, KEY]
    entries = Entries(is_step, sorted_labels, None, None)
    if labels is not None:
        class_codes, free = take(free, n_classes, np.int64)
        for c in range(n_classes):
            class_codes[c] = -1
        for i in range(n_known):
            sorted_labels[i] = labels[np.uint64(items[i, ROW])]
        mark_by_mdl(entries, NO_LUMP, n_classes, class_codes, is_cut, free)
    mark_if_uncut(entries, n_equal, is_cut, free)

    code = 0
    for i in range(len(values)):
        code += is_cut[i] | (0 < i == n_known)
        codes[np.uint64(items[i, ROW])] = code
    return code + 1
