"""A measure for every pair of a table's columns."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from .._columns.libraries import Foreign, library
from .._columns.selection import positions_of
from .._numba.decorators import Array
from .display import Displayed, Shown, printable
from .plots import plot_heat_map

_SHOWN_COLUMNS = 10


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class InformationMatrix(Displayed):
    """What each column of a table tells about each other. `matrix["a", "b"]` gives one pair's value.

    Attributes
    ----------
    features : list
        The columns' names or positions.
    values : ndarray
        A row and a column for each feature. Under "theils_u", `[i, j]` is the share of i that j explains.
    measure : str
        What the values are.
    """

    features: list[Hashable]
    values: Array
    measure: str

    def __getitem__(self, pair: tuple[Hashable, Hashable]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"the key must be a pair of columns, not {pair!r}")
        return float(self.values[tuple(positions_of(pair, self.features, "the key"))])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def to_pandas(self) -> Foreign:
        """Convert to a data frame with the features as its index and its columns.

        Returns
        -------
        pandas.DataFrame
        """
        return library("pandas").DataFrame(self.values, self.features, self.features)

    def to_polars(self) -> Foreign:
        """Convert to a data frame with a column for each feature, after one named "feature" that labels the rows.

        Returns
        -------
        polars.DataFrame
        """
        polars, names, label = library("polars"), list(map(str, self.features)), "feature"
        if len(set(names)) < len(names):
            raise ValueError("Polars needs a distinct name for each column; rename them, or use to_pandas()")
        while label in names:
            label += "_"
        return polars.DataFrame(self.values, names, orient="row").insert_column(0, polars.Series(label, names))

    def plot(self, ax: Foreign = None) -> Foreign:
        """Draw a heat map, with the diagonal left blank.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return plot_heat_map(self.features, self.values, self.measure, ax)

    def _shown(self) -> Shown:
        n = len(self.features)
        names, rest = list(map(printable, self.features[:_SHOWN_COLUMNS])), ["..."] * (n > _SHOWN_COLUMNS)
        corner = self.values[: len(names), : len(names)]
        rows = [[name, *(f"{value:z.4f}" for value in row), *rest] for name, row in zip(names, corner, strict=True)]
        return Shown([self.measure, *names, *rest], rows, n - len(rows))
