"""Compiling ahead of time, by making the usual calls on small and on large input."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ._algorithms.trees import Grower, training_data
from ._arrays.hashing import Chunk, hash_chunks
from ._numba.decorators import Array
from .binning import mdl_cuts
from .from_counts import entropy_from_counts, gain_from_counts
from .gains import contingency, information_gain
from .kernels.encode.hash_table import Offsets, Views
from .kernels.score.criteria import GINI, SQUARED_ERROR
from .kernels.tree.bootstrap import count_draws, keep_below
from .kernels.tree.export import Nodes
from .kernels.tree.grow import Stopping
from .metrics import class_counts, encode, entropy, grouped_impurity
from .multivariate import information_matrix, select_features
from .ranking import rank_features
from .splits import best_split, scan_thresholds
from .windows import local_impurity, rolling_impurity

_SIZES = 100, 10_000, 300_000  # one for each route
_CODES = np.uint8, np.int8, np.int16, np.int32, np.int64  # those of strings, categoricals and plain integers among them


def _weighings(n_rows: int) -> tuple[None, Array]:
    return None, np.random.default_rng(1).random(n_rows)


def _codes(n_rows: int, n_classes: int) -> Array:
    return np.random.default_rng(n_classes).integers(0, n_classes, n_rows)


def _one_column() -> None:
    for n_rows, n_classes in product(_SIZES, (2, 100, 200, 1000, 50_000)):
        codes = _codes(n_rows, n_classes)
        for labels in (*map(codes.astype, (*_CODES, bool, str, np.float32, np.float64)), codes << 40):
            for weights in _weighings(n_rows):
                entropy(labels, sample_weight=weights)
                class_counts(labels, sample_weight=weights)
                class_counts(encode(labels), sample_weight=weights).entropy()
    for integer in (np.int32, np.int64):  # Arrow's strings, which only another library can make
        offsets = Offsets(np.zeros(2, integer), 0, 0)
        hash_chunks([Chunk(offsets, 1, None)])
    views = np.zeros(4, np.int64)
    start, end = views.ctypes.data, views.ctypes.data + views.nbytes
    hash_chunks([Chunk(Views(start, end, np.array([[start, end]])), 1, views)])
    entropy(np.ma.masked_equal(_codes(9, 2), 0), missing="drop")
    contingency(encode(np.array([0, 1, np.nan])), np.array(["b", "a", "b"]))


def _two_columns(y_type: type) -> None:
    for n_rows, n_levels, x_type in product(_SIZES, (1, 2, 50, 127), _CODES):
        x: Array = _codes(n_rows, n_levels).astype(x_type)
        y: Array = _codes(n_rows, 3).astype(y_type)
        for weights in _weighings(n_rows):
            information_gain(x, y, sample_weight=weights)
            gain_from_counts(contingency(x, y, sample_weight=weights).counts)
            grouped_impurity(y, x, sample_weight=weights)
        rank_features(x[:, None], y, categorical=True, sample_weight=y + 1, weight_kind="counts")
    for x_type in _CODES[2:]:
        information_gain(_codes(n_rows, 9000).astype(x_type), y)


def _on_numbers(use: Callable[..., object], is_weighted: bool) -> None:
    for dtype, n_rows in product((np.float64, np.float32, np.int64), _SIZES):
        y = _codes(n_rows, 2)
        x = np.random.default_rng(0).normal(y, 1, (6, n_rows)).T * [1e6, 1, 1, 10, 1, 1]
        x[:, 1:4] = x[:, 1:4].round()
        use(np.ascontiguousarray(x, dtype), y, sample_weight=_weighings(n_rows)[is_weighted])


def _split(X: Array, y: Array, **options: Any) -> None:
    best_split(X, y, **options)
    best_split(X, y, categorical=[1, 3], **options)
    best_split(X, y + (X[:, 0] > 0), categorical=[3], **options)
    scan_thresholds(X[:, 0], y, **options)
    for column in X.T[:2]:
        best_split(column, y, **options)


def _regress(X: Array, y: Array, **options: Any) -> None:
    _split(X, y * 1.0, criterion="squared_error", **options)


def _rank(X: Array, y: Array, **options: Any) -> None:
    mdl_cuts(X[:, 0], y, **options)
    mdl_cuts(X[:, 0], y, max_bins=2, **options)
    rank_features(X, y, categorical=[1], **options)
    information_matrix(X, **options)
    for method in ("mrmr", "jmi"):
        select_features(X, y, 2, method=method, **options)


def _forest(n_classes: int) -> None:
    X, y, weights = np.eye(2, dtype=np.float32), np.arange(2), np.empty(2)
    count_draws(draws := y.astype(np.int32), weights)
    keep_below(draws, 2)
    data = training_data(X, y, n_classes, GINI if n_classes else SQUARED_ERROR, None)
    node_type = np.dtype({"names": Nodes._fields, "formats": list("ppppdddB")}, align=True)
    Grower(data, node_type).grow(Stopping(1, 9, 0, 2, 1, 0.0, 0.0), weights, 0)


def _grids() -> None:
    for width, dtype in product((2, 100, 5000), (np.uint8, np.int64)):
        image = _codes(4 * width, 200).reshape(4, width).astype(dtype) + 1
        for counts in (image, image.astype(np.float32), image.astype(np.float64)):
            entropy_from_counts(counts)
            entropy_from_counts(counts[0])
            gain_from_counts(counts)
        for axis in (0, 1):
            entropy(image, axis=axis)
        rolling_impurity(image[0], 2)
        local_impurity(image, 3)
        information_matrix(image[:, :2] % 2)


# Each has few kernels in common with the others, so that processes can share them out. The longest come first.
JOBS: list[Callable[[], None]] = [
    *(partial(_on_numbers, use, is_weighted) for use in (_split, _rank, _regress) for is_weighted in (False, True)),
    partial(_forest, 2),
    partial(_forest, 0),
    _one_column,
    _grids,
    *(partial(_two_columns, y_type) for y_type in _CODES),
]


def warm_up() -> None:
    """Compile and cache the usual kernels, where those that came with the package do not fit or are absent.

    That covers labels as strings, categoricals and the usual integers, float and integer features, weights, forests,
    and slices and windows.

    Examples
    --------
    >>> fp.warm_up()  # doctest: +SKIP
    """
    for job in JOBS:
        job()
