"""The labels and weights that features are scored against, prepared once for any number of columns."""

from dataclasses import dataclass
from typing import Any

from .._arrays import Array, part
from .._options import check_missing
from .labels import as_labels, count_missing, missing_labels_error, number_classes, refuse_continuous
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
    n_refused: int  # missing labels that the policy does not allow

    def kept(self, column: Array) -> Array:
        return column if self.keep is None else column[self.keep]


def no_rows_error(name: str) -> ValueError:
    return ValueError(f"no rows are left in {name}: each has a sample_weight of 0, or is missing and was dropped")


def prepare_target(y: Any, sample_weight: Any, missing: str) -> Target:
    """Leaves the verdict to the caller, since this may be one partition of many."""
    labels = refuse_continuous(as_labels(read_column(y, "y")), "y")
    given = read_weights(sample_weight, len(labels))
    keep = given.values > 0 if given.has_zeros and given.values is not None else None
    n_missing = 0 if missing == "keep" else count_missing(labels, given.values)
    if n_missing:
        keep = labels.keys != labels.missing if keep is None else keep & (labels.keys != labels.missing)
    keys, weights = (labels.keys, given.values) if keep is None else (labels.keys[keep], part(given.values, keep))
    return Target(
        *number_classes(labels, keys)[:2], weights, given, keep, len(labels), n_missing * (missing == "raise")
    )


def read_target(y: Any, sample_weight: Any, missing: str) -> Target:
    check_missing(missing)
    target = prepare_target(y, sample_weight, missing)
    if target.n_refused or not len(target.codes):
        check_rows("y", target.n_given)
        raise missing_labels_error("y", target.n_refused) if target.n_refused else no_rows_error("y")
    return target
