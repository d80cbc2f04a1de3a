"""The one compilation policy."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import extending
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from ._cache import KernelCache
from ._compiler import KernelCompiler, step_type

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba inherits unset flags from the first caller, so a user's `fastmath=True` would otherwise break NaN tests here.
# Without its runtime (`_nrt`) a kernel cannot allocate, and threads do not contend for reference counts.
_OPTIONS = {"nopython": True, "fastmath": False, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _step_type(function: Callable[..., Any], choose: Callable[..., Any]) -> Any:
    return step_type(f"{function.__module__}.{function.__qualname__}", choose, _OPTIONS)


class _PublicKernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, {}, {**_OPTIONS, "nogil": True}, KernelCompiler)
        self._cache = KernelCache(function.__name__)

    def __reduce__(self) -> str:
        return self.__name__


class _Kernel(_PublicKernel):
    _numba_type_: Any = None


def public_kernel(function: Function) -> Function:
    """Compiled on first use and cached, for callers in Python and in users' `@njit` code. It releases the GIL."""
    return cast(Function, _PublicKernel(function))


def kernel(function: Function) -> Function:
    """Like `public_kernel` to callers in Python, and a `step` to other kernels."""
    dispatcher = _Kernel(function)
    dispatcher._numba_type_ = _step_type(function, lambda *_: function)
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """A part of a kernel, inlined there. In Python it is a plain function."""
    vars(function)["_numba_type_"] = _step_type(function, lambda *_: function)
    return function


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """A step whose body `choose` picks from the Numba types of the arguments."""
    vars(choose)["_numba_type_"] = _step_type(choose, choose)
    return choose


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """A step written in LLVM IR."""
    return extending.intrinsic(prefer_literal=True)(define)
