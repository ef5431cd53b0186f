#!/usr/bin/env python3
"""The tables for routing policies, server orders and straggler remedies, on both engines."""

import sys
import tempfile
from pathlib import Path

from harness import EXAMPLES, Figures, judge, run

ROUTINGS = ["routing=flowlet", "routing=spray", "routing=tensor-aware"]
ORDERS = ["order=fifo", "order=priority", "order=staggered"]
REMEDIES = ["remedy=relay", "remedy=withhold", "remedy=rebalance", "remedy=in-turn"]


def times_ms(title: str, scenario: Path, alternatives: list[str], engine: str, seeds: int) -> dict[str, float]:
    reply = run("compare", scenario, *alternatives, "--engine", engine, "--seeds", seeds).reply
    times = {each["name"]: each["metrics"]["iteration_time_us"] / 1000 for each in reply["alternatives"]}
    named = [f"{each['worker']} {each['cause']}" for each in reply["alternatives"][0]["workloads"][0]["stragglers"]]
    print(f"{title}, {engine}:", *(f"{name} {time:.1f}," for name, time in times.items()), "stragglers:", named)
    return times


def variant(scratch: Path, example: str, without: str) -> Path:
    """The example, less the lines that contain the text."""
    (scratch / "gpt2-small.csv").write_text((EXAMPLES / "gpt2-small.csv").read_text())
    lines = (EXAMPLES / example).read_text().splitlines(keepends=True)
    kept = [line for line in lines if not any(part in line for part in without.split("|"))]
    (scratch / example).write_text("".join(kept))
    return scratch / example


def routing(scratch: Path) -> Figures:
    times_ms("healthy fabric", variant(scratch, "slow-link.yaml", "faults|between"), ROUTINGS, "fluid", 32)
    faulty = EXAMPLES / "slow-link.yaml"
    fluid, packet = (times_ms("faulty fabric", faulty, ROUTINGS, engine, 32) for engine in ("fluid", "packet"))
    are_alike = sorted(fluid, key=fluid.__getitem__) == sorted(packet, key=packet.__getitem__)
    figures: Figures = [("engines order the policies alike", are_alike, ">=", 1)]
    for times in (fluid, packet):
        rival = min(times["current"], times["routing=flowlet"])
        figures.append(("tensor-aware over ecmp and flowlet", times["routing=tensor-aware"] / rival, "<=", 0.99))
    return figures


def orders() -> Figures:
    figures: Figures = []
    for engine in ("fluid", "packet"):
        times = times_ms("busy server", EXAMPLES / "busy-server.yaml", ORDERS, engine, 8)
        figures.append(("best order over all at once", min(times.values()) / times["current"], "<=", 0.99))
    return figures


def remedies(scratch: Path) -> None:
    for title, without in (("healthy", "stragglers:|worker: "), ("slow GPU", "worker: 5"), ("slow link", "worker: 2")):
        times_ms(title, variant(scratch, "stragglers.yaml", without), REMEDIES, "fluid", 8)
    for engine in ("fluid", "packet"):
        times_ms("both", EXAMPLES / "stragglers.yaml", REMEDIES, engine, 8)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        remedies(Path(scratch))
        return judge(routing(Path(scratch)) + orders())


if __name__ == "__main__":
    sys.exit(main())
