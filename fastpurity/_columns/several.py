"""Arguments that may be a column or a table of them."""

from collections.abc import Sequence

import numpy as np

from .grids import has_several_columns
from .joint import Joint
from .libraries import Foreign, is_lazy, is_sparse
from .read import read_table


def _columns_in(values: Foreign, name: str) -> list[Foreign]:
    if is_lazy(values) and getattr(values, "ndim", 1) == 2:
        by_position = values.iloc if hasattr(values, "iloc") else values
        return [by_position[:, j] for j in range(values.shape[1])]
    if is_sparse(values) and values.ndim == 2:
        matrix = values.tocsc()
        return [matrix[:, [j]].toarray()[:, 0] for j in range(matrix.shape[1])]
    table = read_table(values, name, (list, np.ndarray))
    return [values] if table is None else list(map(table.source, range(len(table.names))))


def joint_of(arguments: Sequence[Foreign], name: str) -> Joint:
    columns = tuple(column for each in arguments for column in _columns_in(each, name))
    if not columns:
        raise ValueError(f"{name} has no columns; pass at least one")
    return Joint(columns)


def as_one(values: Foreign, name: str, labels: Foreign) -> Foreign:
    """A column as it is, and a table as the joint of its columns. Beside a grid of labels, nothing is a table."""
    if (type(values) is np.ndarray and values.ndim == 1 and not values.dtype.names) or has_several_columns(labels):
        return values
    joint = joint_of([values], name)
    return joint if len(joint.columns) > 1 else joint.columns[0]
