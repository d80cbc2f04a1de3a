"""Estimators and score functions for scikit-learn, which this package needs."""

from ._discretizer import MDLDiscretizer
from ._scores import adjusted_gain_scores, gain_ratio_scores, gini_gain_scores, information_gain_scores
from ._selector import InformationSelector
from ._trees import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier, RandomForestRegressor

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "InformationSelector",
    "MDLDiscretizer",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "adjusted_gain_scores",
    "gain_ratio_scores",
    "gini_gain_scores",
    "information_gain_scores",
]
