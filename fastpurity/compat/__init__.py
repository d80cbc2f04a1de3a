"""Functions with the signatures and units of SciPy, scikit-learn and scikit-image. None of them is imported."""

from ._scipy import entropy
from ._skimage import shannon_entropy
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
    "shannon_entropy",
    "v_measure_score",
]
