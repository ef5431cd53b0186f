#!/usr/bin/env python3
"""Whether advice without guards holds on packets, with fresh seeds. Usage: advice.py [CASES]"""

import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import REFERENCE, Case, judge, read_cases, run, simulate


def on_packets(case: Case, settings: dict[str, Any]) -> dict[str, float]:
    return dict(simulate(case.scenario, settings, "--engine", "packet", "--seed", 90001, "--seeds", 20).reply)


def pause_limit(current: dict[str, float]) -> float:
    return max(current["pause_time_us"], 0.01 * current["iteration_time_us"])


def best_known_time_us(case: Case, current: dict[str, float]) -> float:
    """The time on packets of ns-3's fastest row that keeps the pause limit both there and here."""
    ns3_limit = pause_limit(case.rows[0].measured)
    for row in sorted(case.rows, key=lambda row: row.measured["iteration_time_us"]):
        if row.measured["pause_time_us"] <= ns3_limit:
            ours = on_packets(case, row.settings)
            if ours["pause_time_us"] <= pause_limit(current):
                return ours["iteration_time_us"]
    return current["iteration_time_us"]


def main(folder: Path) -> int:
    time_ratios, pause_ratios, speedups = [], [], []
    for case in read_cases(folder):
        peer = case.scenario.with_name("optuna.json")
        if not peer.exists():
            print(f"{case.name:24} skipped: too large to tune on ns-3")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            tuned = run("tune", case.scenario, "--db", Path(scratch) / "trials.db", "--no-guards")
        current = on_packets(case, {})
        advised = on_packets(case, tuned.reply["recommended"]["settings"])
        time_ratios.append(advised["iteration_time_us"] / best_known_time_us(case, current))
        pause_ratios.append(advised["pause_time_us"] / pause_limit(current))
        speedups.append(json.loads(peer.read_text())["cpu_s"] / tuned.cpu_s)
        print(
            f"{case.name:24} time/current {advised['iteration_time_us'] / current['iteration_time_us']:.3f}  "
            f"time/best known {time_ratios[-1]:.3f}  pause/limit {pause_ratios[-1]:.2f}  cpu {tuned.cpu_s:.1f} s"
        )
    return judge(
        [
            ("worst pause over its limit", max(pause_ratios), "<=", 1.2),
            ("median time over best known", statistics.median(time_ratios), "<=", 1.005),
            ("worst time over best known", max(time_ratios), "<=", 1.05),
            ("speed-up over Optuna on ns-3", statistics.geometric_mean(speedups), ">=", 10),
        ]
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else REFERENCE))
