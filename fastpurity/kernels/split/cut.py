"""The one result of every public split kernel."""

from typing import NamedTuple

from ..._numba.decorators import step
from ..._numba.records import unifiable
from ..base.values import Value


class Cut(NamedTuple):
    """What a split kernel found. One variable can hold the results of different kernels.

    Attributes
    ----------
    found : bool
        Whether there is a split. If not, the other fields mean nothing.
    threshold : scalar
        `x <= threshold` goes left. It is NaN for a subset of categories, and a float in a variable that may hold one.
    gain : float
        The node's impurity minus that of its branches.
    missing_left : bool
        Whether missing values go left. Where no row is missing, it names the heavier side.
    n_left : int
        How many rows with weight go left or, of a histogram, how many bins that hold any.
    column : int
        The column that `best_split_node` chose, and 0 from the other kernels.
    """

    found: bool
    threshold: Value
    gain: float
    missing_left: bool
    n_left: int
    column: int


NO_CUT = Cut(False, 0.0, 0.0, False, 0, 0)  # to start a variable with


@step
def new_cut(threshold: Value, gain: float, missing_left: bool, n_left: int, column: int) -> Cut:
    return unifiable(Cut(True, threshold, gain, missing_left, n_left, column))


@step
def no_split(threshold: Value) -> Cut:
    """`threshold` only gives the field its type."""
    return unifiable(Cut(False, threshold, 0.0, False, 0, 0))
