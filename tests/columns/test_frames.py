"""pandas, Polars and PyArrow columns give what the same values give as a list."""

import datetime as dt
import gc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastpurity as fp

TEXTS = ["", "a", "é漢字", "twelve bytes", "thirteen byte", "x" * 16, "x" * 17, "x" * 40 + "a", "x" * 40 + "b", "a\0"]
DAY = dt.datetime(2020, 3, 29)
KINDS = {
    "string": (TEXTS, [pa.string(), pa.large_string(), pa.string_view()]),
    "bytes": ([text.encode() for text in TEXTS], [pa.binary(), pa.binary_view()]),
    "bool": ([False, True], [pa.bool_()]),
    "byte": ([0, 7, 255], [pa.uint8()]),
    "wide": ([-(2**63), 2**53, 2**53 + 1, 2**63 - 1], [pa.int64()]),
    "float": ([-1.0, 0.0, 3.0, 1e6], [pa.float32(), pa.float64()]),
    "decimal": ([Decimal("-1.50"), Decimal("0.01"), Decimal("0.02")], [pa.decimal128(9, 2), pa.decimal64(9, 2)]),
    "long decimal": ([Decimal(10**25), Decimal(10**25 + 1)], [pa.decimal128(30, 0)]),
    "date": ([dt.date(1960, 1, 1), dt.date(2020, 1, 2)], [pa.date32()]),
    "timestamp": ([DAY, DAY + dt.timedelta(microseconds=1)], [pa.timestamp("us"), pa.timestamp("ns", "Europe/Paris")]),
    "duration": ([dt.timedelta(-1), dt.timedelta(2)], [pa.duration("ms")]),
    "time": ([dt.time(1), dt.time(2)], [pa.time64("us")]),
}


def containers(values, arrow_type):
    array = pa.array(values, arrow_type)
    sliced = pa.array(values[:3] + values, arrow_type)[3:]
    chunked = pa.chunked_array([sliced[:5], sliced[:0], array[5:]])
    yield from (array, sliced, chunked, pd.Series(pd.arrays.ArrowExtensionArray(chunked)))
    yield pl.from_arrow(chunked, rechunk=False)
    if not any(name in str(arrow_type) for name in ("view", "decimal64")):  # PyArrow cannot encode those
        yield array.dictionary_encode()
        yield pa.chunked_array([array[:2].dictionary_encode(), array[2:].dictionary_encode("encode")])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("with_nulls", [False, True])
def test_every_type_in_every_container(kind, with_nulls):
    distinct, types = KINDS[kind]
    rng = np.random.default_rng(0)
    codes = rng.integers(-with_nulls, len(distinct), 300)
    values, y = [distinct[code] if code >= 0 else None for code in codes], codes + rng.integers(0, 2, 300) > 1
    expected = fp.best_split(values, y)
    for arrow_type in types:
        for column in containers(values, arrow_type):
            encoded = fp.encode(column)
            assert [fp.encode(values).codes.tolist()] == [encoded.codes.tolist()]
            if encoded.classes.dtype.kind not in "mM":
                assert encoded.classes.tolist() == sorted(distinct)
            assert fp.information_gain(column, y) == fp.information_gain(codes, y)
            split = fp.best_split(column, y)
            assert split.goes_left(column).sum() == split.n_left
            if split.threshold is not None:
                assert (split.gain, split.n_left) == (expected.gain, expected.n_left)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(["b", "a", None, "b"]),
        pd.Series(["b", "a", None, "b"], dtype=object),
        pd.Series(["b", "a", None, "b"], dtype="string[python]"),
        pd.Series(["b", "a", None, "b"], dtype=pd.CategoricalDtype(["z", "b", "a"])),
        pd.Index([2, 1, None, 2], dtype="UInt8"),
        pd.array([True, False, None, True]),
        pd.Series([2.5, 1, None, 2.5], dtype="Float32"),
        pd.Series(pd.to_datetime(["2021", "2020", None, "2021"])).dt.tz_localize("Asia/Tokyo"),
        pd.Series(pd.PeriodIndex(["2021", "2020", None, "2021"], freq="Y")),
        pd.cut([9, 1, np.nan, 8], 2),
        pd.Series([2, 1, np.nan, 2], dtype="Sparse[float]"),
        pl.Series(["b", "a", None, "b"], dtype=pl.Categorical),
        pl.Series(["b", "a", None, "b"], dtype=pl.Enum(["z", "b", "a"])),
        pl.Series([2**100, 1, None, 2**100], dtype=pl.Int128),
        pl.Series([2.0, 1, float("nan"), 2]),
        pl.DataFrame({"only": [2, 1, None, 2]}),
    ],
    ids=lambda column: f"{type(column).__name__}-{getattr(column, 'dtype', '')}",
)
def test_the_libraries_own_types(column):
    assert fp.encode(column).codes.tolist() == [1, 0, -1, 1]


