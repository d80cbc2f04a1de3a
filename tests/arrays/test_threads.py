"""Threads, forks and signals, in processes of their own."""

import pytest

from ..processes import posix, run_main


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


@posix
@pytest.mark.parametrize("column", ["words", "pa.array(words, pa.binary(16))"])
def test_ctrl_c_while_helpers_read_a_temporary(column, tmp_path):
    body = f"""
    import os, signal, threading, time
    import pyarrow as pa
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def temporary(n):
        words = np.maximum(np.arange(2 * n) - n, 1).view("S16")  # the second half is the slower to hash
        return [{column}]

    fp.entropy(*temporary(400_000))
    for delay in (0.005, 0.02, 0.04):
        box = temporary(3_000_000)
        try:
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
            fp.entropy(box.pop())
            time.sleep(60)
        except KeyboardInterrupt:
            pass
        pa.default_memory_pool().release_unused()
        time.sleep(0.3)
    print(work() == EXPECTED)
    """
    assert run_main(body, tmp_path) == "True"


def test_input_that_another_thread_overwrites(tmp_path):
    """Any answer or error will do, as long as memory stays sound."""
    body = """
    import contextlib, threading, time
    rng = np.random.default_rng(0)
    x, y, far = np.sort(rng.random(300_000)), rng.integers(0, 2, 300_000, np.uint8), rng.integers(300, 302, 300_000)
    versions = [(x.round(1), y + 200, far << 30), (x.copy(), y.copy(), far.copy())]
    calls = [fp.best_split, fp.scan_thresholds, fp.mdl_cuts, lambda x, y: (fp.encode(y), fp.entropy(y[:2000]))]

    def refill():
        while True:
            for x[:], y[:], far[:] in versions:
                time.sleep(0.0005)

    [call(x, labels) for call in calls for labels in (y, far)]
    threading.Thread(target=refill, daemon=True).start()
    for call in calls * 40:
        for labels in (y, far):
            with contextlib.suppress(Exception):
                call(x, labels)
    print(work() == EXPECTED)
    """
    assert run_main(body, tmp_path) == "True"


@pytest.mark.parametrize(("openmp", "numba", "expected"), [("1", None, "1"), ("5,2", None, "5"), ("1", 3, "3")])
def test_limits_in_the_environment(openmp, numba, expected, tmp_path):
    assert (
        run_main("print(fp.get_num_threads())", tmp_path, OMP_NUM_THREADS=openmp, NUMBA_NUM_THREADS=numba) == expected
    )


@posix
def test_ctrl_c_during_a_step_that_cannot_be_cut_up(tmp_path):
    body = """
    import os, signal, threading
    from fastpurity._algorithms import trees
    from fastpurity._algorithms.splits import search
    from fastpurity.sklearn import DecisionTreeClassifier, RandomForestClassifier
    signal.signal(signal.SIGINT, signal.default_int_handler)
    released = threading.Semaphore(0)

    def step(*_):  # as deaf as a kernel, and endless unless the call returns
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.acquire()
        raise ValueError

    trees.plant = search.best_subset = step
    y = np.arange(1 << 22) % 2
    for call in (DecisionTreeClassifier().fit, RandomForestClassifier(1).fit, fp.best_split):
        try:
            call(y[:, None] > 0, y)
        except KeyboardInterrupt:
            released.release()
            print(work() == EXPECTED)
    """
    assert run_main(body, tmp_path).split() == ["True"] * 3
