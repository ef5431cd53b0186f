#!/usr/bin/env python3
"""Files in and out: reading large traces, calibrating on a public log, and the report of a long study."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import EXAMPLES, PROGRAM, ROOT, Figures, judge, run

PUBLIC_INPUTS = Path(os.environ.get("PUBLIC_INPUTS", ROOT.parent / "shared" / "inputs"))


def write_trace(path: Path, size_bytes: int) -> None:
    """The sample trace, padded with kernels."""
    head, tail = (ROOT / "tests" / "samples" / "pytorch-trace.json").read_text().split('"traceEvents": [')
    kernel = {"ph": "X", "cat": "kernel", "name": "gemm", "ts": 17e14, "dur": 3, "args": {"grid": [128, 1, 1]}}
    block = (json.dumps(kernel) + ",\n") * 10000
    with path.open("w") as file:
        file.write(head + '"traceEvents": [')
        for _ in range(size_bytes // len(block)):
            file.write(block)
        file.write(tail)


def large_traces(scratch: Path) -> Figures:
    runs = []
    for size_bytes in (25 * 10**6, 250 * 10**6):
        write_trace(scratch / "trace.json", size_bytes)
        runs.append(run("inspect", scratch / "trace.json"))
    small, large = runs
    print(f"a trace of 250 MB: {large.cpu_s:.1f} s, {large.peak_rss_mib:.0f} MiB")
    return [
        ("its memory over its size", large.peak_rss_mib * 2**20 / 250e6, "<=", 2),
        ("its time over that of a tenth", large.cpu_s / small.cpu_s, "<=", 15),
    ]


def calibration(scratch: Path) -> Figures:
    log = PUBLIC_INPUTS / "nccl-tests" / "roce_2node_a100_full_sweep.log"
    if not log.exists():
        print(f"Skipped the calibration: there is no {log}; docs/validation.md says where it is from.")
        return []
    scenario = scratch / "a100.yaml"
    scenario.write_text(
        "fabric: {type: rail, servers: 2, gpus_per_server: 8, gpu: A100, link: 200Gbps}\n"
        "workload: {collective: all-reduce, sizes: 1MB}\nsettings: {preset: pfc-only}\n"
    )
    found = run("calibrate", scenario, log, "--hold-out").reply
    print(found["block"])
    print("errors from 1 MiB:", *(f"{row['error']:+.0%}" for row in found["logs"][0]["rows"] if row["use"] != "small"))
    return [("median error on the sizes held out", found["held_out_median_error"], "<=", 0.1)]


def report_of(scenario: str, trials: int, page: Path) -> str:
    database = page.with_suffix(".db")
    run("tune", EXAMPLES / scenario, "--trials", trials, "--db", database)
    subprocess.run([PROGRAM, "report", "--db", database, "--html", page], check=True)
    return page.read_text()


def reports(scratch: Path) -> Figures:
    """Also leaves the README's plot beside the program."""
    demo = report_of("gpt2-small.yaml", 200, scratch / "demo.html")
    plot = next(svg for svg in re.findall(r"<svg.*?</svg>\n", demo, re.DOTALL) if "against pause time" in svg)
    Path(PROGRAM).with_name("trade-offs.svg").write_text(plot)
    long_page = report_of("incast.yaml", 2000, scratch / "long.html")
    return [("MB in the report of 2,000 trials", len(long_page) / 1e6, "<=", 2)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(judge(large_traces(Path(folder)) + calibration(Path(folder)) + reports(Path(folder))))
