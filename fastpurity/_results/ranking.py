"""Features in order of merit, and the ways to look at them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from .._columns.libraries import Foreign, library
from .._columns.selection import positions_of
from .._numba.decorators import Array
from ..kernels.base.values import Value
from ..kernels.rank.measures import MEASURES
from .display import SHOWN_ROWS, Displayed, Shown, polars_names, printable
from .plots import axis_label, plot_bars


class FeatureScore(NamedTuple):
    """One column's scores, in bits.

    Attributes
    ----------
    feature : hashable
        Its name or position.
    kind : {"numeric", "categorical"}
        Whether it was binned.
    n_levels : int
        Its bins or categories. Missing counts as one.
    n_missing : int
        The rows that miss it.
    cuts : tuple
        Between a numeric column's bins.
    information_gain, gain_ratio, symmetric_uncertainty, gini_gain : float
        As the functions of those names give them for the levels.
    adjusted_gain : float
        Information gain minus what the column would gain if it were shuffled.
    """

    feature: Hashable
    kind: Literal["numeric", "categorical"]
    n_levels: int
    n_missing: int
    cuts: tuple[Value, ...]
    information_gain: float
    adjusted_gain: float
    gain_ratio: float
    symmetric_uncertainty: float
    gini_gain: float


Fields = dict[str, Array]  # of many scores; making an object of each takes longer than scoring a sparse column


def fields_of(scores: Sequence[FeatureScore]) -> Fields:
    return {
        name: np.fromiter(values, float if name in MEASURES else object, len(values))
        for name, values in zip(FeatureScore._fields, zip(*scores, strict=True), strict=True)
    }


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Ranking(Displayed, Sequence[FeatureScore]):
    """A sequence of `FeatureScore`, best first. `ranking["name"]` gives one column's.

    Attributes
    ----------
    sort_by : str
        The score that it is ordered by.
    """

    _fields: Fields
    sort_by: str

    def __len__(self) -> int:
        return len(self._fields["feature"])

    def __iter__(self) -> Iterator[FeatureScore]:
        return map(FeatureScore, *self._columns().values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranking) and (self.sort_by, *self) == (other.sort_by, *other)

    @overload
    def __getitem__(self, index: int | str | tuple[Hashable, ...]) -> FeatureScore: ...

    @overload
    def __getitem__(self, index: slice) -> "Ranking": ...

    def __getitem__(self, index: int | str | tuple[Hashable, ...] | slice) -> "FeatureScore | Ranking":
        if isinstance(index, slice):
            return Ranking({name: values[index] for name, values in self._fields.items()}, self.sort_by)
        if isinstance(index, str | tuple):
            if index not in (names := self._fields["feature"].tolist()):
                raise KeyError(index)
            index = positions_of([index], names, "the key")[0]
        position = range(len(self))[index]
        return FeatureScore._make([values.item(position) for values in self._fields.values()])

    def _columns(self) -> dict[str, list[Any]]:
        return {name: values.tolist() for name, values in self._fields.items()}

    def to_pandas(self) -> Foreign:
        """Convert to a data frame with a row per feature.

        Returns
        -------
        pandas.DataFrame
        """
        return library("pandas").DataFrame(self._columns())

    def to_polars(self) -> Foreign:
        """Convert to a data frame with a row per feature. Names of mixed types become strings, and so do cuts.

        Returns
        -------
        polars.DataFrame
        """
        polars, columns = library("polars"), self._columns()
        columns["feature"] = polars_names(columns["feature"])
        are_floats = all(type(cut) is float for cuts in columns["cuts"] for cut in cuts)
        columns["cuts"] = [list(cuts if are_floats else map(str, cuts)) for cuts in columns["cuts"]]
        return polars.DataFrame(columns, schema_overrides={"cuts": polars.List(float if are_floats else str)})

    def plot(self, ax: Foreign = None, *, top: int = 30) -> Foreign:
        """Draw the first features as bars.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.
        top : int, default 30
            How many.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return plot_bars(self._fields["feature"][:top], self._fields[self.sort_by][:top], axis_label(self.sort_by), ax)

    def _shown(self) -> Shown:
        rows = [
            [printable(score.feature), score.kind, f"{score.n_levels:,}", f"{score.n_missing:,}"]
            + [f"{getattr(score, measure):z.4f}" for measure in MEASURES]
            for score in self[:SHOWN_ROWS]
        ]
        return Shown(("feature", "kind", "n_levels", "n_missing", *MEASURES), rows, len(self) - len(rows), 2)
