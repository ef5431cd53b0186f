#!/usr/bin/env python3
"""How cost grows with GPUs and shrinks with cores, and what ordinary jobs take.
Usage: scaling.py growth|cores|ordinary"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import EXAMPLES, LARGE_JOBS, PROGRAM, Figures, judge, run

LARGEST = LARGE_JOBS / "llama405b-16384.yaml"
GPU_COUNTS = (1024, 4096, 16384, 65536, 131072)
NO_FASTER = 1 / 0.85  # one program's time differs from its own by this much between runs
ONE_RUN = ("--seeds", 1, "--jobs", 1)


def resized(gpus: int, scratch: Path) -> Path:
    """The largest job with more or fewer replicas, in larger or smaller pods, so that each link keeps its load
    and each port its buffer."""
    text = LARGEST.read_text()
    for key, old, new in (
        ("servers", 2048, gpus // 8),
        ("leaves", 512, gpus // 32),
        ("cores", 256, max(gpus // 64, 32)),
        ("switch_buffer", 128, max(gpus // 128, 128)),
        ("data", 128, gpus // 128),
        ("global_batch", 2048, gpus // 8),
    ):
        text = text.replace(f"{key}: {old}", f"{key}: {new}")
    (scratch / "resized.yaml").write_text(text)
    return scratch / "resized.yaml"


def growth(scratch: Path) -> Figures:
    runs = []
    for gpus in GPU_COUNTS:
        runs.append(run("simulate", resized(gpus, scratch), *ONE_RUN))
        error = runs[-1].reply["time_error"]
        print(f"{gpus:7} GPUs {runs[-1].cpu_s:7.1f} s {runs[-1].peak_rss_mib:6.0f} MiB, error {error:.2%}", flush=True)
    times = GPU_COUNTS[-1] / GPU_COUNTS[0]
    return [
        ("growth in time over that in connections", runs[-1].cpu_s / runs[0].cpu_s / times, "<=", NO_FASTER),
        ("growth in memory over that in connections", runs[-1].peak_rss_mib / runs[0].peak_rss_mib / times, "<=", 1),
    ]


def many_seeds_s(launcher: list[str], jobs: int) -> float:
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"} if os.geteuid() == 0 else {}
    command = [*launcher, PROGRAM, "simulate", str(EXAMPLES / "dense-32.yaml"), "--seeds", "128", "--jobs", str(jobs)]
    start_s = time.monotonic()
    subprocess.run(command, check=True, capture_output=True, env=dict(os.environ) | as_root)
    return time.monotonic() - start_s


def cores(_: Path) -> Figures:
    alone, shared = (run("simulate", LARGEST, "--seeds", 1, "--jobs", jobs) for jobs in (1, 2))
    one_s = many_seeds_s([], 1)
    figures: Figures = [
        ("one large simulation, two threads over one", alone.wall_s / shared.wall_s, ">=", 1.3),
        ("metrics that differ", sum(alone.reply[key] != shared.reply[key] for key in alone.reply), "<=", 0),
        ("many simulations, two threads over one", one_s / many_seeds_s([], 2), ">=", 1.7),
    ]
    if Path(PROGRAM + "-mpi").exists():
        mpirun = "mpirun -n 2 --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"
        figures.append(("two ranks over one", one_s / many_seeds_s(mpirun.split(), 1), ">=", 1.7))
    return figures


def ordinary(scratch: Path) -> Figures:
    """Seconds depend on the machine, so these are shown and not judged."""
    llama = {"layers": 32, "hidden": 4096, "mlp": 14336, "heads": 32, "kv_heads": 8, "vocabulary": 128256}
    jobs: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
        "all-to-all": ({"servers": 256, "leaves": 8, "spines": 32}, {"collective": "all-to-all", "sizes": "1GiB"}),
        "gpt2-ddp": ({"servers": 320, "leaves": 10, "spines": 32}, {"profile": str(EXAMPLES / "gpt2-small.csv")}),
        "llama8b-fsdp": (
            {"type": "rail", "servers": 32, "gpus_per_server": 8, "leaves": 8, "spines": 16},
            {"model": llama, "sharding": "full", "sequence": 8192, "global_batch": 256, "gpu_tflops": 400},
        ),
    }
    for name, (fabric, workload) in jobs.items():
        path = scratch / f"{name}.yaml"
        path.write_text(json.dumps({"fabric": fabric | {"link": "400G"}, "workload": workload}))
        once = run("simulate", path, "--seeds", 1, "--jobs", 2)
        print(f"{name:14} a simulation takes {once.wall_s:.1f} s", flush=True)
        if "collective" not in workload:
            study = run("tune", path, "--db", scratch / "trials.db", "--jobs", 2)
            print(f"{name:14} a study takes {study.wall_s:.0f} s. {study.reply['reason']}", flush=True)
    return []


if __name__ == "__main__":
    parts = {"growth": growth, "cores": cores, "ordinary": ordinary}
    if len(sys.argv) != 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(judge(parts[sys.argv[1]](Path(folder))))
