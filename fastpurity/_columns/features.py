"""The feature columns of a table: which they are, which are categories, and working through them on all cores."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, TypeVar

from .._threads import available, run
from .kinds import Column
from .read import Table

Result = TypeVar("Result")

_THREAD_ROWS = 1 << 13  # shorter columns spend their time holding the GIL


def position_of(column: Any, names: Sequence[Hashable], argument: str) -> int:
    """A name is looked for first, then a position."""
    if isinstance(column, Hashable) and not isinstance(column, bool):
        if (n_matches := names.count(column)) == 1:
            return names.index(column)
        if n_matches:
            raise ValueError(f"{argument} names {column!r}, which is the name of {n_matches} columns; rename them")
        if isinstance(column, Integral) and -len(names) <= int(column) < len(names):
            return int(column) % len(names)
    raise ValueError(f"{argument} names {column!r}, which is not among the table's {len(names)} columns")


def categorical_positions(categorical: Any, names: Sequence[Hashable]) -> Collection[int]:
    if categorical is None or categorical is False:
        return set()
    if categorical is True:
        return range(len(names))
    is_single = isinstance(categorical, str) or not isinstance(categorical, Iterable)
    listed = [categorical] if is_single else list(categorical)
    if any(type(column).__name__ == "bool" for column in listed):
        raise TypeError("categorical takes names or positions, not a mask; pass np.flatnonzero(mask)")
    return {position_of(column, names, "categorical") for column in listed}


def separate_target(table: Table, y: Any) -> tuple[list[int], Any]:
    """The positions of the features, and the labels. Beside a frame, a string or a tuple may name a column."""
    positions = list(range(len(table.names)))
    if not isinstance(table.names, range) and (isinstance(y, str) or (isinstance(y, tuple) and y in table.names)):
        y = table.source(positions.pop(position_of(y, table.names, "y")))
    if not positions:
        raise ValueError("the table has no feature columns; pass at least one")
    return positions, y


def map_columns(task: Callable[[int, Column], Result], table: Table, positions: list[int]) -> list[Result]:
    """`task(position, column)` for each position. No thread holds more than a few columns at a time."""
    width = 1
    if table.array is not None and table.is_row_major:
        width = max(min(32 // table.array.itemsize, -(-len(positions) // (4 * available()))), 1)
    groups = [positions[start : start + width] for start in range(0, len(positions), width)]

    def on_group(group: list[int]) -> list[Result]:
        return [task(position, column) for position, column in zip(group, table.read(group), strict=True)]

    # With fewer groups than threads, it is better that each column uses them all.
    across = table.n_rows >= _THREAD_ROWS and len(groups) >= available()
    return [result for results in (run(on_group, groups) if across else map(on_group, groups)) for result in results]
