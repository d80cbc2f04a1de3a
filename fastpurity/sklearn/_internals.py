"""Every use of scikit-learn's private API by the trees and forests. It is tested with 1.9 and 1.10.

Their `fit` methods check the input, set the attributes, prune and score out of bag; the builder is a small part of
them, but not a hook. So their own code runs here, with a few of its global names bound to stand-ins. Nothing is
patched: other callers see scikit-learn as it is.
"""

import math
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple, cast

import numpy as np
import sklearn
from joblib import effective_n_jobs
from sklearn.base import is_classifier
from sklearn.ensemble import _forest
from sklearn.tree import _classes, _tree
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from .._algorithms.trees import Grower, Grown, training_data
from .._arrays.threads import at_most, interruptible, run
from .._columns.libraries import Foreign
from .._columns.weights import checked_amounts
from .._numba.decorators import Array
from ..kernels.score.criteria import ENTROPY, GINI, SQUARED_ERROR
from ..kernels.tree.bootstrap import count_draws, keep_below
from ..kernels.tree.grow import Stopping, Training

GROWN_CRITERIA = {"gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY, "squared_error": SQUARED_ERROR}
_LEAF_KIND, _NUMERIC_KIND, _BITSET_KIND = -1, 0, 1
_MAX_SEED = np.iinfo(np.int32).max
_EPSILON = np.finfo(np.float64).eps
_TOUCHED_BYTES = 1 << 10
_OLDEST = 1, 9


def _rebound(function: Foreign, **stand_ins: object) -> Callable[..., Foreign]:
    if (
        tuple(map(int, sklearn.__version__.split(".")[:2])) < _OLDEST
        or not stand_ins.keys() <= function.__globals__.keys()
    ):
        raise ImportError(f"fastpurity's trees work with scikit-learn 1.9 and 1.10, not with {sklearn.__version__}")
    return FunctionType(
        function.__code__, function.__globals__ | stand_ins, None, function.__defaults__, function.__closure__
    )


class _Request(NamedTuple):
    """What scikit-learn asks of its builder."""

    X: Array
    y: Array
    weights: Array | None
    min_samples_split: int
    min_samples_leaf: int
    max_depth: int
    max_leaves: int

    def data(self, tree: Foreign) -> Training:
        n_classes = int(tree.tree_.n_classes[0]) if is_classifier(tree) else 0
        return training_data(
            self.X, self.y[:, 0], n_classes, GROWN_CRITERIA[tree.criterion], getattr(tree, "is_categorical_", None)
        )

    def stopping(self, tree: Foreign, total_weight: float) -> Stopping:
        sizes = tree.max_features_, self.max_depth, self.max_leaves, self.min_samples_split, self.min_samples_leaf
        max_features, *others = map(int, sizes)
        min_decrease = (tree.min_impurity_decrease - _EPSILON) * total_weight
        return Stopping._make(
            [
                min(max(max_features, 1), self.X.shape[1]),
                *others,
                tree.min_weight_fraction_leaf * total_weight,
                min_decrease,
            ]
        )


class _Builder:
    """Stands in for both of scikit-learn's, and hands on what they are given."""

    def __init__(
        self,
        build: Callable[[_Request], None],
        _: object,
        min_split: int,
        min_leaf: int,
        __: float,
        max_depth: int,
        *rest: Foreign,
    ) -> None:
        self._build, self._limits = build, (min_split, min_leaf, max_depth, rest[0] if len(rest) > 1 else 0)

    def build(self, _: object, X: Array, y: Array, weights: Array | None, *__: object) -> None:
        self._build(_Request(X, y, weights, *self._limits))


def _fit_with(build: Callable[[_Request], None], tree: Foreign, *arguments: object, **options: object) -> None:
    builder = partial(_Builder, build)
    _rebound(_classes.BaseDecisionTree._fit, DepthFirstTreeBuilder=builder, BestFirstTreeBuilder=builder)(
        tree, *arguments, **options
    )


def _fill(empty: Foreign, grown: Grown) -> None:
    nodes, values, left_levels, depth = grown
    if "split_kind" in (nodes.dtype.names or ()):
        nodes["split_kind"] = np.where(nodes["left_child"] < 0, _LEAF_KIND, _NUMERIC_KIND)
    if left_levels is not None:
        is_subset = np.isnan(nodes["threshold"])
        nodes["split_kind"][is_subset], nodes["threshold"][is_subset] = _BITSET_KIND, -np.inf
        nodes["left_cat_bitset"] = np.packbits(left_levels & is_subset[:, None], 1, "little").view(np.uint32)
    # The copy holds the GIL, also while it maps its fresh pages. This leaves the allocator with mapped ones.
    np.empty(nodes.nbytes + values.nbytes, np.uint8)[::_TOUCHED_BYTES] = 0
    empty.__setstate__({"max_depth": depth, "node_count": len(nodes), "nodes": nodes, "values": values[:, None]})


def _checked(weights: Array | None, n_rows: int) -> tuple[Array, float]:
    """Each row's weight, and their sum."""
    if weights is None:
        return np.ones(n_rows), float(n_rows)
    checked = cast(Array, checked_amounts(weights, "sample_weight", are_summed=False).values)
    if not 0 < (total := float(checked.sum())) < math.inf:
        raise ValueError("sample_weight must add up to more than zero, and to no more than a float64 can hold")
    return checked, total


def fit_tree(tree: Foreign, X: object, y: object, sample_weight: object, check_input: bool) -> None:
    def build(request: _Request) -> None:
        weights, total = _checked(request.weights, len(request.y))
        stopping, seed = request.stopping(tree, total), check_random_state(tree.random_state).randint(_MAX_SEED)

        def grow() -> Grown:
            return Grower(request.data(tree), _tree.NODE_DTYPE).grow(stopping, weights, seed)

        _fill(tree.tree_, interruptible(grow, request.X.size))

    tree._validate_params()
    _fit_with(build, tree, X, y, sample_weight, check_input)


class _Generator(np.random.RandomState):
    """Gives the same row numbers sooner. NumPy rejects masked words one by one, at an unpredictable branch."""

    def randint(self, low: Foreign, high: Foreign = None, size: Foreign = None, dtype: Foreign = int) -> Foreign:
        if size is None or low != 0:
            return super().randint(low, high, size, dtype)
        span, parts, n_missing = 1 << int(high - 1).bit_length(), [], size
        while n_missing > 0:
            words = super().randint(0, span, n_missing * span // high + 4 * math.isqrt(n_missing), np.int32)
            parts.append(words[: keep_below(words, high)])
            n_missing -= len(parts[-1])
        return np.concatenate(parts)[:size]


def _grow_forest(
    forest: Foreign, kind: type, jobs: Iterable[tuple[object, tuple[Foreign, ...], dict[str, Foreign]]]
) -> list[Foreign]:
    """`jobs` are the calls that scikit-learn would have joblib make. They differ only in their trees' seeds."""
    jobs = list(jobs)
    _, (_, bootstrap, X, y, sample_weight, *_), options = jobs[0]
    template, requests = forest._make_estimator(append=False).set_params(ccp_alpha=0.0), list[_Request]()
    if getattr(forest, "is_categorical_", None) is not None:
        template.set_params(categorical_features=forest.is_categorical_)
    shared = {
        name: options[name] for name in ("missing_values_in_feature_mask", "categorical_counts") if name in options
    }
    _fit_with(requests.append, template, X, y, sample_weight, False, **shared)
    (request,), (new_tree, tree_arguments, _), template.ccp_alpha = (
        requests,
        template.tree_.__reduce__(),
        forest.ccp_alpha,
    )
    data = interruptible(partial(request.data, template), X.size)
    unsampled, local = _checked(sample_weight, len(y)), threading.local()

    def grow_tree(seed: int) -> Foreign:
        if not vars(local):
            local.grower, local.generator = Grower(data, _tree.NODE_DTYPE), _Generator()
        weights, total = unsampled
        if bootstrap:  # scikit-learn draws these rows again for its out-of-bag scores
            local.generator.seed(seed)
            drawn = _forest._generate_sample_indices(
                local.generator, len(y), options["n_samples_bootstrap"], sample_weight
            )
            count_draws(drawn, weights := np.empty(len(y)))
            if options["class_weight"] == "balanced_subsample":
                weights *= compute_sample_weight("balanced", y, indices=drawn)
            total = float(weights.sum())
        local.generator.seed(seed)
        tree: Any = object.__new__(kind)
        vars(tree).update(vars(template), random_state=seed, tree_=new_tree(*tree_arguments))
        _fill(tree.tree_, local.grower.grow(request.stopping(tree, total), weights, local.generator.randint(_MAX_SEED)))
        if tree.ccp_alpha:
            tree._prune_tree()
        return tree

    with at_most(effective_n_jobs(forest.n_jobs)) if forest.n_jobs is not None else nullcontext():
        return interruptible(partial(run, grow_tree, [arguments[0].seed for _, arguments, _ in jobs]), X.size)


class _Seed(NamedTuple):
    """Stands in for an unfitted tree, since cloning one takes as long as growing a small one."""

    seed: int

    def set_params(self, **_: object) -> None:
        pass


def fit_forest(forest: Foreign, kind: type, X: object, y: object, sample_weight: object) -> None:
    """`kind` is the class of its trees."""

    def make_estimator(append: bool = True, random_state: Foreign = None) -> Foreign:
        return (
            type(forest)._make_estimator(forest, append)
            if random_state is None
            else _Seed(random_state.randint(_MAX_SEED))
        )

    forest._validate_params()
    fit = _rebound(
        _forest.BaseForest.fit.__wrapped__,
        Parallel=lambda **_: partial(_grow_forest, forest, kind),
        delayed=lambda function: lambda *arguments, **options: (function, arguments, options),
    )
    forest._make_estimator = make_estimator
    try:
        fit(forest, X, y, sample_weight)
    finally:
        del forest._make_estimator
