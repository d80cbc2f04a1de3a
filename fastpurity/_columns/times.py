"""Dates, durations and times of day, compared exactly whatever their types and units.

NumPy would first convert both sides to the finer unit, and silently overflow.
"""

import datetime
import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._numba.decorators import Array
from .._numba.keys import HIGHEST_KEY

Time = Any  # one of TIME_TYPES
NUMPY_TIMES = (np.datetime64, np.timedelta64)
TIME_TYPES = (datetime.date, datetime.time, datetime.timedelta, *NUMPY_TIMES)

_SECOND = 10**18
_ATTOSECONDS = {
    "as": 1, "fs": 10**3, "ps": 10**6, "ns": 10**9, "us": 10**12, "ms": 10**15, "s": _SECOND, "m": 60 * _SECOND,
    "h": 3600 * _SECOND, "D": 86_400 * _SECOND, "W": 604_800 * _SECOND,
}  # fmt: skip
_MONTHS = {"M": 1, "Y": 12}
_MICROSECOND = datetime.timedelta(microseconds=1)
_EPOCH = datetime.datetime(1970, 1, 1)


class Exact(NamedTuple):
    """A date since 1970 in UTC, a duration, or a time since midnight."""

    kind: str  # "M8" or "m8" in attoseconds; "months" or "generic" for durations that have no length in seconds
    amount: int


def in_even_units(times: Array | Time) -> Array:
    """Months and years differ in length, so dates in those become days."""
    return times.astype("M8[D]") if times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in _MONTHS else times


def tick_of(dtype: np.dtype) -> Exact:
    unit, n_units = np.datetime_data(dtype)
    if unit in _ATTOSECONDS:
        return Exact(f"{dtype.kind}8", n_units * _ATTOSECONDS[unit])
    return Exact("months", n_units * _MONTHS[unit]) if unit in _MONTHS else Exact("generic", 1)


def _measured(time: Time) -> tuple[int, Exact]:
    """As a number of ticks, and the tick."""
    time = time.to_numpy() if hasattr(time, "to_numpy") else time  # pandas' scalars have nanoseconds
    if isinstance(time, NUMPY_TIMES):
        time = in_even_units(time)
        return int(time.view(np.int64)), tick_of(time.dtype)
    if isinstance(time, datetime.timedelta):
        return time // _MICROSECOND, Exact("m8", _ATTOSECONDS["us"])
    if not hasattr(time, "tzinfo"):
        return (time - _EPOCH.date()).days, Exact("M8", _ATTOSECONDS["D"])
    is_date = isinstance(time, datetime.datetime)
    moment = time if is_date else datetime.datetime.combine(_EPOCH, time)
    since = moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or datetime.timedelta())
    return since // _MICROSECOND, Exact("M8" if is_date else "m8", _ATTOSECONDS["us"])


def exact(time: Time) -> Exact:
    n_ticks, tick = _measured(time)
    return Exact(tick.kind, n_ticks * tick.amount)


def mixes_times(kinds: Collection[type]) -> bool:
    """Whether objects of these types include times that Python's own `==` and `<` may get wrong."""
    times = [kind for kind in kinds if issubclass(kind, TIME_TYPES)]
    return len(times) > 1 or any(issubclass(kind, NUMPY_TIMES) for kind in times)


def comparable(items: list[Any]) -> list[Any]:
    """The items, or stand-ins for them under which `<` is right or else raises."""
    if not mixes_times(kinds := set(map(type, items))):
        return items
    exacts = list(map(exact, items)) if all(issubclass(kind, TIME_TYPES) for kind in kinds) else []
    if len({each.kind for each in exacts}) != 1:
        raise TypeError("dates, durations and other values cannot be compared")
    return exacts


def as_times(items: Sequence[Time]) -> Array | None:
    """In the finest of their own units, or else in a coarser one that holds them all exactly, if there is one."""
    if len({getattr(item, "dtype", None) for item in items}) == 1 and isinstance(items[0], NUMPY_TIMES):
        return np.array(list(items))
    measured = list(map(_measured, items))
    kinds, finest = {tick.kind for _, tick in measured}, min(tick.amount for _, tick in measured)
    amounts = [n_ticks * tick.amount for n_ticks, tick in measured]
    common, widest = math.gcd(*amounts), max(map(abs, amounts))
    for unit, size in _ATTOSECONDS.items() if kinds in ({"M8"}, {"m8"}) else ():
        if size >= finest and widest // size < HIGHEST_KEY and not common % size:
            return np.array([amount // size for amount in amounts], np.int64).view(f"{kinds.pop()}[{unit}]")
    return None


def time_of_day(nanoseconds: int) -> Time:
    """Python's type, unless that would lose digits."""
    microseconds, rest = divmod(nanoseconds, 1000)
    return np.timedelta64(nanoseconds, "ns") if rest else (_EPOCH + microseconds * _MICROSECOND).time()


def time_between(below: Time, above: Time) -> Time:
    """The floored midpoint, in the type of `below`."""
    n_ticks, tick = _measured(below)
    n_steps = (exact(above).amount // tick.amount - n_ticks) // 2
    if isinstance(below, NUMPY_TIMES):
        return np.int64(min(n_ticks + n_steps, HIGHEST_KEY - 1)).view(in_even_units(below).dtype)
    step = n_steps * tick.amount // _ATTOSECONDS["us"] * _MICROSECOND
    return (
        (datetime.datetime.combine(_EPOCH, below) + step).timetz() if isinstance(below, datetime.time) else below + step
    )


def latest_like(time: Time) -> Time:
    """The greatest value of a time's type. As a threshold, it stands for infinity."""
    if isinstance(time, NUMPY_TIMES):
        return np.int64(HIGHEST_KEY).view(time.dtype)
    kinds = datetime.datetime, datetime.date, datetime.time, datetime.timedelta
    latest: Time = next(kind.max for kind in kinds if isinstance(time, kind))
    return latest.replace(tzinfo=datetime.UTC) if getattr(time, "tzinfo", None) else latest


def is_latest(time: Time) -> bool:
    return bool(time == latest_like(time))
