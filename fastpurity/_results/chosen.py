"""Features in the order in which they were chosen."""

from collections.abc import Hashable
from dataclasses import dataclass

from .._columns.libraries import Foreign, library
from .._numba.decorators import Array
from .display import SHOWN_ROWS, Displayed, Shown, polars_names, printable


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Selection(Displayed):
    """The columns that `select_features` chose. `frame[selection.features]` takes them from a data frame.

    Attributes
    ----------
    features : list
        Their names or positions, in the order chosen.
    scores : ndarray
        In bits, what each was chosen for: the first one's information gain, and then the method's criterion.
    method : {"jmi", "mrmr"}
        That criterion.
    """

    features: list[Hashable]
    scores: Array
    method: str

    def to_pandas(self) -> Foreign:
        """Convert to a data frame with a row per chosen feature.

        Returns
        -------
        pandas.DataFrame
        """
        return library("pandas").DataFrame({"feature": self.features, "score": self.scores})

    def to_polars(self) -> Foreign:
        """Convert to a data frame with a row per chosen feature. Names of mixed types become strings.

        Returns
        -------
        polars.DataFrame
        """
        return library("polars").DataFrame({"feature": polars_names(self.features), "score": self.scores})

    def _shown(self) -> Shown:
        rows = [
            [printable(name), f"{score:z.4f}"]
            for name, score in zip(self.features[:SHOWN_ROWS], self.scores, strict=False)
        ]
        return Shown(["feature", self.method], rows, len(self.features) - len(rows))
