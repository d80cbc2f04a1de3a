"""Functions with the signatures and units of SciPy, scikit-learn and scikit-image. None of them is imported."""

from ._scipy import entropy
from ._skimage import shannon_entropy
from ._sklearn import adjusted_mutual_info_score, mutual_info_score, normalized_mutual_info_score

__all__ = [
    "adjusted_mutual_info_score",
    "entropy",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "shannon_entropy",
]
