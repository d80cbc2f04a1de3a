"""Compiling ahead of time."""

import numpy as np

from .binning import mdl_cuts
from .from_counts import entropy_from_counts
from .gains import contingency, information_gain
from .metrics import class_counts, encode, entropy, grouped_impurity
from .multivariate import information_matrix, select_features
from .ranking import rank_features
from .splits import best_split, scan_thresholds
from .windows import local_impurity, rolling_impurity


def warm_up() -> None:
    """Compile and cache the usual kernels, for example while building an image.

    That covers uint8, int32, int64 and string labels, and float and integer features, with and without weights,
    and slices and windows of bytes.

    Examples
    --------
    >>> fp.warm_up()  # doctest: +SKIP
    """
    rng = np.random.default_rng(0)
    entropy_from_counts(np.ones((2, 2)))
    for width in (2, 100):
        image = rng.integers(0, 200, (2, width), np.uint8)
        entropy_from_counts(image.astype(np.float32))
        entropy(image, axis=1)
        rolling_impurity(image[0], 2)
        local_impurity(image, 3)
    for n_rows in (100, 1 << 18):
        x, y = rng.normal(size=n_rows), rng.integers(0, 2, n_rows)
        for weights in (None, rng.random(n_rows)):
            for n_classes in (2, 200, 5000):
                codes = rng.integers(0, n_classes, n_rows)
                for labels in (
                    codes,
                    codes.astype(np.int32),
                    codes.astype(np.uint8),
                    codes << 40,
                    codes.astype(str),
                    codes * 1.0,
                ):
                    entropy(labels, sample_weight=weights)
                    class_counts(encode(labels), sample_weight=weights).entropy()
                    information_gain(labels, y, sample_weight=weights)
                    contingency(labels, y.astype(np.uint8), sample_weight=weights)
            grouped_impurity(y, y, sample_weight=weights)
            for column in (x, x.astype(np.float32)):
                best_split(column, y, sample_weight=weights)
                scan_thresholds(column, y, sample_weight=weights)
                mdl_cuts(column, y, sample_weight=weights)
                table = np.column_stack([column, column.round()])
                rank_features(table, y, categorical=[1], sample_weight=weights)
                best_split(table, y, categorical=[1], sample_weight=weights)
                information_matrix(table, sample_weight=weights)
                select_features(table, y, 2, sample_weight=weights)
