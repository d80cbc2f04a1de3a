"""Runs a suite of workloads through pytest-benchmark, and collects a row of figures for each."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

SECONDS_EACH = {"targets": 1.5, "trees": 1.5, "selection": 1.5, "arrays": 1.5, "sweep": 0.1}


@dataclass
class Row:
    name: str
    target: float | None
    peer: str = ""
    peak_bytes: int = 0
    seconds: dict[str, float] = field(default_factory=dict)  # the best time of each side

    @property
    def ratio(self):
        return self.seconds["peer"] / self.seconds["fastpurity"]


def measure(suite, keyword, pytest_options):
    tests = Path(__file__).with_name("test_races.py")
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "benchmarks.json")
        options = [f"--benchmark-json={saved}", f"--benchmark-max-time={SECONDS_EACH[suite]}", "--benchmark-quiet"]
        selection = ["-k", f"{suite}: and ({keyword})" if keyword else f"{suite}:", *pytest_options]
        subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=short", tests, *selection, *options], check=True)
        benchmarks = json.loads(saved.read_text("utf-8"))["benchmarks"]

    rows = {}
    for benchmark in benchmarks:
        facts, best = benchmark["extra_info"], benchmark["stats"]["min"]
        row = rows.setdefault(benchmark["group"], Row(benchmark["group"], facts["target"]))
        row.seconds[facts["side"]] = min(best, facts.get("first_seconds", best))
        row.peer, row.peak_bytes = facts.get("peer", row.peer), facts.get("peak_bytes", row.peak_bytes)
    return list(rows.values())
