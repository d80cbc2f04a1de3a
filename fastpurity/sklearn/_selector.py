"""Forward selection as a transformer."""

import warnings
from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.pairs.forward_selection import choose_columns
from .._algorithms.pairs.recipe import Recipe
from .._algorithms.ranking.bins import read_binning, read_count
from .._numba.decorators import Array
from ..typing import Categorical, IntoBins, IntoColumn, IntoTable, SelectionMethod
from ._input import given_to_fit


class InformationSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `select_features` chooses, in their original order.

    Parameters
    ----------
    k : int or "all", default 10
        How many. A table with fewer keeps them all, with a warning.
    method : {"jmi", "mrmr"}, default "jmi"
        Given the chosen columns `s`, "jmi" adds the `x` with the greatest sum of `I(x, s; y)`, which also finds a
        column that informs only beside another. "mrmr" adds that with the greatest `I(x; y)` minus the mean of `I(x;
        s)`.
    adjusted : bool, default True
        Take what chance would give off each term, and leave identifiers and constants for last. Without it, the result
        is the textbook's.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned, as in `rank_features`.

    Attributes
    ----------
    order_ : ndarray
        The positions of the chosen columns, in the order chosen.
    selection_ : Selection
        Their names and scores.
    """

    def __init__(
        self,
        k: int | Literal["all"] = 10,
        method: SelectionMethod = "jmi",
        *,
        adjusted: bool = True,
        categorical: Categorical = None,
        bins: IntoBins = "auto",
    ) -> None:
        self.k, self.method, self.adjusted, self.categorical, self.bins = k, method, adjusted, categorical, bins

    def fit(self, X: IntoTable, y: IntoColumn, sample_weight: IntoColumn | None = None) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : table
            A data frame, a 2-D array or a sparse matrix. Strings and missing values need no preparation.
        y : column
            Each row's class.
        sample_weight : column, optional
            Each row's weight. Whole numbers are counts.

        Returns
        -------
        self
        """
        given = given_to_fit(self, X, y, sample_weight)
        k = self.n_features_in_ if self.k == "all" else read_count("k", self.k)
        if k > self.n_features_in_:
            warnings.warn(f"k is {k}, but X has only {self.n_features_in_} columns; all are kept", stacklevel=2)
        recipe = Recipe(
            self.categorical, read_binning(self.bins), None, bool(self.adjusted), False, whole_are_counts=True
        )
        places, self.selection_ = choose_columns(given, min(k, self.n_features_in_), self.method, recipe)
        self.order_ = np.array(places)
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
