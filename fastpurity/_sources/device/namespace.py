"""An array's own library, and the few choices that the array API standard leaves to it."""

from types import ModuleType

from ..._columns.libraries import Foreign, library
from ..._columns.tensors import is_on_device
from ..._numba.decorators import Array

DeviceArray = Foreign


def namespace_of(array: DeviceArray) -> ModuleType:
    return library("array_api_compat").array_namespace(array)


def widest(array: DeviceArray, kind: str) -> Foreign:
    """The widest dtype of a kind on the array's device. By default, JAX has none of 64 bits."""
    dtypes = namespace_of(array).__array_namespace_info__().dtypes(device=array.device, kind=kind)
    return dtypes[max(dtypes, key=lambda name: (len(name), name))]


def holds_keys(array: DeviceArray) -> bool:
    return bool(namespace_of(array).isdtype(array.dtype, ("integral", "bool")))


def as_keys(array: DeviceArray) -> DeviceArray:
    """As uint8 or signed integers, the only ones that PyTorch does arithmetic on. Casting back restores them."""
    xp = namespace_of(array)
    if array.dtype == xp.bool:
        return array.view(xp.uint8) if hasattr(array, "view") else xp.astype(array, xp.uint8)
    if array.dtype == xp.uint8 or xp.isdtype(array.dtype, "signed integer"):
        return array
    return xp.astype(array, xp.int32 if xp.iinfo(array.dtype).bits < 32 else widest(array, "signed integer"))


def beside(given: Foreign, values: Array) -> Foreign:
    """Floats from the host on the device of `given`, if that has one."""
    if not is_on_device(given):
        return values
    return namespace_of(given).asarray(values, dtype=widest(given, "real floating"), device=given.device)


def holds_numbers(array: DeviceArray) -> bool:
    return bool(namespace_of(array).isdtype(array.dtype, ("bool", "integral", "real floating")))
