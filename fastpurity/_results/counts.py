"""Class counts, which add up across chunks of data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array
from .._columns.kinds import Labels
from .._columns.labels import as_labels, list_classes, number_classes
from .._columns.numpy import read_vector
from .._columns.objects import as_list, object_array
from .._columns.weights import Weights, checked_amounts
from .._counting import count_keys
from .._options import bits_per_digit
from ..kernels import entropy_from_counts, gini_from_counts


def joined_classes(lists: Sequence[Array]) -> Labels:
    """Several lists of classes, end to end, as one column. No value is rounded to fit a common dtype."""
    lists = [classes for classes in lists if len(classes)] or lists
    kinds = {classes.dtype.kind for classes in lists}
    if len(kinds) == 1 or (kinds == {"i", "u"} and np.result_type(*lists).kind == "i"):
        return as_labels(read_vector(np.concatenate(lists), "classes"))
    return as_labels(read_vector(object_array([item for classes in lists for item in as_list(classes)]), "classes"))


def union_of(lists: Sequence[Array]) -> tuple[Array, list[Array]]:
    """The classes in any of the lists, and where each list's stand among them."""
    labels = joined_classes(lists)
    codes, classes, _ = number_classes(labels, labels.keys)
    return classes, np.split(codes, np.cumsum([len(classes) for classes in lists[:-1]], dtype=np.intp))


def joined_counts(lists: Sequence[Array]) -> Weights:
    counts = np.concatenate(lists)
    return checked_amounts(counts, "counts") if counts.dtype.kind == "f" else Weights(counts.astype(np.int64))


@dataclass(frozen=True, eq=False, slots=True)
class ClassCounts:
    """How many rows, or how much weight, each class has. `a + b` and `sum()` merge the counts of chunks."""

    classes: Array
    counts: Array

    def entropy(self, base: float = 2) -> float:
        return entropy_from_counts(self.counts) / bits_per_digit(base)

    def gini(self) -> float:
        return gini_from_counts(self.counts)

    def __add__(self, other: "ClassCounts") -> "ClassCounts":
        return merge_counts([self, other]) if isinstance(other, ClassCounts) else NotImplemented

    def __radd__(self, other: Any) -> "ClassCounts":
        return self if isinstance(other, int) and other == 0 else NotImplemented


def listed_counts(labels: Labels, keys: Array, counts: Array) -> ClassCounts:
    classes, order = list_classes(labels, keys)
    return ClassCounts(classes, counts[order])


def merge_counts(parts: Sequence[ClassCounts]) -> ClassCounts:
    labels, amounts = joined_classes([each.classes for each in parts]), joined_counts([each.counts for each in parts])
    keys, counts = count_keys(labels.keys, amounts.values)
    return listed_counts(labels, keys, amounts.restored(counts))
