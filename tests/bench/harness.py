"""What the benchmarks have in common: running the program, reading reference cases, judging figures."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "tests" / "reference"
EXAMPLES = ROOT / "examples"
PROGRAM = os.environ.get("ROCETUNE", str(ROOT / "build" / "rocetune"))
METRICS = ("iteration_time_us", "mean_fct_us", "peak_queue_bytes", "mean_queue_bytes", "pause_time_us")
NOT_SETTINGS = {"name", "seeds", "iteration_time_sd_us", "ns3_cpu_s", *METRICS}
Figures = list[tuple[str, float, str, float]]


@dataclass
class Run:
    reply: Any
    cpu_s: float
    peak_rss_mib: float


@dataclass
class Row:
    name: str
    settings: dict[str, str]
    measured: dict[str, float]


@dataclass
class Case:
    name: str
    scenario: Path
    rows: list[Row]

    @property
    def is_long(self) -> bool:
        return self.name.startswith("long-")


def run(*words: object) -> Run:
    """Runs the program with --json. CPU time and memory are the whole process's."""
    command = [PROGRAM, *map(str, words), "--json"]
    with tempfile.TemporaryFile("w+") as messages:
        try:
            child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages)
        except FileNotFoundError:
            sys.exit(f"no program at {PROGRAM}")
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            sys.exit(f"{messages.read()}exit {child.returncode}: {' '.join(command)}")
    return Run(json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def simulate(scenario: Path, settings: dict[str, Any], *flags: object) -> Run:
    sets = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return run("simulate", scenario, *sets, *flags)


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for results in sorted(folder.glob("*/results.csv")):
        with results.open() as file:
            rows = [
                Row(
                    line["name"],
                    {key: value for key, value in line.items() if key not in NOT_SETTINGS},
                    {key: float(line[key]) for key in NOT_SETTINGS - {"name"}},
                )
                for line in csv.DictReader(file)
            ]
        cases.append(Case(results.parent.name, results.with_name("scenario.yaml"), rows))
    if not cases:
        sys.exit(f"no reference cases in {folder}")
    return cases


def judge(figures: Figures) -> int:
    """Prints (label, value, '<=' or '>=', bar) rows, the misses last, and returns the exit status."""
    missed = []
    for label, value, relation, bar in figures:
        line = f"{label} {value:.4g} (bar {relation} {bar:g})"
        print(line)
        if not (value <= bar if relation == "<=" else value >= bar):
            missed.append(line)
    print("MISSED: " + "; ".join(missed) if missed else f"all {len(figures)} bars hold")
    return 1 if missed else 0
