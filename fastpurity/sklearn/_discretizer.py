"""Supervised binning as a transformer."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.ranking.bins import cuts_of, read_bin_limits
from .._algorithms.ranking.sample_size import weigh
from .._columns.kinds import Column
from .._columns.ordered import as_ordered
from .._columns.selection import Feature
from .._numba.decorators import Array
from .._sources import source_of
from .._sources.memory.features import map_columns
from .._sources.memory.source import layout_of
from .._sources.protocol import Given
from ..typing import IntoColumn, IntoTable
from ._input import checked_table, given_to_fit


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replaces each value with the number of its `mdl_cuts` bin, from 0.

    Parameters
    ----------
    max_bins : int, optional
        The most bins. The cuts that gain most are made first.
    min_samples_leaf : int or float, default 1
        The fewest rows in a bin, as a number or as a fraction of all.
    missing_bin : bool, default False
        Make bin 0 of every column that of the missing values, which otherwise become NaN. Being the first, it is known
        to a model even if no training row was missing.

    Attributes
    ----------
    cuts_ : list of ndarray
        Each column's cut points.
    n_bins_ : ndarray
        Each column's number of bins, with any for the missing values.
    """

    # A discretizer that was pickled without these falls back on them.
    max_bins: int | None = None
    min_samples_leaf: float = 1
    missing_bin = False

    def __init__(self, max_bins: int | None = None, min_samples_leaf: float = 1, missing_bin: bool = False) -> None:
        self.max_bins, self.min_samples_leaf, self.missing_bin = max_bins, min_samples_leaf, missing_bin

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
        limits = read_bin_limits(self.max_bins, self.min_samples_leaf)
        features = source_of(given_to_fit(self, X, y, sample_weight)).features("table")
        self.cuts_ = cuts_of(weigh(features, None, whole_are_counts=True)[0], limits)
        self.n_bins_ = np.array([len(cuts) + 1 + bool(self.missing_bin) for cuts in self.cuts_])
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
        X = checked_table(self, X, reset=False)
        table, columns, _ = layout_of(Given(None, None, "raise", X, "X"), X, "table", None)
        assert table is not None
        bins = np.empty((table.n_rows, len(columns)), order="F")

        def fill(feature: Feature, column: Column) -> None:
            out = bins[:, feature.position]
            out[:], missing = as_ordered(column, None, feature.title).bins(self.cuts_[feature.position])
            if self.missing_bin:
                out += 1
            out[missing] = 0 if self.missing_bin else np.nan

        map_columns(fill, table, columns)
        return bins

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags
