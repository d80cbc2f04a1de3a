"""Validation of the arguments that are not columns."""

import math
from numbers import Integral, Real

from ..kernels.score.criteria import ENTROPY, GINI, SQUARED_ERROR

_CRITERIA = {"entropy": ENTROPY, "gini": GINI, "squared_error": SQUARED_ERROR}


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_missing(missing: object) -> None:
    if type(missing) is not str or missing != "raise":
        check_choice("missing", missing, ("raise", "drop", "keep"))


def _check_number(name: str, value: object) -> None:
    if type(value) is not int and not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")


def read_criterion(criterion: str, base: float, choices: tuple[str, ...] = ("entropy", "gini")) -> tuple[int, float]:
    """The criterion's code, and what to divide its values by to have them in `base`."""
    check_choice("criterion", criterion, choices)
    bits = bits_per_digit(base)
    return _CRITERIA[criterion], bits if criterion == "entropy" else 1.0


def bits_per_digit(base: float) -> float:
    if type(base) is int and base == 2:
        return 1.0
    _check_number("base", base)
    if not 1 < base < math.inf:
        raise ValueError(f"base must be finite and above 1, not {base!r}; use 2 for bits or math.e for nats")
    return math.log2(base)


def read_leaf_rows(min_samples_leaf: float) -> float:
    """A whole number of rows from 1 up, or else a fraction of them."""
    if type(min_samples_leaf) is int and 1 <= min_samples_leaf < 1 << 62:
        return min_samples_leaf
    _check_number("min_samples_leaf", min_samples_leaf)
    is_whole = isinstance(min_samples_leaf, Integral)
    if not (min_samples_leaf >= 1 if is_whole else 0 < min_samples_leaf < 1):
        raise ValueError(
            f"min_samples_leaf must be an integer from 1 up, or a fraction between 0 and 1, not {min_samples_leaf!r}"
        )
    return min(int(min_samples_leaf), 1 << 62) if is_whole else float(min_samples_leaf)


def rows_per_leaf(leaf_rows: float, n_rows: int) -> int:
    return int(leaf_rows) if leaf_rows >= 1 else max(math.ceil(leaf_rows * n_rows * (1 - 1e-12)), 1)  # 0.07 * 100 > 7


def read_leaf_fraction(min_weight_fraction_leaf: float) -> float:
    _check_number("min_weight_fraction_leaf", min_weight_fraction_leaf)
    if not 0 <= min_weight_fraction_leaf <= 0.5:
        raise ValueError(f"min_weight_fraction_leaf must be between 0 and 0.5, not {min_weight_fraction_leaf}")
    return float(min_weight_fraction_leaf)
