"""Counting columns of labels, and scoring what was counted. Nothing is decoded here."""

from typing import Any

import numpy as np

from ._arrays import Array, settled
from ._columns.kinds import Labels
from ._columns.labels import as_labels, count_missing, missing_labels_error, refuse_continuous
from ._columns.read import check_rows, read_column
from ._columns.target import no_rows_error
from ._columns.weights import Weights, checked_amounts, read_weights
from ._counting import Cells, count_keys, count_pairs, nonzero
from ._dense import count_dense
from .kernels.tables import Scores, score_cells


def _unwanted(keys: Array, labels: Labels, weights: Array | None, missing: str, name: str) -> Any:
    """Which of the counted `keys` the policy drops, or `None`."""
    if labels.missing is None or missing == "keep" or not np.count_nonzero(unwanted := keys == labels.missing):
        return None
    if missing == "raise":
        raise missing_labels_error(name, count_missing(labels, weights))
    return unwanted


def count_labels(labels: Labels, weights: Array | None, missing: str, name: str) -> tuple[Array, Array]:
    keys, counts = count_keys(labels.keys, weights)
    unwanted = _unwanted(keys, labels, weights, missing, name)
    return (keys, counts) if unwanted is None else (keys[~unwanted], counts[~unwanted])


def class_sizes(labels: Labels, weights: Array | None, missing: str) -> Array:
    """The counts alone, in any order and perhaps among zeros."""
    if labels.missing is None and (table := count_dense(None, labels.keys, weights)) is not None:
        return settled(table.counts) if len(table.counts) <= len(labels) else nonzero(table, np.int64)[1]
    return count_labels(labels, weights, missing, "labels")[1]


def count_table(x: Labels, y: Labels, weights: Array | None, missing: str, name: str) -> Cells:
    cells = count_pairs(x.keys, y.keys, weights)
    if y.missing is None:
        return cells
    unwanted = _unwanted(cells.class_keys[cells.classes], y, weights, missing, name)
    return cells if unwanted is None else cells.where(~unwanted)


def read_pair(x: Any, y: Any, names: tuple[str, str], are_compared: bool) -> tuple[Labels, Labels]:
    levels, labels = as_labels(read_column(x, names[0])), as_labels(read_column(y, names[1]))
    check_rows(names[0], len(levels), len(labels))
    if are_compared:
        refuse_continuous(levels, names[0])
        refuse_continuous(labels, names[1])
    return levels, labels


def count_pair(
    x: Any, y: Any, sample_weight: Any, missing: str, names: tuple[str, str] = ("x", "y"), are_compared: bool = True
) -> tuple[Labels, Labels, Weights, Cells]:
    """Read two columns and count one against the other."""
    levels, labels = read_pair(x, y, names, are_compared)
    weights = read_weights(sample_weight, len(labels))
    cells = count_table(levels, labels, weights.values, missing, names[1])
    if not len(cells.counts):
        raise no_rows_error(names[1])
    return levels, labels, weights, cells


def _score(cells: Cells, counts: Array) -> Scores:
    margins = np.zeros(len(cells.level_keys), np.complex128), np.zeros(len(cells.class_keys), np.complex128)
    return score_cells(cells.levels, cells.classes, counts, *margins)


def score_table(cells: Cells, discounted_key: int | None = None) -> Scores:
    """`discounted_key` is the level of missing values under C4.5's rule: it takes no part in the gains."""
    counts: Any = cells.counts
    counts = checked_amounts(counts, "counts").values if counts.dtype.kind == "f" else counts.astype(np.float64)
    scores = _score(cells, counts)
    if discounted_key is None or (known := cells.level_keys[cells.levels] != discounted_key).all():
        return scores
    gain = gini_gain = 0.0
    if known.any():
        on_known, share = _score(cells.where(known), counts[known]), float(counts[known].sum() / counts.sum())
        gain, gini_gain = on_known.information_gain * share, on_known.gini_gain * share
    return Scores(scores.class_entropy, scores.level_entropy, max(scores.class_entropy - gain, 0.0), gain, gini_gain)
