"""Validation of the arguments that are not columns."""

import math
from numbers import Integral, Real
from typing import Any, Literal

from .kernels import ENTROPY, GINI

Criterion = Literal["entropy", "gini"]
Missing = Literal["raise", "drop", "keep"]
MissingFeature = Literal["keep", "c45"]

_CRITERIA = {"entropy": ENTROPY, "gini": GINI}


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_missing(missing: Any) -> None:
    check_choice("missing", missing, ("raise", "drop", "keep"))


def _check_number(name: str, value: Any, kind: type = Real) -> None:
    if type(value) is not int and not isinstance(value, kind):
        raise TypeError(f"{name} must be a {'whole ' * (kind is Integral)}number, not {value!r}")


def read_criterion(criterion: Any, base: Any) -> tuple[int, float]:
    """The criterion's code, and what to divide its values by to have them in `base`."""
    check_choice("criterion", criterion, ("entropy", "gini"))
    bits = bits_per_digit(base)
    return _CRITERIA[criterion], bits if criterion == "entropy" else 1.0


def bits_per_digit(base: Any) -> float:
    _check_number("base", base)
    if not 1 < base < math.inf:
        raise ValueError(f"base must be finite and above 1, not {base!r}; use 2 for bits or math.e for nats")
    return math.log2(base)


def read_leaf_limits(min_samples_leaf: Any, min_weight_fraction_leaf: Any) -> tuple[int, float]:
    _check_number("min_samples_leaf", min_samples_leaf, Integral)
    _check_number("min_weight_fraction_leaf", min_weight_fraction_leaf)
    if min_samples_leaf < 1:
        raise ValueError(f"min_samples_leaf must be at least 1, not {min_samples_leaf}")
    if not 0 <= min_weight_fraction_leaf <= 0.5:
        raise ValueError(f"min_weight_fraction_leaf must be between 0 and 0.5, not {min_weight_fraction_leaf}")
    return min(int(min_samples_leaf), 1 << 62), float(min_weight_fraction_leaf)
