"""`skimage.measure.shannon_entropy`."""

import numpy as np
from numpy.typing import ArrayLike

from .._columns.tensors import as_numpy, is_tensor
from ..metrics import class_counts


def shannon_entropy(image: ArrayLike, base: float = 2) -> float:
    """The entropy of an image's values, as `skimage.measure.shannon_entropy`.

    Parameters
    ----------
    image : array_like
        Of any shape. Each distinct value is a class, and so is NaN.
    base : float, default 2
        Of the logarithm.

    Returns
    -------
    float
    """
    pixels = as_numpy(image) if is_tensor(image) else np.asarray(image)
    # A third dimension keeps a matrix from being taken for a one-hot one.
    return class_counts(pixels[None, None], missing="keep").entropy(base)
