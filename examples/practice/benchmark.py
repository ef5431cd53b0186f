#!/usr/bin/env python3
"""The practice cluster's benchmark. It takes the settings that the practice devices hold and the job's from its
environment, runs truth.yaml on the packet engine, and prints that time with noise and drift."""

import argparse
import csv
import hashlib
import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path

from hosts import nic_settings

HERE = Path(__file__).resolve().parent
BUILT = HERE.parents[1] / "build" / "rocetune"
PROGRAM = os.environ.get("ROCETUNE", str(BUILT) if BUILT.exists() else "rocetune")
TRUTH_SEEDS = 4
JOB_VARIABLES = {
    "NCCL_IB_QPS_PER_CONNECTION": "queue_pairs",
    "NCCL_MAX_NCHANNELS": "channels",
    "NCCL_BUFFSIZE": "buffer_size",
}
WANDER_KEPT = 0.8  # from one run to the next
STEPS, TOKENS_PER_STEP = 6, 8192


def rocetune(*words: object) -> str:
    return subprocess.run([PROGRAM, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout


def agreed(devices: list[dict[str, str]], kind: str) -> dict[str, str]:
    if any(device != devices[0] for device in devices):
        sys.exit(f"the practice {kind} differ from each other, which this benchmark cannot simulate")
    return devices[0] if devices else {}


def present_settings(folder: Path) -> dict[str, str]:
    table = csv.DictReader(rocetune("pull", "--inventory", folder / "inventory.yaml").splitlines())
    switches = [{name: row[name] for name in ("kmin", "kmax", "pmax")} for row in table]
    job = {setting: os.environ[name] for name, setting in JOB_VARIABLES.items() if name in os.environ}
    return agreed(switches, "switches") | agreed(nic_settings(folder), "NICs") | job


def true_metrics(folder: Path, truth: Path, settings: dict[str, str]) -> dict[str, float]:
    """Means over fixed seeds. They are kept, since the same settings come again and again."""
    sets = [f"--set={name}={value}" for name, value in sorted(settings.items())]
    key = hashlib.sha256(truth.read_bytes() + repr(sets).encode()).hexdigest()
    path = folder / "truth" / key
    if not path.exists():
        result = rocetune("simulate", truth, "--engine=packet", f"--seeds={TRUTH_SEEDS}", "--json", *sets)
        path.parent.mkdir(exist_ok=True)
        path.write_text(result)
    return dict(json.loads(path.read_text()))


def disturbance(seed: int, run: int, noise: float, drift: float) -> float:
    """The log of a run's time over the truth: its own noise, a wander of half that size, and a steady drift."""
    source = random.Random(seed)
    wander, own = source.gauss(0, noise / 2), 0.0
    for _ in range(run + 1):
        wander = WANDER_KEPT * wander + math.sqrt(1 - WANDER_KEPT**2) * source.gauss(0, noise / 2)
        own = source.gauss(0, noise)
    return own + wander + drift * run


def next_run(folder: Path) -> int:
    path = folder / "runs"
    run = int(path.read_text()) if path.exists() else 0
    path.write_text(f"{run + 1}\n")
    return run


def print_time(form: str, time_s: float) -> None:
    if form == "time":
        print(f"{1e3 * time_s:.6f}ms")
    elif form == "nccl-tests":
        size = 16_000_000
        figures = f"{1e6 * time_s:.2f} {size / time_s / 1e9:.2f} {size / time_s / 1e9 * 15 / 16:.2f} 0"
        print("# size count type redop root time algbw busbw #wrong time algbw busbw #wrong")
        print(f"{size} {size // 4 // 16} float none -1 {figures} {figures}")
    else:
        for step, step_s in enumerate([5 * time_s] + [time_s] * (STEPS - 1), start=1):
            if form == "megatron":
                print(f" iteration {step:8}/{STEPS:8} | elapsed time per iteration (ms): {1e3 * step_s:.3f} |")
            else:
                print(f"[titan] - root - INFO - step: {step:2}  loss: 8.0  tps: {round(TOKENS_PER_STEP / step_s):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("practice"), help="the cluster's (default: practice)")
    parser.add_argument("--truth", type=Path, default=HERE / "truth.yaml", help="the scenario that is real")
    parser.add_argument("--noise", type=float, default=0.01, help="of one run (default: 0.01)")
    parser.add_argument("--drift", type=float, default=0.003, help="from one run to the next (default: 0.003)")
    parser.add_argument("--seed", type=int, default=1, help="of the noise (default: 1)")
    parser.add_argument("--format", choices=["time", "nccl-tests", "megatron", "torchtitan"], default="time")
    options = parser.parse_args()
    time_s = true_metrics(options.folder, options.truth, present_settings(options.folder))["iteration_time_us"] / 1e6
    run = next_run(options.folder)
    print_time(options.format, time_s * math.exp(disturbance(options.seed, run, options.noise, options.drift)))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot run the practice benchmark: {error}")
