"""Hostile surroundings, each in a process of its own."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import fastpurity as fp

PRELUDE = """
import numpy as np
import fastpurity as fp

def work(_=None):
    x = np.arange(600_000.0)
    return fp.entropy(x >= 300_000), fp.best_split(x[::-1], x < 100).threshold

EXPECTED = (1.0, 599_899.5)
"""
COUNT_COMPILATIONS = """
from numba.core import event
import fastpurity as fp, numpy as np
with event.install_recorder("numba:compile") as recorded:
    value = fp.entropy(np.arange(4, dtype={dtype!r}))
print(value, len(recorded.buffer) > 0)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or permissions")


def start(code, folder, **environment):
    script = folder / f"script_{abs(hash(code))}.py"
    script.write_text(code)
    variables = {name: value for name, value in (os.environ | environment).items() if value is not None}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, script], env={name: str(value) for name, value in variables.items()}, **options
    )


def finish(process):
    try:
        out, errors = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == 0, out + errors
    return out.strip()


def run_main(body, folder, **environment):
    code = PRELUDE + "if __name__ == '__main__':\n" + textwrap.indent(textwrap.dedent(body), "    ")
    return finish(start(code, folder, **({"NUMBA_NUM_THREADS": 3} | environment)))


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


@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix), "spawn"])
def test_child_processes_after_use(method, tmp_path):
    body = f"""
    import multiprocessing
    work()
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        print([*pool.map(work, range(4)), work()] == [EXPECTED] * 5)
    """
    assert run_main(body, tmp_path) == "True"


def test_joblib_workers(tmp_path):
    body = """
    from joblib import Parallel, delayed
    work()
    print(Parallel(2)(delayed(work)() for _ in range(4)) == [EXPECTED] * 4)
    """
    assert run_main(body, tmp_path) == "True"


def test_use_while_the_interpreter_exits(tmp_path):
    assert run_main("import atexit; work(); atexit.register(lambda: print(work() == EXPECTED))", tmp_path) == "True"


@posix
def test_ctrl_c_leaves_the_library_working(tmp_path):
    body = """
    import os, signal, threading
    signal.signal(signal.SIGINT, signal.default_int_handler)
    endless = np.broadcast_to(np.uint8(1), 10**13)
    work(), fp.entropy(endless[:10**6])
    for delay in (0.01, 0.05, 0.2):
        try:
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
            fp.entropy(endless)
        except KeyboardInterrupt:
            print(work() == EXPECTED)
    """
    assert run_main(body, tmp_path).split() == ["True"] * 3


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
    with event.install_recorder("numba:compile") as recorded:
        x = np.random.default_rng(0).normal(size=(30_000, 3))
        y = (x[:, 0] > 0).astype(int)
        work(), fp.warm_up(), fp.rank_features(x, y), fp.best_split(x[:50], y[:50]), fp.gini(["a"]), fp.gain_ratio(y, y)
    print(len(recorded.buffer), "numba.np.linalg" in sys.modules)  # slow to load, and only the compiler needs it
    """
    run_main("fp.warm_up()", tmp_path)
    assert run_main(body, tmp_path) == "0 False"


def test_no_writable_place_for_a_cache(tmp_path, installed):
    blocked = installed / "kernels" / "__pycache__"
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


def test_upgrade_that_changes_only_a_callee(tmp_path, installed):
    assert finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=None)) == "2.0 True"
    callee = installed / "kernels" / "sums.py"
    callee.write_text(callee.read_text().replace("return quotient + ", "return 1 + quotient + "))
    assert finish(first_entropy(tmp_path, NUMBA_CACHE_DIR=None)) == "3.0 True"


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
        assert printed.stdout.strip() == f"True 1.5 1.0 True {n_hits}"
