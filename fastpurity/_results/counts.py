"""Class counts, which add up across chunks of data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays.counting import count_keys
from .._arrays.layout import contiguous
from .._columns.kinds import Labels
from .._columns.labels import joined_classes, list_classes
from .._columns.options import bits_per_digit
from .._columns.weights import Weights, checked_amounts
from .._numba.decorators import Array
from ..kernels.score.criteria import ENTROPY, GINI, impurity_of


def joined_counts(lists: Sequence[Array]) -> Weights:
    counts = np.concatenate(lists)
    return checked_amounts(counts, "counts") if counts.dtype.kind == "f" else Weights(counts.astype(np.int64))


@dataclass(frozen=True, eq=False, slots=True)
class ClassCounts:
    """How many rows, or how much weight, each class has. `a + b` and `sum()` merge those of batches.

    Attributes
    ----------
    classes : ndarray
        Those that occur, sorted if they can be.
    counts : ndarray
        int64, or float64 with weights.
    """

    classes: Array
    counts: Array

    def entropy(self, base: float = 2) -> float:
        """Shannon entropy.

        Parameters
        ----------
        base : float, default 2
            Of the logarithm: 2 for bits, `math.e` for nats.

        Returns
        -------
        float
        """
        return impurity_of(contiguous(self.counts), ENTROPY) / bits_per_digit(base)

    def gini(self) -> float:
        """Gini impurity.

        Returns
        -------
        float
        """
        return impurity_of(contiguous(self.counts), GINI)

    def __add__(self, other: "ClassCounts") -> "ClassCounts":
        return merge_counts([self, other]) if isinstance(other, ClassCounts) else NotImplemented

    def __radd__(self, other: object) -> "ClassCounts":
        return self if isinstance(other, int) and other == 0 else NotImplemented


def listed_counts(labels: Labels, keys: Array, counts: Array) -> ClassCounts:
    classes, order = list_classes(labels, keys)
    return ClassCounts(classes, counts[order])


def merge_counts(parts: Sequence[ClassCounts]) -> ClassCounts:
    labels, amounts = joined_classes([each.classes for each in parts]), joined_counts([each.counts for each in parts])
    keys, counts = count_keys(labels.keys, amounts.values)
    return listed_counts(labels, keys, amounts.restored(counts))
