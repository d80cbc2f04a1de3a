"""A small table of PyTorch's labels in one read. Only this module imports PyTorch and Triton, and only on use."""

import torch
import triton
import triton.language as tl

from ..._arrays.dense import Span

BLOCK = 2048  # labels in one histogram
BLOCKS = 32  # that a program adds up before it touches the table, so that atomic additions are rare
_MIN_BINS = 32  # a warp's width, which `tl.histogram` needs


@triton.jit(do_not_specialize=["x_low", "n_levels", "y_low", "n_classes"])
def count_blocks(  # type: ignore[no-untyped-def]
    x,
    y,
    counts,
    n_rows,
    x_low,
    n_levels,
    y_low,
    n_classes,
    BINS: tl.constexpr,
    BLOCK: tl.constexpr,
    BLOCKS: tl.constexpr,
):
    """Add each row to its cell, unless it lies outside the table. `x` may be `None`."""
    total, skipped = tl.zeros([BINS], tl.int32), tl.zeros([BLOCK], tl.int32)
    first = tl.program_id(0).to(tl.int64) * (BLOCK * BLOCKS)
    for block in range(BLOCKS):
        rows = first + block * BLOCK + tl.arange(0, BLOCK)
        is_row = rows < n_rows
        cells, is_inside = _locate(y + rows, is_row, y_low, n_classes)
        if x is not None:
            levels, is_level = _locate(x + rows, is_row, x_low, n_levels)
            cells, is_inside = levels * n_classes + cells, is_inside & is_level
        total += tl.histogram(tl.where(is_inside, cells, 0), BINS)
        skipped += tl.where(is_inside, 0, 1)
    bins = tl.arange(0, BINS)
    total -= tl.where(bins == 0, tl.sum(skipped), 0)
    tl.atomic_add(counts + bins, total.to(tl.int64), mask=total > 0)


@triton.jit
def _locate(addresses, is_row, low, size):  # type: ignore[no-untyped-def]
    """The keys' offsets from `low`, and which are under `size`. Narrow keys never take 64-bit arithmetic."""
    keys = tl.load(addresses, mask=is_row, other=0)
    if keys.dtype.primitive_bitwidth < 64:
        offsets = (keys.to(tl.int32) - low.to(tl.int32)).to(tl.uint32)
    else:
        offsets = (keys - low).to(tl.uint64)
    return offsets.to(tl.int32), is_row & (offsets < size.to(offsets.dtype))


def count_cells(columns: list[torch.Tensor], spans: list[Span]) -> torch.Tensor:
    """The flat table of one column or two. Rows outside the spans are left out."""
    x, y = [None, *(column.contiguous() for column in columns)][-2:]
    levels, classes = [Span(0, 1), *spans][-2:]
    n_cells, n_rows = levels.size * classes.size, len(columns[0])
    n_bins = max(triton.next_power_of_2(n_cells), _MIN_BINS)
    counts = torch.zeros(n_bins, dtype=torch.int64, device=columns[0].device)
    with torch.cuda.device_of(counts):  # Triton launches on the current one
        count_blocks[(triton.cdiv(n_rows, BLOCK * BLOCKS),)](
            x, y, counts, n_rows, *levels, *classes, n_bins, BLOCK, BLOCKS
        )
    return counts[:n_cells]
