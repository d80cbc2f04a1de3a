"""Running GIL-free kernels on all cores.

Numba's own `parallel=True` aborts under several Python threads or after a fork, so this is a plain thread pool.
"""

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from numba import config

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ROWS = 1 << 17  # with fewer to a thread, waking it costs more than it saves
_MIN_SCORED = 1 << 14
MAX_ROWS = 1 << 24  # in one kernel call, so that Ctrl-C is heard soon

_n_threads: int = config.NUMBA_NUM_THREADS
_alone = ContextVar("alone", default=False)
_abandoned: ContextVar[Sequence[bool]] = ContextVar("abandoned", default=())  # a helper's: filled when its caller left
_pool: ThreadPoolExecutor


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(_n_threads - 1, 1), "fastpurity")


_new_pool()
if os.name == "posix":
    os.register_at_fork(after_in_child=_new_pool)


def set_num_threads(n: int) -> None:
    """Use up to `n` threads in each call, for the whole process. No result depends on it."""
    global _n_threads
    if not hasattr(n, "__index__"):
        raise TypeError(f"n must be a whole number of threads, not {n!r}")
    if n < 1:
        raise ValueError(f"n must be at least 1 thread, not {n}")
    _n_threads = operator.index(n)
    _new_pool()


def get_num_threads() -> int:
    """The most threads that a call uses. The default is Numba's `NUMBA_NUM_THREADS`."""
    return _n_threads


def available() -> int:
    return 1 if _alone.get() else _n_threads


@contextmanager
def alone() -> Iterator[None]:
    """Keep to the calling thread, which is already one of several."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def cut(n_rows: int, n_parts: int) -> list[slice]:
    if n_parts <= 1:
        return [slice(0, n_rows)]
    return [slice(n_rows * i // n_parts, n_rows * (i + 1) // n_parts) for i in range(n_parts)]


def row_parts(n_rows: int, min_rows: int = MIN_ROWS) -> list[slice]:
    """Rows for each thread, for work whose result does not depend on where the parts end."""
    return cut(n_rows, max(min(available(), n_rows // min_rows), -(-n_rows // MAX_ROWS)))


def blocks(n_rows: int, step: int = MAX_ROWS) -> Iterator[slice]:
    """The steps of a long task. Only the main thread hears Ctrl-C, so here is where a helper learns of it."""
    for start in range(0, n_rows, step):
        if _abandoned.get():
            raise CancelledError
        yield slice(start, start + step)


def run(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[task(item) for item in items]`, shared between the calling thread and the pool."""
    n_helpers = min(available(), len(items)) - 1
    if n_helpers <= 0:
        return [task(item) for item in items]
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(items)
    taking, abandoned = threading.Lock(), list[bool]()

    def work() -> None:
        with alone():
            try:
                while True:
                    with taking:
                        if not waiting:
                            return
                        index, item = waiting.popleft()
                    results[index] = task(item)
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


def over_rows(task: Callable[[slice], Result], n_rows: int, min_rows: int = MIN_ROWS) -> list[Result]:
    return run(task, row_parts(n_rows, min_rows)) if n_rows > min_rows else [task(slice(0, n_rows))]


def over_slices(task: Callable[[slice], Result], n_slices: int, n_values: int) -> list[Result]:
    """`over_rows` where a row is a slice of counts to score, and all of them hold `n_values`."""
    return over_rows(task, n_slices, max(n_slices * _MIN_SCORED // max(n_values, 1), 1))
