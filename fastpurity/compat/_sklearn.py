"""The mutual information and V-measure scores of `sklearn.metrics`."""

import math
import warnings
from collections.abc import Callable
from numbers import Real

import numpy as np

from .._algorithms.ranking.columns import measure
from .._algorithms.ranking.shuffling import exact_chance
from .._arrays.counting import Cells, count_pairs
from .._arrays.dense import sums_by
from .._columns.kinds import Labels
from .._columns.libraries import Foreign, is_sparse
from .._columns.options import check_choice
from .._columns.read import read_labels
from .._columns.refusals import check_rows
from .._columns.weights import checked_amounts
from .._results.scores import score_table
from ..from_counts import gain_from_counts
from ..kernels.base.sums import rounded_sums
from ..kernels.rank.measures import MEASURES
from ..typing import IntoColumn, IntoTable

_AVERAGES: dict[str, Callable[[float, float], float]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: math.sqrt(a * b),
    "max": max,
    "min": min,
}


def _read(labels: Foreign, name: str) -> Labels:
    """The errors for a shape, here and below, are worded as those that scikit-learn's tests and users look for."""
    is_nested = isinstance(labels, list | tuple) and labels and isinstance(labels[0], list | np.ndarray)
    shape = (len(labels), len(labels[0])) if is_nested else getattr(labels, "shape", ())
    if math.prod(shape[1:]) != 1:
        raise ValueError(f"{name} must be 1D: shape is {shape}")
    return read_labels(labels, name)


def _count(labels_true: IntoColumn, labels_pred: IntoColumn) -> Cells:
    names = "labels_true", "labels_pred"
    true, pred = _read(labels_true, names[0]), _read(labels_pred, names[1])
    if len(true) != len(pred):
        raise ValueError(f"Found input variables with inconsistent numbers of samples: [{len(true)}, {len(pred)}]")
    cells = count_pairs(true.keys, pred.keys, None)
    sides = (true, cells.level_keys, cells.levels), (pred, cells.class_keys, cells.classes)
    for name, (labels, keys, used) in zip(names, sides, strict=True):
        if labels.missing is not None and (keys[used] == labels.missing).any():
            raise ValueError(f"{name} contains NaN or other missing values; leave those rows out")
        if labels.continuous:
            warnings.warn(f"{name} holds continuous values, and each counts as a cluster", UserWarning, stacklevel=3)
    return cells


def _sparse_cells(matrix: Foreign) -> Cells:
    stored = matrix.tocoo()
    return count_pairs(stored.row, stored.col, checked_amounts(stored.data, "contingency").values)


def mutual_info_score(
    labels_true: IntoColumn, labels_pred: IntoColumn, *, contingency: IntoTable | None = None
) -> float:
    """Mutual information of two labellings, in nats, as `sklearn.metrics.mutual_info_score`.

    Parameters
    ----------
    labels_true : column
        One labelling of the rows.
    labels_pred : column
        Another.
    contingency : array_like or sparse matrix, optional
        Their table, to use instead.

    Returns
    -------
    float
    """
    if contingency is not None and not is_sparse(contingency):
        return gain_from_counts(contingency, base=math.e)
    cells = _count(labels_true, labels_pred) if contingency is None else _sparse_cells(contingency)
    check_rows("labels_true" if contingency is None else "contingency", len(cells.counts))
    return score_table(cells).information_gain * math.log(2)


