"""Rows on a device. Integer labels are counted there; all else is copied to the host, a column at a time."""

from ..._columns.grids import refuse_one_hot
from ..._columns.libraries import Foreign
from ..._columns.weights import Weights
from ..memory.source import MemorySource
from .counting import condensed
from .namespace import DeviceArray, as_keys, holds_keys, holds_numbers, namespace_of, widest

_MAX_WEIGHT = 2.0**900  # whose sums cannot overflow


def _summable(weights: DeviceArray) -> DeviceArray | None:
    """As flat float64. `None` if their device has none, or if they are invalid, for which the host has the words."""
    xp, dtype = namespace_of(weights), widest(weights, "real floating")
    if not holds_numbers(weights) or xp.finfo(dtype).bits < 64:
        return None
    weights = xp.reshape(xp.astype(weights, dtype, copy=False), (-1,))
    return weights if float(xp.min(weights)) >= 0 and 0 < float(xp.max(weights)) < _MAX_WEIGHT else None


def _are_alike(first: DeviceArray, others: list[Foreign]) -> bool:
    place = first.shape, first.device
    return all(each is None or (type(each) is type(first) and (each.shape, each.device) == place) for each in others)


class DeviceSource(MemorySource):
    __slots__ = ()

    def _flatten(self, columns: dict[str, Foreign], is_impurity: bool = False) -> tuple[list[Foreign], Foreign]:
        y, given_weights, arrays = self.given.y, self.given.sample_weight, list(columns.values())
        are_keys = (
            y.ndim and 0 not in y.shape and _are_alike(y, [*arrays, given_weights]) and all(map(holds_keys, arrays))
        )
        weights = _summable(given_weights) if are_keys and given_weights is not None else None
        if not are_keys or (weights is None and given_weights is not None):
            return super()._flatten(columns, is_impurity)
        xp = namespace_of(y)
        for name, array in columns.items():
            if array.ndim == 2:
                refuse_one_hot(as_keys(array), name, xp)
        keys, counts = condensed([xp.reshape(array, (-1,)) for array in arrays], weights)
        return keys, Weights(counts) if weights is None else counts
