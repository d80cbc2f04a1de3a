"""The Triton kernel: on a GPU if there is one, and otherwise under Triton's interpreter."""

import importlib.util

import numpy as np
import pytest

import fastpurity as fp
from fastpurity._columns import tensors
from fastpurity._sources.device import counting

from ..processes import finish, start

torch = pytest.importorskip("torch")
pytest.importorskip("array_api_compat")
if not importlib.util.find_spec("triton"):
    pytest.skip("Triton is not installed", allow_module_level=True)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture
def counted(monkeypatch):
    """The spans that the kernel is called with."""
    if DEVICE == "cpu":
        monkeypatch.setenv("TRITON_INTERPRET", "1")  # Triton reads it on import
        monkeypatch.setattr(tensors, "HOST", "no such device")
        monkeypatch.setattr(counting, "has_triton", lambda keys: True)
    module, calls = importlib.import_module("fastpurity._sources.device.triton_counter"), []
    count_cells = module.count_cells
    monkeypatch.setattr(module, "count_cells", lambda *arguments: calls.append(arguments[1]) or count_cells(*arguments))
    return calls


@pytest.mark.parametrize(
    ("dtype", "low", "n_classes"),
    [
        ("?", 0, 2),
        ("u1", 0, 256),
        ("i1", -128, 85),
        ("i2", 1, 1),
        ("i4", 2**31 - 9, 9),
        ("i8", -(2**40), 33),
        ("i8", 0, 3),
    ],
)
def test_counts_are_the_hosts(dtype, low, n_classes, counted):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, min(256 // n_classes, 3), 70_001), (low + rng.integers(0, n_classes, 70_001)).astype(dtype)
    there = torch.asarray(x, device=DEVICE), torch.asarray(y, device=DEVICE)
    assert repr(fp.class_counts(there[1][1::3])) == repr(fp.class_counts(y[1::3]))
    assert np.array_equal(fp.contingency(*there).counts, fp.contingency(x, y).counts)
    assert len(counted) >= 2


@pytest.mark.parametrize("stray", [-1, 9, 2**32, -(2**63)])
def test_keys_that_the_sample_misses(stray, counted):
    y = np.arange(20_000) % 3
    y[1] = stray
    assert repr(fp.class_counts(torch.asarray(y, device=DEVICE))) == repr(fp.class_counts(y))
    assert counted[0] == [(0, 3)]


COMPILE = """
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from fastpurity._sources.device.triton_counter import BLOCK, BLOCKS, count_blocks

for x, y, low, n_bins in [(None, "*u8", "i32", 32), ("*i8", "*i64", "i64", 256)]:
    kinds = [x or "constexpr", y, "*i64", "i32", "i32", "i32", low, "i32", *["constexpr"] * 3]
    constants = {"BINS": n_bins, "BLOCK": BLOCK, "BLOCKS": BLOCKS} | ({} if x else {"x": None})
    source = ASTSource(count_blocks, dict(zip(count_blocks.arg_names, kinds)), constants)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32))
    print(".target sm_90" in compiled.asm["ptx"] and len(compiled.asm["cubin"]) > 0)
"""


def test_it_compiles_for_sm_90(tmp_path):
    assert finish(start(COMPILE, tmp_path, TRITON_CACHE_DIR=tmp_path, TRITON_INTERPRET=None)).split() == [
        "True",
        "True",
    ]
