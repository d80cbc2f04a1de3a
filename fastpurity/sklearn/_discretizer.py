"""Supervised binning as a transformer."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._algorithms.ranking.bins import cuts_of
from .._algorithms.ranking.sample_size import weigh
from .._columns.kinds import Column
from .._columns.libraries import Foreign
from .._columns.ordered import as_ordered
from .._columns.selection import Feature
from .._numba.decorators import Array
from .._sources import source_of
from .._sources.memory.features import map_columns
from .._sources.memory.source import layout_of
from .._sources.protocol import Given
from ..typing import IntoColumn, IntoTable


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replaces each value with the number of its `mdl_cuts` bin, from 0. Missing values become NaN.

    Attributes
    ----------
    cuts_ : list of ndarray
        Each column's cut points.
    n_bins_ : ndarray
        Each column's number of bins.
    """

    def _checked(self, X: Foreign, reset: bool) -> Foreign:
        """scikit-learn checks the shape, but its float array is not used: that would lose masks, digits and dates."""
        if not hasattr(X, "columns"):
            checked = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            X = X if isinstance(X, np.ndarray | list | tuple) else checked
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def fit(self, X: IntoTable, y: IntoColumn, sample_weight: IntoColumn | None = None) -> Self:
        """Find each column's cuts.

        Parameters
        ----------
        X : table
            Numbers, dates or durations.
        y : column
            Each row's class.
        sample_weight : column, optional
            Each row's weight. Whole numbers are counts.

        Returns
        -------
        self
        """
        if y is None:
            raise ValueError("MDLDiscretizer requires y to be passed, but the target y is None")
        features = source_of(Given(y, sample_weight, "raise", self._checked(X, reset=True), "X")).features("table")
        self.cuts_ = cuts_of(weigh(features, None, whole_are_counts=True)[0])
        self.n_bins_ = np.array([len(cuts) + 1 for cuts in self.cuts_])
        return self

    def transform(self, X: IntoTable) -> Array:
        """Replace each value with the number of its bin.

        Parameters
        ----------
        X : table
            Numbers, dates or durations.

        Returns
        -------
        ndarray of float64
        """
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        table, columns, _ = layout_of(Given(None, None, "raise", X, "X"), X, "table", None)
        assert table is not None
        bins = np.empty((table.n_rows, len(columns)), order="F")

        def fill(feature: Feature, column: Column) -> None:
            out = bins[:, feature.position]
            out[:], missing = as_ordered(column, None, feature.title).bins(self.cuts_[feature.position])
            out[missing] = np.nan

        map_columns(fill, table, columns)
        return bins

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags
