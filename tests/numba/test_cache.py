"""Compiling and caching, in processes of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastpurity as fp
from fastpurity._numba.cache import FEATURES, target_features
from fastpurity._numba.hooks import overrides

from ..processes import finish, posix, run_main, start

COUNT_COMPILATIONS = """
from numba.core import event
import fastpurity as fp, numpy as np
with event.install_recorder("numba:compile") as recorded:
    value = fp.entropy(np.arange(4, dtype={dtype!r}))
print(value, len(recorded.buffer) > 0)
"""


def first_entropy(folder, dtype="i8", **environment):
    return start(COUNT_COMPILATIONS.format(dtype=dtype), folder, **environment)


@pytest.fixture
def installed(tmp_path):
    """A copy of the package beside the scripts, which therefore import it."""
    return shutil.copytree(
        Path(fp.__file__).parent, tmp_path / "fastpurity", ignore=shutil.ignore_patterns("__pycache__")
    )


def test_eight_threads_compile_and_call_at_once(tmp_path):
    body = """
    from concurrent.futures import ThreadPoolExecutor
    print(list(ThreadPoolExecutor(8).map(work, range(64))) == [EXPECTED] * 64)
    """
    assert run_main(body, tmp_path, NUMBA_CACHE_DIR=tmp_path) == "True"


def test_nothing_is_compiled_or_imported_before_it_is_needed(tmp_path):
    code = """
import sys
from numba.core import event
before = set(sys.modules)
with event.install_recorder("numba:compile") as recorded:
    import fastpurity as fp, fastpurity.compat
fp.rank_features([["a", 1], ["b", 2]], [0, 1])
extras = {"pandas", "polars", "pyarrow", "dask", "sklearn", "matplotlib", "tqdm", "scipy.stats", "scipy.sparse"}
print(len(recorded.buffer), extras & (set(sys.modules) - before))
"""
    assert finish(start(code, tmp_path)) == "0 set()"


def test_after_warm_up_usual_calls_are_cache_hits(tmp_path):
    body = """
    import sys
    from numba.core import event
    x, modules = np.random.default_rng(0).normal(size=(30_000, 3)), set(sys.modules)
    with event.install_recorder("numba:compile") as recorded:
        y = (x[:, 0] > 0).astype(int)
        work(), fp.warm_up(), fp.rank_features(x, y), fp.best_split(x[:50], y[:50]), fp.gini(["a"]), fp.gain_ratio(y, y)
    print(len(recorded.buffer), "numba.np.linalg" in sys.modules)  # slow to load, and only the compiler needs it
    print([name for name in set(sys.modules) - modules if name.startswith("numpy")])  # a fork could interrupt those
    """
    run_main("fp.warm_up()", tmp_path)
    assert run_main(body, tmp_path) == "0 False\n[]"


def test_after_warm_up_frames_and_forests_compile_nothing(tmp_path):
    body = """
    import pandas as pd, polars as pl
    from numba.core import event
    from fastpurity.sklearn import RandomForestClassifier, RandomForestRegressor
    rng = np.random.default_rng(0)
    columns = {"word": rng.choice(list("abcdefghijklmnop"), 30_000), "age": rng.integers(0, 90, 30_000)}
    columns |= {"size": rng.random(30_000, np.float32), "y": rng.choice(["no", "yes"], 30_000)}
    fp.warm_up()
    with event.install_recorder("numba:compile") as recorded:
        for frame in (pl.DataFrame(columns), pd.DataFrame(columns).astype({"word": "category"}), pd.DataFrame(columns)):
            for weights in (None, rng.random(30_000)):
                fp.rank_features(frame, "y", sample_weight=weights), fp.best_split(frame, "y", sample_weight=weights)
            fp.select_features(frame, "y", 2), fp.information_gain(frame["word"], frame["y"])
        for kind in (RandomForestClassifier, RandomForestRegressor):
            kind(2, max_depth=3).fit(frame[["age", "size"]], frame["y"] == "no")
    print([each.data["dispatcher"] for _, each in recorded.buffer])
    """
    assert run_main(body, tmp_path) == "[]"


def test_no_writable_place_for_a_cache(tmp_path):
    blocked = tmp_path / "home"
    blocked.touch()  # a file in the way stops even an administrator
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "USERPROFILE"], blocked)
    assert finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=None, **homes)) == "2.0 True"


def test_processes_share_one_empty_cache(tmp_path):
    dtypes = ["u1", "i2", "i4", "i8"]
    for compiles in (True, False):
        processes = [first_entropy(tmp_path, dtype, NUMBA_CACHE_DIR=tmp_path) for dtype in dtypes]
        assert list(map(finish, processes)) == [f"2.0 {compiles}"] * 4


def test_truncated_cache_file(tmp_path):
    finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=tmp_path))
    for path in tmp_path.rglob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-100])
    assert [finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=tmp_path)) for _ in range(2)] == ["2.0 True", "2.0 False"]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_upgrade_that_changes_only_a_callee(is_zipped, tmp_path, installed):
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def value():
        place = shutil.make_archive(tmp_path / "app", "zip", tmp_path, "fastpurity") if is_zipped else tmp_path
        return finish(first_entropy(elsewhere, NUMBA_CACHE_DIR=elsewhere, PYTHONPATH=place))

    assert value() == "2.0 True"
    callee = installed / "kernels" / "base" / "sums.py"
    callee.write_text(callee.read_text().replace("return quotient + ", "return 1 + quotient + "))
    assert value() == "3.0 True"


def test_shipped_kernels_serve_only_processors_that_have_their_instructions(tmp_path, installed):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    finish(first_entropy(elsewhere, NUMBA_CACHE_DIR=elsewhere, NUMBA_CPU_NAME="generic"))  # not the copy: it may move
    (built,) = (elsewhere / "fastpurity").iterdir()
    shipped = shutil.copytree(built, installed / "_compiled" / "family")
    own = " ".join(target_features())
    for i, (needs, compiles) in enumerate(
        [(own, False), ("", False), (f"{own} +future", True), ("another-model", True)]
    ):
        (shipped / FEATURES).write_text(needs)
        assert finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=tmp_path / str(i))) == f"2.0 {compiles}"
    (shipped / FEATURES).write_text("")
    assert finish(first_entropy(tmp_path, "u2", NUMBA_CACHE_DIR=tmp_path / "other dtype")) == "2.0 True"
    assert finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=tmp_path / "checked", NUMBA_BOUNDSCHECK=1)) == "2.0 True"


def test_unoptimised_kernels_are_not_reused(tmp_path):
    printed = [finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=tmp_path, NUMBA_OPT=level)) for level in (0, None)]
    assert printed == ["2.0 True"] * 2


@posix
def test_nothing_is_left_in_the_package_and_old_entries_expire(tmp_path, installed):
    homes = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    finish(first_entropy(tmp_path, **homes))
    assert {path.suffix for path in installed.rglob("*.*")} <= {".py", ".pyc", ".typed"}
    (entry,) = (tmp_path / "home").rglob("*.kernel")
    os.utime(entry, (0, 0))
    finish(first_entropy(tmp_path, "u1", **homes))
    assert not entry.exists()


@posix
def test_a_failed_write_leaves_nothing(tmp_path):
    body = """
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    print(fp.entropy([0, 1]))
    """
    assert run_main(body, tmp_path, NUMBA_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1) == "1.0"
    assert list((tmp_path / "fastpurity").glob("*/*")) == []


def test_with_the_jit_switched_off(tmp_path):
    body = "import numba; print(fp.best_split([1.0, 2.0], [0, 1]).gain, numba.config.DISABLE_JIT)"
    assert run_main(body, tmp_path, NUMBA_DISABLE_JIT=1, NUMBA_CACHE_DIR=tmp_path) == "1.0 1"


def test_a_hook_that_numba_lacks_fails_loudly():
    with pytest.raises(ImportError, match="renamed_hook"):
        overrides(type("Library", (object,), {"renamed_hook": lambda self: None}))


@posix
def test_fork_while_another_thread_compiles(tmp_path):
    body = """
    import os, signal, threading, time
    first = threading.Thread(target=lambda: fp.entropy(np.arange(9999).astype(str)))
    first.start()
    children = []
    for _ in range(3):
        time.sleep(0.05)
        children.append(os.fork())
        if not children[-1]:
            signal.alarm(120)
            os._exit(int(fp.entropy(np.arange(4)) != 2))
    print([os.waitpid(child, 0)[1] for child in children])
    """
    assert run_main(body, tmp_path, NUMBA_CACHE_DIR=tmp_path) == "[0, 0, 0]"


def test_cached_fastmath_caller_that_comes_first(tmp_path):
    code = """
import numpy as np
from numba import njit
from fastpurity import kernels

@njit(fastmath=True, cache=True)
def split(x, codes):
    children, workspace = np.empty((2, 2), np.int64), kernels.make_workspace(4, 2)
    return kernels.best_split_unsorted(x, codes, np.arange(4), children, workspace)

print(*split(np.array([np.nan, 3, 1, 2]), np.array([0, 1, 0, 1])), len(split.stats.cache_hits))
"""
    for n_hits in (0, 1):
        script = tmp_path / "caller.py"
        script.exists() or script.write_text(code)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        printed = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, check=True)
        assert printed.stdout.strip() == f"True 1.5 1.0 True 2 0 {n_hits}"
