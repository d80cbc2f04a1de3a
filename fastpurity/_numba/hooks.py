"""Guards on the private parts of Numba that this folder overrides or reads. `pyproject.toml` has the tested range."""

from typing import TypeVar

import numba

Class = TypeVar("Class", bound=type)


def require(owner: object, *names: str) -> None:
    """An override of a hook that Numba has dropped would never run, and kernels would silently be slow or stale."""
    for name in names:
        if not hasattr(owner, name):
            raise ImportError(
                f"fastpurity needs {getattr(owner, '__name__', type(owner).__name__)}.{name}, which Numba "
                f"{numba.__version__} does not have; install a version of Numba that `pip check` accepts"
            )


def overrides(subclass: Class) -> Class:
    """Declares that each method of the class replaces one of its base's."""
    require(subclass.__base__, *(name for name, member in vars(subclass).items() if callable(member)))
    return subclass
