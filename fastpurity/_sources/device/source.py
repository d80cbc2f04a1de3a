"""Rows on a device. Integer labels are counted there; all else is copied to the host, a column at a time."""

from ..._columns.grids import refuse_one_hot
from ..._columns.libraries import Foreign
from ..._columns.weights import Weights
from ..memory.source import MemorySource
from .counting import condensed
from .namespace import DeviceArray, as_keys, holds_keys, namespace_of, widest

_MAX_WEIGHT = 2.0**900  # whose sums cannot overflow


def _can_be_summed(weights: DeviceArray) -> bool:
    """Exactly, on their device. Invalid weights go to the host, which has the words for them."""
    xp = namespace_of(weights)
    if not xp.isdtype(weights.dtype, "real floating") or xp.finfo(widest(weights, "real floating")).bits < 64:
        return False
    return float(xp.min(weights)) >= 0 and 0 < float(xp.max(weights)) < _MAX_WEIGHT


class DeviceSource(MemorySource):
    __slots__ = ()

    def _is_counted_there(self, columns: list[Foreign]) -> bool:
        y, weights = self.given.y, self.given.sample_weight
        arrays = columns if weights is None else [*columns, weights]
        are_alike = all(type(each) is type(y) and (each.shape, each.device) == (y.shape, y.device) for each in arrays)
        if not (are_alike and y.ndim and 0 not in y.shape and all(map(holds_keys, columns))):
            return False
        return weights is None or _can_be_summed(weights)

    def _flatten(self, columns: dict[str, Foreign], is_impurity: bool = False) -> tuple[list[Foreign], Foreign]:
        if not self._is_counted_there(list(columns.values())):
            return super()._flatten(columns, is_impurity)
        xp, weights = namespace_of(self.given.y), self.given.sample_weight
        for name, array in columns.items():
            refuse_one_hot(as_keys(array) if array.ndim == 2 else array, name, xp)
        flat = [xp.reshape(array, (-1,)) for array in columns.values()]
        keys, counts = condensed(flat, None if weights is None else xp.reshape(weights, (-1,)))
        return keys, Weights(counts) if weights is None else counts