def normalized_mutual_info_score(
    labels_true: IntoColumn, labels_pred: IntoColumn, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over an average of the two entropies.

    Parameters
    ----------
    labels_true : column
        One labelling of the rows.
    labels_pred : column
        Another.
    average_method : {"arithmetic", "geometric", "min", "max"}, default "arithmetic"
        How the two entropies are averaged.

    Returns
    -------
    float
    """
    check_choice("average_method", average_method, tuple(_AVERAGES))
    cells = _count(labels_true, labels_pred)
    if len(cells.counts) <= 1:
        return 1.0
    scores = score_table(cells)
    average = _AVERAGES[average_method](scores.class_entropy, scores.level_entropy)
    return min(scores.information_gain / average, 1.0) if scores.information_gain else 0.0


def adjusted_mutual_info_score(
    labels_true: IntoColumn, labels_pred: IntoColumn, *, average_method: str = "arithmetic"
) -> float:
    """`normalized_mutual_info_score`, with what chance would give taken from numerator and denominator.

    Parameters
    ----------
    labels_true : column
        One labelling of the rows.
    labels_pred : column
        Another.
    average_method : {"arithmetic", "geometric", "min", "max"}, default "arithmetic"
        How the two entropies are averaged.

    Returns
    -------
    float
    """
    check_choice("average_method", average_method, tuple(_AVERAGES))
    cells = _count(labels_true, labels_pred)
    if len(cells.counts) <= 1:
        return 1.0
    scores = score_table(cells)
    if not (scores.class_entropy and scores.level_entropy):
        return 0.0
    class_sizes = rounded_sums(sums_by(cells.classes, cells.counts, len(cells.class_keys)))
    _, measures = measure(cells, None, exact_chance(class_sizes[class_sizes > 0]))
    above_chance = measures[MEASURES.index("adjusted_gain")]
    shortfall = _AVERAGES[average_method](scores.class_entropy, scores.level_entropy) - scores.information_gain
    # Where the average is reached, the match is perfect, even if chance would reach it too.
    return above_chance / (above_chance + shortfall) if shortfall > 1e-13 * scores.information_gain else 1.0


def _explained(cells: Cells, beta: float = 1.0) -> tuple[float, float, float]:
    """The share of each labelling's entropy that the other explains, and their weighted harmonic mean."""
    if not isinstance(beta, Real) or not 0 <= beta < math.inf:
        raise ValueError(f"beta must be a finite number from 0 up, not {beta!r}")
    if not len(cells.counts):
        return 1.0, 1.0, 1.0
    scores = score_table(cells)
    homogeneity, completeness = (
        min(scores.information_gain / entropy, 1.0) if entropy else 1.0
        for entropy in (scores.level_entropy, scores.class_entropy)
    )
    mean = beta * homogeneity + completeness
    return homogeneity, completeness, float((1 + beta) * homogeneity * completeness / mean) if mean else 0.0


def homogeneity_completeness_v_measure(
    labels_true: IntoColumn, labels_pred: IntoColumn, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """`homogeneity_score`, `completeness_score` and `v_measure_score`, from one count of the rows.

    Parameters
    ----------
    labels_true : column
        Each row's class.
    labels_pred : column
        Each row's cluster.
    beta : float, default 1.0
        Above 1, completeness counts for more than homogeneity.

    Returns
    -------
    homogeneity, completeness, v_measure : float
    """
    return _explained(_count(labels_true, labels_pred), beta)


def homogeneity_score(labels_true: IntoColumn, labels_pred: IntoColumn) -> float:
    """The share of the classes' entropy that the clusters explain: 1 where no cluster mixes classes.

    Parameters
    ----------
    labels_true : column
        Each row's class.
    labels_pred : column
        Each row's cluster.

    Returns
    -------
    float
    """
    return _explained(_count(labels_true, labels_pred))[0]


def completeness_score(labels_true: IntoColumn, labels_pred: IntoColumn) -> float:
    """The share of the clusters' entropy that the classes explain: 1 where no class is spread over clusters.

    Parameters
    ----------
    labels_true : column
        Each row's class.
    labels_pred : column
        Each row's cluster.

    Returns
    -------
    float
    """
    return _explained(_count(labels_true, labels_pred))[1]


def v_measure_score(labels_true: IntoColumn, labels_pred: IntoColumn, *, beta: float = 1.0) -> float:
    """The weighted harmonic mean of homogeneity and completeness.

    Parameters
    ----------
    labels_true : column
        Each row's class.
    labels_pred : column
        Each row's cluster.
    beta : float, default 1.0
        Above 1, completeness counts for more than homogeneity.

    Returns
    -------
    float
    """
    return _explained(_count(labels_true, labels_pred), beta)[2]
