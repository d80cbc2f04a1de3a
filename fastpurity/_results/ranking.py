"""Features in order of merit, and the ways to look at them."""

import html
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from .._columns.libraries import Foreign, library
from .._columns.selection import positions_of
from .._numba.decorators import Array
from ..kernels.base.values import Value
from ..kernels.rank.measures import MEASURES
from .plots import plot_bars

_SHOWN_ROWS = 60
_SHOWN_NAME = 40
_HEADINGS = ("feature", "kind", "n_levels", "n_missing", *MEASURES)
_N_TEXT_COLUMNS = 2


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


def _name(feature: Hashable) -> str:
    """On one line, without control characters."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(feature))


def _width(text: str) -> int:
    """In terminal columns."""
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Ranking(Sequence[FeatureScore]):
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
        if set(map(type, columns["feature"])) not in ({str}, {int}):
            columns["feature"] = list(map(str, columns["feature"]))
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
        scores = self[:top]
        names = [_name(score.feature) for score in scores]
        names = [name if len(name) <= _SHOWN_NAME else name[: _SHOWN_NAME - 1] + "…" for name in names]
        label = self.sort_by.replace("_", " ") + " (bits)" * (self.sort_by in ("information_gain", "adjusted_gain"))
        return plot_bars(names, [getattr(score, self.sort_by) for score in scores], label, ax)

    def _shown(self) -> tuple[list[list[str]], str]:
        """The first rows as text, and a note of how many more there are."""
        rows = [
            [_name(score.feature), score.kind, f"{score.n_levels:,}", f"{score.n_missing:,}"]
            + [f"{getattr(score, measure):z.4f}" for measure in MEASURES]
            for score in self[:_SHOWN_ROWS]
        ]
        return rows, f"... and {len(self) - len(rows):,} more" if len(self) > len(rows) else ""

    def __repr__(self) -> str:
        rows, note = self._shown()
        rows.insert(0, list(_HEADINGS))
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

        def padded(text: str, column: int) -> str:
            gap = " " * (widths[column] - _width(text))
            return text + gap if column < _N_TEXT_COLUMNS else gap + text

        lines = ["  ".join(padded(text, column) for column, text in enumerate(row)) for row in rows]
        return "\n".join([*lines, note]).rstrip()

    def _repr_html_(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            sides = ("left" if column < _N_TEXT_COLUMNS else "right" for column in range(len(row)))
            cells = (
                f'<{tag} style="text-align: {side}">{html.escape(text)}</{tag}>'
                for side, text in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        rows, note = self._shown()
        body = "".join(line(row, "td") for row in rows)
        table = f"<table><thead>{line(_HEADINGS, 'th')}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{note}</div>'  # or notebooks typeset $...$
