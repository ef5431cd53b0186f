#!/usr/bin/env python3
"""The figures of docs/validation.md, on the practice cluster: proving.py verify|devices|search [SEEDS]."""

import contextlib
import importlib
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import EXAMPLES, PROGRAM, Figures, judge, run

PRACTICE = EXAMPLES / "practice"
os.environ["ROCETUNE"] = PROGRAM
sys.path.insert(0, str(PRACTICE))
benchmark = importlib.import_module("benchmark")

BLIND_SEARCH = os.environ.get("BLIND_SEARCH", str(Path(PROGRAM).with_name("blind_search")))
NOISE, DRIFT = 0.01, 0.003
RUNS, MEASURED_TRIALS, BLIND_TRIALS = 16, 12, 80
NOISE_SEEDS_PER_STUDY = 4
JOB_SCENARIO = """fabric: {servers: 16, leaves: 4, spines: 4, link: 100Gbps, switch: spectrum4%s}
workload: {collective: all-gather, sizes: 16MB, placement: scattered}
tune: {vary: [queue_pairs]}
"""


@contextlib.contextmanager
def practice_cluster(folder: Path) -> Iterator[None]:
    options = [f"--folder={folder}", "--count=2", "--hosts=2", "--driver=sonic-restconf"]
    with subprocess.Popen([sys.executable, PRACTICE / "switches.py", *options], stdout=subprocess.PIPE) as switches:
        try:
            while not (folder / "inventory.yaml").exists() and switches.poll() is None:
                time.sleep(0.1)
            yield
        finally:
            switches.terminate()


def on_cluster(folder: Path, command: str, *words: object) -> Any:
    devices = ["--db", folder / "trials.db", "--inventory", folder / "inventory.yaml"]
    return run(*words, *devices, "--run", command, "--apply").reply


def practice_benchmark(folder: Path, seed: int) -> str:
    (folder / "runs").unlink(missing_ok=True)
    return shlex.join([sys.executable, str(PRACTICE / "benchmark.py"), f"--folder={folder}", f"--seed={seed}"])


def truth_of(folder: Path, settings: dict[str, Any], truth: Path = PRACTICE / "truth.yaml") -> dict[str, float]:
    return dict(benchmark.true_metrics(folder, truth, {name: str(value) for name, value in settings.items()}))


def covers(result: Any, gain: float) -> bool:
    return bool(result["gain"]["low"] <= gain <= result["gain"]["high"])


def verify_from_table(folder: Path, times_us: dict[str, float], seed: int, drift: float) -> Any:
    """The practice benchmark's figures, worked out beforehand, since starting it would take most of the time."""
    for arm, time_us in times_us.items():
        factors = [math.exp(benchmark.disturbance(seed, n, NOISE, drift)) for n in range(RUNS)]
        (folder / arm).write_text("".join(f"{time_us * factor}us\n" for factor in factors))
    return on_cluster(folder, f'sed -n "$ROCETUNE_RUN"p {shlex.quote(str(folder))}/"$ROCETUNE_ARM"', "verify")


def measure_verify(folder: Path, seeds: int) -> Figures:
    """The advice is for the job alone, so that no time goes into devices."""
    (folder / "job.yaml").write_text(JOB_SCENARIO % "")
    (folder / "truth.yaml").write_text(JOB_SCENARIO % ", delay: 2us, feedback_delay: 15us")
    study = run("tune", folder / "job.yaml", "--trials", 8, "--db", folder / "trials.db").reply
    today_us, advice_us = (
        truth_of(folder, study[side]["settings"], folder / "truth.yaml")["iteration_time_us"]
        for side in ("current", "recommended")
    )
    gain = 1 - advice_us / today_us
    idle_times, real_times = {"today": today_us, "advice": today_us}, {"today": today_us, "advice": advice_us}
    idle = [verify_from_table(folder, idle_times, seed, DRIFT * (-1) ** seed) for seed in range(seeds)]
    real = [verify_from_table(folder, real_times, seeds + seed, DRIFT * (-1) ** seed) for seed in range(seeds)]
    outcomes = [result["outcome"] for result in idle]
    width = statistics.median(result["gain"]["high"] - result["gain"]["low"] for result in idle) / 2
    print(f"{seeds} seeds; with no true change {outcomes.count('faster')} say faster", end="")
    print(f" and {outcomes.count('slower')} slower; the median interval is +-{width:.2%}")
    print(f"a true gain of {gain:.2%} is confirmed {sum(result['outcome'] == 'faster' for result in real)} times")
    least_coverage = round(0.95 - 2 * math.sqrt(0.95 * 0.05 / seeds), 3)  # two standard errors
    return [
        ("share of idle changes confirmed", outcomes.count("faster") / seeds, "<=", 0.05),
        ("coverage", statistics.mean(covers(result, gain) for result in real), ">=", least_coverage),
    ]


def true_gain(folder: Path, today: dict[str, Any], settings: dict[str, Any]) -> float:
    return 1 - truth_of(folder, settings)["iteration_time_us"] / truth_of(folder, today)["iteration_time_us"]


