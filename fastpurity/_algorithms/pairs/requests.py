"""What both the matrix and the selection ask of a coded table."""

import functools
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..._arrays.counting import Cells, count_pairs
from ..._arrays.numbering import number_keys
from ..._arrays.threads import run
from ..._columns.target import Target
from ..._numba.decorators import Array
from ..._results.contingency import Contingency
from ...kernels.score.chance import Chance
from ..ranking.shuffling import exact_chance, merge_groups, weight_groups, weighted_chance
from .coded import Coded, Count
from .tables import CodedTable


def add_blocks(parts: list[Array]) -> Array:
    return functools.reduce(np.add, parts)


def merge_cells(parts: list[Cells]) -> Cells:
    """Of a table that is too large for a block."""
    keyed = ((part.level_keys[part.levels], part.class_keys[part.classes], part.counts) for part in parts)
    return count_pairs(*map(np.concatenate, zip(*keyed, strict=True)))


def _weight_groups_of(place: int, table: CodedTable) -> list[Contingency]:
    return weight_groups(Target(*number_keys(table.column(place)), table.weights))


def with_chances(coded: Coded, places: Sequence[int], use: Callable[[int, Chance], object]) -> None:
    """Call `use(place, chance)`, from any thread, for each column as the classes to shuffle others against."""
    if coded.are_relative:
        requests = [Count(partial(_weight_groups_of, place), merge_groups, list) for place in places]
        coded.serve(requests, lambda i, groups: use(places[i], weighted_chance(groups)))
    else:
        run(lambda place: use(place, exact_chance(coded.rows_of(place).astype(np.int64))), places)