@pytest.mark.parametrize("wrap", [pa.array, pl.Series, pd.Series, np.array])
@pytest.mark.parametrize("n_distinct", [20, 50_000])
def test_many_strings(wrap, n_distinct, on_threads):
    codes = np.sort(np.random.default_rng(0).integers(0, n_distinct, 200_000))[::-1]
    column = wrap([f"{code:0{5 + code % 30}}"[::-1] for code in codes.tolist()])
    assert set(on_threads(lambda: fp.conditional_entropy(column, given=codes))) == {0}
    assert fp.entropy(column) == fp.entropy(codes)


def test_results_outlive_their_column():
    tally = fp.class_counts(pl.Series(["a long string, outside its view"] * 2))
    gc.collect()
    assert tally.classes.tolist() == ["a long string, outside its view"]


@pytest.mark.parametrize(
    "empty", [pa.array([], pa.string()), pl.Series([], dtype=pl.Categorical), pd.Series([], dtype="Int8")]
)
def test_empty_columns(empty):
    with pytest.raises(ValueError, match="empty"):
        fp.entropy(empty)


def test_columns_of_nulls():
    for column in (
        pa.nulls(2),
        pa.array([None] * 2, pa.string()),
        pl.Series([None] * 2),
        pl.Series([None] * 2, dtype=pl.Categorical),
        pd.array([None] * 2, "Int64"),
    ):
        assert fp.entropy(column, missing="keep") == 0
        assert fp.best_split(column, [0, 1]) is None


def test_keys_that_collide_under_plain_hashes():
    for keys in (
        np.arange(300_000) << 44,
        np.arange(300_000).astype("u8") * np.uint64(pow(0x9E3779B97F4A7C15, -1, 2**64)),
    ):
        assert len(fp.encode(keys).classes) == len(fp.encode(keys.view("S8")).classes) == 300_000


class OnlyAStream:
    def __init__(self, values):
        self.values = values

    def __arrow_c_stream__(self, requested_schema=None):
        return self.values.__arrow_c_stream__()


def test_streams_and_record_arrays_are_tables():
    frame = pd.DataFrame(
        {"n": np.arange(40) % 7, "word": list("ab") * 20, "x": np.arange(40.0), "y": np.arange(40) > 9}
    )
    table = pa.Table.from_batches(pa.table(frame).to_batches(9)).slice(3)
    expected = fp.rank_features(frame[3:], "y")
    for each in (
        table.to_reader(),
        OnlyAStream(table),
        OnlyAStream(pa.chunked_array([table.to_struct_array().combine_chunks()])),
        frame[3:].to_records(index=False),
    ):
        assert fp.rank_features(each, "y") == expected
    assert fp.best_split(OnlyAStream(table["x"]), OnlyAStream(table["y"])) == fp.best_split(table["x"], table["y"])
    with pytest.raises(ValueError, match="4 columns"):
        fp.entropy(frame.to_records(index=False))


def test_extension_types():
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([0, 2, -1, None], pa.int8()))
    assert fp.class_counts(flags, missing="drop").classes.tolist() == [False, True]
    assert fp.class_counts(np.array([0, 1, 255], np.uint8).view(bool)).counts.tolist() == [1, 2]
    months = pd.Series(pd.PeriodIndex(["2021-03", "2020-01", None, "2021-03"], freq="M"))
    merged = fp.class_counts(pa.array(months), missing="keep") + fp.class_counts(months, missing="keep")
    assert (merged.classes[0], merged.counts.tolist()) == (months[1], [2, 4, 2])


@pytest.mark.parametrize("index_type", ["i1", "u4", "u8"])
def test_chunks_that_share_a_dictionary(index_type):
    words, indices = pa.array(["c", None, "a", "c", "b"]), np.array([0, 3, 2, 1, 4, 2], index_type)
    shared = [pa.DictionaryArray.from_arrays(indices[i : i + 2], words) for i in (0, 2, 4)]
    assert fp.encode(pa.chunked_array(shared)).codes.tolist() == [2, 2, 0, -1, 1, 0]
    shared[1] = pa.DictionaryArray.from_arrays(indices[:1], pa.array(["b"]))
    assert fp.encode(pa.chunked_array(shared)).codes.tolist() == [2, 2, 1, 1, 0]


def test_only_declared_orders_count():
    sizes, y = ["S", "M", "L", "L"], [0, 1, 0, 0]
    ordered = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, 2]), pa.array(["S", "M", "L"]), ordered=True)
    assert fp.best_split(ordered, y).categories.tolist() == ["S", "M"]
    assert fp.best_split(pl.Series(sizes, dtype=pl.Enum(["S", "M", "L"])), y) == fp.best_split(sizes, y)


@pytest.mark.parametrize("wrap", [pa.array, pl.Series, np.array])
@pytest.mark.parametrize("longest", [12, 16, 32, 70])
def test_strings_that_differ_in_one_byte_or_in_length(wrap, longest):
    words = ["a" * n for n in range(longest + 1)]
    words += ["a" * i + "b" + "a" * (n - 1 - i) for n in range(longest + 1) for i in range(n)]
    codes = np.random.default_rng(0).integers(0, len(words), 40_000)
    encoded = fp.encode(wrap([words[code] for code in codes]))
    assert encoded.classes[encoded.codes].tolist() == [words[code] for code in codes]
