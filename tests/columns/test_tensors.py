"""Other libraries' arrays in the host's memory."""

import dask.array as da
import numpy as np
import pytest

import fastpurity as fp
from fastpurity._columns.tensors import as_numpy

from ..processes import finish, start


class OnlyDLPack:
    def __init__(self, array):
        self.__array = array

    def __dlpack__(self, **options):
        return self.__array.__dlpack__(**options)


WRAPPERS = {
    "torch": lambda values: pytest.importorskip("torch").asarray(values),
    "jax": lambda values: pytest.importorskip("jax.numpy").asarray(values),
    "xarray": lambda values: pytest.importorskip("xarray").DataArray(values),
    "DLPack": OnlyDLPack,
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_they_give_what_numpy_gives(wrap):
    x, y = np.random.default_rng(0).integers(0, 4, (2, 30, 5))
    calls = [
        lambda wrap: fp.entropy(wrap(y), sample_weight=wrap(x)),
        lambda wrap: fp.gini(wrap(y), axis=0),
        lambda wrap: fp.information_gain(wrap(x), wrap(y)),
        lambda wrap: fp.entropy_from_counts(wrap(y)),
        lambda wrap: fp.gain_from_counts(wrap(y)),
        lambda wrap: fp.rolling_impurity(wrap(y.ravel()), 4),
        lambda wrap: fp.local_impurity(wrap(y), wrap(x[:3]), mask=wrap(x)),
        lambda wrap: fp.best_split(wrap(x), wrap(y[:, 0].copy())).gain,
    ]
    for call in calls:
        assert repr(call(wrap)) == repr(call(np.asarray))


def test_gradients_and_short_floats():
    torch, jnp = pytest.importorskip("torch"), pytest.importorskip("jax.numpy")
    shares = [[0.5, 0.5], [1.0, 0.0]]
    tensors = [torch.tensor(shares, dtype=dtype, requires_grad=True) for dtype in (torch.bfloat16, torch.float32)]
    for tensor in [*tensors, tensors[1].to(torch.float8_e5m2), tensors[1].half(), jnp.array(shares, jnp.bfloat16)]:
        assert fp.entropy_from_counts(tensor).tolist() == [1, 0]
        with pytest.raises(ValueError, match="probabilities"):
            fp.entropy(tensor)
    assert as_numpy(tensors[1].T).ctypes.data == tensors[1].data_ptr()


def test_xarray_over_dask_stays_lazy():
    labels = pytest.importorskip("xarray").DataArray(da.arange(8, chunks=2).reshape(4, 2) % 4)
    assert fp.entropy(labels) == 2
    for call in (fp.encode, lambda labels: fp.entropy(labels, axis=0), lambda labels: fp.local_impurity(labels, 3)):
        with pytest.raises(TypeError, match="Dask"):
            call(labels)


def test_no_array_library_is_imported(tmp_path):
    code = "import sys, fastpurity as fp; fp.entropy([[1, 2]]); print(*sys.modules)"
    assert not {"torch", "triton", "jax", "cupy", "xarray", "array_api_compat"} & set(
        finish(start(code, tmp_path)).split()
    )
