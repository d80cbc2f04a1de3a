"""The on-disk cache of compiled kernels.

Numba's own cache watches only the file that defines a function, shares one unlocked index between signatures, and
needs a writable directory even to read. Here each signature is one checksummed file, put in place by a rename and
named after everything that its code depends on, so an entry is either right or absent.

Entries lie in a folder for their processor. Building the package puts such folders into it; nothing else is written
there, where an uninstall would leave it behind.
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
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from .fingerprint import fingerprint
from .hooks import overrides, require

_TOOLCHAIN = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__[0])
_SETTINGS = (  # those of Numba's that change machine code
    "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "ENABLE_PROFILING", "EXTEND_VARIABLE_LIFETIMES", "DEBUG_JIT", "OPT",
)  # fmt: skip
SHIPPED = Path(__file__).parents[1] / "_compiled"
FEATURES = "features.txt"  # in a shipped folder: the instructions that its kernels may use
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 3600

require(config, *_SETTINGS)
require(CompileResult, "_rebuild", "_reduce")


def features_of(codegen: Codegen) -> set[str]:
    """What code for this target may need. A model's name implies instructions that LLVM does not always list."""
    _, model, features = codegen.magic_tuple()
    return {feature for feature in features.split(",") if feature.startswith("+")} | {model} - {"generic"}


def _own_folder(codegen: Codegen) -> Path:
    root = Path(config.CACHE_DIR, "fastpurity") if config.CACHE_DIR else Path(user_cache_dir("fastpurity", False))
    return root / _digest(codegen.magic_tuple())


@cache
def _shipped_folders(codegen: Codegen) -> list[Path]:
    """Those that need no instruction which the processor lacks, the most capable first."""
    needs = {path.parent: set(path.read_text("ascii").split()) for path in SHIPPED.glob(f"*/{FEATURES}")}
    usable = [folder for folder in needs if needs[folder] <= features_of(codegen)]
    return sorted(usable, key=lambda folder: -len(needs[folder]))


@cache
def _expire(directory: Path) -> None:
    """Once in a process, delete what no process has used for long: other versions' entries, and killed writes."""
    for path in [*directory.rglob("*.kernel"), *directory.rglob("*.draft")]:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()


@overrides
class KernelCache(NullCache):
    def __init__(self, function: Callable[..., object], compiler: object) -> None:
        self.definitions = function, compiler

    def load_overload(self, signature: tuple[types.Type, ...], context: BaseContext) -> CompileResult | None:
        # Numba would refresh the context here, which takes as long as importing it. Only the compiler needs that.
        codegen = context.codegen()
        name, own = _name_of(self, signature, codegen), _own_folder(codegen)
        with suppress(OSError):
            os.utime(own / name)
        for folder in (own, *_shipped_folders(codegen)):
            entry = b""
            with suppress(OSError):
                entry = (folder / name).read_bytes()
            checksum, payload = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
            if hashlib.sha256(payload).digest() == checksum:
                return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: tuple[types.Type, ...], compiled: CompileResult) -> None:
        path, payload = (
            _own_folder(compiled.codegen) / _name_of(self, signature, compiled.codegen),
            dumps(compiled._reduce()),
        )
        draft = path.with_suffix(f".{os.urandom(8).hex()}.draft")
        with suppress(OSError):  # with nowhere to write, each process compiles for itself
            path.parent.mkdir(parents=True, exist_ok=True)
            _expire(path.parents[1])
            try:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]


def _name_of(cache: KernelCache, signature: tuple[types.Type, ...], codegen: Codegen) -> str:
    """After everything but the processor."""
    system = codegen.magic_tuple()[0].rstrip("0123456789.")  # macOS adds its version
    settings = [repr(getattr(config, name)) for name in _SETTINGS]
    key = fingerprint(*cache.definitions), _TOOLCHAIN, system, settings, str(signature)
    return f"{cache.definitions[0].__name__}-{_digest(key)}.kernel"


def target_features() -> set[str]:
    return features_of(cpu_target.target_context.codegen())
