#!/usr/bin/env python3
"""Reference cases with their flows made so long that groups rest, against stepping through everything."""

import csv
import shutil
import statistics
import tempfile
from pathlib import Path

from harness import REFERENCE, Case, read_cases, simulate

STRETCHES = {"incast8-100g": 12, "collisions-200g": 40, "pfc-victim-100g": 25, "long-flows-400g": 1}
COMPARED = ("iteration_time_us", "mean_fct_us", "mean_queue_bytes", "pause_time_us")
LEAST_PAUSED_SHARE = 0.01  # under this, a few pauses more or less are a large error


def stretched(case: Case, scratch: Path) -> Path:
    folder = scratch / case.name
    shutil.copytree(case.scenario.parent, folder)
    with (folder / "flows.csv").open() as file:
        flows = list(csv.DictReader(file))
    with (folder / "flows.csv").open("w") as file:
        table = csv.DictWriter(file, list(flows[0]))
        table.writeheader()
        table.writerows({**flow, "bytes": int(flow["bytes"]) * STRETCHES[case.name]} for flow in flows)
    return folder / case.scenario.name


def main() -> None:
    errors: dict[str, list[float]] = {name: [] for name in COMPARED}
    with tempfile.TemporaryDirectory() as folder:
        for case in (case for case in read_cases(REFERENCE) if case.name in STRETCHES):
            scenario = stretched(case, Path(folder))
            for row in case.rows[::4]:
                quick = simulate(scenario, row.settings, "--seeds", 6).reply
                plain = simulate(scenario, row.settings, "--seeds", 6, "--no-skip").reply
                for name in COMPARED:
                    if name != "pause_time_us" or plain[name] > LEAST_PAUSED_SHARE * plain["iteration_time_us"]:
                        errors[name].append(abs(quick[name] / plain[name] - 1))
    for name, found in errors.items():
        print(f"{name:18} {len(found)} runs, median error {statistics.median(found):.1%}, worst {max(found):.1%}")


if __name__ == "__main__":
    main()
