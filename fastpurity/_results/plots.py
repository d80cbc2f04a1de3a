"""Drawing with Matplotlib, which is imported on use."""

import datetime
from collections.abc import Sequence

import numpy as np

from .._columns.libraries import Foreign, library
from .._columns.thresholds import infinity_like
from .._columns.times import exact
from .._numba.decorators import Array
from ..kernels.base.values import Value

_SLICES = 2000
_CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Hiragino Sans", "Arial Unicode MS",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic",
)  # fmt: skip


def _axes(ax: Foreign, height: float) -> Foreign:
    if ax is not None:
        return ax
    return library("matplotlib.pyplot").subplots(figsize=(7, height), layout="constrained")[1]


def _as_text() -> dict[str, object]:
    """Text properties under which `$` and `_` are themselves, and CJK characters find a font."""
    installed = library("matplotlib.font_manager").get_font_names()
    families = [*library("matplotlib").rcParams["font.family"], *(name for name in _CJK_FONTS if name in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def _drawable(thresholds: Array) -> Array:
    if thresholds.dtype.kind == "m":
        return thresholds / np.timedelta64(1, "s")
    if thresholds.dtype == object and len(thresholds) and isinstance(thresholds[0], datetime.time | datetime.timedelta):
        return np.array([exact(time).amount / 1e18 for time in thresholds])
    is_number = thresholds.dtype == object and len(thresholds) and hasattr(thresholds[0], "__float__")
    return thresholds.astype(np.float64) if is_number else thresholds


def _is_endless(threshold: Value) -> bool:
    return bool(threshold == infinity_like(threshold))


def _outline(thresholds: Array, gains: Array) -> Array | slice:
    """The points that shape the curve: in each thin slice of the axis, its ends and its least and greatest gain."""
    if len(gains) <= 4 * _SLICES or thresholds.dtype == object:
        return slice(None)
    positions = thresholds.astype(np.float64) / 2
    finite = positions[np.isfinite(positions)]
    starts = np.unique(positions.searchsorted(np.linspace(finite[0], finite[-1], _SLICES, endpoint=False)))
    kept = []
    for start, stop in zip(starts, [*starts[1:], len(gains)], strict=True):
        kept += [start, start + gains[start:stop].argmin(), start + gains[start:stop].argmax(), stop - 1]
    return np.unique(kept)


def plot_scan(
    thresholds: Array, gains: Array, best: tuple[Value, float] | None, criterion: str, ax: Foreign
) -> Foreign:
    if len(thresholds) and _is_endless(thresholds[-1]):  # missing against the rest has no place on the axis
        ax = _axes(ax, 3.6)
        ax.axhline(gains[-1], color="C1", linestyle=":", label=f"missing against the rest: gain {gains[-1]:.4g}")
        ax.legend(frameon=False)
        best = None if best is None or best[0] == thresholds[-1] else best
        thresholds, gains = thresholds[:-1], gains[:-1]
    ax, positions = _axes(ax, 3.6), _drawable(thresholds)
    kept = _outline(positions, gains)
    ax.plot(positions[kept], gains[kept], marker="." if len(gains) < 60 else None)
    if best is not None:
        threshold, gain = best
        shown = f"{threshold:.6g}" if isinstance(threshold, float) else threshold
        ax.plot(_drawable(np.array([threshold])), [gain], "o", color="C3", label=f"best: {shown}, gain {gain:.4g}")
        ax.legend(frameon=False)
    ax.set_xlabel("threshold (seconds)" if thresholds.dtype.kind == "m" else "threshold")
    ax.set_ylabel("information gain" if criterion == "entropy" else "Gini gain")
    ax.set_ylim(bottom=0)
    return ax


def plot_bars(names: Sequence[str], values: Sequence[float], label: str, ax: Foreign) -> Foreign:
    ax = _axes(ax, 1 + 0.27 * len(names))
    ax.bar_label(ax.barh(range(len(names)), values), fmt="%.3g", padding=3)
    ax.set_yticks(range(len(names)), names, **_as_text())
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlabel(label)
    ax.margins(x=0.15)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
