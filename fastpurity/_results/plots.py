"""Drawing with Matplotlib, which is imported on use."""

import datetime
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations

import numpy as np

from .._columns.libraries import Foreign, library
from .._columns.thresholds import infinity_like
from .._columns.times import exact
from .._numba.decorators import Array
from ..kernels.base.values import Value
from .display import printable

_SLICES = 2000
_SHOWN_NAME = 40
_PIXELS = 600
_NAMED_CELLS, _NUMBERED_CELLS = 60, 16  # along a heat map's side; with more, the names or the numbers would overlap
_CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Hiragino Sans", "Arial Unicode MS",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic",
)  # fmt: skip


def _axes(ax: Foreign, height: float, width: float = 7) -> Foreign:
    if ax is not None:
        return ax
    return library("matplotlib.pyplot").subplots(figsize=(width, height), layout="constrained")[1]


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


def axis_label(measure: str) -> str:
    return (
        "Theil's U"
        if measure == "theils_u"
        else measure.replace("_", " ") + " (bits)" * (measure in ("information_gain", "adjusted_gain"))
    )


def _tick_labels(names: Iterable[Hashable]) -> list[str]:
    return [name if len(name) <= _SHOWN_NAME else name[: _SHOWN_NAME - 1] + "…" for name in map(printable, names)]


def plot_bars(names: Iterable[Hashable], values: Array, label: str, ax: Foreign) -> Foreign:
    ax, places = _axes(ax, 1 + 0.27 * len(values)), range(len(values))
    ax.barh(places, values, color=np.where(values < 0, "C3", "C0"))
    for place, value in zip(places, values, strict=True):  # always to the right, where no name is
        ax.annotate(f"{value:z.3g}", (max(value, 0), place), (3, 0), textcoords="offset points", va="center")
    ax.set_yticks(places, _tick_labels(names), **_as_text())
    ax.set_ylim(len(values) - 0.4, -0.6)
    low, high = values.min(initial=0), values.max(initial=0)
    span = high - low or 1
    ax.set_xlim(low - 0.02 * span * (low < 0), high + 0.18 * span)
    if low < 0:
        ax.axvline(0, color="0.3", linewidth=0.8)
    ax.set_xlabel(label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_heat_map(names: Sequence[Hashable], values: Array, measure: str, ax: Foreign) -> Foreign:
    """The diagonal is left blank, since it would take up the whole scale."""
    n, side = len(names), min(4.5 + 0.15 * len(names), 11)
    ax = _axes(ax, side, side + 1.2)
    pairs = values.astype(np.float32)
    np.fill_diagonal(pairs, np.nan)
    if n > _PIXELS:  # a pixel shows the strongest of its pairs, which averaging would hide
        edges = np.arange(0, n, -(-n // _PIXELS))
        pairs = np.fmax.reduceat(np.fmax.reduceat(pairs, edges, 1), edges, 0)
    high = float(np.fmax.reduce(pairs, None, initial=0)) or 1.0
    colours = library("matplotlib").colormaps["Blues"].with_extremes(bad="0.85")
    extent = -0.5, n - 0.5, n - 0.5, -0.5
    image = ax.imshow(pairs, colours, vmin=0, vmax=high, interpolation="nearest", extent=extent, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=axis_label(measure), shrink=0.8)
    ticks = range(0, n, -(-n // _NAMED_CELLS))
    labels = _tick_labels(names[tick] for tick in ticks)
    ax.set_xticks(
        ticks,
        labels,
        rotation=45 if n <= _NUMBERED_CELLS else 90,
        ha="right",
        va="center",
        rotation_mode="anchor",
        **_as_text(),
    )
    ax.set_yticks(ticks, labels, **_as_text())
    if measure == "theils_u":
        ax.set(xlabel="the column that explains", ylabel="the column that is explained")
    for i, j in permutations(range(n if n <= _NUMBERED_CELLS else 0), 2):
        colour = "white" if values[i, j] > 0.6 * high else "black"
        ax.text(j, i, f"{values[i, j]:z.2f}", ha="center", va="center", color=colour, size=9 if n <= 10 else 6.5)
    return ax
