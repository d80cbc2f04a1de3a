"""Ranking the columns of a table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, Literal

from ._columns.features import categorical_positions, map_columns, separate_target
from ._columns.kinds import Column, Labels
from ._columns.labels import as_labels, count_missing
from ._columns.objects import as_list
from ._columns.ordered import as_ordered, is_ordered
from ._columns.read import Table, any_lazy, check_rows, is_sparse, read_table
from ._columns.target import read_target
from ._counting import count_keys
from ._dask import features as lazy_features
from ._options import Missing, check_choice, check_missing
from ._results.ranking import FeatureScore, Fields, Ranking, fields_of
from ._scoring import chance_for, find_bins, near_one, score_bins, score_keys, squared
from ._sparse import score_sparse
from .kernels.features import MEASURES

Measure = Literal["adjusted_gain", "information_gain", "gain_ratio", "symmetric_uncertainty", "gini_gain"]


@contextmanager
def _progress_bar(n_columns: int, wanted: bool) -> Iterator[Callable[[int], Any]]:
    """Yields a function that any thread calls with the number of columns it has finished."""
    if not wanted:
        yield lambda n_finished: None
        return
    from tqdm.auto import tqdm

    lock = Lock()

    def advance(n_finished: int) -> None:
        with lock:
            bar.update(n_finished)

    with tqdm(total=n_columns, unit="column", desc="ranking") as bar:
        yield advance


def score_columns(X: Any, y: Any, sample_weight: Any, missing: str, categorical: Any, progress: bool = False) -> Fields:
    """In the order of the columns."""
    if any_lazy(X, y, sample_weight):
        return fields_of(lazy_features.score_columns(X, y, sample_weight, missing, categorical, progress))
    table = Table(range(X.shape[1]), X.shape[0], X.__getitem__) if is_sparse(X) and X.ndim == 2 else read_table(X, "X")
    if table is None:
        raise TypeError(
            f"X must be a data frame, a 2-D array or a sparse matrix, not a {type(X).__name__}; "
            "for one column, use information_gain"
        )
    positions, y = separate_target(table, y)
    as_categories = categorical_positions(categorical, table.names)
    target = read_target(y, sample_weight, missing)
    check_rows("X", table.n_rows, target.n_given)
    weights = None if target.weights is None else near_one(target.weights)
    squares = None if weights is None else squared(weights)
    chance = chance_for(count_keys(target.codes, weights)[1], None if squares is None else squares.sum())

    def score(position: int, column: Column) -> FeatureScore:
        name = table.names[position]
        if position in as_categories or not is_ordered(column):
            labels = as_labels(column)
            keys = target.kept(labels.keys)
            n_levels, measures = score_keys(keys, target.codes, weights, squares, chance)
            n_missing = count_missing(Labels(keys, missing=labels.missing), None)
            result = FeatureScore(name, "categorical", n_levels, n_missing, (), *measures)
        else:
            ordered = as_ordered(column, target.keep, table.title(position))
            bins = find_bins(ordered, target.codes, weights, None, len(target.classes))
            n_levels, measures = score_bins(bins, chance)
            n_missing = len(target.codes) - int(bins.ends.max(initial=0))
            result = FeatureScore(name, "numeric", n_levels, n_missing, tuple(as_list(bins.cuts)), *measures)
        advance(1)
        return result

    with _progress_bar(len(positions), progress) as advance:
        if is_sparse(X):
            return score_sparse(X, as_categories, target, weights, chance, advance)
        return fields_of(map_columns(score, table, positions))


def rank_features(
    X: Any,
    y: Any,
    *,
    sort_by: Measure = "adjusted_gain",
    categorical: Any = None,
    progress: bool = False,
    sample_weight: Any = None,
    missing: Missing = "raise",
) -> Ranking:
    """Score every column of a data frame, 2-D array or sparse matrix against `y`, best first.

    Ordered columns are binned by `mdl_cuts`, unless `categorical` lists them; missing is a value of its own. The
    default order subtracts the gain that chance alone would give, so identifiers and noise score about 0. Columns with
    equal scores keep their order. Beside a data frame, `y` may name the target column. `progress` needs tqdm.
    """
    check_choice("sort_by", sort_by, MEASURES)
    check_missing(missing)
    scores = score_columns(X, y, sample_weight, missing, categorical, progress)
    order = (-scores[sort_by]).argsort(kind="stable")
    return Ranking({name: values[order] for name, values in scores.items()}, sort_by)
