"""Which columns of a table are the features, the labels and the weights, and which features are categories."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from .kinds import Column
from .libraries import Foreign
from .ordered import is_ordered
from .read import Table, title_of
from .refusals import check_features


class Feature(NamedTuple):
    position: int
    name: Hashable  # None for a column on its own
    is_listed: bool  # in `categorical`
    is_named: bool = False  # `name` is not just its position

    @property
    def title(self) -> str:
        return title_of(self.name)

    def has_thresholds(self, column: Column) -> bool:
        return not self.is_listed and is_ordered(column)


def positions_of(
    columns: Iterable[object], names: Sequence[Hashable], argument: str, or_position: bool = True
) -> list[int]:
    """A name is looked for first, then a position."""
    places: dict[Hashable, int | None] = {}
    for place, name in enumerate(() if isinstance(names, range) else names):
        places[name] = None if name in places else place

    def position_of(column: Any) -> int:
        if isinstance(column, Hashable) and not isinstance(column, bool) and column in places:
            if (place := places[column]) is None:
                raise ValueError(
                    f"{argument} names {column!r}, which is the name of {names.count(column)} columns; rename them"
                )
            return place
        is_position = isinstance(column, int | np.integer) and not isinstance(column, bool)
        if is_position and (or_position or not places) and -len(names) <= column < len(names):
            return int(column) % len(names)
        raise ValueError(f"{argument} names {column!r}, which is not among the table's {len(names)} columns")

    return list(map(position_of, columns))


def listed_positions(categorical: Foreign, names: Sequence[Hashable], features: Sequence[int]) -> Collection[int]:
    """A mask has an element for each column, or for each feature."""
    if categorical is None or isinstance(categorical, bool | np.bool_):
        return range(len(names) if categorical else 0)
    if isinstance(categorical, np.ndarray) and categorical.dtype.kind in "iu" and isinstance(names, range):
        is_valid = (categorical >= -len(names)) & (categorical < len(names))
        positions_of(categorical[~is_valid].tolist(), names, "categorical")  # raises for the first
        return set((categorical.astype(np.int64).ravel() % len(names)).tolist())
    if isinstance(categorical, str) or not isinstance(categorical, Iterable):
        categorical = [categorical]
    listed = categorical.tolist() if isinstance(categorical, np.ndarray) else list(categorical)
    if not listed or not all(isinstance(column, bool | np.bool_) for column in listed):
        return set(positions_of(listed, names, "categorical"))
    if len(listed) not in (len(names), len(features)):
        raise ValueError(f"categorical is a mask of {len(listed)} columns, but the table has {len(names)}")
    return set(compress(range(len(names)) if len(listed) == len(names) else features, listed))


def named_columns(table: Table, **arguments: object) -> dict[str, int]:
    """The position of each argument that names a column: beside a frame, a string or a tuple may."""
    return {
        argument: positions_of([value], table.names, argument)[0]
        for argument, value in arguments.items()
        if table.has_names and (isinstance(value, str) or (isinstance(value, tuple) and value in table.names))
    }


def feature_columns(table: Table, others: Collection[int], categorical: object) -> list[Feature]:
    positions = [position for position in range(len(table.names)) if position not in others]
    check_features(len(positions))
    listed, is_named = listed_positions(categorical, table.names, positions), table.has_names
    return [Feature(position, table.names[position], position in listed, is_named) for position in positions]


def lone_feature(x: object, categorical: object) -> Feature:
    return Feature(
        0, None, categorical is not None and 0 in listed_positions(categorical, [getattr(x, "name", 0)], [0])
    )
