#!/usr/bin/env python3
"""How cost grows with GPUs and shrinks with workers, and the default study of the 1,024-GPU example."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import PROGRAM, ROOT, Figures, judge, run

LLAMA = ROOT / "examples" / "llama70b-1024.yaml"
AS_IN_A_SEARCH = ("--tolerance", "15%")


def ten_times(scratch: Path) -> Figures:
    """Ten times the servers, leaves, data-parallel ranks and batch."""
    text = LLAMA.read_text()
    for size in ("servers: 128", "leaves: 32", "data: 32", "global_batch: 512"):
        text = text.replace(size, size + "0")
    (scratch / "larger.yaml").write_text(text)
    small, large = (run("simulate", each, "--jobs", 1, *AS_IN_A_SEARCH) for each in (LLAMA, scratch / "larger.yaml"))
    print(f"10,240 GPUs: {large.cpu_s:.1f} s, {large.peak_rss_mib:.0f} MiB")
    return [
        ("ten times the GPUs, time", large.cpu_s / small.cpu_s, "<=", 15),
        ("ten times the GPUs, memory", large.peak_rss_mib / small.peak_rss_mib, "<=", 15),
    ]


def wall_s(launcher: list[str], jobs: int) -> float:
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"} if os.geteuid() == 0 else {}
    command = [*launcher, PROGRAM, "simulate", str(LLAMA), "--seeds", "24", "--jobs", str(jobs), *AS_IN_A_SEARCH]
    start_s = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=dict(os.environ) | as_root)
    return time.monotonic() - start_s


def two_workers() -> Figures:
    one_s = wall_s([], 1)
    figures = [("two threads over one", one_s / wall_s([], 2), ">=", 1.7)]
    if Path(PROGRAM + "-mpi").exists():
        mpirun = "mpirun -n 2 --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"
        figures.append(("two ranks over one", one_s / wall_s(mpirun.split(), 1), ">=", 1.7))
    return figures


def default_study(scratch: Path) -> Figures:
    start_s = time.monotonic()
    result = run("tune", LLAMA, "--db", scratch / "trials.db", "--jobs", 2).reply
    print(result["reason"], f"On packets: {result['confirmation']['traffic_share']:.2%} of the traffic.")
    print("The baselines gain:", *(f"{each['name']} {each['gain']['mean']:.1%}" for each in result["baselines"]))
    return [("the study, minutes on two threads", (time.monotonic() - start_s) / 60, "<=", 10)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(judge(ten_times(Path(folder)) + two_workers() + default_study(Path(folder))))
