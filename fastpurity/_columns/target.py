"""The labels and weights that features are scored against, prepared once for any number of columns."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays.layout import optional_rows
from .._arrays.threads import over_rows
from .._numba.decorators import Array
from ..kernels.score.variance import N_MOMENTS, summarise_values
from .labels import as_labels, count_missing, number_classes
from .ordered import is_ordered
from .read import read_column
from .refusals import check_rows, missing_labels_error, no_rows_error, refuse_continuous
from .weights import UNWEIGHTED, Weights, read_floats, read_weights

MOMENTS = np.arange(N_MOMENTS)  # they take the place of a numeric target's classes


@dataclass(slots=True)
class Target:
    """Only the rows that exist: those with weight, and with a label unless missing ones are kept.

    An entry is one row, unless `repeats` says how many rows of one value and class it stands for.
    """

    codes: Array
    classes: Array
    weights: Array | None = None
    given: Weights = UNWEIGHTED
    keep: Array | None = None  # which of the caller's rows those are, unless all
    repeats: Array | None = None
    squares: Array | None = None  # the sum of an entry's squared weights, where a sample size is needed
    is_ordered: bool = False  # the classes are numbers or times that nobody declared categories

    @property
    def is_quantity(self) -> bool:
        return self.codes.dtype.kind == "f"

    @property
    def n_given(self) -> int:
        return len(self.codes if self.keep is None else self.keep)

    @property
    def n_rows(self) -> int:
        return len(self.codes) if self.repeats is None else int(self.repeats.sum())

    def kept(self, column: Array) -> Array:
        return column if self.keep is None else column[self.keep]


def one_class(n_rows: int, name: str) -> Array:
    """The labels of a call that takes none, for the rows of the argument `name`."""
    check_rows(name, n_rows)
    return np.zeros(n_rows, np.uint8)


def read_target(y: object, sample_weight: object, missing: str) -> Target:
    column = read_column(y, "y")
    labels = refuse_continuous(as_labels(column), "y")
    check_rows("y", len(labels))
    given = read_weights(sample_weight, len(labels))
    keep = given.values > 0 if given.has_zeros and given.values is not None else None
    if missing != "keep" and (n_missing := count_missing(labels, given.values)):
        if missing == "raise":
            raise missing_labels_error("y", n_missing)
        keep = labels.keys != labels.missing if keep is None else keep & (labels.keys != labels.missing)
    keys, weights = (
        (labels.keys, given.values) if keep is None else (labels.keys[keep], optional_rows(given.values, keep))
    )
    if not len(keys):
        raise no_rows_error("y")
    codes, classes, _ = number_classes(labels, keys)
    return Target(codes, classes, weights, given, keep, is_ordered=is_ordered(column))


def read_quantity(y: object, sample_weight: object, missing: str) -> Target:
    """A numeric target. Its `codes` are the values themselves, as float64."""
    if missing == "keep":
        raise ValueError("missing='keep' makes a class, which a numeric target does not have; pass missing='drop'")
    values = read_floats(y, "y")
    check_rows("y", len(values))
    given = read_weights(sample_weight, len(values))
    keep = given.values > 0 if given.has_zeros and given.values is not None else None
    if not all(over_rows(lambda rows: summarise_values(values[rows], None, 0.0)[2] < math.inf, len(values))):
        is_missing = np.isnan(values) if keep is None else np.isnan(values) & keep
        if missing == "raise" and is_missing.any():
            raise missing_labels_error("y", int(is_missing.sum()))
        keep = ~is_missing if keep is None else keep & ~is_missing
        if np.isinf(values[keep]).any():
            raise ValueError("y holds infinity, which has no squared error")
    if keep is not None and not keep.any():
        raise no_rows_error("y")
    weights = given.values if keep is None else optional_rows(given.values, keep)
    return Target(values if keep is None else values[keep], MOMENTS, weights, given, keep)
