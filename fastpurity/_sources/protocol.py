"""What a source of rows offers.

A source may hold its rows in pieces that lie elsewhere. Each operation therefore takes the function that is to finish
its result, and runs that where the merged counts are, so that only the answer travels.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from .._arrays.dense import sums_by
from .._arrays.layout import optional_rows
from .._arrays.threads import Result
from .._columns.kinds import Column
from .._columns.libraries import Foreign
from .._columns.ordered import Ordered
from .._columns.selection import Feature
from .._columns.target import Target
from .._columns.weights import Weights
from .._numba.decorators import Array
from .._results.contingency import Contingency
from .._results.counts import ClassCounts
from ..kernels.base.sums import SUM, sum_type
from ..kernels.score.cell_scores import Scores
from ..kernels.score.variance import N_MOMENTS, sum_moments

Summary = Any  # of some rows: small, and it merges with the summaries of others
Shape = Literal["column", "table", "either"]


@dataclass(slots=True)
class Given:
    """The caller's arguments, unread."""

    y: Foreign
    sample_weight: Foreign
    missing: str
    x: Foreign = None
    x_name: str = "x"
    y_name: str = "y"
    is_quantity: bool = False  # `y` holds numbers to be averaged, not classes
    is_piece: bool = False  # of a larger array, which alone can be told to be one-hot
    has_labels: bool = True  # or else `y` is None, and all rows are of one class


class Source(Protocol):
    def class_counts(self) -> ClassCounts: ...

    def impurity(self, criterion: int) -> float: ...

    def contingency(
        self, finish: Callable[[Contingency], Result], missing_feature: str = "keep", are_compared: bool = True
    ) -> Result:
        """`x` against `y`. Columns that are compared must not be continuous; if they are not, empty levels stay."""

    def scores(self, missing_feature: str) -> Scores:
        """`contingency(scores_of)`, which needs no class to be decoded."""

    def features(self, shape: Shape, categorical: object = None) -> "Features":
        """The columns of `x`, each to be set against `y`."""


class Rows(NamedTuple):
    values: Array
    labels: Array
    weights: Array | None

    @property
    def sum_type(self) -> type[np.number]:
        """To count the rows in, or to sum the moments of residuals in."""
        return sum_type(self.labels if self.labels.dtype.kind == "f" else self.weights)

    def sums(self, n_classes: int) -> Array:
        if self.labels.dtype.kind != "f":
            return sums_by(self.labels, self.weights, n_classes)
        moments = np.zeros((1, N_MOMENTS), SUM)
        sum_moments(None, self.labels, self.weights, moments)
        return moments[0]

    def at(self, chosen: Array | slice) -> "Rows":
        return Rows(self.values[chosen], self.labels[chosen], optional_rows(self.weights, chosen))


@dataclass(slots=True)
class Part:
    """Some rows of an ordered column."""

    rows: Rows
    classes: Array  # of the labels' codes, which may differ from part to part
    mask: Array | None = None  # the missing rows, where the values have no NaN
    n_alike: float = 1  # how many parts a sampled one stands for


class Pass(NamedTuple):
    """A request to summarise each part of an ordered column, and merge the summaries."""

    summarise: Callable[[Part], Summary]
    merge: Callable[[list[Summary]], Summary]
    finish: Callable[[Summary], object] | None = None  # given where the merged summary is large
    is_sample: bool = False  # a few parts will do


class Whole(NamedTuple):
    """A request to see a whole column. Its equal rows may come as one entry."""

    task: Callable[[Target, Feature, Column], object]


class Outline(NamedTuple):
    """What is known of a column before any pass."""

    feature: Feature
    ordered: Ordered | None  # None where it can only be had whole
    n_rows: int | None  # None where the rows are read anew in each pass
    n_columns: int  # that share each pass


# A search of one column: it yields requests, and is sent their results. Memory runs one plan after another; Dask runs
# all in step, so that one pass over the data serves every column. An empty request waits for the other columns.
Plan = Generator[Sequence[Pass | Whole], list[Any], Result]
ColumnTask = Callable[[Feature, Column], Result]


class Features(Protocol):
    columns: list[Feature]
    n_rows: int | None  # unless it takes a pass to find out
    weights: Weights  # whose scale the targets' weights have
    is_weighted: bool

    def only(self, columns: list[Feature]) -> Self: ...

    def reweighed(self, reweigh: Callable[[Target], Target]) -> Self: ...

    def summarise_target(
        self, summarise: Callable[[Target], Summary], merge: Callable[[list[Summary]], Summary]
    ) -> Summary: ...

    def map(self, prepare: Callable[[Target], ColumnTask[Result]], progress: bool = False) -> list[Result]:
        """`prepare(target)(feature, column)` for each whole column. Columns that share a target prepare it once."""

    def search(self, plan: Callable[[Outline], Plan[Result]]) -> list[Result]: ...


SomeFeatures = TypeVar("SomeFeatures", bound=Features)


def rows_changed_error() -> ValueError:
    return ValueError(
        "the rows changed between two passes over them, as those of a random sample or a shuffle do; persist() the "
        "collection first"
    )
