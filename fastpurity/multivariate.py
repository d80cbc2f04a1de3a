"""Several columns at once: taken as one, in all their pairs, and chosen to complement each other."""

from typing import Literal, cast

from ._algorithms.pairs.all_pairs import measure_pairs
from ._algorithms.pairs.forward_selection import choose_columns
from ._algorithms.pairs.recipe import Recipe
from ._algorithms.ranking.bins import read_binning
from ._columns.joint import Undeclared, members_of
from ._columns.kinds import Encoded, Labels
from ._columns.libraries import is_lazy
from ._columns.options import check_choice
from ._columns.read import read_column
from ._columns.refusals import check_rows
from ._columns.several import joint_of
from ._results.chosen import Selection
from ._results.matrix import InformationMatrix
from ._sources.protocol import Given
from .kernels.pairs.block_scores import PAIR_MEASURES
from .metrics import encode
from .typing import Categorical, IntoBins, IntoColumn, IntoTable, Missing, PairMeasure, SelectionMethod, WeightKind

_PAIR_BINS = 10


def joint(*columns: IntoColumn | IntoTable) -> Encoded:
    """Several columns as one, whose values are tuples. A row is missing if any of its parts is.

    Parameters
    ----------
    *columns : columns or tables
        Of equal length. A table stands for all its columns.

    Returns
    -------
    Encoded
        With the combinations that occur as its classes. Of Dask collections, a lazy column that the functions take in
        the same way.

    Examples
    --------
    >>> both = fp.joint([0, 0, 1, 1], "xyxx")
    >>> both.classes.tolist(), fp.entropy(both)
    ([(0, 'x'), (0, 'y'), (1, 'x')], 1.5)
    """
    joined = joint_of(columns, "joint")
    if any(map(is_lazy, members_of(joined))):
        return cast(Encoded, joined)
    labels = read_column(joined, "joint")
    check_rows("joint", len(labels))
    encoded = encode(cast(IntoColumn, labels))
    return Undeclared(encoded.codes, encoded.classes) if cast(Labels, labels).continuous else encoded


def information_matrix(
    X: IntoTable,
    measure: PairMeasure = "information_gain",
    *,
    categorical: Categorical = None,
    bins: int | Literal["auto"] = _PAIR_BINS,
    progress: bool = False,
    sample_weight: IntoColumn | str | None = None,
    weight_kind: WeightKind | None = None,
) -> InformationMatrix:
    """What each column of a table tells about each other. Missing is a value of its own.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    measure : str, default "information_gain"
        Or "adjusted_gain", "symmetric_uncertainty", or "theils_u", in which `[i, j]` is the share of column i's entropy
        that column j explains. The gains are in bits.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : int, default 10
        The number of `quantile_bins` for each ordered column.
    progress : bool, default False
        Show a progress bar, which needs tqdm or Dask.
    sample_weight : column or str, optional
        Each row's weight or, beside a data frame, the name of that column.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. "adjusted_gain" needs it if all weights are whole
        numbers and some exceed 1.

    Returns
    -------
    InformationMatrix

    Examples
    --------
    >>> X = [["Lyon", "France"], ["Nice", "France"], ["Bern", "Switzerland"], ["Chur", "Switzerland"]]
    >>> fp.information_matrix(X, "theils_u").values
    array([[1. , 0.5],
           [1. , 1. ]])
    """
    check_choice("measure", measure, PAIR_MEASURES)
    if isinstance(bins, str) and bins != "auto":
        raise ValueError(f"bins must be a number of equally filled bins, not {bins!r}; MDL would need labels")
    binning = read_binning(_PAIR_BINS if isinstance(bins, str) else bins)
    recipe = Recipe(categorical, binning, weight_kind, measure == "adjusted_gain", progress)
    return measure_pairs(Given(None, sample_weight, "raise", X, "X", "X", has_labels=False), measure, recipe)


def select_features(
    X: IntoTable,
    y: IntoColumn | str,
    k: int,
    *,
    method: SelectionMethod = "jmi",
    adjusted: bool = True,
    categorical: Categorical = None,
    bins: IntoBins = "auto",
    progress: bool = False,
    sample_weight: IntoColumn | str | None = None,
    missing: Missing = "raise",
    weight_kind: WeightKind | None = None,
) -> Selection:
    """Choose columns one by one, each for what it adds to those before it, starting with the most informative.

    Of columns that are tied, the first is chosen.

    Parameters
    ----------
    X : table
        A data frame, a 2-D or record array, an Arrow stream, a sparse matrix or a Dask collection.
    y : column or str
        Each row's class or, beside a data frame, the name of that column.
    k : int
        How many to choose.
    method : {"jmi", "mrmr"}, default "jmi"
        Given the chosen columns `s`, "jmi" adds the `x` with the greatest sum of `I(x, s; y)`, which also finds a
        column that informs only beside another. "mrmr" adds that with the greatest `I(x; y)` minus the mean of `I(x;
        s)`.
    adjusted : bool, default True
        Take what chance would give off each term, and leave identifiers and constants for last. Without it, the result
        is the textbook's.
    categorical : names, positions, mask or bool, optional
        The columns to treat as categories although they are ordered, or `True` for all.
    bins : "auto", "mdl" or int, default "auto"
        How ordered columns are binned, as in `rank_features`.
    progress : bool, default False
        Show a progress bar, which needs tqdm or Dask.
    sample_weight : column or str, optional
        Each row's weight or, beside a data frame, the name of that column.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.
    weight_kind : {"counts", "relative"}, optional
        Whether a weight repeats its row, or only ratios matter. Needed if all weights are whole numbers and some exceed
        1.

    Returns
    -------
    Selection

    Examples
    --------
    >>> a, b = np.random.default_rng(0).integers(0, 2, (2, 200))
    >>> fp.select_features(np.column_stack([a, a, b]), 2 * a + a * b, 2).features
    [0, 2]
    """
    recipe = Recipe(categorical, read_binning(bins), weight_kind, bool(adjusted), progress)
    return choose_columns(Given(y, sample_weight, missing, X, "X"), k, method, recipe)[1]
