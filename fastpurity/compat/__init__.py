"""Functions with the signatures and units (nats) of SciPy and scikit-learn. Neither library is imported."""

from ._scipy import entropy
from ._sklearn import adjusted_mutual_info_score, mutual_info_score, normalized_mutual_info_score

__all__ = ["adjusted_mutual_info_score", "entropy", "mutual_info_score", "normalized_mutual_info_score"]
