"""Optional libraries: recognised without importing them, and imported on use."""

import os
import sys
import threading
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, cast

Foreign = Any  # an object of an optional library, whose types cannot be imported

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
    kind: Any = type(value)
    return _derives_from(kind, module, names)


@lru_cache(1024)
def _derives_from(kind: type, module: str, names: tuple[str, ...]) -> bool:
    return issubclass(kind, tuple(getattr(sys.modules.get(module), name, ()) for name in names))


def is_sparse(values: object) -> bool:
    return is_a(values, "scipy.sparse", "sparray", "spmatrix")


def is_lazy(values: object) -> bool:
    """Whether it is a Dask collection."""
    return "dask" in sys.modules and _has_graph(cast(Any, type(values)))


@lru_cache(1024)
def _has_graph(kind: type) -> bool:
    return hasattr(kind, "__dask_graph__")
