"""A measure for every pair of columns, a block at a time."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, islice
from typing import cast

import numpy as np

from ..._arrays.counting import Cells, count_pairs
from ..._arrays.panels import Panel, count_block, starts_of
from ..._columns.libraries import is_sparse
from ..._numba.decorators import Array
from ..._results.matrix import InformationMatrix
from ..._results.scores import score_table
from ..._sources.protocol import Given
from ...kernels.base.workspace import make_workspace
from ...kernels.pairs.block_scores import PAIR_MEASURES, pair_gains, place_measures, subtract_chance
from ...kernels.score.chance import Chance
from ..ranking.columns import features_of
from .coded import Coded, Count, levels_in
from .recipe import Recipe, code_table, feature_names
from .requests import add_blocks, merge_cells, with_chances
from .tables import CodedTable

_PANEL_LEVELS = 256  # a block of two such panels stays in the second-level cache
_LISTED_TILES = 1 << 12  # at a time; columns of many levels make one for each pair
_MAX_BYTES = 1 << 33


def _check_room(n_bytes: int, what: str) -> None:
    limit = _MAX_BYTES
    if sys.platform != "win32":
        limit = min(limit, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2)
    if n_bytes > limit:
        raise ValueError(
            f"{what} would take {n_bytes / 1e9:,.1f} GB of memory, which is past the limit of {limit / 1e9:.1f} GB; "
            "pass fewer columns, such as the best of rank_features, or use select_features, which builds no matrix"
        )


def _count_panels(i: int, j: int, table: CodedTable) -> Array:
    return count_block(cast(Panel, table.panels[i]), table.panels[j], table.weighing)


def _score_block(left: tuple[Array, Array, Array], right: tuple[Array, Array], total: float, block: Array) -> Array:
    gains = np.empty((len(left[1]), len(right[1])))
    pair_gains(block, left, right, total, gains, make_workspace(block.shape[1], 0))
    return gains


def _count_columns(first: int, second: int, table: CodedTable) -> Cells:
    return count_pairs(table.column(first), table.column(second), table.weights)


def _score_cells(cells: Cells) -> Array:
    return np.array([[score_table(cells).information_gain]])


def _tiles(coded: Coded) -> Iterator[tuple[Array, Array, Count]]:
    """Left and right columns that cover each pair once, and the request for their gains."""
    panels = [group for group in coded.groups if not coded.is_wide(group[0])]
    sides = [
        (
            starts_of(coded.n_levels[group]),
            coded.entropies[group],
            coded.margins.weights[levels_in(coded.starts, group)],
        )
        for group in panels
    ]
    for i, j in combinations_with_replacement(range(len(panels)), 2):
        score = partial(_score_block, sides[i], sides[j][:2], coded.total)
        yield panels[i], panels[j], Count(partial(_count_panels, i, j), add_blocks, score)
    singles = np.concatenate(coded.groups)[:, None]
    for j in range(sum(map(len, panels)), len(singles)):
        right = singles[j]
        for left in [*singles[:j], right]:
            yield left, right, Count(partial(_count_columns, right[0], left[0]), merge_cells, _score_cells)


def _adjust(coded: Coded, matrix: Array) -> None:
    """Either column of a pair may be the one that is shuffled. That matters under relative weights: take the mean."""

    def adjust_row(place: int, chance: Chance) -> None:
        subtract_chance(coded.margins.rows[None], coded.starts, coded.entropies[place], chance, matrix[place])

    with_chances(coded, range(len(matrix)), adjust_row)
    for i in range(len(matrix)):
        matrix[i, :i] = matrix[:i, i] = (matrix[i, :i] + matrix[:i, i]) / 2


def measure_pairs(given: Given, measure: str, recipe: Recipe) -> InformationMatrix:
    features = features_of(given, recipe.categorical)
    n = len(names := feature_names(given, features))
    _check_room(8 * n * n, f"a matrix of {n:,} x {n:,} pairs")
    if is_sparse(given.x):
        _check_room(n * given.x.shape[0], f"the codes of {given.x.shape[0]:,} x {n:,} values")
    coded = code_table(given, features, recipe, lambda _: _PANEL_LEVELS, is_dense=True)
    matrix, tiles, code = np.empty((n, n)), _tiles(coded), PAIR_MEASURES.index(measure)

    def keep(i: int, gains: Array) -> None:
        left, right, _ = some[i]
        place_measures(gains, left, right, left is right, coded.entropies, code, matrix)
        advance((gains.size + len(left)) // 2 if left is right else gains.size)

    with coded.progress_bar(n * (n + 1) // 2, "pair") as advance:
        while some := list(islice(tiles, _LISTED_TILES)):
            coded.serve([request for _, _, request in some], keep)
    if recipe.is_adjusted:
        _adjust(coded, matrix)
    return InformationMatrix(list(names), matrix, measure)
