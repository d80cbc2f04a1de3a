"""Counting columns of labels under a policy for the missing ones. Nothing is decoded here."""

import numpy as np

from .._arrays.counting import Cells, count_keys, count_pairs, nonzero
from .._arrays.dense import count_dense
from .._arrays.tuning import FEW_ROWS
from .._numba.decorators import Array
from .kinds import Labels
from .labels import count_missing
from .refusals import missing_labels_error


def _unwanted(keys: Array, labels: Labels, weights: Array | None, missing: str, name: str) -> Array | None:
    """Which of the counted `keys` the policy drops, or `None`."""
    if labels.missing is None or missing == "keep" or not np.count_nonzero(unwanted := keys == labels.missing):
        return None
    if missing == "raise":
        raise missing_labels_error(name, count_missing(labels, weights))
    return unwanted


def count_labels(labels: Labels, weights: Array | None, missing: str, name: str) -> tuple[Array, Array]:
    keys, counts = count_keys(labels.keys, weights)
    unwanted = _unwanted(keys, labels, weights, missing, name)
    return (keys, counts) if unwanted is None else (keys[~unwanted], counts[~unwanted])


def class_sizes(labels: Labels, weights: Array | None, missing: str) -> Array:
    """The counts or sums alone, in any order and perhaps among zeros."""
    is_long = len(labels.keys) > FEW_ROWS
    if is_long and labels.missing is None and (table := count_dense(None, labels.keys, weights)) is not None:
        return table.counts if len(table.counts) <= len(labels.keys) else nonzero(table, np.int64)[1]
    return count_labels(labels, weights, missing, "labels")[1]


def count_table(x: Labels, y: Labels, weights: Array | None, missing: str, name: str) -> Cells:
    cells = count_pairs(x.keys, y.keys, weights)
    if y.missing is None:
        return cells
    unwanted = _unwanted(cells.class_keys[cells.classes], y, weights, missing, name)
    return cells if unwanted is None else cells.where(~unwanted)
