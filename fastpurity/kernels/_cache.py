"""The on-disk cache of compiled kernels.

Numba's own cache watches only the file that defines a function, shares one unlocked index between signatures, and
needs a writable directory even to read. Here each signature is one checksummed file, put in place by a rename and
named after everything that its code depends on, so an entry is either right or absent.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

_KERNELS = Path(__file__).parent
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_KERNELS.glob("*.py")))).hexdigest()
_TOOLCHAIN = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def _directories() -> list[Path]:
    if config.CACHE_DIR:
        return [Path(config.CACHE_DIR, "fastpurity")]
    return [_KERNELS / "__pycache__", Path(user_cache_dir("fastpurity", appauthor=False))]


class KernelCache(NullCache):
    """Loads from the first directory that holds an entry, and saves to the first that is writable, if any."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        key = (_SOURCES, _TOOLCHAIN, codegen.magic_tuple(), config.BOUNDSCHECK, str(signature))
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return [directory / f"{self._name}-{digest}.kernel" for directory in _directories()]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would refresh the context here, which takes as long as importing it. Only the compiler needs that.
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError):
                entry = path.read_bytes()
                checksum, payload = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
                if hashlib.sha256(payload).digest() == checksum:
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = dumps(compiled._reduce())
        for path in self._paths(signature, compiled.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{os.urandom(8).hex()}.tmp")
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
                return
