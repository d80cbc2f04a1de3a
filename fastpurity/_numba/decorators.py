"""The one compilation policy."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import extending, types
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate
from numpy.typing import NDArray

from .cache import KernelCache
from .compiler import KernelCompiler, step_type
from .hooks import overrides, require

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Body = Callable[..., Any]  # what a `by_type` step picks

# Numba inherits unset flags from the first caller, so a user's `fastmath=True` would otherwise break NaN tests here.
# Without its runtime (`_nrt`) a kernel cannot allocate, and threads do not contend for reference counts.
_OPTIONS = {"nopython": True, "fastmath": False, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

require(CPUDispatcher, "_numba_type_", "_insert")
require(AbstractTemplate, "get_impl_key")

if sys.platform != "win32":  # a child would inherit the lock from a thread that it does not have
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def _step_type(function: Body, choose: Callable[..., Body], is_inlined: bool = True) -> types.Function:
    return step_type(f"{function.__module__}.{function.__qualname__}", choose, {**_OPTIONS, "forceinline": is_inlined})


@overrides
class _PublicKernel(CPUDispatcher):
    def __init__(self, function: Body) -> None:
        super().__init__(function, {}, {**_OPTIONS, "nogil": True}, KernelCompiler)
        require(self, "_cache")
        self._cache = KernelCache(function, kernel)

    def __reduce__(self) -> str:
        return self.__name__

    @global_compiler_lock
    def compile(self, signature: tuple[types.Type, ...]) -> object:
        """Kernels cannot run as Python, so `NUMBA_DISABLE_JIT` does not apply to them or to what they use of Numba."""
        is_disabled, config.DISABLE_JIT, was_collecting = config.DISABLE_JIT, 0, gc.isenabled()
        gc.disable()  # Numba's many small objects would set off full collections, a seventh of the time
        try:
            return super().compile(signature)
        finally:
            config.DISABLE_JIT = is_disabled
            if was_collecting:
                gc.enable()


def _writable(kind: types.Type) -> types.Type:
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types(list(map(_writable, kind)), getattr(kind, "instance_class", None))
    return kind.copy(readonly=False) if isinstance(kind, types.Array) else kind


class _Kernel(_PublicKernel):
    _numba_type_: types.Function = None

    def __init__(self, function: Body) -> None:
        super().__init__(function)
        self._read_only: set[tuple[types.Type, ...]] = set()

    @global_compiler_lock
    def compile(self, signature: tuple[types.Type, ...]) -> object:
        """No kernel writes to a user's array, so the read-only ones of data frames share the code of writable ones."""
        entry_point = super().compile(plain := tuple(map(_writable, signature)))
        if plain != signature and signature not in self._read_only:
            self._read_only.add(signature)
            self._insert([kind._code for kind in signature], entry_point, False)
        return entry_point


def public_kernel(function: Function) -> Function:
    """Compiled on first use and cached, for callers in Python and in users' `@njit` code. It releases the GIL."""
    return cast(Function, _PublicKernel(function))


def kernel(function: Function) -> Function:
    """Like `public_kernel` to callers in Python, and called by other kernels, which each compile one copy of it."""
    dispatcher = _Kernel(function)
    dispatcher._numba_type_ = _step_type(function, lambda *_: function, is_inlined=False)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """A part of a kernel, inlined there. In Python it is a plain function."""
    vars(function)["_numba_type_"] = _step_type(function, lambda *_: function)
    return function


def inlined(public: Function) -> Function:
    """A public kernel as a step, for a caller that would otherwise pass it scores of words at each call."""
    return cast(Function, step(cast(_PublicKernel, public).py_func))


def by_type(choose: Callable[..., Body]) -> Body:
    """A step whose body `choose` picks from the Numba types of the arguments."""
    vars(choose)["_numba_type_"] = _step_type(choose, choose)
    return choose


def intrinsic(define: Body) -> Body:
    """A step written in LLVM IR."""
    return extending.intrinsic(prefer_literal=True)(define)
