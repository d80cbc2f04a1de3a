"""Where rows come from. A public function chooses its source here, once; all that follows is written against it."""

import sys

from .._columns.joint import members_of
from .._columns.libraries import is_lazy
from .._columns.options import check_missing
from .dask.source import DaskSource
from .memory.source import MemorySource
from .protocol import Given, Source


def source_of(given: Given) -> Source:
    check_missing(given.missing)
    is_dask = "dask" in sys.modules and any(
        map(is_lazy, [*members_of(given.y), *members_of(given.x), given.sample_weight])
    )
    return DaskSource(given) if is_dask else MemorySource(given)
