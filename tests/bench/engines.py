#!/usr/bin/env python3
"""The fluid engine against packets, on small random training jobs and collectives. Usage: engines.py [COUNT]"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import judge, simulate

BAR = 0.1
FEW_SEEDS, MANY_SEEDS = 4, 64


def scenario(number: int) -> dict[str, Any]:
    draw = random.Random(number)
    leaves = draw.choice([2, 4, 8])
    fabric: dict[str, Any] = {"leaves": leaves, "servers": leaves * draw.choice([2, 4, 8])}
    fabric |= {"link": draw.choice(["100G", "200G", "400G", "400G"]), "spines": draw.choice([1, 1, 2, 4])}
    workload: dict[str, Any] = {"placement": "scattered"}
    if number % 2:
        workload["collective"] = draw.choice(["all-reduce", "all-reduce", "all-gather", "all-to-all", "send-receive"])
        workload["sizes"] = f"{2 ** draw.randint(7, 13)}KiB"
    else:
        workload["framework"] = draw.choice(["bytescheduler", "ddp"])
        layer = {"parameters": draw.choice([250000, 500000, 1000000]), "forward": "50us", "backward": "200us"}
        workload["layers"] = [layer | {"repeat": 3}]
    settings = {"preset": draw.choice(["cumulus", "hpcc", "pfc-only", "sonic"])}
    if number % 2 == 0:
        piece = "bucket" if workload["framework"] == "ddp" else "partition"
        settings[piece] = draw.choice(["250KB", "500KB", "1MB", "2MB", "4MB"])
    return {"fabric": fabric, "workload": workload, "settings": settings}


def gap(path: Path, seeds: int) -> float:
    fluid, packet = (simulate(path, {}, "--engine", engine, "--seeds", seeds).reply for engine in ("fluid", "packet"))
    return float(fluid["iteration_time_us"] / packet["iteration_time_us"] - 1)


def main(count: int) -> int:
    gaps = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "scenario.yaml"
        for number in range(count):
            path.write_text(json.dumps(scenario(number)))
            found = gap(path, FEW_SEEDS)
            if abs(found) > BAR / 2:
                found = gap(path, MANY_SEEDS)
                print(f"{found:+.3f} {path.read_text()}", flush=True)
            gaps.append(abs(found))
    print(f"median gap {statistics.median(gaps):.4f}; {sum(each > BAR for each in gaps)} of {count} over the bar")
    return judge([("worst gap in time", max(gaps), "<=", BAR)])


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 160))
