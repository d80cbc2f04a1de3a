"""A numeric target's moments in each level of a column, as tables that merge like any other."""

import numpy as np

from .._arrays.counting import cells_of
from .._arrays.dense import sums_by
from .._arrays.layout import optional_rows
from .._arrays.threads import blocks
from .._columns.kinds import Labels
from .._columns.labels import number_classes
from .._columns.target import MOMENTS, Target
from ..kernels.base.sums import SUM, rounded_sums
from ..kernels.score.variance import N_MOMENTS, sum_moments
from .contingency import Contingency


def tabulate_moments(labels: Labels, target: Target) -> tuple[Contingency, Contingency]:
    """Each level's rows, under a single class, and its moments."""
    codes, levels, has_missing = number_classes(labels, target.kept(labels.keys))
    moments, rows = np.zeros((len(levels), N_MOMENTS), SUM), sums_by(codes, target.repeats, len(levels))
    for block in blocks(len(codes)):
        sum_moments(codes[block], target.codes[block], optional_rows(target.weights, block), moments)
    tables = (MOMENTS[:1], rows[:, None]), (MOMENTS, rounded_sums(moments))
    first, second = (
        Contingency(levels, classes, cells_of(table)[:3], has_missing_level=has_missing) for classes, table in tables
    )
    return first, second
