"""Score functions for `SelectKBest`, and a supervised discretizer. This module needs scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import Array
from ._columns.features import map_columns
from ._columns.kinds import Column
from ._columns.ordered import as_ordered
from ._columns.read import Table, check_rows, read_table
from ._columns.target import read_target
from ._scoring import find_bins
from .ranking import score_columns

__all__ = ["MDLDiscretizer", "gain_ratio_scores", "gini_gain_scores", "information_gain_scores"]


def _scores(measure: str, X: Any, y: Any, categorical: Any, sample_weight: Any) -> Array:
    return score_columns(X, y, sample_weight, "raise", categorical)[measure].copy()


def information_gain_scores(X: Any, y: Any, *, categorical: Any = None, sample_weight: Any = None) -> Array:
    """Each column's information gain in bits, as `rank_features` finds it, in the order of the columns."""
    return _scores("information_gain", X, y, categorical, sample_weight)


def gain_ratio_scores(X: Any, y: Any, *, categorical: Any = None, sample_weight: Any = None) -> Array:
    """Each column's gain ratio, as `rank_features` finds it, in the order of the columns."""
    return _scores("gain_ratio", X, y, categorical, sample_weight)


def gini_gain_scores(X: Any, y: Any, *, categorical: Any = None, sample_weight: Any = None) -> Array:
    """Each column's Gini gain, as `rank_features` finds it, in the order of the columns."""
    return _scores("gini_gain", X, y, categorical, sample_weight)


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replaces each value with the number of its `mdl_cuts` bin, from 0. Missing values become NaN.

    After `fit`, `cuts_` lists each column's cut points and `n_bins_` counts its bins.
    """

    def _read(self, X: Any, reset: bool) -> Table:
        """A frame's columns keep their own types, which one array would round."""
        is_frame = hasattr(X, "columns")
        checks = {"skip_check_array": True} if is_frame else {"ensure_all_finite": False}
        table = read_table(validate_data(self, X, reset=reset, **checks), "X")
        if table is None:
            raise TypeError(f"X must be an array, or a pandas, Polars or PyArrow table, not a {type(X).__name__}")
        return table

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise ValueError("MDLDiscretizer requires y to be passed, but the target y is None")
        table, target = self._read(X, reset=True), read_target(y, None, "raise")
        check_rows("X", table.n_rows, target.n_given)

        def cuts(position: int, column: Column) -> Array:
            ordered = as_ordered(column, None, table.title(position))
            return find_bins(ordered, target.codes, None, None, len(target.classes)).cuts

        self.cuts_ = map_columns(cuts, table, list(range(len(table.names))))
        self.n_bins_ = np.array([len(cuts) + 1 for cuts in self.cuts_])
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        table = self._read(X, reset=False)
        bins = np.empty((table.n_rows, len(table.names)), order="F")

        def fill(position: int, column: Column) -> None:
            bins[:, position], missing = as_ordered(column, None, table.title(position)).bins(self.cuts_[position])
            bins[missing, position] = np.nan

        map_columns(fill, table, list(range(len(table.names))))
        return bins

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags
