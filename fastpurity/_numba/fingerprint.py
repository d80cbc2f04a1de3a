"""A digest of everything that a kernel's machine code is made from.

It is taken from the loaded code, not from source files, which a zipped or frozen install does not have.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PACKAGE = __name__.partition(".")[0]


def _flattened(code: CodeType, docstring: str | None) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames, code.co_freevars
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _flattened(constant, None)
        elif constant is not docstring:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _portable(value: Any) -> object:
    """Without an address or a location, or what print options and another machine's logarithm would change."""
    if isinstance(value, np.ndarray):
        return (
            value.dtype.str,
            value.shape,
            value.astype(np.float32 if value.dtype.kind == "f" else value.dtype).tobytes(),
        )
    if isinstance(value, Path):
        return value.name
    value = type(value) if type(value).__repr__ is object.__repr__ else value
    return (value.__module__, value.__qualname__) if hasattr(value, "__qualname__") else value


@cache
def _read(definition: FunctionType | type) -> tuple[str, list[FunctionType | type]]:
    """A function or class of this package as text, and the others that it refers to."""
    if isinstance(definition, type):
        own: object = getattr(definition, "_fields", None)
        used: list[Any] = [
            *definition.__bases__,
            *(each for each in vars(definition).values() if isinstance(each, FunctionType | type)),
        ]
    else:
        own = list(_flattened(definition.__code__, definition.__doc__)), definition.__defaults__
        used = [definition.__globals__.get(name) for name in _names_in(definition.__code__)]
    used = [getattr(value, "__wrapped__", value) for value in used if not isinstance(value, ModuleType | None)]
    named = list(map(_portable, used))
    ours = [each for each in used if isinstance(each, FunctionType | type) and each.__module__.startswith(_PACKAGE)]
    return repr((definition.__module__, definition.__qualname__, own, named)), ours


def fingerprint(*roots: Any) -> str:
    """Covers the roots, and all functions, classes and constants of this package that they use, however indirectly."""
    digest, seen, waiting = hashlib.sha256(), set(), list(roots)
    while waiting:
        if (definition := waiting.pop()) not in seen:
            seen.add(definition)
            text, others = _read(definition)
            digest.update(text.encode())
            waiting += others
    return digest.hexdigest()
