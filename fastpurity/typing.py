"""What the public functions take, for annotating code that passes it on."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import NDArray

from ._columns.kinds import Encoded


class SupportsArray(Protocol):
    """NumPy arrays, pandas, Polars and PyArrow columns and tables, Dask collections, and their like."""

    def __array__(self) -> NDArray[Any]: ...


class SupportsArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class SupportsCSC(Protocol):
    """SciPy's sparse matrices and arrays."""

    def tocsc(self) -> object: ...


IntoColumn: TypeAlias = SupportsArray | SupportsArrowStream | Iterable[Hashable] | Encoded
IntoTable: TypeAlias = SupportsArray | SupportsArrowStream | SupportsCSC | Sequence[Sequence[Hashable]]
IntoCounts: TypeAlias = IntoColumn | IntoTable | Mapping[Any, float]
Categorical: TypeAlias = bool | Hashable | Iterable[Hashable] | None

IntoBins: TypeAlias = Literal["auto", "mdl"] | int
Criterion: TypeAlias = Literal["entropy", "gini"]
SplitCriterion: TypeAlias = Literal["entropy", "gini", "squared_error"]
Measure: TypeAlias = Literal["adjusted_gain", "information_gain", "gain_ratio", "symmetric_uncertainty", "gini_gain"]
PairMeasure: TypeAlias = Literal["information_gain", "adjusted_gain", "symmetric_uncertainty", "theils_u"]
SelectionMethod: TypeAlias = Literal["jmi", "mrmr"]
Missing: TypeAlias = Literal["raise", "drop", "keep"]
MissingFeature: TypeAlias = Literal["keep", "c45"]
WeightKind: TypeAlias = Literal["counts", "relative"]
