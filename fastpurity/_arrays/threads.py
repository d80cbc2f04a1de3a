"""Running GIL-free kernels on all cores.

Numba's own `parallel=True` aborts under several Python threads or after a fork, so this is a plain thread pool.
"""

import math
import operator
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from numba import config

from .tuning import CALL_ROWS, LONG_VALUES, THREAD_ROWS

Item = TypeVar("Item")
Result = TypeVar("Result")

_MIN_SCORED = 1 << 14  # counts to a thread


def _default_threads() -> int:
    """Clusters and containers limit a job through OpenMP's variable, whose first number is the outermost level's."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    is_limited = "NUMBA_NUM_THREADS" not in os.environ and limit.isdecimal() and int(limit) > 0
    return int(limit) if is_limited else config.NUMBA_NUM_THREADS


_n_threads = _default_threads()
_limit = ContextVar("limit", default=sys.maxsize)
_abandoned: ContextVar[Sequence[bool]] = ContextVar("abandoned", default=())  # a helper's: filled when its caller left
_pool: ThreadPoolExecutor


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(_n_threads - 1, 1), "fastpurity")


_new_pool()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_new_pool)


def set_num_threads(n: int) -> None:
    """Use up to `n` threads in each call, for the whole process. No result depends on it.

    Parameters
    ----------
    n : int
        At least 1.

    Examples
    --------
    >>> default = fp.get_num_threads()
    >>> fp.set_num_threads(1)
    >>> fp.get_num_threads()
    1
    >>> fp.set_num_threads(default)
    """
    global _n_threads
    if not hasattr(n, "__index__"):
        raise TypeError(f"n must be a whole number of threads, not {n!r}")
    if n < 1:
        raise ValueError(f"n must be at least 1 thread, not {n}")
    _n_threads = operator.index(n)
    _new_pool()


def get_num_threads() -> int:
    """The most threads that a call uses.

    Returns
    -------
    int
        What `set_num_threads` set, or else `NUMBA_NUM_THREADS`, or else `OMP_NUM_THREADS`, or else the usable cores.

    Examples
    --------
    >>> fp.get_num_threads() >= 1
    True
    """
    return _n_threads


def available() -> int:
    return min(_limit.get(), _n_threads)


@contextmanager
def at_most(n_threads: int) -> Iterator[None]:
    """Limit the calling thread's work. With 1 it keeps to itself, as when it is already one of several."""
    token = _limit.set(min(n_threads, _limit.get()))
    try:
        yield
    finally:
        _limit.reset(token)


def cut(n_rows: int, n_parts: int) -> list[slice]:
    if n_parts <= 1:
        return [slice(0, n_rows)]
    return [slice(n_rows * i // n_parts, n_rows * (i + 1) // n_parts) for i in range(n_parts)]


def fixed_parts(n_rows: int, min_rows: int) -> list[slice]:
    """For sums of weights, whose last bit depends on where the parts end, and so must not follow the thread count."""
    n_shares = n_rows // min_rows
    n_parts = 1 << math.isqrt(n_shares).bit_length() if n_shares > 1 else 1  # a power of two suits most machines
    return cut(n_rows, max(n_parts, -(-n_rows // CALL_ROWS)))


def threads_for(n_rows: int, min_rows: int = THREAD_ROWS) -> int:
    """Each thread costs its caller about the same, so the best number grows with the square root of the work."""
    n_shares = n_rows // min_rows
    return min(available(), max(math.isqrt(n_shares), 1 + (n_shares > 1)))


def row_parts(n_rows: int, min_rows: int = THREAD_ROWS) -> list[slice]:
    """Rows for each thread, for work whose result does not depend on where the parts end."""
    return cut(n_rows, max(threads_for(n_rows, min_rows), -(-n_rows // CALL_ROWS)))


def stop_if_abandoned() -> None:
    """Only the main thread hears Ctrl-C, so here is where a helper learns of it."""
    if _abandoned.get():
        raise CancelledError


def blocks(n_rows: int, step: int = CALL_ROWS) -> Iterator[slice]:
    """The steps of a long task."""
    for start in range(0, n_rows, step):
        stop_if_abandoned()
        yield slice(start, start + step)


def run(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[task(item) for item in items]`, shared between the calling thread and the pool.

    After Ctrl-C, a helper may still be finishing its item. `task` must therefore own all memory that it reads.
    """
    n_helpers = min(available(), len(items)) - 1
    if n_helpers <= 0:
        return [task(item) for item in items]
    # Only `waiting` holds the task, so no helper outlives this call with a view of a buffer that is about to close.
    waiting = deque((index, task, item) for index, item in enumerate(items))
    results: list[Any] = [None] * len(items)
    taking, abandoned = threading.Lock(), list[bool]()

    def work() -> None:
        with alone():
            try:
                while True:
                    with taking:
                        if not waiting:
                            return
                        index, perform, item = waiting.popleft()
                    results[index] = perform(item)
            finally:  # after an error or Ctrl-C, the other threads stop too
                with taking:
                    waiting.clear()

    def assist() -> None:
        _abandoned.set(abandoned)
        work()

    helpers = []
    try:
        with suppress(RuntimeError):  # the pool takes no work once the interpreter is exiting
            for _ in range(n_helpers):
                helpers.append(_pool.submit(assist))
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    finally:
        abandoned.append(True)
    return results


def interruptible(task: Callable[[], Result], n_values: int) -> Result:
    """`task()`, whose longest step reads `n_values`. If that is many, the main thread only waits, and hears Ctrl-C."""
    if n_values < LONG_VALUES or threading.current_thread() is not threading.main_thread():
        return task()
    context, abandoned, pool = copy_context(), list[bool](), ThreadPoolExecutor(1, "fastpurity")
    context.run(_abandoned.set, abandoned)
    try:
        outcome = pool.submit(context.run, task)
    except RuntimeError:  # the interpreter is exiting
        return task()
    try:
        while not wait([outcome], 0.1).done:  # on Windows, Ctrl-C ends no wait
            pass
        return outcome.result()
    finally:
        abandoned.append(True)
        pool.shutdown(wait=outcome.done())


def over_rows(task: Callable[[slice], Result], n_rows: int, min_rows: int = THREAD_ROWS) -> list[Result]:
    return run(task, row_parts(n_rows, min_rows)) if n_rows > min_rows else [task(slice(0, n_rows))]


def over_slices(task: Callable[[slice], Result], n_slices: int, n_values: int) -> list[Result]:
    """`over_rows` where a row is a slice of counts to score, and all of them hold `n_values`."""
    return over_rows(task, n_slices, max(n_slices * _MIN_SCORED // max(n_values, 1), 1))


def alone() -> AbstractContextManager[None]:
    return at_most(1)
