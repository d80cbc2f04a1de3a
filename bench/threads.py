"""How large calls scale: on one thread, on two, with more threads than cores, and the share that no core can help with.

That share is sampled on one thread, with the work cut as for 16. A sample counts if it falls outside the work that is
dealt out to threads, or inside it with the GIL held. It needs POSIX signals.
"""

import ctypes
import signal
import sys
import timeit
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import numba
import numpy as np
import pandas as pd

import fastpurity as fp
from fastpurity import sklearn as ours
from fastpurity._arrays import threads
from fastpurity._numba.intrinsics import array_at

from . import data
from .report import ms, table, times, verdict

N = 14_000_000
MANY = 16
_IS_SHARED, _ALL, _SERIAL, _IS_CALLED = range(4)
_holds_gil = numba.types.ExternalFunction("PyGILState_Check", numba.int32())
_samples = np.zeros(4, np.int64)
_SAMPLES_AT = _samples.ctypes.data


@numba.cfunc("void(int32)")
def _take_sample(_):
    samples = array_at(_SAMPLES_AT, (4,), np.int64)
    if samples[_IS_CALLED]:
        samples[_ALL] += 1
        samples[_SERIAL] += not samples[_IS_SHARED] or _holds_gil() != 0


def _run_alone(task, items):
    if threads.available() == 1 or len(items) < 2:
        return [task(item) for item in items]
    with threads.alone():
        _samples[_IS_SHARED] = True
        results = [task(item) for item in items]
        _samples[_IS_SHARED] = False
    return results


def serial_share(call, n_calls):
    fp.set_num_threads(MANY)
    users = [module for name, module in sys.modules.items() if name.startswith("fastpurity")]
    with ExitStack() as stack:
        for module in [module for module in users if vars(module).get("run") is threads.run]:
            stack.enter_context(patch.object(module, "run", _run_alone))
        stack.enter_context(patch.object(threads, "LONG_VALUES", sys.maxsize))  # the signal goes to the main thread
        call()
        _samples[:] = 0
        ctypes.CDLL(None).signal(signal.SIGALRM, ctypes.c_void_p(_take_sample.address))
        signal.setitimer(signal.ITIMER_REAL, 2e-4, 2e-4)
        for _ in range(n_calls):
            _samples[_IS_CALLED] = True
            result = call()
            _samples[_IS_CALLED] = False
            del result  # freeing it is the caller's work
        signal.setitimer(signal.ITIMER_REAL, 0)
    return _samples[_SERIAL] / _samples[_ALL]


def pair(n_rows=N):
    return data.labels(n_rows, 24), data.labels(n_rows, 4, seed=1)


def weighted(function):
    return lambda *arguments: function(*arguments[:-1], sample_weight=arguments[-1])


def frame():
    X, y = data.table(N // 14, 10)
    return pd.DataFrame(X).assign(**{name: data.words(len(y), 30) for name in "abcd"}), y


def grid(*shape, dtype=np.uint8):
    return [data.labels(shape, 100, dtype)]


CALLS = {  # the function, what makes its arguments, and the speed-up wanted on two threads
    "`entropy`, int64": (fp.entropy, lambda: [data.labels(N, 10)], None),
    "`entropy`, strings": (fp.entropy, lambda: [pd.Series(data.words(N, 20))], None),
    "`encode`": (fp.encode, lambda: [data.labels(N, 1000)], None),
    "`information_gain`": (fp.information_gain, pair, None),
    "`information_gain`, weights": (weighted(fp.information_gain), lambda: [*pair(), data.weights(N)], None),
    "`best_split`": (fp.best_split, partial(data.feature, N), 1.75),
    "`best_split`, uint8 labels": (fp.best_split, lambda: [(rows := data.feature(N))[0], rows[1].astype("u1")], 1.75),
    "`best_split`, weights": (weighted(fp.best_split), lambda: [*data.feature(N), data.weights(N)], None),
    "`best_split`, 32 columns": (fp.best_split, partial(data.table, N // 32, 32), 1.75),
    "`best_split`, 1M rows": (fp.best_split, partial(data.feature, 1_000_000), None),
    "`scan_thresholds`": (fp.scan_thresholds, partial(data.feature, N), None),
    "`mdl_cuts`": (fp.mdl_cuts, partial(data.feature, N), None),
    "`rank_features`, a frame": (fp.rank_features, frame, None),
    "`information_matrix`, 500 columns": (fp.information_matrix, lambda: [data.labels((N // 500, 500), 4)], None),
    "`select_features`, 20 of 500": (
        partial(fp.select_features, k=20), lambda: [data.labels((N // 500, 500), 4), data.labels(N // 500, 3)], None,
    ),
    "`entropy(axis=1)`": (partial(fp.entropy, axis=1), partial(grid, N // 256, 256), None),
    "`entropy_from_counts`": (fp.entropy_from_counts, partial(grid, N // 10, 10, dtype=np.float32), None),
    "`rolling_impurity`": (partial(fp.rolling_impurity, window=1024), partial(grid, N), None),
    "`local_impurity`": (partial(fp.local_impurity, footprint=5), partial(grid, 3750, 3750), None),
    "A tree, 50 columns": (ours.DecisionTreeClassifier(random_state=0).fit, partial(data.table, N // 50, 50), None),
    "16 such trees": (ours.RandomForestClassifier(16, random_state=0).fit, partial(data.table, N // 50, 50), None),
}  # fmt: skip


def line(name):
    function, make, target = CALLS[name]
    call, best = partial(function, *make()), {1: np.inf, 2: np.inf, MANY: np.inf}
    call()
    n_calls = int(np.clip(0.2 / timeit.timeit(call, number=1), 1, 50))
    for _ in range(3):
        for n_threads in best:
            fp.set_num_threads(n_threads)
            best[n_threads] = min(best[n_threads], *timeit.repeat(call, number=1, repeat=n_calls))
    share, is_large = serial_share(call, 2 * n_calls), "1M" not in name
    speed_up, crowding = verdict(best[1] / best[2], target), verdict(best[MANY] / best[2], at_most=1.2)
    return [
        name,
        ms(best[1]),
        speed_up[0] + f", target {speed_up[1]}" * bool(target),
        times(best[MANY] / best[2]) + " (missed)" * ("missed" in crowding[1]),
        f"{share:.1%}" + " (missed)" * bool(is_large and share > 0.05),
    ]


def measure():
    headings = ["14M values", "One thread, ms", "Speed-up on two", f"Time with {MANY} threads", "Serial or in the GIL"]
    return table(headings, map(line, CALLS))