def measure_devices(folder: Path, seeds: int) -> Figures:
    """The whole way, through switches, hosts and the practice benchmark."""
    study = run("tune", PRACTICE / "scenario.yaml", "--db", folder / "trials.db").reply
    gain = true_gain(folder, study["current"]["settings"], study["recommended"]["settings"])
    results = [on_cluster(folder, practice_benchmark(folder, seed), "verify") for seed in range(seeds)]
    mean = statistics.mean(result["gain"]["mean"] for result in results)
    print(f"predicted {study['gain']['mean']:.2%}, true {gain:.2%}, measured {mean:.2%} on average")
    print(f"{sum(covers(result, gain) for result in results)} of {seeds} intervals cover the truth")
    return [("bias", abs(mean - gain), "<=", 0.005)]


def pause_excess(metrics: dict[str, float], today: dict[str, float]) -> float:
    """Above 0 beyond the scenario's limit on pause."""
    limit_us = max(today["pause_time_us"], 0.01 * today["iteration_time_us"])
    return math.log((metrics["pause_time_us"] + limit_us) / (2 * limit_us))


def search_blindly(folder: Path, seed: int) -> list[tuple[float, bool, float]]:
    """For each trial: its true gain, whether it keeps the limit on pause, and the true gain of the trial that has
    measured best so far. It has the noise but is spared the drift, and is told each trial's pause exactly."""
    command = [BLIND_SEARCH, str(PRACTICE / "scenario.yaml"), str(seed), str(BLIND_TRIALS)]
    trials, best = [], (math.inf, 0.0)
    today: dict[str, float] = {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as search:
        assert search.stdin and search.stdout
        for number, line in enumerate(search.stdout):
            metrics = truth_of(folder, json.loads(line))
            today = today or metrics
            ratio, excess = metrics["iteration_time_us"] / today["iteration_time_us"], pause_excess(metrics, today)
            measured = math.log(ratio) + benchmark.disturbance(seed, number, NOISE, 0)
            print(measured, excess, file=search.stdin, flush=True)
            best = min(best, (measured, 1 - ratio)) if excess <= 0 else best
            trials.append((1 - ratio, excess <= 0, best[1]))
    return trials[1:]


def first_to_reach(gains: list[float], target: float) -> float:
    return next((number for number, gain in enumerate(gains, start=1) if gain >= target), math.inf)


def measure_search(folder: Path, seeds: int) -> Figures:
    rows = []
    for seed in range(seeds):
        if seed % NOISE_SEEDS_PER_STUDY == 0:
            study = run("tune", PRACTICE / "scenario.yaml", "--seed", seed + 1, "--db", folder / "trials.db").reply
        result = on_cluster(folder, practice_benchmark(folder, seed), "resume")["measured"]
        today, arms = study["current"]["settings"], {arm["name"]: arm["settings"] for arm in result["arms"]}
        tried = [arms[each["arm"]] for each in result["measurements"] if each["arm"] != "today"]
        gains = [true_gain(folder, today, settings) for settings in tried]
        pausing = [pause_excess(truth_of(folder, settings), truth_of(folder, today)) > 0 for settings in tried]
        found = true_gain(folder, today, result["best"]["settings"])
        blind = search_blindly(folder, seed)
        row = {
            "true gain of the advice": true_gain(folder, today, study["recommended"]["settings"]),
            "true gain of the best measured": found,
            "its interval covers that": covers(result["best"], found),
            "blind gain after as many trials": blind[MEASURED_TRIALS - 1][2],
            "blind gain at the end": blind[-1][2],
            "blind trials to match": first_to_reach([chosen for _, _, chosen in blind], found),
            "trials to 90%": first_to_reach(gains, 0.9 * found),
            "blind trials to 90%": first_to_reach([gain * keeps for gain, keeps, _ in blind], 0.9 * found),
            "share 5% slower": statistics.mean(gain < -0.05 for gain in gains),
            "blind share 5% slower": statistics.mean(gain < -0.05 for gain, _, _ in blind),
            "share over the pause limit": statistics.mean(pausing),
            "blind share over the pause limit": statistics.mean(not keeps for _, keeps, _ in blind),
        }
        print(f"seed {seed}:", " ".join(f"{value:.3g}" for value in row.values()), flush=True)
        rows.append(row)
    medians = {name: statistics.median(row[name] for row in rows) for name in rows[0]}
    for name, median in medians.items():
        print(f"{name}: median {median:.3g}, mean {statistics.fmean(row[name] for row in rows):.3g}")
    matched, near = (min(medians[name], BLIND_TRIALS) for name in ("blind trials to match", "blind trials to 90%"))
    return [
        ("the budget over the blind trials that match it", MEASURED_TRIALS / matched, "<=", 0.2),
        ("trials to 90% over the blind ones", medians["trials to 90%"] / near, "<=", 0.2),
    ]


PARTS = {"verify": (measure_verify, 500), "devices": (measure_devices, 20), "search": (measure_search, 12)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    measure, usual_seeds = PARTS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch, practice_cluster(Path(scratch)):
        sys.exit(judge(measure(Path(scratch), int(sys.argv[2]) if len(sys.argv) > 2 else usual_seeds)))
