"""Fast, exact entropy, Gini impurity, information gain and best splits."""

from ._arrays.threads import get_num_threads, set_num_threads
from ._columns.kinds import Encoded
from ._results.chosen import Selection
from ._results.contingency import Contingency
from ._results.counts import ClassCounts
from ._results.grouped import GroupedImpurity
from ._results.matrix import InformationMatrix
from ._results.ranking import FeatureScore, Ranking
from ._results.split import Split, ThresholdScan
from .binning import mdl_cuts, quantile_bins
from .from_counts import entropy_from_counts, gain_from_counts, gini_from_counts
from .gains import conditional_entropy, contingency, gain_ratio, gini_gain, information_gain, symmetric_uncertainty
from .metrics import class_counts, encode, entropy, gini, grouped_impurity, impurity
from .multivariate import information_matrix, joint, select_features
from .ranking import rank_features
from .splits import best_split, scan_thresholds
from .warmup import warm_up
from .windows import local_impurity, rolling_impurity

__version__ = "0.1.0"

__all__ = [
    "ClassCounts",
    "Contingency",
    "Encoded",
    "FeatureScore",
    "GroupedImpurity",
    "InformationMatrix",
    "Ranking",
    "Selection",
    "Split",
    "ThresholdScan",
    "best_split",
    "class_counts",
    "conditional_entropy",
    "contingency",
    "encode",
    "entropy",
    "entropy_from_counts",
    "gain_from_counts",
    "gain_ratio",
    "get_num_threads",
    "gini",
    "gini_from_counts",
    "gini_gain",
    "grouped_impurity",
    "impurity",
    "information_gain",
    "information_matrix",
    "joint",
    "local_impurity",
    "mdl_cuts",
    "quantile_bins",
    "rank_features",
    "rolling_impurity",
    "scan_thresholds",
    "select_features",
    "set_num_threads",
    "symmetric_uncertainty",
    "warm_up",
]
