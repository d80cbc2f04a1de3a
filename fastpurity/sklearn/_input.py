"""What the transformers check before they read a table."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_array, validate_data

from .._columns.libraries import Foreign
from .._sources.protocol import Given


def checked_table(estimator: BaseEstimator, X: Foreign, reset: bool) -> Foreign:
    """scikit-learn checks the shape, but its float array is not used: that would lose masks, digits and dates."""
    if not hasattr(X, "columns"):
        takes_sparse = get_tags(estimator).input_tags.sparse
        checked = check_array(
            X, takes_sparse and ["csc", "csr"], dtype=None, ensure_all_finite=False, estimator=estimator
        )
        X = X if isinstance(X, np.ndarray | list | tuple) else checked
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def given_to_fit(estimator: BaseEstimator, X: Foreign, y: Foreign, sample_weight: Foreign) -> Given:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None")
    if hasattr(X, "columns") and (isinstance(y, str) or isinstance(sample_weight, str)):
        raise TypeError("y and sample_weight must be columns here, not names, since every column of X is a feature")
    return Given(y, sample_weight, "raise", checked_table(estimator, X, reset=True), "X")
