"""scikit-learn's trees and forests, grown by our kernels."""

import copy
import warnings
from typing import Self

import numpy as np
from sklearn import ensemble, tree
from sklearn.base import is_classifier

from .._columns.libraries import Foreign, is_sparse
from ..typing import IntoColumn, IntoTable
from ._internals import GROWN_CRITERIA, fit_forest, fit_tree


def _reason_to_hand_over(estimator: Foreign, X: object, y: Foreign) -> str | None:
    shape = y.shape if hasattr(y, "shape") else np.shape(np.asarray(y, object))
    reasons = {
        "sparse input": is_sparse(X),
        "several outputs": len(shape) > 1 and shape[1] != 1,
        "monotonic constraints": estimator.monotonic_cst is not None,
        f"criterion={estimator.criterion!r}": not (
            isinstance(estimator.criterion, str) and estimator.criterion in GROWN_CRITERIA
        ),
        "the random splitter": getattr(estimator, "splitter", "best") != "best",
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


class _GrownHere:
    def _is_ours_to_grow(self, X: object, y: object) -> bool:
        if reason := _reason_to_hand_over(self, X, y):
            message = f"fastpurity does not grow trees with {reason}, so scikit-learn's own builder does"
            warnings.warn(message, UserWarning, stacklevel=3)
        return reason is None

    def to_sklearn(self) -> Foreign:
        """A copy in scikit-learn's own class, for ONNX or for a machine without fastpurity.

        Returns
        -------
        estimator
        """
        plain = copy.deepcopy(self)
        for each in (plain, *getattr(plain, "estimators_", ())):
            each.__class__ = next(kind for kind in type(each).__mro__ if kind.__module__.startswith("sklearn."))
        return plain


class _Tree(_GrownHere):
    def fit(
        self, X: IntoTable, y: IntoColumn, sample_weight: IntoColumn | None = None, check_input: bool = True
    ) -> Self:
        """Grow the tree. What fastpurity does not grow goes to scikit-learn's builder, with a warning.

        Parameters
        ----------
        X : array_like of shape (n_rows, n_columns)
            Numbers, which are cast to float32. NaN is missing.
        y : array_like
            Each row's class or value.
        sample_weight : column, optional
            Each row's weight, finite and not negative.
        check_input : bool, default True
            Whether scikit-learn validates the input.

        Returns
        -------
        self
        """
        if not self._is_ours_to_grow(X, y):
            return super().fit(X, y, sample_weight, check_input)  # type: ignore[misc]
        fit_tree(self, X, y, sample_weight, check_input)
        return self


class _Forest(_GrownHere):
    def fit(self, X: IntoTable, y: IntoColumn, sample_weight: IntoColumn | None = None) -> Self:
        """Grow the forest. What fastpurity does not grow goes to scikit-learn's builder, with a warning.

        Parameters
        ----------
        X : array_like of shape (n_rows, n_columns)
            Numbers, which are cast to float32. NaN is missing.
        y : array_like
            Each row's class or value.
        sample_weight : column, optional
            Each row's weight, finite and not negative.

        Returns
        -------
        self
        """
        if not self._is_ours_to_grow(X, y):
            return super().fit(X, y, sample_weight)  # type: ignore[misc]
        fit_forest(self, DecisionTreeClassifier if is_classifier(self) else DecisionTreeRegressor, X, y, sample_weight)
        return self


class DecisionTreeClassifier(_Tree, tree.DecisionTreeClassifier):
    """`sklearn.tree.DecisionTreeClassifier`, grown by fastpurity's kernels.

    Parameters
    ----------
    All of scikit-learn's, with its defaults and fitted attributes. A large tree is grown on all threads.
    """


class DecisionTreeRegressor(_Tree, tree.DecisionTreeRegressor):
    """`sklearn.tree.DecisionTreeRegressor`, grown by fastpurity's kernels.

    Parameters
    ----------
    All of scikit-learn's, with its defaults and fitted attributes. A large tree is grown on all threads.
    """


class RandomForestClassifier(_Forest, ensemble.RandomForestClassifier):
    """`sklearn.ensemble.RandomForestClassifier`, grown by fastpurity's kernels.

    Parameters
    ----------
    All of scikit-learn's, with its defaults and fitted attributes. With `n_jobs=None`, `fit` uses all of fastpurity's
    threads.
    """


class RandomForestRegressor(_Forest, ensemble.RandomForestRegressor):
    """`sklearn.ensemble.RandomForestRegressor`, grown by fastpurity's kernels.

    Parameters
    ----------
    All of scikit-learn's, with its defaults and fitted attributes. With `n_jobs=None`, `fit` uses all of fastpurity's
    threads.
    """
