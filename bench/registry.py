"""The one list of workloads. `targets` and `sweep` fill it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any


@dataclass
class Race:
    """Calls on the same data. Peers return our value within `tolerance`, unless it is `None`."""

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    tolerance: float | None = 1e-9
    limit: Callable[[], Any] | None = None  # merely reads the input
    has_threads: bool = True  # that `set_num_threads` governs


@dataclass
class Workload:
    suite: str
    name: str
    target: float | None  # how many times faster than the fastest peer
    prepare: Callable[[], Race] = field(repr=False)


WORKLOADS: list[Workload] = []


def register(suite, name, target, prepare, *arguments, **options):
    WORKLOADS.append(Workload(suite, name, target, partial(prepare, *arguments, **options)))
