"""Where rows come from. A public function chooses its source here, once; all that follows is written against it."""

from dataclasses import replace
from functools import lru_cache

from .._columns.joint import Joint, members_of
from .._columns.libraries import is_lazy, type_of
from .._columns.options import check_missing
from .._columns.tensors import is_on_device, is_tensor_type, unwrapped
from .dask.source import DaskSource
from .device.source import DeviceSource
from .memory.source import MemorySource
from .protocol import Given, Source


@lru_cache(1024)
def _are_in_memory(*kinds: type) -> bool:
    """Whether their types alone say so."""
    return not any(kind is Joint or is_tensor_type(kind) or hasattr(kind, "__dask_graph__") for kind in kinds)


def source_of(given: Given) -> Source:
    check_missing(given.missing)
    if _are_in_memory(type_of(given.y), type_of(given.x), type_of(given.sample_weight)):
        return MemorySource(given)
    y, x, sample_weight = map(unwrapped, (given.y, given.x, given.sample_weight))
    given = replace(given, y=y, x=x, sample_weight=sample_weight)
    if any(map(is_lazy, [*members_of(y), *members_of(x), sample_weight])):
        return DaskSource(given)
    return DeviceSource(given) if is_on_device(y) else MemorySource(given)
