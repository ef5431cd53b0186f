#!/usr/bin/env python3
"""Trains a predictor for examples/changing.yaml, replays traces that it has not seen, and times its answers."""

import json
import math
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import EXAMPLES, PROGRAM, Figures, judge, run

HEADER = "iterations,bandwidth,compute_speed,workers,noise\n"


def drawn_trace(seed: int) -> str:
    """Six phases of about three minutes each, so that the slow ones do not outweigh the rest."""
    draw = random.Random(seed)
    rows = ""
    for _ in range(6):
        gbps = round(math.exp(draw.uniform(math.log(5), math.log(100))))
        workers = draw.randint(2, 6)
        rows += f"{min(2000, 90 * gbps // workers)},{gbps}Gbps,{2 ** draw.uniform(-1, 2):.2f},{workers},5%\n"
    return HEADER + rows


def replay(name: str, trace: Path, db: Path) -> Figures:
    result = run("adapt", "replay", trace, "--db", db).reply
    worst = max(phase["over_best"] for phase in result["phases"])
    fixed_over_best = (1 + result["over_best"]) / (1 - result["gain_over_best_fixed"]) - 1
    print(
        f"{name}: worst phase {worst:.1%} over its best; gain {result['gain_over_best_fixed']:.1%} over the best",
        f"fixed, {result['gain_over_current']:.1%} over the default;",
        f"{result['changes']} changes in {len(result['phases'])} phases;",
        f"the best fixed is {fixed_over_best:.1%} over the phases' bests",
    )
    figures: Figures = [(f"{name}, worst phase over its best", worst, "<=", 0.03)]
    if len(result["phases"]) == 1:
        return figures + [(f"{name}, changes", result["changes"], "<=", 2)]
    return figures + [(f"{name}, gain over the best fixed", result["gain_over_best_fixed"], ">=", 0.001)]


def slowest_answer_ms(db: Path) -> float:
    """Of 1,000 reports over all conditions, after the first, which waits for the program to start."""
    draw = random.Random(1)
    waits_s = []
    command = [PROGRAM, "adapt", "serve", "--db", str(db)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdin and server.stdout
        for line in range(1001):
            if line % 10 == 0:
                gbps, workers = draw.uniform(5, 100), draw.randint(2, 6)
                report = {"bandwidth_gbps": gbps, "workers": workers, "iteration_time_us": 2e5}
            start_s = time.monotonic()
            print(json.dumps(report), file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["line"] == line + 1
            waits_s.append(time.monotonic() - start_s)
    print(f"median answer {1000 * sorted(waits_s)[500]:.2f} ms")
    return 1000 * max(waits_s[1:])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "adapt.db"
        trained = run("adapt", "train", EXAMPLES / "changing.yaml", "--db", db)
        print(f"training: {trained.cpu_s:.0f} s of CPU; median held-out error {trained.reply['held_out_error']:.1%}")
        figures = replay("example", EXAMPLES / "changing.csv", db)
        traces = {f"drawn {seed}": drawn_trace(seed) for seed in (1, 2, 11, 12)}
        traces["steady"] = HEADER + "5000,40Gbps,1.5,4,10%\n"
        for name, text in traces.items():
            (Path(folder) / "trace.csv").write_text(text)
            figures += replay(name, Path(folder) / "trace.csv", db)
        figures.append(("slowest answer, ms", slowest_answer_ms(db), "<=", 10))
        for seed in (2, 3):
            run("adapt", "train", EXAMPLES / "changing.yaml", "--db", db, "--seed", seed)
            figures += replay(f"example, trained with seed {seed}", EXAMPLES / "changing.csv", db)
        return judge(figures)


if __name__ == "__main__":
    sys.exit(main())
