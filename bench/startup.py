"""Whole processes, against one that calls a single trivial cached Numba function."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .report import number, table, verdict

TRIVIAL = """
import numba, numpy as np

@numba.njit(cache=True)
def first(values):
    return values[0]

first(np.arange(3))
"""
CALL = """
import numpy as np, fastpurity as fp

x = np.random.default_rng(0).normal(size={n_rows})
y = (x > 0).astype(np.int64)
fp.{call}
"""
CASES = [  # the call, its rows, whether the cache is warm, and the target
    ("entropy(y)", 100, True, 1.2),
    ("entropy(y)", 1_000_000, True, 1.2),
    ("best_split(x, y)", 1_000_000, True, None),
    ("entropy(y)", 100, False, 4),
    ("entropy(y)", 1_000_000, False, 4),
    ("best_split(x, y)", 100, False, 10),
    ("best_split(x, y)", 1_000_000, False, 10),
]


def seconds_of(script, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run([sys.executable, script], env=environment, check=True)
    return time.perf_counter() - start


def race(call, n_rows, is_warm):
    """The best times of the call's process and of the trivial one, which take turns."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, trivial = folder / "ours.py", folder / "trivial.py"
        ours.write_text(CALL.format(call=call, n_rows=n_rows))
        trivial.write_text(TRIVIAL)
        rounds = [
            (seconds_of(ours, folder / ("warm" if is_warm else f"empty{i}")), seconds_of(trivial, folder / "warm"))
            for i in range(12 if is_warm else 4)
        ]
    return map(min, zip(*rounds, strict=True))


def measure():
    rows = []
    for call, n_rows, is_warm, target in CASES:
        ours, trivial = race(call, n_rows, is_warm)
        case = f"`{call}`, {n_rows:,} rows", "warm" if is_warm else "empty"
        rows.append([*case, number(ours), number(trivial), *verdict(ours / trivial, at_most=target)])
    return table(["Import and first call", "Cache", "Seconds", "Trivial process", "Ratio", "Target"], rows)
