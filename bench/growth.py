"""Inputs on which a careless method is quadratic, each against an easier one of the same size."""

import timeit

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse

import fastpurity as fp

from . import data
from .report import ms, table, verdict

N_ROWS = 1_000_000


def runs(n_classes, is_periodic):
    rng, run = np.random.default_rng(0), np.arange(N_ROWS) // 60
    x = rng.permutation(N_ROWS)
    y = (run % n_classes if is_periodic else data.labels(N_ROWS, n_classes)[run])[x]
    return fp.mdl_cuts, (x, y), (x, rng.permutation(y))


def wide_frames(function):
    def frame(n_columns):
        X, y = data.table(8000, n_columns)
        return dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(y=y), npartitions=8), "y"

    return function, frame(400), frame(100)


def shared_dictionary():
    words = pa.array([f"category_{i}" for i in range(100_000)])
    whole = pa.DictionaryArray.from_arrays(data.labels(N_ROWS, len(words), np.int32), words)
    return fp.entropy, (pa.chunked_array([whole[i : i + 5000] for i in range(0, N_ROWS, 5000)]),), (whole,)


def sparse_classes():
    X = scipy.sparse.random_array((50_000, 20_000), density=5e-4, format="csc", rng=0)
    return fp.rank_features, (X, data.labels(50_000, 10_000)), (X, data.labels(50_000, 2))


def many_classes():
    """A hundred rows to a class, so the rows grow with them."""
    return fp.mdl_cuts, *((np.arange(100 * k), np.arange(100 * k) // 100) for k in (8000, 2000))


def listed_columns():
    X, y = scipy.sparse.random_array((100, 20_000), density=0.01, format="csc", rng=0), data.labels(100, 2)
    return lambda listed: fp.rank_features(X, y, categorical=listed), (np.arange(16_000),), (list(range(16_000)),)


CASES = [  # the work, what it is set against, at most how many times as long it may take, and both inputs
    ("`mdl_cuts`, 1M rows in alternating runs of 60", "the labels shuffled", 10, lambda: runs(2, True)),
    ("`mdl_cuts`, 1M rows in random runs of 60", "the labels shuffled", 10, lambda: runs(2, False)),
    ("`mdl_cuts`, the same with 10 classes", "the labels shuffled", 10, lambda: runs(10, False)),
    ("`best_split` on Dask, 400 columns", "100 columns", 5, lambda: wide_frames(fp.best_split)),
    ("`rank_features` on Dask, 400 columns", "100 columns", 5, lambda: wide_frames(fp.rank_features)),
    ("`entropy`, 200 Arrow chunks that share a dictionary of 100k", "one chunk", 3, shared_dictionary),
    ("`rank_features`, sparse, 10,000 classes", "2 classes", 20, sparse_classes),
    ("`mdl_cuts`, 8,000 classes", "2,000 classes", 5, many_classes),
    ("`categorical=`, an array of 16,000 positions", "a list", 1, listed_columns),
]


def measure():
    rows = []
    for work, against, target, prepare in CASES:
        function, *inputs = prepare()
        calls = [lambda arguments=arguments, function=function: function(*arguments) for arguments in inputs]
        hard, easy = np.min([[timeit.timeit(call, number=1) for call in calls] for _ in range(6)], axis=0)
        rows.append([work, ms(hard), against, ms(easy), *verdict(float(hard / easy), at_most=target)])
    return table(["Work", "ms", "Against", "ms", "Ratio", "Target"], rows)
