#!/usr/bin/env python3
"""Collectives against public nccl-tests logs, blind and after calibrating on the cluster's first log.

PUBLIC_LOGS names a folder of logs with an index.csv of log, collective, servers, gpus_per_server, gpu,
link_gbps_per_gpu and cluster. docs/validation.md says where ours are from.
"""

import csv
import json
import os
import statistics
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from harness import ROOT, judge, run, simulate

LOGS = Path(os.environ.get("PUBLIC_LOGS", ROOT.parent / "shared" / "hardware"))
SIZES = range(15 << 20, (4 << 30) + 1)


def write_scenario(path: Path, entry: dict[str, str], size_bytes: int, calibration: Path | None) -> Path:
    fabric = {key: entry[key] for key in ("servers", "gpus_per_server", "gpu")}
    fabric |= {"type": "rail", "link": entry["link_gbps_per_gpu"] + "G", "switch_buffer": "64MiB"}
    workload = {"collective": entry["collective"], "sizes": size_bytes}
    sections = {"fabric": fabric, "workload": workload, "settings": {"preset": "pfc-only"}}
    path.write_text(json.dumps(sections | ({"calibration": str(calibration)} if calibration else {})))
    return path


def mean_error(path: Path, entry: dict[str, str], calibration: Path | None) -> float:
    errors = []
    for words in map(str.split, (LOGS / entry["log"]).read_text().splitlines()):
        if words and words[0].isdigit() and int(words[0]) in SIZES:
            reply = simulate(write_scenario(path, entry, int(words[0]), calibration), {}).reply
            errors.append(abs(float(reply["iteration_time_us"]) / float(words[-8]) - 1))
    print(f"{entry['log']:40} {'calibrated' if calibration else 'blind':10} {statistics.mean(errors):.1%}", flush=True)
    return statistics.mean(errors)


def main(scratch: Path) -> int:
    blind: list[float] = []
    calibrated: list[float] = []
    path = scratch / "scenario.yaml"
    entries = csv.DictReader((LOGS / "index.csv").read_text().splitlines())
    for cluster, group in groupby(entries, lambda entry: entry["cluster"]):
        first, *others = group
        blind += [mean_error(path, entry, None) for entry in (first, *others)]
        if others:
            fit, gpus = scratch / f"{cluster}.yaml", int(first["servers"]) * int(first["gpus_per_server"])
            hints = ("--collective", first["collective"], "--gpus", gpus)
            run("calibrate", write_scenario(path, first, SIZES[0], None), LOGS / first["log"], *hints, "--output", fit)
            calibrated += [mean_error(path, entry, fit) for entry in others]
    return judge(
        [
            ("median error, blind", statistics.median(blind), "<=", 0.12),
            ("worst error, blind", max(blind), "<=", 0.3),
            ("median error, calibrated", statistics.median(calibrated), "<=", 0.08),
            ("worst error, calibrated", max(calibrated), "<=", 0.2),
        ]
    )


if __name__ == "__main__":
    if not (LOGS / "index.csv").exists():
        print(f"Skipped: there is no {LOGS / 'index.csv'}.")
        sys.exit(0)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
