"""Dates, durations and times of day mean the same in every container and unit."""

import datetime as dt
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastpurity as fp
from fastpurity.sklearn import MDLDiscretizer

DAYS = [dt.date(2020, month, 1) for month in (1, 2, 5, 5)]
MOMENTS = [dt.datetime(2020, month, 1) for month in (1, 2, 5, 5)]
SPANS = [dt.timedelta(days) for days in (1, 2, 5, 5)]
HOURS = [dt.time(hour) for hour in (1, 2, 5, 5)]
FORMS = {
    "dates": [
        DAYS, [each.replace(tzinfo=dt.UTC) for each in MOMENTS], list(map(pd.Timestamp, DAYS)),
        *(np.array(DAYS, f"M8[{unit}]") for unit in ("M", "D", "ns")), pl.Series(DAYS), pa.array(DAYS, pa.date64()),
        pd.Series(MOMENTS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        [np.datetime64("2020-01"), MOMENTS[1], np.datetime64("2020-05-01", "ns"), DAYS[3]],
    ],
    "durations": [SPANS, np.array(SPANS, "m8[h]"), pl.Series(SPANS), list(map(pd.Timedelta, SPANS))],
    "times": [HOURS, pl.Series(HOURS), pa.array(HOURS, pa.time32("s")), pd.Series(HOURS)],
}  # fmt: skip


@pytest.mark.parametrize("kind", FORMS)
def test_any_form_merges_and_compares_with_any_other(kind):
    for first, second in product(FORMS[kind], repeat=2):
        assert (fp.class_counts(first) + fp.class_counts(second)).counts.tolist() == [2, 2, 4]
        assert (fp.contingency(first, "abcc") + fp.contingency(second, "abcc")).counts.shape == (3, 3)
        assert fp.best_split(first, [0, 0, 1, 1]).goes_left(second).tolist() == [True, True, False, False]
        assert fp.best_split(first, [1, 0, 1, 1], categorical=True).goes_left(second).tolist() == [
            True,
            False,
            True,
            True,
        ]


def test_units_that_cannot_hold_each_other():
    far, fine = np.array(["1000-01-01", "9999-12-31"], "M8[us]"), np.array([1, 3], "M8[ns]")
    assert fp.best_split(fine, [0, 1]).goes_left(far).tolist() == [True, False]
    assert fp.best_split(far, [0, 1]).goes_left(fine).tolist() == [True, True]
    merged = fp.class_counts(far) + fp.class_counts(fine)
    assert list(map(str, merged.classes)) == list(map(str, [far[0], *fine, far[1]]))
    assert fp.best_split([far[1], *fine, far[0]], [1, 0, 1, 0]).goes_left(np.arange(4).astype("M8[ns]")).sum() == 3
    bins = MDLDiscretizer().fit(fine.repeat(20)[:, None], np.arange(40) // 20)
    assert bins.transform(far[:, None]).ravel().tolist() == [0, 1]


def test_nothing_follows_the_missing_dates():
    for x in (np.array([1, 2, "NaT"], "M8[ns]"), [*(each.replace(tzinfo=dt.UTC) for each in MOMENTS[:2]), None]):
        assert fp.best_split(x, [0, 0, 1]).goes_left(np.array(["12000", "NaT"], "M8[s]")).tolist() == [True, False]


def test_the_finest_and_the_longest():
    nanoseconds = pl.Series([1, 2, 3, 4]).cast(pl.Time)
    assert fp.entropy(nanoseconds) == 2
    assert fp.best_split(nanoseconds, [0, 1, 1, 1]).goes_left(nanoseconds).tolist() == [True, False, False, False]
    assert fp.best_split(HOURS, [0, 0, 1, 1]).threshold == dt.time(3, 30)
    extremes = [dt.timedelta.min, dt.timedelta.max]
    assert fp.best_split(extremes, [0, 1]).goes_left(extremes).tolist() == [True, False]


def test_kinds_do_not_mix():
    for x, other in ((DAYS, SPANS), (SPANS, [1, 2]), ([1, 2, 3, 4], DAYS)):
        with pytest.raises(TypeError, match="cannot be compared"):
            fp.best_split(x, [0, 0, 1, 1]).goes_left(other)
    with pytest.raises(TypeError, match="no order"):
        fp.best_split([DAYS[0], SPANS[0]], [0, 1])
