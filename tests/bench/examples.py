#!/usr/bin/env python3
"""The figures that the docs give for the examples: the demo, a sweep of its partition, and the DCQCN paper's incast."""

import sys
import tempfile
from pathlib import Path

from harness import EXAMPLES, Figures, judge, run, simulate


def demo(scratch: Path) -> Figures:
    study = run("tune", EXAMPLES / "gpt2-small.yaml", "--db", scratch / "demo.db", "--jobs", 2)
    print(study.reply["reason"], f"It took {study.wall_s:.0f} s on two threads.")
    return [("demo, gain", study.reply["gain"]["low"], ">=", 0.001)]


def partition_sweep() -> None:
    for kilobytes in (250, 500, 1000, 2000, 4000, 8000, 16000, 64000):
        reply = simulate(EXAMPLES / "gpt2-small.yaml", {"partition": f"{kilobytes}KB"}, "--seeds", 4).reply
        print(f"partition {kilobytes:6} KB  iteration {reply['iteration_time_us'] / 1000:6.1f} ms")


def paper_incast(scratch: Path) -> None:
    """One second of traffic. Throughput is on the wire, headers included, up to the end of the last flow."""
    scenario = scratch / "incast.yaml"
    scenario.write_text((EXAMPLES / "dcqcn-paper-incast.yaml").read_text())
    for senders in (2, 4, 8, 12, 16, 19):
        rows = "".join(f"{host},0,{5 * 10**9 // senders}\n" for host in range(1, senders + 1))
        (scratch / "dcqcn-paper-incast.csv").write_text("src,dst,bytes\n" + rows)
        line = f"K = {senders:2}"
        for engine in ("fluid", "packet"):
            reply = simulate(scenario, {}, "--engine", engine, "--seeds", 4).reply
            gbps = 40 * reply["bandwidth_bound_us"] / reply["iteration_time_us"]
            line += f"  {engine}: {gbps:.1f} Gb/s, mean queue {reply['mean_queue_bytes'] / 1000:4.0f} KB,"
            line += f" peak {reply['peak_queue_bytes'] / 1e6:.1f} MB"
        print(line)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        partition_sweep()
        paper_incast(Path(scratch))
        return judge(demo(Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
