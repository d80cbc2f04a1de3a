import pytest

import fastpurity as fp
from fastpurity._algorithms.splits import full_scan, search, thresholds
from fastpurity._arrays import sorting
from fastpurity._arrays.threads import cut
from fastpurity._sources.memory import features


@pytest.fixture
def small_limits(monkeypatch):
    """Lets a few dozen rows reach the paths that large inputs take."""
    monkeypatch.setattr(search, "SORTED_ROWS", 4)
    monkeypatch.setattr(thresholds, "MIN_BUCKETS", 2)
    monkeypatch.setattr(features, "THREAD_ROWS", 16)
    monkeypatch.setattr(features, "row_parts", lambda n_rows: cut(n_rows, min(n_rows // 16, 3)))
    monkeypatch.setattr(full_scan, "MIN_BLOCK_ROWS", 8)
    monkeypatch.setattr(sorting, "ARGSORT_ROWS", 8)


@pytest.fixture
def on_threads():
    """Calls a function once for each of several thread counts."""
    default = fp.get_num_threads()

    def results(function):
        for n_threads in (1, 2, 5):
            fp.set_num_threads(n_threads)
            yield function()

    yield lambda function: list(results(function))
    fp.set_num_threads(default)
