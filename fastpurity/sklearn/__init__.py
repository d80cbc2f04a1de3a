"""Estimators and score functions for scikit-learn, which this package needs."""

from ._discretizer import MDLDiscretizer
from ._scores import gain_ratio_scores, gini_gain_scores, information_gain_scores
from ._trees import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier, RandomForestRegressor

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "MDLDiscretizer",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "gain_ratio_scores",
    "gini_gain_scores",
    "information_gain_scores",
]
