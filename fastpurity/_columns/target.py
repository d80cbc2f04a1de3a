"""The labels and weights that features are scored against, prepared once for any number of columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array, part
from .._options import check_missing
from .labels import as_labels, missing_labels_error, number_classes, refuse_continuous
from .read import check_rows, read_column
from .weights import Weights, read_weights


@dataclass(slots=True)
class Target:
    """Only the rows that exist: those with weight, and with a label unless missing ones are kept."""

    codes: Array
    classes: Array
    weights: Array | None
    given: Weights
    keep: Array | None  # which of the caller's rows those are, unless all
    n_given: int

    def kept(self, column: Array) -> Array:
        return column if self.keep is None else column[self.keep]


def no_rows_error(name: str) -> ValueError:
    return ValueError(f"no rows are left in {name}: each has a sample_weight of 0, or is missing and was dropped")


def prepare_target(y: Any, sample_weight: Any, missing: str) -> Target:
    """Allows that no rows are left, as in one partition of many."""
    labels = refuse_continuous(as_labels(read_column(y, "y")), "y")
    given = read_weights(sample_weight, len(labels.keys))
    keep = given.values > 0 if given.has_zeros and given.values is not None else None
    if labels.missing is not None and missing != "keep":
        known = labels.keys != labels.missing
        n_missing = np.count_nonzero(~known if keep is None else ~known & keep)
        if n_missing and missing == "raise":
            raise missing_labels_error("y", int(n_missing))
        if n_missing:
            keep = known if keep is None else known & keep
    if keep is None:
        return Target(*number_classes(labels, labels.keys)[:2], given.values, given, None, len(labels.keys))
    return Target(*number_classes(labels, labels.keys[keep])[:2], part(given.values, keep), given, keep, len(keep))


def read_target(y: Any, sample_weight: Any, missing: str) -> Target:
    check_missing(missing)
    target = prepare_target(y, sample_weight, missing)
    if not len(target.codes):
        check_rows("y", target.n_given)
        raise no_rows_error("y")
    return target
