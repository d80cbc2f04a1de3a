"""`scipy.stats.entropy`."""

import math

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from .._algorithms.count_slices import impurity_of_counts
from .._arrays.layout import contiguous
from .._arrays.threads import over_slices
from .._columns.libraries import Foreign
from .._columns.options import check_choice
from .._columns.tensors import as_numpy, is_tensor
from .._numba.decorators import Array
from ..kernels.score.criteria import ENTROPY
from ..kernels.score.divergence import divergences


def _read_numbers(values: ArrayLike, name: str) -> Array:
    array = as_numpy(values) if is_tensor(values) else np.asarray(values)
    if array.dtype.kind not in "iufb":
        raise TypeError(f"{name} must hold counts or probabilities, not {array.dtype}; fastpurity.entropy takes labels")
    return np.atleast_1d(array)


def _divergence_of_rows(p: Array, q: Array) -> Array:
    out, width = np.empty(len(p)), p.shape[1]
    over_slices(
        lambda some: divergences(contiguous(p[some].ravel()), contiguous(q[some].ravel()), width, out[some]),
        len(p),
        p.size,
    )
    return out


def _of_rows(samples: list[Array], omitted: Array | None) -> Array:
    """In bits, and NaN for a row without a finite, positive total."""
    if not samples[0].size:
        return np.zeros(len(samples[0]))
    if omitted is not None:
        return np.where(omitted.all(axis=1), 0.0, _of_rows([np.where(omitted, 0, rows) for rows in samples], None))
    if any(np.fmin.reduce(rows, axis=None) < 0 for rows in samples):
        raise ValueError("pk and qk must not be negative")
    if len(samples) == 1:
        return impurity_of_counts(samples[0], (1,), ENTROPY)
    return _divergence_of_rows(*(rows.astype(np.float64, copy=False) for rows in samples))


def entropy(
    pk: ArrayLike,
    qk: ArrayLike | None = None,
    base: float | None = None,
    axis: int | tuple[int, ...] | None = 0,
    *,
    nan_policy: str = "propagate",
    keepdims: bool = False,
) -> Array | np.floating:
    """Entropy or Kullback-Leibler divergence, as `scipy.stats.entropy`.

    Parameters
    ----------
    pk : array_like
        Counts or probabilities.
    qk : array_like, optional
        Give the divergence of `pk` from these.
    base : float, optional
        Of the logarithm. The default gives nats.
    axis : int, tuple of int or None, default 0
        Where the classes lie.
    nan_policy : {"propagate", "omit", "raise"}, default "propagate"
        What NaN does.
    keepdims : bool, default False
        Keep `axis`, with length 1.

    Returns
    -------
    scalar or ndarray
    """
    check_choice("nan_policy", nan_policy, ("propagate", "omit", "raise"))
    if base is not None and (base <= 0 or base == 1):
        raise ValueError(f"base must be None, or a positive number other than 1, not {base!r}")
    given: dict[str, Foreign] = {"pk": pk} if qk is None else {"pk": pk, "qk": qk}
    samples = [_read_numbers(values, name) for name, values in given.items()]
    common = np.result_type(*samples)
    masks = [values.mask for values in given.values() if hasattr(values, "recordmask")]
    if nan_policy != "propagate":
        nans = [found for sample in samples if (found := np.isnan(sample)).any()]
        if nans and nan_policy == "raise":
            raise ValueError("the input contains NaN; pass nan_policy='omit' to leave those elements out")
        masks += nans

    arrays = np.broadcast_arrays(*samples, *masks) if qk is not None or masks else samples
    shape = arrays[0].shape
    axes = tuple(range(len(shape))) if axis is None or axis == () else normalize_axis_tuple(axis, len(shape))
    others = [i for i in range(len(shape)) if i not in axes]
    table_shape = math.prod(shape[i] for i in others), math.prod(shape[i] for i in axes)
    tables = [array.transpose(*others, *axes).reshape(table_shape) for array in arrays]
    bits = _of_rows(tables[: len(samples)], np.any(tables[len(samples) :], axis=0) if masks else None)

    values = bits * (math.log(2) if base is None else 1 / math.log2(base))
    kept = [1 if i in axes else size for i, size in enumerate(shape)] if keepdims else [shape[i] for i in others]
    return values.astype(np.float32 if common.kind == "f" and common.itemsize <= 4 else np.float64).reshape(kept)[()]
