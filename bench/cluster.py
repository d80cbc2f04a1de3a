"""A local Dask cluster on files that hold over four times what its workers' memory can."""

import gc
import pickle
import tempfile
import time
import timeit
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import fastpurity as fp

from . import data, peers
from .report import number, table, times, verdict

N_WORKERS, WORKER_BYTES = 2, 1_000_000_000
N_PARTS, PART_ROWS = 130, 8_000_000


class MeteredClient(Client):
    n_bytes = 0

    def gather(self, *arguments, **options):
        results = super().gather(*arguments, **options)
        self.n_bytes += len(pickle.dumps(results))
        return results


def write(folder):
    """A float32 feature and int64 labels of two classes, as NumPy files and as Parquet."""
    for index in range(N_PARTS):
        x, y = data.feature(PART_ROWS, seed=10 + index)
        np.save(folder / f"x{index}.npy", x)
        np.save(folder / f"y{index}.npy", y)
        pq.write_table(pa.table({"x": x, "y": y}), folder / f"{index}.parquet", use_dictionary=["y"])


def arrays(folder, n_parts):
    def column(name, dtype):
        def load(block_id):
            return np.load(folder / f"{name}{block_id[0]}.npy", "r")

        return da.map_blocks(load, chunks=((PART_ROWS,) * n_parts,), meta=np.empty(0, dtype))

    x, y = column("x", np.float32), column("y", np.int64)
    return x, y, "da.bincount", lambda: da.bincount(y, minlength=2).compute()


def series(folder, n_parts):
    frame = dd.read_parquet([folder / f"{index}.parquet" for index in range(n_parts)])
    return frame.x, frame.y, "value_counts", lambda: frame.y.value_counts(split_out=1).compute()  # without a shuffle


def forget_results():
    """Otherwise the cluster may answer a repeated call from memory."""
    gc.collect()
    while Client.current().who_has():
        time.sleep(0.05)


def best_time(call):
    return min(timeit.repeat(call, forget_results, number=1, repeat=3))


def race(client, storage, collections, folder):
    x, y, counter, count = collections(folder, N_PARTS)
    tenth = collections(folder, N_PARTS // 10)[:2]
    np.testing.assert_allclose(fp.entropy(y), peers.impurity(count()), atol=1e-9)
    for name, ours, peer_name, peer in [
        ("entropy", lambda x, y: fp.entropy(y), counter, count),
        ("best_split", fp.best_split, "one plain pass", lambda: dask.compute(x.sum(), y.sum())),
    ]:
        client.n_bytes = 0
        ours(x, y)
        n_bytes = client.n_bytes
        seconds, small = (best_time(lambda ours=ours, pair=pair: ours(*pair)) for pair in ((x, y), tenth))
        theirs = best_time(peer)
        judged = verdict(theirs / seconds, 2) if name == "entropy" else verdict(seconds / theirs, at_most=4)
        figures = number(seconds), peer_name, number(theirs), *judged, f"{n_bytes:,}", times(seconds / small)
        yield [f"`{name}`, {storage}", *figures]


def measure():
    options = {"threads_per_worker": 1, "memory_limit": WORKER_BYTES, "host": "127.0.0.1", "dashboard_address": None}
    with tempfile.TemporaryDirectory() as name:
        write(folder := Path(name))
        with LocalCluster(n_workers=N_WORKERS, **options) as cluster, MeteredClient(cluster) as client:
            rows = [*race(client, "mapped NumPy files", arrays, folder), *race(client, "Parquet", series, folder)]
    n_rows = N_PARTS * PART_ROWS
    setting = (
        f"{n_rows:,} rows in {N_PARTS} parts: {8 * n_rows / 1e9:.1f} GB of labels and {4 * n_rows / 1e9:.1f} GB of "
        f"feature, on {N_WORKERS} workers with one thread and {WORKER_BYTES / 1e9} GB each."
    )
    headings = ["Work", "Seconds", "Peer", "Seconds", "Ratio", "Target", "Bytes to the client", "Time at 10x the rows"]
    return f"{setting}\n\n{table(headings, rows)}"
