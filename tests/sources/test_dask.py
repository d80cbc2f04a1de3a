"""Dask collections give the in-memory results."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dask.diagnostics import ProgressBar
from distributed import Client, LocalCluster

import fastpurity as fp
from fastpurity._algorithms.splits import parts, thresholds
from fastpurity._arrays import threads
from fastpurity._sources.dask import reduction
from fastpurity._sources.memory import source

from ..zoo import COLUMNS, assert_same_split, near, problem

N = 600


def in_parts(frame, edges=(0, 0, 7, 250, 250, 590, N)):
    """Uneven and empty partitions, of unknown length."""
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            lambda a, b: frame.iloc[a:b], edges[:-1], edges[1:], meta=frame.iloc[:0], enforce_metadata=False
        )


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    y = np.append(rng.integers(0, 2, N - 5), [2] * 5)
    signal = y + rng.normal(size=N)
    columns = {
        "float": np.where(rng.random(N) < 0.1, np.nan, signal).astype(np.float32),
        "int": pd.array(np.where(rng.random(N) < 0.1, None, (9 * signal).astype(int)), "Int64"),
        "wide": np.where(np.arange(N) < 300, 0, 2**60) + (signal > 0),
        "when": pd.to_datetime((signal * 1e6).astype(int), unit="s", utc=True),
        "price": pd.array([Decimal(f"{value:.2f}") for value in signal], pd.ArrowDtype(pa.decimal128(9, 2))),
        "late": np.where(np.arange(N) > 500, "only late", np.where(signal > 1, "high", None)),
        "kind": pd.Categorical(signal.round().astype(int)),
        "flag": signal > 0,
        "id": [f"row {i}" for i in range(N)],
        "y": np.array(["a", "b", "c"])[y],
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def weights():
    return pd.Series(np.random.default_rng(1).exponential(size=N) * (np.arange(N) % 9 > 0) * 1e200)


@pytest.fixture
def passes(monkeypatch):
    made, compute = [], reduction._compute
    monkeypatch.setattr(reduction, "_compute", lambda *arguments: made.append(1) or compute(*arguments))
    return made


def assert_same_ranking(found, expected, tolerance):
    for one, other in zip(found, expected, strict=True):
        assert one[:5] == other[:5]
        assert one[5:] == near(other[5:], tolerance)


def assert_everything_matches(frame, weights=None, lazy_weights=None):
    lazy, tolerance = in_parts(frame), 0 if weights is None else 1e-12
    options, lazy_options = {"sample_weight": weights}, {"sample_weight": lazy_weights}
    assert fp.gini(lazy["y"], **lazy_options) == near(fp.gini(frame["y"], **options), tolerance)
    gains = fp.gain_ratio(lazy["late"], lazy["y"], **lazy_options), fp.gain_ratio(frame["late"], frame["y"], **options)
    assert gains[0] == near(gains[1], tolerance)
    assert_same_ranking(fp.rank_features(lazy, "y", **lazy_options), fp.rank_features(frame, "y", **options), tolerance)
    for columns in (list(frame), ["float", "int", "when", "y"]):
        found, expected = (
            fp.best_split(lazy[columns], "y", **lazy_options),
            fp.best_split(frame[columns], "y", **options),
        )
        assert_same_split(found, expected, weights is not None)


def test_frames(frame, weights):
    assert_everything_matches(frame)
    assert_everything_matches(frame, weights, in_parts(weights))


def test_each_column(frame):
    lazy = in_parts(frame)
    for name in frame:
        assert fp.best_split(lazy[name], lazy["y"], "gini") == fp.best_split(frame[name], frame["y"], "gini"), name
        found, expected = fp.class_counts(lazy[name], missing="keep"), fp.class_counts(frame[name], missing="keep")
        assert repr(found) == repr(expected), name
    for name in ("float", "int", "wide", "when", "price"):
        assert fp.mdl_cuts(lazy[name], lazy["y"]).tolist() == fp.mdl_cuts(frame[name], frame["y"]).tolist(), name


def test_parquet_whose_parts_dask_would_join(frame, tmp_path):
    frame = frame[["float", "wide", "flag", "y"]]
    for name, rows in (("one", 100), ("same", 100), ("other", 170)):
        frame.to_parquet(tmp_path / name, row_group_size=rows)
    one, same, other = (dd.read_parquet(tmp_path / name, split_row_groups=True) for name in ("one", "same", "other"))
    assert fp.best_split(one, "y") == fp.best_split(frame, "y")
    for y in (one["y"], same["y"], other["y"]):
        assert fp.rank_features(one, y) == fp.rank_features(frame, frame["y"])
        assert fp.best_split(one["float"], y) == fp.best_split(frame["float"], frame["y"])
    found = fp.gini(one["y"], sample_weight=same["flag"])
    assert found == near(fp.gini(frame["y"], sample_weight=frame["flag"]))


REARRANGED = {
    "sort": lambda frame: frame.sort_values("k"),
    "index": lambda frame: frame.set_index("k"),
    "merge": lambda frame: frame.merge(dd.from_pandas(pd.DataFrame({"k": range(50), "z": 1}), 9), on="k"),
    "size": lambda frame: frame.repartition(partition_size="30kB"),
}


@pytest.fixture
def stored(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"k": rng.integers(0, 50, 6000), "x": rng.normal(size=6000), "w": rng.integers(1, 4, 6000)})
    dd.from_pandas(frame.assign(p=frame.x > 0.3, y=frame.x > 0), 8).to_parquet(tmp_path)
    return dd.read_parquet(tmp_path)


def assert_rows_stay_paired(lazy):
    frame = lazy.compute()
    expected = fp.best_split(frame[["w", "x"]], frame.y)
    assert fp.best_split(lazy, "y") == fp.best_split(lazy.drop(columns="y"), lazy.y) == expected
    assert fp.rank_features(lazy, lazy.y) == fp.rank_features(frame, frame.y)
    assert fp.information_gain(lazy.p, lazy.y, sample_weight=np.ones(len(frame))) == near(
        fp.information_gain(frame.p, frame.y)
    )
    assert fp.best_split(lazy, "y", sample_weight=lazy.w) == fp.best_split(frame, "y", sample_weight=frame.w)


@pytest.mark.parametrize("how", REARRANGED)
def test_rows_stay_paired_when_dask_rearranges_them(how, stored):
    assert_rows_stay_paired(REARRANGED[how](stored))


def test_arrays_from_separate_shuffles_are_refused(stored):
    lazy = stored.sort_values("k")
    for y in (lazy.y, lazy.y.values):
        with pytest.raises(ValueError, match="shuffled frame"):
            fp.information_gain(lazy.p.values, y)
    both, kept = lazy[["p", "y"]].values, lazy.persist()
    expected = fp.information_gain(stored.p, stored.y)
    assert fp.information_gain(both[:, 0], both[:, 1]) == fp.information_gain(kept.p.values, kept.y.values) == expected


def test_arrays_from_steps_that_keep_the_order_are_paired(stored):
    expected = fp.information_gain(stored.p, stored.y)
    for lazy in (
        stored.repartition(npartitions=3),
        dd.concat([stored] * 2),
        stored.assign(p=stored.p & (stored.k.mean() > 0)),
    ):
        assert fp.information_gain(lazy.p.values, lazy.y.values) == near(expected)


@pytest.mark.parametrize("kind", ["fewer rows", "other values", "other labels", "a new class"])
@pytest.mark.parametrize("gathered", [20, 1 << 21])
def test_rows_that_change_between_passes(kind, gathered, passes, monkeypatch):
    monkeypatch.setattr(thresholds, "GATHERED_ROWS", gathered)

    def read(seed):
        # `gathered` tells the cases apart, or Dask would reuse an equal collection that is not yet freed
        rng = np.random.default_rng([seed, gathered, len(passes) * (kind == "other values")])
        x, has_changed = rng.normal(size=5000), len(passes) > 2
        y = (x + rng.normal(size=5000) > 0) + 0
        y = {"other labels": 0 * y, "a new class": 2 * y}.get(kind, y) if has_changed else y
        return pd.DataFrame({"x": x, "y": y}).iloc[has_changed * (kind == "fewer rows") :]

    with pytest.raises(ValueError, match="persist"):
        fp.best_split(dd.from_map(read, range(4), meta=read(0)), "y")


def test_partitions_whose_integers_became_floats():
    parts = [pd.DataFrame({"x": x, "y": [0, 1, 1]}) for x in ([1, 5, 6], [2, np.nan, 7])]
    lazy = dd.from_map(lambda i: parts[i], range(2), meta=parts[0], enforce_metadata=False)
    assert fp.best_split(lazy, "y") == fp.best_split(pd.concat(parts), "y")


def test_calls_from_several_threads_leave_the_settings_alone(stored):
    labels, settings = stored.y.compute(), repr(dask.config.config)
    with ThreadPoolExecutor(4) as pool:
        gains = set(pool.map(lambda y: fp.information_gain(stored.p, y), [stored.y, labels] * 8))
    assert (len(gains), repr(dask.config.config)) == (1, settings)


def test_target_named_beside_known_categories(stored):
    lazy = stored.categorize(["w"])
    assert fp.rank_features(lazy, "y") == fp.rank_features(lazy.compute(), "y")


def test_all_measures_of_two_columns(frame):
    lazy = in_parts(frame)
    for measure in (fp.information_gain, fp.gini_gain, fp.symmetric_uncertainty):
        for policy in ("keep", "c45"):
            found, expected = (measure(each["late"], each["y"], missing_feature=policy) for each in (lazy, frame))
            assert found == expected
    assert fp.conditional_entropy(lazy["y"], given=lazy["int"]) == fp.conditional_entropy(
        frame["y"], given=frame["int"]
    )
    assert np.array_equal(
        fp.contingency(lazy["int"], lazy["y"]).counts, fp.contingency(frame["int"], frame["y"]).counts
    )
    assert repr(fp.grouped_impurity(lazy["y"], lazy["late"])) == repr(fp.grouped_impurity(frame["y"], frame["late"]))


def test_rows_pair_up_by_position_however_they_are_cut(frame):
    x, y = frame["kind"].astype(int), frame["flag"]
    expected, unknown = fp.information_gain(x, y), da.from_array(x.to_numpy(), 99)
    features = [in_parts(x), da.from_array(x.to_numpy(), 17), unknown[unknown < 999], x, x.tolist()]
    labels = [in_parts(y, (0, 1, 2, 3, 4, 5, N)), da.from_array(y.to_numpy(), 230)]
    assert [fp.information_gain(a, b) for a in features for b in labels] == [expected] * 10
    X = frame[["float", "flag"]].to_numpy(float)
    assert fp.best_split(da.from_array(X, (100, 1)), da.from_array(y.to_numpy(), 100)) == fp.best_split(X, y)
    assert fp.rank_features(da.from_array(X, (70, 1)), y) == fp.rank_features(X, y)


@pytest.mark.parametrize("column", COLUMNS)
def test_refining_and_gathering_in_groups_stay_exact(column, monkeypatch):
    monkeypatch.setattr(thresholds, "GATHERED_ROWS", 12)
    monkeypatch.setattr(thresholds, "MAX_BUCKETS", 16)
    for seed in range(6):
        x, y, options = problem(column, seed, 400)
        weights = options.pop("sample_weight")
        lazy = [None if each is None else da.from_array(each, 90) for each in (x, y, weights)]
        found = fp.best_split(*lazy[:2], sample_weight=lazy[2], **options)
        assert_same_split(found, fp.best_split(x, y, sample_weight=weights, **options), weights is not None)


def test_fine_buckets_near_the_likely_threshold_save_a_pass(passes, monkeypatch):
    monkeypatch.setattr(parts, "GATHERED_ROWS", 4000)
    monkeypatch.setattr(thresholds, "GATHERED_ROWS", 4000)
    monkeypatch.setattr(thresholds, "MAX_BUCKETS", 8192)
    rng, counted = np.random.default_rng(0), []
    x = rng.normal(size=1_000_000)
    y = x + rng.normal(size=len(x)) > 0
    for survival in (parts._SURVIVAL, len(x)):
        monkeypatch.setattr(parts, "_SURVIVAL", survival)
        passes.clear()
        assert fp.best_split(da.from_array(x, 250_000), da.from_array(y, 250_000)) == fp.best_split(x, y)
        counted.append(len(passes))
    assert counted == [3, 4]


def test_ties_that_nothing_can_prune(monkeypatch):
    monkeypatch.setattr(thresholds, "GATHERED_ROWS", 50)
    monkeypatch.setattr(thresholds, "MAX_BUCKETS", 16)
    x, y = np.arange(2000) // 2, np.arange(2000) % 2
    assert fp.best_split(da.from_array(x, 300), da.from_array(y, 300)) == fp.best_split(x, y)


def test_passes_do_not_grow_with_the_columns(passes):
    rng, counted = np.random.default_rng(0), []
    for n_columns in (2, 30):
        X, y = da.from_array(rng.normal(size=(5000, n_columns)), 1000), da.from_array(rng.integers(0, 2, 5000), 1000)
        passes.clear()
        fp.best_split(X, y)
        fp.rank_features(X, y)
        counted.append(len(passes))
    assert counted == [4, 4]


def test_tasks_keep_to_one_thread_and_show_progress(monkeypatch, capsys):
    seen = []
    monkeypatch.setattr(
        source,
        "read_target",
        lambda *a, real=source.read_target: seen.append(threads.available()) or real(*a),
    )
    X, y = da.arange(40, chunks=10)[:, None], da.arange(40, chunks=10) > 9
    with ProgressBar():
        assert fp.entropy(y) == fp.entropy_from_counts([1, 3])
    assert "100%" in capsys.readouterr().out
    fp.rank_features(X, y, progress=True)
    assert "100%" in capsys.readouterr().out
    assert set(seen) == {1}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: fp.encode(x), TypeError, "Dask"),
        (lambda x: fp.scan_thresholds(x, x), TypeError, "Dask"),
        (lambda x: fp.entropy(x.reshape(2, 4), axis=0), TypeError, "Dask"),
        (lambda x: fp.entropy_from_counts(x), TypeError, "Dask"),
        (lambda x: fp.best_split([1, 2], [0, 1]).goes_left(x), TypeError, "Dask"),
        (lambda x: fp.entropy(dask.delayed([1])), TypeError, "Dask Series"),
        (lambda x: fp.entropy(da.where(x % 2, np.nan, x)), ValueError, "4 missing"),
        (lambda x: fp.best_split(x, da.where(x % 2, np.nan, x)), ValueError, "4 missing"),
        (lambda x: fp.entropy(x[x > 9]), ValueError, "empty"),
        (lambda x: fp.entropy(x / 28), ValueError, "probabilities"),
        (lambda x: fp.gini(x, sample_weight=0 * x), ValueError, "no rows are left"),
        (lambda x: fp.information_gain(x[1:], x), ValueError, "x has 7 rows"),
        (lambda x: fp.mdl_cuts(x.astype(str), x), TypeError, "categories"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(da.arange(8, chunks=3))


@pytest.fixture(scope="module")
def client():
    """Workers without nannies, whose restart of a killed one can hang."""
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client, ExitStack() as stack:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        for _ in range(2):
            worker = subprocess.Popen([*command, "--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"])
            stack.callback(stack.enter_context(worker).kill)
        client.wait_for_workers(2, timeout=120)
        yield client


def test_cluster(client, frame, weights):
    with dask.config.set(scheduler=client):
        assert_everything_matches(frame)
        assert_everything_matches(frame, weights, in_parts(weights))
        assert fp.rank_features(in_parts(frame), "y", progress=True) == fp.rank_features(frame, "y")


def test_cluster_keeps_shuffled_rows_paired(client, stored):
    with dask.config.set(scheduler=client):
        assert_rows_stay_paired(lazy := stored.sort_values("k"))
        with pytest.raises(ValueError, match="shuffled frame"):
            fp.information_gain(lazy.p.values, lazy.y.values)
        joined = stored.merge(dd.from_pandas(pd.DataFrame({"k": range(50), "z": 1}), 9), on="k", broadcast=False)
        with pytest.raises(ValueError, match="shuffled frame"):
            fp.information_gain(joined.p.values, joined.y.values)


def test_cluster_survives_a_killed_worker(client, tmp_path):
    x, y, _ = problem("normal", 1, 40_000)

    def die_once(block, block_id=None):
        time.sleep(0.02)
        if block_id == (11,) and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    lazy = da.from_array(x, 2000).map_blocks(die_once, dtype=x.dtype)
    with dask.config.set(scheduler=client):
        assert fp.best_split(lazy, da.from_array(y, 2000)) == fp.best_split(x, y)
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("shape", [(40, 3), (40, 3, 2)])
def test_probabilities_down_the_first_axis_are_refused(shape):
    shares = np.random.default_rng(0).random(shape)
    shares /= shares.sum(0)
    with pytest.raises(ValueError, match="probabilities"):
        fp.entropy(da.from_array(shares, 7))
    shares[-1, -1] += 0.5
    assert fp.entropy(da.from_array(shares, 7)) == fp.entropy(shares)
