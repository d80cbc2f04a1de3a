"""Times every workload with pytest-benchmark, and checks that the peers agree on its value."""

import timeit
import tracemalloc

import numpy as np
import pytest

import fastpurity as fp

from . import arrays, selection, sweep, targets, trees  # noqa: F401 (they fill the registry)
from .registry import WORKLOADS

SIDES = ["fastpurity", "peer", "recipe", "one thread", "reading"]  # the sweep times only the first two
_latest = {}


def race_of(workload):
    """Only one workload's data is held at a time."""
    if workload.name not in _latest:
        _latest.clear()
        _latest[workload.name] = workload.prepare()
    return _latest[workload.name]


def peak_bytes(call):
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def fastest(race, others):
    """Its name and its time. Each must first give our value."""
    expected, seconds = race.value(race.ours()), {}
    for name, other in others.items():
        start, result = timeit.default_timer(), other()
        seconds[name] = timeit.default_timer() - start
        if race.tolerance is not None:
            np.testing.assert_allclose(race.value(result), expected, rtol=0, atol=race.tolerance, err_msg=name)
        if len(others) > 1 and seconds[name] < 1:
            seconds[name] = min(timeit.repeat(other, number=1, repeat=5 if seconds[name] < 0.1 else 2))
    return min(seconds.items(), key=lambda item: item[1])


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_agreement(workload):
    race = workload.prepare()
    assert fastest(race, race.peers | race.recipes)


@pytest.fixture
def default_threads():
    n_threads = fp.get_num_threads()
    yield
    fp.set_num_threads(n_threads)


@pytest.mark.parametrize(
    ("workload", "side"),
    [
        pytest.param(w, side, id=f"{w.suite}: {w.name} - {side}")
        for w in WORKLOADS
        for side in SIDES[: 2 if w.suite == "sweep" else None]
    ],
)
def test_race(workload, side, benchmark, default_threads):
    race, facts = race_of(workload), benchmark.extra_info
    benchmark.group, call = workload.name, race.ours
    facts.update(side=side, targets=workload.targets)
    fp.set_num_threads(race.n_threads or fp.get_num_threads())
    if side == "fastpurity":
        race.ours()  # compiles
        facts["peak_bytes"] = peak_bytes(race.ours)
    elif others := {"peer": race.peers, "recipe": race.recipes}.get(side):
        facts["name"], facts["first_seconds"] = fastest(race, others)
        call = others[facts["name"]]
    elif side == "one thread" and race.has_threads and not race.n_threads:
        fp.set_num_threads(1)
    elif side == "reading" and race.limit:
        call = race.limit
    else:
        pytest.skip(f"no {side} side")
    if facts.get("first_seconds", 0) > 1:
        benchmark.pedantic(call, rounds=1 if workload.suite == "sweep" or facts["first_seconds"] > 10 else 2)
    else:
        benchmark(call)
