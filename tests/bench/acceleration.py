#!/usr/bin/env python3
"""Whether large jobs are right, and know how right. Usage: acceleration.py [SEED [COUNT]]

Draws training jobs, and runs each as by default and whole (--tolerance 0), on the same seed.
"""

import json
import random
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import Run, judge, simulate

WHOLE = ("--tolerance", 0)
MARKING_NOISE = 0.005  # two whole runs with the same hashing differ by about this much
SETTINGS: list[dict[str, Any]] = [
    {"preset": "cumulus"},
    {"preset": "pfc-only"},
    {"preset": "sonic", "rpg_min_rate": 1000, "rpg_ai_rate": 50, "rpg_hai_rate": 500},
    {"preset": "hpcc", "rpg_time_reset": 20, "rpg_ai_rate": 800, "rpg_min_rate": 2000, "dce_tcp_rtt": 20},
    {"preset": "sonic-400g", "rpg_time_reset": 55, "rpg_ai_rate": 200},
]


def dense(draw: random.Random, sharded: bool) -> dict[str, Any]:
    model = {"layers": 32, "hidden": 6144, "mlp": 20480, "heads": 48, "kv_heads": 8, "vocabulary": 64000}
    if sharded:
        return {"model": model | {"layers": 12}, "parallel": {"tensor": 1}, "sharding": "full", "global_batch": 512}
    parallel = {"tensor": 8, "pipeline": draw.choice([1, 2])}
    return {"model": model | {"layers": 96}, "parallel": parallel, "global_batch": 128, "iterations": 3}


def experts(draw: random.Random, stages: int) -> dict[str, Any]:
    model = {"layers": draw.choice([16, 24]), "hidden": 2048, "heads": 16, "vocabulary": 32000}
    model |= {"experts": 64, "experts_per_token": draw.choice([4, 8]), "expert_mlp": 768}
    parallel = {"expert": draw.choice([16, 32]), "pipeline": stages}
    return {"model": model, "parallel": parallel, "expert_skew": draw.choice([0, 0.3]), "global_batch": 1024}


def scenario(draw: random.Random, number: int) -> tuple[str, dict[str, Any]]:
    kind = ("dense", "experts", "sharded", "staged-experts")[number % 4]
    if kind in ("dense", "sharded"):
        job = dense(draw, sharded=kind == "sharded")
    else:
        job = experts(draw, stages=1 if kind == "experts" else draw.choice([2, 4]))
    fabric = {"type": draw.choice(["rail", "leaf-spine"]), "servers": 16, "gpus_per_server": 8, "link": "400Gbps"}
    fabric |= {"leaves": 16 if fabric["type"] == "rail" else 8, "switch_buffer": draw.choice(["32MiB", "64MiB"])}
    fabric["spines"] = draw.choice([4, 8]) if fabric["type"] == "rail" else draw.choice([8, 16])
    job |= {"sequence": 4096, "gpu_tflops": draw.choice([150, 400])}
    job |= {"placement": "scattered", "seed": draw.randrange(1, 1000)}
    return f"{number}-{kind}", {"fabric": fabric, "workload": job, "settings": draw.choice(SETTINGS)}


def both_ways(path: Path) -> tuple[Run, Run]:
    return simulate(path, {}, "--seeds", 1, "--jobs", 1), simulate(path, {}, "--seeds", 1, "--jobs", 1, *WHOLE)


def pause_factor(fast: dict[str, float], whole: dict[str, float]) -> float:
    """Pauses under 1% of an iteration are noise, so both sides get that much added."""
    pauses = [run["pause_time_us"] + 0.01 * whole["iteration_time_us"] for run in (fast, whole)]
    return max(pauses) / min(pauses)


def main(seed: int, count: int) -> int:
    draw = random.Random(seed)
    errors, stated, covered, pauses, speedups, impossible = [], [], [], [], [], 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        paths = []
        for number in range(count):
            name, content = scenario(draw, number)
            paths.append(Path(scratch) / f"{name}.yaml")
            paths[-1].write_text(json.dumps(content))
        for path, (fast, whole) in zip(paths, pool.map(both_ways, paths)):
            errors.append(abs(fast.reply["iteration_time_us"] / whole.reply["iteration_time_us"] - 1))
            stated.append(fast.reply["time_error"])
            covered.append(errors[-1] <= stated[-1] + MARKING_NOISE)
            pauses.append(pause_factor(fast.reply, whole.reply))
            speedups.append(whole.cpu_s / fast.cpu_s)
            impossible += fast.reply["mean_queue_bytes"] > fast.reply["peak_queue_bytes"]
            print(
                f"{path.stem:18} error {errors[-1]:.4f}  stated {stated[-1]:.4f}  pause factor {pauses[-1]:.2f}  "
                f"cpu {fast.cpu_s:.1f} s, whole {whole.cpu_s:.1f} s",
                flush=True,
            )
    return judge(
        [
            ("median error in iteration time", statistics.median(errors), "<=", 0.007),
            ("worst error in iteration time", max(errors), "<=", 0.025),
            ("median stated error", statistics.median(stated), "<=", 0.01),
            ("share within the stated error", statistics.mean(covered), ">=", 0.83),
            ("worst pause factor", max(pauses), "<=", 1.5),
            ("runs with a mean queue over the peak", impossible, "<=", 0),
            ("speed-up over whole runs", statistics.geometric_mean(speedups), ">=", 4),
        ]
    )


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1, int(sys.argv[2]) if len(sys.argv) > 2 else 12))
