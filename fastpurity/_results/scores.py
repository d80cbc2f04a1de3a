"""The gains of a table that has been counted."""

import numpy as np

from .._arrays.counting import Cells, as_offsets
from .._columns.weights import checked_amounts
from .._numba.decorators import Array
from ..kernels.base.rows import OptionalArray
from ..kernels.base.sums import SUM
from ..kernels.score.cell_scores import Scores, score_cells, score_pairs, scoring_words


def new_margins(cells: Cells) -> tuple[Array, Array]:
    return np.zeros(len(cells.level_keys), SUM), np.zeros(len(cells.class_keys), SUM)


def _score(cells: Cells, counts: Array) -> Scores:
    return score_cells(cells.levels, cells.classes, counts, *new_margins(cells))


def score_table(cells: Cells, discounted_key: int | None = None) -> Scores:
    """`discounted_key` is the level of missing values under C4.5's rule: it takes no part in the gains."""
    counts: OptionalArray = cells.counts
    counts = checked_amounts(counts, "counts").values if counts.dtype.kind == "f" else counts.astype(np.float64)
    scores = _score(cells, counts)
    if discounted_key is None or (known := cells.level_keys[cells.levels] != discounted_key).all():
        return scores
    gain = gini_gain = 0.0
    if known.any():
        on_known, share = _score(cells.where(known), counts[known]), float(counts[known].sum() / counts.sum())
        gain, gini_gain = on_known.information_gain * share, on_known.gini_gain * share
    return Scores(scores.class_entropy, scores.level_entropy, max(scores.class_entropy - gain, 0.0), gain, gini_gain)


def score_few_rows(x: Array, y: Array, weights: Array | None) -> Scores | None:
    """`score_table(count_pairs(...))` in fewer calls, if the rows are few and their keys near. Some row has weight."""
    if (offsets := as_offsets(x, y)) is None:
        return None
    x_offsets, y_offsets, shape, _, _ = offsets
    return score_pairs(x_offsets, y_offsets, shape, weights, np.empty(scoring_words(shape[0] * shape[1])))
