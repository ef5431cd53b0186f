"""What the benchmarks have in common: running the program, reading reference cases, judging figures."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "tests" / "reference"
EXAMPLES = ROOT / "examples"
LARGE_JOBS = ROOT / "tests" / "bench" / "jobs"  # in keys that the release reads too
PROGRAM = os.environ.get("ROCETUNE", str(ROOT / "build" / "rocetune"))
RELEASE = "b62ed7f"  # the commit that speed is measured against
METRICS = ("iteration_time_us", "mean_fct_us", "peak_queue_bytes", "mean_queue_bytes", "pause_time_us")
NOT_SETTINGS = {"name", "seeds", "iteration_time_sd_us", "ns3_cpu_s", *METRICS}
Figures = list[tuple[str, float, str, float]]


@dataclass
class Run:
    reply: Any
    cpu_s: float
    wall_s: float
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


def released() -> str:
    """The released program, built from the project's history on first use."""
    folder = ROOT / "build" / f"release-{RELEASE}"
    program = folder / "build" / "rocetune"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        subprocess.run(["make", "-C", folder], check=True, stdout=subprocess.DEVNULL)
    return str(program)


def run(*words: object, program: str = PROGRAM) -> Run:
    """Runs the program with --json. CPU time and memory are the whole process's."""
    command = [program, *map(str, words), "--json"]
    start_s = time.monotonic()
    with tempfile.TemporaryFile("w+") as messages:
        try:
            child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages)
        except FileNotFoundError:
            sys.exit(f"no program at {program}")
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            sys.exit(f"{messages.read()}exit {child.returncode}: {' '.join(command)}")
    return Run(json.loads(output), usage.ru_utime + usage.ru_stime, time.monotonic() - start_s, usage.ru_maxrss / 1024)


def simulate(scenario: Path, settings: dict[str, Any], *flags: object, program: str = PROGRAM) -> Run:
    sets = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return run("simulate", scenario, *sets, *flags, program=program)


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
