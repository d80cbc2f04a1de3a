"""The choice of counter inside a kernel. `_arrays.dense` chooses for long columns, and compiles only its choice."""

from numba import types

from ..._numba.bit_tiles import has_vector_popcount
from ..._numba.decorators import Array, Body, by_type
from .counters import BIT_CELLS, FEW_CELLS, Grid, count_bitwise, count_each, count_few, count_some
from .weighers import FEW_WEIGHED, weigh_few, weigh_some


@by_type
def count_cells(x: types.Type, y: types.Type, grid: types.Type, weights: types.Type, counts: types.Type) -> Body:
    """Whichever counter suits the table, the weights and the processor."""
    count_small, most_cells = (count_bitwise, BIT_CELLS) if has_vector_popcount() else (count_few, FEW_CELLS)

    def count(x: Array | None, y: Array, grid: Grid, weights: None, counts: Array) -> int:
        return count_small(x, y, grid, counts) if len(counts) <= most_cells else count_some(x, y, grid, counts)

    def weigh(x: Array | None, y: Array, grid: Grid, weights: Array, counts: Array) -> int:
        if len(counts) <= FEW_WEIGHED:
            return weigh_few(x, y, grid, weights, counts)
        return weigh_some(x, y, grid, weights, counts)

    if weights == types.none:
        return count
    if isinstance(weights.dtype, types.Float):
        return weigh
    return lambda x, y, grid, weights, counts: count_each(x, y, grid, weights, counts)
