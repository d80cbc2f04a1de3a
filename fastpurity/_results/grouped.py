"""The impurities of groups."""

from typing import NamedTuple

from .._columns.libraries import Foreign, library
from .._numba.decorators import Array
from .exports import pandas_index, polars_series


class GroupedImpurity(NamedTuple):
    """A pair of arrays, from `grouped_impurity`.

    Attributes
    ----------
    groups : ndarray
        The distinct values of `by`, with the missing one last.
    values : ndarray
        Each group's impurity, or NaN if none of its rows counts.
    """

    groups: Array
    values: Array

    def to_pandas(self) -> Foreign:
        """Convert to a series named `impurity`, indexed by group.

        Returns
        -------
        pandas.Series
        """
        return library("pandas").Series(self.values, pandas_index(self.groups, "group"), name="impurity")

    def to_polars(self) -> Foreign:
        """Convert to a data frame with the columns `group` and `impurity`.

        Returns
        -------
        polars.DataFrame
        """
        return library("polars").DataFrame({"group": polars_series(self.groups), "impurity": self.values})
