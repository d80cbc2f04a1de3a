"""The on-disk cache of compiled kernels.

Numba's own cache watches only the file that defines a function, shares one unlocked index between signatures, and
needs a writable directory even to read. Here each signature is one checksummed file, put in place by a rename and
named after everything that its code depends on, so an entry is either right or absent.

Nothing is written beside the package, where an uninstall would leave it behind.
"""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
import numba
import numpy as np
from numba import types
from numba.core import config
from numba.core.base import BaseContext
from numba.core.caching import NullCache
from numba.core.codegen import Codegen
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from .fingerprint import fingerprint
from .hooks import overrides, require

_TOOLCHAIN = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_SETTINGS = (  # those of Numba's that change machine code
    "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "ENABLE_PROFILING", "EXTEND_VARIABLE_LIFETIMES", "DEBUG_JIT", "OPT",
)  # fmt: skip
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 3600

require(config, *_SETTINGS)
require(CompileResult, "_rebuild", "_reduce")


def _directory() -> Path:
    return Path(config.CACHE_DIR, "fastpurity") if config.CACHE_DIR else Path(user_cache_dir("fastpurity", False))


@cache
def _expire(directory: Path) -> None:
    """Once in a process, delete what no process has used for long: other versions' entries, and killed writes."""
    for path in [*directory.glob("*.kernel"), *directory.glob("*.draft")]:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()


@overrides
class KernelCache(NullCache):
    def __init__(self, function: Callable[..., object], compiler: object) -> None:
        self.definitions = function, compiler

    def load_overload(self, signature: tuple[types.Type, ...], context: BaseContext) -> CompileResult | None:
        # Numba would refresh the context here, which takes as long as importing it. Only the compiler needs that.
        path, entry = _path_of(self, signature, context.codegen()), b""
        with suppress(OSError):
            entry = path.read_bytes()
            os.utime(path)
        checksum, payload = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: tuple[types.Type, ...], compiled: CompileResult) -> None:
        path, payload = _path_of(self, signature, compiled.codegen), dumps(compiled._reduce())
        draft = path.with_suffix(f".{os.urandom(8).hex()}.draft")
        with suppress(OSError):  # with nowhere to write, each process compiles for itself
            path.parent.mkdir(parents=True, exist_ok=True)
            _expire(path.parent)
            try:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)


def _path_of(cache: KernelCache, signature: tuple[types.Type, ...], codegen: Codegen) -> Path:
    settings = [repr(getattr(config, name)) for name in _SETTINGS]
    key = fingerprint(*cache.definitions), _TOOLCHAIN, codegen.magic_tuple(), settings, str(signature)
    return (
        _directory() / f"{cache.definitions[0].__name__}-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.kernel"
    )
