"""The one list of workloads. Each suite adds its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any


@dataclass
class Race:
    """Calls on the same data. The others give our value within `tolerance`, unless that is `None`."""

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    tolerance: float | None = 1e-9
    recipes: dict[str, Callable[[], Any]] = field(default_factory=dict)  # a few lines, ranked apart from the libraries
    value: Callable[[Any], Any] = lambda result: result  # what is compared; not timed
    limit: Callable[[], Any] | None = None  # merely reads the input
    has_threads: bool = True  # that `set_num_threads` governs
    n_threads: int | None = None


@dataclass
class Workload:
    suite: str
    name: str
    targets: tuple[float | None, float | None]  # how many times faster than the fastest peer, and the fastest recipe
    prepare: Callable[[], Race] = field(repr=False)


WORKLOADS: list[Workload] = []


def register(suite, name, target, prepare, *arguments, **options):
    targets = target if isinstance(target, tuple) else (target, None)
    WORKLOADS.append(Workload(suite, name, targets, partial(prepare, *arguments, **options)))
