"""Runs a suite of workloads through pytest-benchmark, and collects a row of figures for each."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from . import data

TESTS = Path(__file__).with_name("test_races.py")
SECONDS_EACH = {"targets": 1, "trees": 1.5, "selection": 1.5, "arrays": 1.5, "sweep": 0.05}


@dataclass
class Row:
    name: str
    targets: dict[str, float | None]  # against the peer and the recipe
    names: dict[str, str] = field(default_factory=dict)  # of each side
    peak_bytes: int = 0
    seconds: dict[str, float] = field(default_factory=dict)  # the best time of each side

    def ratio(self, side="peer"):
        return self.seconds[side] / self.seconds["fastpurity"]


def check_agreement(pytest_options):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"{TESTS}::test_agreement", *pytest_options]
    return subprocess.run(command, env=os.environ | {data.QUICK: "1"}).returncode


def measure(suite, keyword, pytest_options):
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "benchmarks.json")
        options = [f"--benchmark-json={saved}", f"--benchmark-max-time={SECONDS_EACH[suite]}"]
        if not any(option.startswith("--benchmark-compare") for option in pytest_options):
            options.append("--benchmark-quiet")  # which would hide the comparison too
        selection = ["-k", f"{suite}: and ({keyword})" if keyword else f"{suite}:", *pytest_options]
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "--tb=short", f"{TESTS}::test_race", *selection, *options],
            check=True,
        )
        benchmarks = json.loads(saved.read_text("utf-8"))["benchmarks"]

    rows = {}
    for benchmark in benchmarks:
        facts, best = benchmark["extra_info"], benchmark["stats"]["min"]
        row = rows.setdefault(
            benchmark["group"], Row(benchmark["group"], dict(zip(("peer", "recipe"), facts["targets"], strict=True)))
        )
        row.seconds[facts["side"]] = min(best, facts.get("first_seconds", best))
        row.names[facts["side"]], row.peak_bytes = facts.get("name"), facts.get("peak_bytes", row.peak_bytes)
    return list(rows.values())
