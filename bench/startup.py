"""First calls on a frame, and whole processes against one that calls a single trivial cached Numba function."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from . import data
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
FRAME_CALLS = """
import json, sys, timeit, numpy as np, pandas as pd, fastpurity as fp

frame = pd.read_csv(sys.argv[1])
y, words = frame.columns[-1], frame.select_dtypes(exclude="number")
weights = np.random.default_rng(0).random(len(frame))
calls = [
    lambda: fp.rank_features(frame, y),
    lambda: fp.rank_features(frame, y, sample_weight=weights),
    lambda: fp.rank_features(frame.select_dtypes("number").astype(np.float32), frame[y]),
    lambda: fp.entropy(frame[y]),
    lambda: fp.information_gain(words.iloc[:, 0], frame[y]),
    lambda: fp.best_split(frame, y),
    lambda: fp.select_features(frame, y, 3),
]
print(json.dumps([[timeit.timeit(call, number=1) for call in calls] for _ in range(2)]))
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


def first_calls(folder, **environment):
    """The seconds of each call on a frame, and of the same calls again. The cache is empty."""
    script = folder / "calls.py"
    script.write_text(FRAME_CALLS)
    environment = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} | environment
    return json.loads(subprocess.check_output([sys.executable, script, folder / "frame.csv"], env=environment))


def on_a_frame():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        census().to_csv(folder / "frame.csv", index=False)
        uncompiled = min((first_calls(folder)[0] for _ in range(2)), key=sum)
        start, install = time.perf_counter(), [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
        subprocess.run([*install, folder / "installed", Path(__file__).parents[1]], check=True)
        installing = time.perf_counter() - start
        first, again = first_calls(folder, PYTHONPATH=str(folder / "installed"))
    return [
        ["Building and installing", number(installing), "at most 150"],
        [
            "Installed: what seven calls on a frame take longer the first time",
            number(sum(first) - sum(again)),
            "at most 3",
        ],
        ["With nothing compiled: the first of them, `rank_features`", number(uncompiled[0]), ""],
        ["With nothing compiled: all seven", number(sum(uncompiled)), ""],
    ]


def census():
    if data.REAL_TABLES:
        return pd.read_csv(Path(data.REAL_TABLES, "adult.csv"))
    columns = {f"word {n}": data.words(32_561, n) for n in (5, 16, 40)}
    return pd.DataFrame(columns | {"age": data.uneven(32_561, 70), "y": data.words(32_561, 2)[::-1]})


def measure():
    rows = []
    for call, n_rows, is_warm, target in CASES:
        ours, trivial = race(call, n_rows, is_warm)
        case = f"`{call}`, {n_rows:,} rows", "warm" if is_warm else "empty"
        rows.append([*case, number(ours), number(trivial), *verdict(ours / trivial, at_most=target)])
    processes = table(["Import and first call", "Cache", "Seconds", "Trivial process", "Ratio", "Target"], rows)
    return f"{table(['Work', 'Seconds', 'Target'], on_a_frame())}\n\n{processes}"
