"""Choosing columns one by one. Each choice sets one column against all others, so no matrix is built."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, cast

import numpy as np

from ..._arrays.counting import Cells, count_pairs
from ..._arrays.panels import Panel, count_block, lone_panel, starts_of
from ..._columns.options import check_choice
from ..._numba.decorators import Array
from ..._results.chosen import Selection
from ..._results.scores import score_table
from ..._sources.protocol import Given, Summary
from ...kernels.base.sums import rounded_sums
from ...kernels.base.workspace import make_workspace
from ...kernels.pairs.block_scores import joint_gains, subtract_chance
from ...kernels.score.chance import Chance
from ...kernels.score.criteria import TIE_BAND
from ..ranking.bins import read_count
from ..ranking.columns import features_of
from .coded import Coded, Count
from .recipe import Recipe, code_table, feature_names
from .requests import add_blocks, merge_cells, with_chances
from .tables import LABELS, CodedTable

_PARTNER_LEVELS = 2048  # with more, most cells of a block would be empty
_N_PANELS, _FEWEST_LEVELS, _MOST_LEVELS = 4, 512, 2048  # enough panels to share between threads, each worth its calls


class _Term(NamedTuple):
    """I(x, beside; about), for each column x."""

    about: int
    beside: int | None
    n_classes: int
    n_beside: int
    entropy: float
    total: float
    counts_rows: bool  # too, since chance needs them and the weights do not tell


class _Prepared(NamedTuple):
    table: CodedTable
    classes: Array
    beside: Array | None
    panel: Panel | None  # of the two together, if they have few enough levels


def _prepare(term: _Term, has_panel: bool, table: CodedTable) -> _Prepared:
    classes, beside, panel = table.column(term.about), None if term.beside is None else table.column(term.beside), None
    if has_panel:
        both = classes if beside is None else beside * np.uint16(term.n_classes) + classes
        panel = lone_panel(both, term.n_beside * term.n_classes, table.weights)
    return _Prepared(table, classes, beside, panel)


def _count_panel(term: _Term, i: int, prepared: _Prepared) -> list[Array]:
    table, panel = prepared.table, cast(Panel, prepared.panel)
    return [count_block(panel, table.panels[i], each) for each in [table.weighing] + [None] * term.counts_rows]


def _score_panel(term: _Term, starts: Array, counted: list[Array]) -> tuple[Array, Array, Array]:
    """The gains, and what `subtract_chance` needs."""
    gains, workspace = np.empty(len(starts) - 1), make_workspace(starts[-1], 0)
    joint_gains(counted[0], term.n_classes, starts, term.entropy, term.total, gains, workspace)
    level_rows = rounded_sums(counted[-1]).reshape(term.n_beside, term.n_classes, -1).sum(1, np.float64)
    return gains, level_rows, starts


def _count_column(term: _Term, place: int, prepared: _Prepared) -> list[Cells]:
    table, classes, beside, _ = prepared
    keys = table.column(place) if beside is None else table.column(place) * np.int64(term.n_beside) + beside
    return [count_pairs(keys, classes, each) for each in [table.weights] + [None] * term.counts_rows]


def _score_column(counted: list[Cells]) -> tuple[Array, Array, Array]:
    level_rows = np.bincount(counted[-1].levels, counted[-1].counts)
    return np.array([score_table(counted[0]).information_gain]), level_rows[None], np.array([0, len(level_rows)])


def _merge_each(merge: Callable[[list[Summary]], Summary], parts: list[list[Summary]]) -> list[Summary]:
    return [merge(list(own)) for own in zip(*parts, strict=True)]


def _gains(coded: Coded, about: int, beside: int | None, chance: Chance | None) -> Array:
    n_classes, n_beside = int(coded.n_levels[about]), 1 if beside is None else int(coded.n_levels[beside])
    counts_rows = chance is not None and coded.are_relative
    term = _Term(about, beside, n_classes, n_beside, coded.entropies[about], coded.total, counts_rows)
    has_panel = n_classes * n_beside <= _PARTNER_LEVELS and not any(
        place is not None and place != LABELS and coded.is_wide(place) for place in (about, beside)
    )
    gains, places, requests = np.empty(len(coded.n_levels) - 1), list[Array | int](), list[Count]()
    for i, group in enumerate(coded.groups):
        if has_panel and not coded.is_wide(group[0]):
            score = partial(_score_panel, term, starts_of(coded.n_levels[group]))
            places.append(group)
            requests.append(Count(partial(_count_panel, term, i), partial(_merge_each, add_blocks), score))
        else:
            merge = partial(_merge_each, merge_cells)
            places += list(group[:, None])
            requests += [Count(partial(_count_column, term, place), merge, _score_column) for place in group.tolist()]

    def keep(i: int, scored: tuple[Array, Array, Array]) -> None:
        own, level_rows, starts = scored[0].copy(), *scored[1:]
        if chance is not None:
            subtract_chance(level_rows, starts, term.entropy, chance, own)
        gains[places[i]] = own

    coded.serve(requests, keep, partial(_prepare, term, has_panel))
    return gains


def _choices(coded: Coded, method: str, is_adjusted: bool) -> Iterator[tuple[int, float]]:
    """Each column in its turn, with the score that it was chosen for."""

    def chance_about(place: int) -> Chance | None:
        found: list[Chance] = []
        with_chances(coded, [place] * is_adjusted, lambda _, chance: found.append(chance))
        return found[0] if found else None

    of_labels, n_levels = chance_about(LABELS), coded.n_levels[:LABELS]
    scores = relevance = _gains(coded, LABELS, None, of_labels)
    is_left, summed = np.ones(len(scores), bool), np.zeros(len(scores))
    # Constants and identifiers have terms of exactly 0, which would beat a useful column that is somewhat redundant.
    may_inform = (n_levels > 1) & (n_levels < coded.n_rows) if is_adjusted else is_left
    for n_chosen in range(1, len(scores) + 1):
        candidates = np.where(is_left & may_inform if (is_left & may_inform).any() else is_left, scores, -np.inf)
        chosen = int((candidates >= candidates.max() - TIE_BAND * n_chosen * coded.entropies[LABELS]).argmax())
        yield chosen, float(scores[chosen])
        is_left[chosen] = False
        if method == "jmi":
            scores = summed = summed + _gains(coded, LABELS, chosen, of_labels)
        else:
            summed = summed + _gains(coded, chosen, None, chance_about(chosen))
            scores = relevance - summed / n_chosen


def _panel_levels(n_levels: int) -> int:
    return min(max(-(-n_levels // _N_PANELS), _FEWEST_LEVELS), _MOST_LEVELS)


def choose_columns(given: Given, k: int, method: str, recipe: Recipe) -> tuple[list[int], Selection]:
    """Their places among the features, and the same as users see it."""
    check_choice("method", method, ("jmi", "mrmr"))
    features, k = features_of(given, recipe.categorical), read_count("k", k)
    if k > len(names := feature_names(given, features)):
        raise ValueError(f"k is {k:,}, but the table has only {len(names):,} feature columns")
    coded, places, scores = code_table(given, features, recipe, _panel_levels, is_dense=False), [], []
    with coded.progress_bar(k, "choice") as advance:
        for place, score in islice(_choices(coded, method, recipe.is_adjusted), k):
            places.append(place)
            scores.append(score)
            advance(1)
    return places, Selection([names[place] for place in places], np.array(scores), method)
