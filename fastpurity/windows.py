"""Impurity in a window that moves along a column, or over an image."""

import operator
from numbers import Real
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ._algorithms.windows import impurity_of_neighbourhoods, impurity_of_windows
from ._columns.grids import read_grid
from ._columns.libraries import is_lazy
from ._columns.options import check_missing, read_criterion
from ._columns.read import read_column
from ._numba.decorators import Array
from ._sources.device.namespace import beside
from .typing import Criterion, IntoColumn, Missing


def _read_size(name: str, size: int) -> int:
    if not hasattr(size, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {size!r}")
    if size < 1:
        raise ValueError(f"{name} must be at least 1, not {size}")
    return operator.index(size)


def _read_array(values: object, name: str) -> Array:
    grid = read_grid(values, name)
    if isinstance(grid, list | tuple):
        return read_grid([list(grid)], name)[0]
    if is_lazy(grid):
        raise TypeError(f"{name} is a Dask collection; use its map_overlap, with the footprint's radius as the depth")
    if not hasattr(grid, "__array__") or not np.ndim(grid):
        raise TypeError(f"{name} must be an array, not {type(values).__name__}")
    return np.asanyarray(grid)


def _read_footprint(footprint: int | ArrayLike, shape: tuple[int, ...]) -> Array:
    if isinstance(footprint, Real):
        side = _read_size("footprint", cast(int, footprint))
        return np.ones([min(side, 2 * n + 1) for n in shape], bool)  # a larger one reaches no other pixel
    inside = _read_array(footprint, "footprint") > 0
    if inside.ndim != len(shape) or not inside.any():
        raise ValueError(
            f"footprint must have the image's {len(shape)} dimensions and some positive element, or be the side of "
            f"a square; it has the shape {inside.shape} and {inside.sum()} such elements"
        )
    return inside


def rolling_impurity(
    labels: IntoColumn,
    window: int,
    criterion: Criterion = "entropy",
    *,
    step: int = 1,
    base: float = 2,
    missing: Missing = "raise",
) -> Array:
    """The impurity of each full window along a column, such as the entropy along a file.

    Parameters
    ----------
    labels : column
        Hashable values: an array, a list, a series, a string, or a buffer such as a mapped file.
    window : int
        The rows in a window.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    step : int, default 1
        The rows from the start of one window to that of the next.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    ndarray
        Element `i` is the impurity of `labels[i * step : i * step + window]`, or NaN if all of those are dropped.

    Examples
    --------
    >>> fp.rolling_impurity("aaabab", 2)
    array([0., 0., 1., 1., 1.])
    """
    (code, bits), size, stride = read_criterion(criterion, base), _read_size("window", window), _read_size("step", step)
    check_missing(missing)
    return beside(labels, impurity_of_windows(read_column(labels, "labels"), size, stride, code, bits, missing))


def local_impurity(
    image: ArrayLike,
    footprint: int | ArrayLike,
    criterion: Criterion = "entropy",
    *,
    mask: ArrayLike | None = None,
    base: float = 2,
    missing: Missing = "raise",
) -> Array:
    """The impurity of each pixel's neighbourhood, as `skimage.filters.rank.entropy` gives for entropy.

    Parameters
    ----------
    image : array_like
        Labels in any number of dimensions. Each distinct value is a class, so quantise continuous ones first.
    footprint : array_like or int
        Positive where a pixel is a neighbour of the one at half its shape, rounded down. An integer is the side of a
        square or cube.
    criterion : {"entropy", "gini"}, default "entropy"
        The impurity.
    mask : array_like, optional
        Positive for the pixels that count as neighbours.
    base : float, default 2
        Of the logarithm: 2 for bits, `math.e` for nats.
    missing : {"raise", "drop", "keep"}, default "raise"
        Whether missing labels are an error, are left out, or are a class.

    Returns
    -------
    ndarray
        In the image's shape. What lies beyond the border or the mask does not count, and an empty neighbourhood gives
        0.

    Examples
    --------
    >>> fp.local_impurity([[1, 1, 1, 2]], np.ones((1, 2)), "gini")
    array([[0. , 0. , 0. , 0.5]])
    """
    code, bits = read_criterion(criterion, base)
    check_missing(missing)
    pixels = _read_array(image, "image")
    is_counted = None if mask is None else _read_array(mask, "mask") > 0
    if is_counted is not None and is_counted.shape != pixels.shape:
        raise ValueError(f"mask must have the image's shape {pixels.shape}, not {is_counted.shape}")
    values = impurity_of_neighbourhoods(pixels, _read_footprint(footprint, pixels.shape), is_counted, code, missing)
    return beside(image, values if bits == 1 else values / bits)
