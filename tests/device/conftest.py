"""Devices to test on. Those that this machine lacks are skipped."""

import numpy as np
import pytest

from fastpurity._columns import tensors


def on_strict(name):
    xp = pytest.importorskip("array_api_strict")
    return lambda values: xp.asarray(values, device=xp.Device(name))


def on_torch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return lambda values: torch.asarray(values, device=device)


def on_jax(platform):
    jax = pytest.importorskip("jax")
    if platform == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    return lambda values: jax.device_put(values, jax.devices(platform)[0])


DEVICES = {
    "strict": lambda: on_strict("device1"),  # which refuses a silent copy to NumPy
    "torch-cpu": lambda: on_torch("cpu"),
    "jax-cpu": lambda: on_jax("cpu"),
    "torch-gpu": lambda: on_torch("cuda"),
    "jax-gpu": lambda: on_jax("gpu"),
    "cupy-gpu": lambda: pytest.importorskip("cupy").asarray,
}


@pytest.fixture(params=DEVICES)
def put(request, monkeypatch):
    """Puts a NumPy array on a device. The host's own memory stands in for one."""
    pytest.importorskip("array_api_compat")
    if request.param.endswith("cpu"):
        monkeypatch.setattr(tensors, "HOST", "no such device")
    place = DEVICES[request.param]()
    return lambda values: place(np.array(values))
