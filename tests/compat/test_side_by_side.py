"""Side by side with SciPy and scikit-learn."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
import sklearn.metrics

from fastpurity import compat

from ..zoo import near

NAN, INF = math.nan, math.inf
TABLE, CUBE = [[1, 2], [3, 4]], np.random.default_rng(0).random((3, 4, 5))
SCORES = ["mutual_info_score", "normalized_mutual_info_score", "adjusted_mutual_info_score"]
V_MEASURES = ["homogeneity_score", "completeness_score", "v_measure_score", "homogeneity_completeness_v_measure"]
AS_IN_NEW_SCIPY = pytest.mark.skipif(np.lib.NumpyVersion(scipy.__version__) < "1.17.0", reason="SciPy 1.13 differs")


def test_signatures():
    for name in ["entropy", *SCORES, *V_MEASURES]:
        functions = getattr(compat, name), getattr(scipy.stats if name == "entropy" else sklearn.metrics, name)
        ours, theirs = (
            [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()] for f in functions
        )
        assert ours == theirs


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("pk", "options"),
    [
        *[
            (pk, {})
            for pk in ([], 3, [0, 0], [1, INF], [1, NAN], [0, NAN], TABLE, CUBE, np.ones((0, 2)), np.ones((2, 0)))
        ],
        *[(np.ones(3, dtype), {}) for dtype in ("f4", "i1", "?", ">f8")],
        *[(CUBE, {"axis": axis, "keepdims": keep}) for axis in (None, -1, (2, 0)) for keep in (False, True)],
        *[([1, 2], {"base": base}) for base in (2, 0.5, INF)],
        *[([1, 2], {"qk": qk}) for qk in ([2, 1], [1, 0], [0, 0], [1, INF], [1, NAN], [1, 1e-305], 1)],
        ([0, 2], {"qk": [0, 1]}),
        ([0, 0], {"qk": [1, 1]}),
        (TABLE, {"qk": [1, 2], "axis": 1}),
        (CUBE.ravel().repeat(20), {"qk": np.arange(1, 1201)}),
        pytest.param(np.ones(2, "f4"), {"qk": np.ones(2, "i1")}, marks=AS_IN_NEW_SCIPY),
        ([1, NAN, 2, 3], {"qk": [1, 2, NAN, 5], "nan_policy": "omit"}),
        ([[NAN, 1], [NAN, 2]], {"nan_policy": "omit"}),
        (np.ma.array(TABLE, mask=[[0, 0], [0, 1]]), {}),
        (np.ma.array([1, 2]), {}),
        (pd.DataFrame(TABLE), {}),
        (pd.Series([1, 2], dtype="Int64"), {}),
    ],
)
def test_entropy(pk, options):
    ours, theirs = compat.entropy(pk, **options), scipy.stats.entropy(pk, **options)
    assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
    np.testing.assert_allclose(ours, theirs, rtol=1e-6 if ours.dtype == "f4" else 1e-13, strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {"base": 0, "nan_policy": "omit"},
        {"nan_policy": "raise"},
        {"nan_policy": "?"},
        {"axis": 1},
        pytest.param({"qk": [1] * 3}, marks=AS_IN_NEW_SCIPY),
    ],
)
def test_entropy_refuses_what_scipy_refuses(options):
    for entropy in (compat.entropy, scipy.stats.entropy):
        with pytest.raises(ValueError):
            entropy([1, NAN], **options)


@pytest.mark.parametrize("seed", range(12))
def test_mutual_information(seed):
    rng = np.random.default_rng(seed)
    n, k = [(20, 3), (500, 90), (30_000, 2), (30_000, 9)][seed % 4]
    a = rng.integers(0, k, n)
    b = np.where(rng.random(n) < seed / 11, a, rng.integers(0, k + 2, n)).astype(str)
    assert compat.mutual_info_score(a, b) == near(sklearn.metrics.mutual_info_score(a, b))
    for name, options in zip(V_MEASURES, [{}, {}, {"beta": 0.3}, {"beta": 2}], strict=True):
        assert getattr(compat, name)(a, b, **options) == near(getattr(sklearn.metrics, name)(a, b, **options))
    for name in SCORES[1:]:
        for method in ("arithmetic", "geometric", "min", "max"):
            ours, theirs = (getattr(module, name)(a, b, average_method=method) for module in (compat, sklearn.metrics))
            assert ours == near(theirs, 1e-9)


@pytest.mark.parametrize("name", SCORES + V_MEASURES)
@pytest.mark.parametrize("pair", [([1], [1]), ([1, 1], [1, 2]), ([0, 1, 2], [2, 0, 1]), ([0, 0, 1, 1], [0, 1, 0, 1])])
def test_degenerate_labellings(name, pair):
    assert getattr(compat, name)(*pair) == near(getattr(sklearn.metrics, name)(*pair))


@pytest.mark.parametrize("module", [compat, sklearn.metrics])
def test_edge_cases_of_both(module):
    assert module.normalized_mutual_info_score([], []) == module.adjusted_mutual_info_score([], []) == 1
    assert module.homogeneity_completeness_v_measure([], []) == (1, 1, 1)
    with pytest.raises(ValueError, match=r"inconsistent numbers of samples: \[1, 2\]"):
        module.homogeneity_score([1], [1, 2])
    with pytest.raises(ValueError, match=r"labels_pred must be 1D: shape is \(2, 2\)"):
        module.completeness_score([1, 2], TABLE)
    with pytest.raises(ValueError, match="beta"):
        module.v_measure_score([1], [1], beta=-1)
    for wrap in (list, scipy.sparse.csr_array, scipy.sparse.coo_matrix):
        assert module.mutual_info_score(None, None, contingency=wrap([[2, 0], [0, 2]])) == near(math.log(2))
    with pytest.warns(UserWarning, match="continuous"):
        assert module.mutual_info_score([0.5, 1.5], [1, 2]) == near(math.log(2))
    for pair in (([], []), ([1, NAN], [1, 2]), ([1], [1, 2]), (TABLE, [1, 2])):
        with pytest.raises(ValueError):
            module.mutual_info_score(*pair)


def test_right_where_the_originals_are_not():
    half = near(math.log(2))
    assert compat.entropy([1e308, 1e308]) == compat.entropy(np.array([2**62] * 2)) == half
    for size in (0.5, 2**32):
        assert compat.mutual_info_score(None, None, contingency=[[size, 0], [0, size]]) == half
    assert compat.mutual_info_score([1, "1"], [1, 2]) == half
    assert compat.adjusted_mutual_info_score([0, 1, 2, 3], [0, 0, 1, 1], average_method="min") == 1
    for call in (lambda: compat.entropy([1, -1]), lambda: compat.mutual_info_score(None, None, contingency=[[-1, 2]])):
        with pytest.raises(ValueError, match="negative"):
            call()
