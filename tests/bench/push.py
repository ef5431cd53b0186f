#!/usr/bin/env python3
"""Pushes to 256 practice switches with 50 ms of latency, with the default concurrency and one by one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, judge, run

SWITCHES = 256


def timed_push(folder: Path, *flags: object) -> float:
    common = ["--db", folder / "trials.db", "--inventory", folder / "inventory.yaml", "--apply"]
    start_s = time.monotonic()
    pushed = run("push", *common, *flags).reply
    seconds = time.monotonic() - start_s
    if [switch["state"] for switch in pushed["switches"]] != ["changed"] * SWITCHES:
        sys.exit("the push did not change every switch")
    run("rollback", *common)
    return seconds


def main(folder: Path) -> int:
    script = ROOT / "examples" / "practice" / "switches.py"
    command = [sys.executable, str(script), f"--folder={folder}", f"--count={SWITCHES}", "--latency-ms=50"]
    run("tune", ROOT / "examples" / "collisions.yaml", "--db", folder / "trials.db")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as switches:
        try:
            while not (folder / "inventory.yaml").exists() and switches.poll() is None:
                time.sleep(0.1)
            together_s, one_by_one_s = timed_push(folder), timed_push(folder, "--parallel", 1)
        finally:
            switches.terminate()
    print(f"{together_s:.1f} s, and {one_by_one_s:.1f} s one by one")
    return judge([("speed-up", one_by_one_s / together_s, ">=", 8)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
