"""Functions with the signatures and units (nats) of SciPy and scikit-learn. Neither library is imported."""

from ._scipy import entropy
from ._sklearn import (
    adjusted_mutual_info_score,
    completeness_score,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    v_measure_score,
)

__all__ = [
    "adjusted_mutual_info_score",
    "completeness_score",
    "entropy",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "v_measure_score",
]
