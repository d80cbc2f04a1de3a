"""Figures as Markdown, and their place in the manual."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from statistics import median

import cpuinfo
import psutil

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
CHART = PAGE.parent / "images" / "performance.svg"
_LISTED = 12
PACKAGES = ["numba", "numpy", "scipy", "scikit-learn", "pandas", "polars", "pyarrow", "duckdb", "lightgbm", "dask"]


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ms(seconds):
    return "" if seconds is None else number(1000 * seconds)


def times(ratio):
    return "" if ratio is None else f"{number(ratio)}x"


def verdict(ratio, at_least=None, at_most=None):
    """Two cells: the ratio and its target."""
    is_missed = ratio < (at_least or 0) or ratio > (at_most or ratio)
    target = f"at most {times(at_most)}" if at_most else times(at_least)
    return f"**{times(ratio)}**", target + " (missed)" * is_missed


def table(headings, rows):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [headings, ["---"] * len(headings), *rows])


def machine():
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"Measured on {cpuinfo.get_cpu_info()['brand_raw']}, {os.cpu_count()} logical cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, with "
        + ", ".join(f"{name} {version(name)}" for name in PACKAGES)
        + "."
    )


def against(row, side):
    if side not in row.seconds:
        return ""
    ratio, target = verdict(row.ratio(side), row.targets[side])
    return f"{ratio} {row.names[side]}" + f"; target {target}" * bool(target)


def targets(rows):
    def cells(row):
        seconds = row.seconds
        reading = seconds["fastpurity"] / seconds["reading"] if "reading" in seconds else None
        ours = ms(seconds["fastpurity"]), ms(seconds.get("one thread"))
        return [row.name, *ours, against(row, "peer"), against(row, "recipe"), times(reading)]

    headings = ["Work", "ms", "One thread, ms", "Against the peer", "Against a few lines", "Time over reading"]
    columns = [column for column in zip(headings, *map(cells, rows), strict=True) if any(column[1:])]
    headings, *lines = zip(*columns, strict=True)
    return table(headings, lines)


def cells(rows):
    def line(row):
        ours, theirs = ms(row.seconds["fastpurity"]), ms(row.seconds["peer"])
        return [row.name, ours, row.names["peer"], theirs, times(row.ratio()), number(row.peak_bytes / 1e6)]

    return table(["Work", "ms", "Fastest peer", "ms", "Ratio", "Peak MB"], map(line, rows))


def sweep(rows):
    """A cell's name is `function: rows, case`."""
    groups = {}
    for row in rows:
        function, size = re.match(r"(.*?): (\S+),", row.name).groups()
        groups.setdefault(function, {}).setdefault(size, []).append(row)
    sizes = list(dict.fromkeys(size for by_size in groups.values() for size in by_size))

    def spread(group):
        ratios = [row.ratio() for row in group]
        return f"{times(median(ratios))} ({times(min(ratios))})" if ratios else ""

    def line(function, by_size):
        peak = max((row.peak_bytes for row in by_size.get("1M", ())), default=0)
        return [f"`{function}`", *(spread(by_size.get(size, ())) for size in sizes), number(peak / 1e6)]

    summary = table(["Function", *sizes, "Peak MB at 1M"], [line(*item) for item in groups.items()])
    slower = sorted((row for row in rows if row.ratio() < 1), key=lambda row: row.ratio())
    large = [row for row in slower if ": 100," not in row.name]
    losses = (
        f"A peer wins {len(slower)} of the {len(rows)} cells, and {len(large)} from 10k rows on. The worst of those:"
    )
    return "\n\n".join([summary, losses, cells(large[:_LISTED])] if large else [summary, losses])


def draw(rows):
    from matplotlib import figure, rc_context

    rows = [row for row in rows if "peer" in row.seconds and "gini" not in row.name]
    ax = figure.Figure(figsize=(8.5, 0.9 + 0.24 * len(rows)), layout="constrained").subplots()
    over_library = [row.ratio() for row in rows]
    over_any = [min(row.ratio(side) for side in ("peer", "recipe") if side in row.seconds) for row in rows]
    ax.barh([row.name for row in rows], over_library, log=True, color="#c6dbef", label="the fastest library")
    bars = ax.barh([row.name for row in rows], over_any, color="#2171b5", label="the fastest peer of any kind")
    ax.bar_label(bars, list(map(times, over_any)), padding=4)
    ax.set(xlabel="times faster", xlim=(1, None), ylim=(len(rows) - 0.4, -0.6))
    ax.xaxis.set_major_formatter("{x:g}x")
    ax.figure.legend(loc="outside upper right", frameon=False, ncols=2)
    ax.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fastpurity"}):
        ax.figure.savefig(CHART, metadata={"Date": None})


def publish(section, text):
    """Replace what stands between the section's two markers."""
    marker = f"<!-- {section} -->"
    before, _, after = PAGE.read_text("utf-8").split(marker)
    PAGE.write_text(f"{before}{marker}\n{text}\n{marker}{after}", "utf-8")
