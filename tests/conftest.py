import pytest

import fastpurity as fp
from fastpurity import _sorting
from fastpurity._search import scan, thresholds


@pytest.fixture
def small_limits(monkeypatch):
    """Lets a few dozen rows reach the paths that large inputs take."""
    monkeypatch.setattr(thresholds, "SORTED_ROWS", 4)
    monkeypatch.setattr(thresholds, "MIN_BUCKETS", 2)
    monkeypatch.setattr(thresholds, "THREAD_ROWS", 16)
    monkeypatch.setattr(scan, "MIN_BLOCK_ROWS", 8)
    monkeypatch.setattr(_sorting, "ARGSORT_ROWS", 8)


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
