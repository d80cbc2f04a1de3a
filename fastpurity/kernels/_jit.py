"""The one compilation policy."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba import extending
from numpy.typing import NDArray

from ._cache import KernelCache

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba inherits unset flags from the first caller, so a user's `fastmath=True` would otherwise break NaN tests here.
# Without its runtime (`_nrt`) a kernel cannot allocate, and threads do not contend for reference counts.
_FLAGS = {"fastmath": False, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED = {**_FLAGS, "forceinline": True}


def kernel(function: Function) -> Function:
    """Compile on first use, for callers in Python and in `@njit` code. The result is cached and releases the GIL."""
    dispatcher = numba.njit(nogil=True, **_FLAGS)(function)
    dispatcher._cache = KernelCache(function.__name__)
    return dispatcher


def step(function: Function) -> Function:
    """A part of a kernel: LLVM inlines it there, under the flags above."""
    return extending.register_jitable(**_INLINED)(function)


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """A step whose body `choose` picks from the Numba types of the arguments."""
    extending.overload(choose, jit_options=_INLINED, strict=False)(choose)
    return choose


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """A step written in LLVM IR."""
    return extending.intrinsic(prefer_literal=True)(define)
