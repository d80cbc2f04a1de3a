"""The impurity of windows along a column, and of the neighbourhoods of an image's pixels."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._arrays.layout import contiguous
from .._arrays.numbering import number_keys
from .._arrays.threads import interruptible, over_slices, run
from .._arrays.tiles import Tile, tile_size, tiles
from .._columns.grids import refuse_probability_slices
from .._columns.kinds import Column, Labels
from .._columns.labels import as_labels, count_missing
from .._columns.numpy import read_vector
from .._columns.refusals import check_rows, fractions_of, missing_labels_error, refuse_probabilities
from .._numba.decorators import Array
from ..kernels.count.counters import BYTE_CODES
from ..kernels.count.few import offset_keys
from ..kernels.count.windows import (
    Terms,
    score_apart,
    score_every_window,
    score_neighbourhoods,
    score_rolling,
    tabulate_terms,
)
from ..kernels.score.criteria import ENTROPY

MAX_WINDOW = (1 << 31) - 1  # labels, whose square must fit an int64
_ONE_TABLE = 1 << 17  # labels, up to which terms have 40 bits of fraction, and so are within 1e-12


class Codes(NamedTuple):
    values: Array
    n_codes: int  # the absent one among them
    absent: int
    has_absent: bool


def window_codes(keys: Array, absent_key: int | None) -> Codes:
    """A private copy of the keys as small codes. Unlike `number_keys`, this may leave gaps, and so need not count."""
    low, n_codes = offset_keys(contiguous(keys), codes := np.empty(len(keys), np.uint8))
    if n_codes <= BYTE_CODES:
        found = [] if absent_key is None or not low <= absent_key < low + n_codes else [absent_key - low]
    else:
        codes, present = number_keys(keys)
        n_codes, found = len(present), [] if absent_key is None else np.flatnonzero(present == absent_key).tolist()
    return Codes(codes, n_codes, found[0], True) if found else Codes(codes, n_codes + 1, n_codes, False)


def terms_for(size: int, criterion: int) -> list[Terms]:
    """A long window leaves too few bits for its terms' fractions, and is scored again on what they lost."""
    if size > MAX_WINDOW:
        raise ValueError(f"a window of {size:,} labels is past the limit of {MAX_WINDOW:,}")
    tables = []
    for is_remainder in (False, True) if criterion == ENTROPY and size > _ONE_TABLE else (False,):
        terms, rises = np.empty(size + 1, np.int64), np.empty(size, np.int64)
        tables.append((terms, rises, tabulate_terms(criterion, is_remainder, terms, rises), criterion))
    return tables


def _add_up(score: Callable[[Array, Terms, Array], None], n_codes: int, tables: list[Terms], out: Array) -> Array:
    score(np.zeros(n_codes, np.uint32), tables[0], out)
    for table in tables[1:]:
        out += _add_up(score, n_codes, [table], np.empty_like(out))
    return out


def score_windows(codes: Codes, stride: int, tables: list[Terms], out: Array) -> Array:
    """Exchanging a label costs about as much as counting four."""
    if stride == 1 and not codes.has_absent:
        return _add_up(partial(score_every_window, codes.values), codes.n_codes, tables, out)
    score = score_rolling if 4 * stride < len(tables[0][1]) or stride == 1 else score_apart
    return _add_up(partial(score, codes.values, stride, codes.absent), codes.n_codes, tables, out)


def _checked_labels(column: Column, missing: str, name: str, is_counted: Array | None = None) -> Labels:
    check_rows(name, len(column))
    refuse_probabilities(fractions_of(column))
    labels = as_labels(column)
    if missing == "raise" and (n_missing := count_missing(labels, is_counted)):
        raise missing_labels_error(name, n_missing)
    return labels


def impurity_of_windows(column: Column, size: int, stride: int, criterion: int, bits: float, missing: str) -> Array:
    labels = _checked_labels(column, missing, "labels")
    out = np.empty(max((len(labels) - size) // stride + 1, 0))
    if not len(out):
        return out
    terms, absent_key = terms_for(size, criterion), labels.missing if missing == "drop" else None
    stride = min(stride, len(labels))

    def fill(tile: Tile) -> None:
        first, some = tile[0].start * stride, out[tile]
        keys = labels.keys[first : first + (len(some) - 1) * stride + size]
        score_windows(window_codes(keys, absent_key), stride, terms, some)
        if bits != 1:
            some /= bits

    # Each tile counts its first window afresh, so it must be several windows long.
    stretches = tiles(out.shape, max(max(tile_size(len(labels)) // 2, 2 * size) // stride, 1))
    interruptible(partial(run, fill, stretches), size)
    return out


def _run_ends(footprint: Array, axis: int) -> Array:
    """Along an axis, 1 where a run of the footprint starts, and -1 just past its end."""
    return np.diff(footprint.astype(np.int8), axis=axis, prepend=0, append=0)


def impurity_of_neighbourhoods(
    image: Array, footprint: Array, mask: Array | None, criterion: int, missing: str
) -> Array:
    """`footprint` and `mask` are boolean. The footprint's centre is at half its shape, rounded down."""
    size = int(np.count_nonzero(footprint))
    refuse_probability_slices(image, [(axis,) for axis in range(image.ndim)])
    column = read_vector(image.reshape(-1), "image")
    labels = _checked_labels(column, missing, "image", None if mask is None else mask.reshape(-1))
    codes = window_codes(labels.keys, labels.missing if missing == "drop" else None)

    # Slide along the axis that takes the fewest updates for each pixel, and lay that one out last.
    along = min(
        reversed(range(image.ndim)),
        key=lambda axis: np.count_nonzero(_run_ends(footprint, axis)) + 2 * size / image.shape[axis],
    )
    order = [*range(along), *range(along + 1, image.ndim), along]
    pixels: Array = codes.values.reshape(image.shape).transpose(order)
    footprint = footprint.transpose(order)
    ends = _run_ends(footprint, -1)
    padded = np.empty(np.add(pixels.shape, ends.shape) - 1, np.uint32)
    over_slices(lambda rows: padded[rows].fill(codes.absent), len(padded), padded.size // 8)
    within = tuple(slice(side // 2, side // 2 + n) for side, n in zip(footprint.shape, pixels.shape, strict=True))
    inner, counted = padded[within], None if mask is None else mask.transpose(order)
    over_slices(
        lambda rows: np.copyto(inner[rows], pixels[rows], where=True if counted is None else counted[rows]),
        len(inner),
        inner.size // 8,
    )

    def places(chosen: Array) -> Array:
        return np.ravel_multi_index(chosen.nonzero(), padded.shape)

    inside, leaving, entering = (places(chosen).astype(np.uint64) for chosen in (footprint, ends > 0, ends < 0))
    starts, terms = places(np.ones((*pixels.shape[:-1], 1), bool)), terms_for(size, criterion)
    flat, out = padded.reshape(-1), np.empty((len(starts), pixels.shape[-1]))

    def fill(tile: Tile) -> None:
        lines = starts[tile[0]] + (tile[-1].start if len(tile) > 1 else 0)
        score = partial(score_neighbourhoods, flat, lines, (inside, leaving, entering), codes.absent)
        _add_up(score, codes.n_codes, terms, out[tile].reshape(-1))

    # A tile has enough work to pay for its first window and for its table of counts.
    n_updates = max(tile_size(out.size * len(leaving)), 4 * size, codes.n_codes // 8)
    run(fill, tiles(out.shape, max(n_updates // len(leaving), 1)))
    return np.ascontiguousarray(out.reshape(pixels.shape).transpose(np.argsort(order)))
