"""Optional libraries: recognised without importing them, and imported on use."""

import os
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any

Foreign = Any  # an object of an optional library, whose types cannot be imported
type_of: Callable[[object], Any] = type  # as the key of a cache, which type checkers do not see that it can be

_importing = threading.RLock()
if sys.platform != "win32":  # a child forked in the middle of an import would wait for ever to repeat it
    os.register_at_fork(
        before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
    )


def library(name: str) -> ModuleType:
    with _importing:
        return import_module(name)


def is_a(value: object, module: str, *names: str) -> bool:
    """`isinstance`, without importing the module."""
    return derives_from(type_of(value), module, names)


@lru_cache(1024)
def derives_from(kind: type, module: str, names: tuple[str, ...]) -> bool:
    return issubclass(kind, tuple(getattr(sys.modules.get(module), name, ()) for name in names))


def is_sparse(values: object) -> bool:
    return is_a(values, "scipy.sparse", "sparray", "spmatrix")


def is_lazy(values: object) -> bool:
    """Whether it is a Dask collection."""
    return "dask" in sys.modules and _has_graph(type_of(values))


@lru_cache(1024)
def _has_graph(kind: type) -> bool:
    return hasattr(kind, "__dask_graph__") and not hasattr(kind, "dims")  # xarray has it, whatever it wraps
