#!/usr/bin/env python3
"""The `bayes` optimiser beside Optuna's, in one run. Needs optuna, scipy and torch."""

import json
import math
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import optuna
import torch

from harness import PROGRAM, REFERENCE, Figures, judge, run, simulate

TRIALS = 100
FUNCTION_SEEDS = range(20)
PEER_SEEDS = range(3)  # Optuna's GPSampler is here for its time, and is slow
SCENARIO_SEEDS = range(10)
SCENARIOS = sorted(peer.parent.name for peer in REFERENCE.glob("*/optuna.json"))


def branin(point: list[float]) -> float:
    x, y = 15 * point[0] - 5, 15 * point[1]
    valley = y - 5.1 / (4 * math.pi**2) * x * x + 5 / math.pi * x - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10 - 5 / (4 * math.pi)


def hartmann6(point: list[float]) -> float:
    wells = [
        (1.0, (10, 3, 17, 3.5, 1.7, 8), (0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886)),
        (1.2, (0.05, 10, 17, 0.1, 8, 14), (0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991)),
        (3.0, (3, 3.5, 1.7, 10, 17, 8), (0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650)),
        (3.2, (17, 8, 0.05, 10, 0.1, 14), (0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381)),
    ]
    return 3.32236801141551 - sum(
        depth * math.exp(-sum(a * (x - c) ** 2 for a, x, c in zip(sharpness, point, centre)))
        for depth, sharpness, centre in wells
    )


def ours(function: str, seed: int, trials: int) -> tuple[float, list[float]]:
    """The regret, and the processor time of each suggestion."""
    program = Path(PROGRAM).with_name("optimiser_bench")
    reply = json.loads(subprocess.check_output([program, "bayes", function, str(seed), str(trials), "1"]))
    return reply["regret"], reply["seconds"]


def peer(function: Callable[[list[float]], float], dimensions: int, seed: int) -> tuple[float, list[float]]:
    study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed))
    seconds = []
    for _ in range(TRIALS):
        start_s = time.process_time()
        trial = study.ask()
        point = [trial.suggest_float(f"x{d}", 0, 1) for d in range(dimensions)]
        seconds.append(time.process_time() - start_s)
        study.tell(trial, function(point))
    return study.best_value, seconds


def test_functions() -> Figures:
    """Times are means, not medians, since `bayes` refits its model only now and then."""
    figures: Figures = []
    for function, dimensions in ((branin, 2), (hartmann6, 6)):
        name = function.__name__
        sides = {
            "bayes": [ours(name, seed, TRIALS) for seed in FUNCTION_SEEDS],
            "GPSampler": [peer(function, dimensions, seed) for seed in PEER_SEEDS],
        }
        cost_s = {side: statistics.mean(s for _, each in runs for s in each[-32:]) for side, runs in sides.items()}
        for side, runs in sides.items():
            median = statistics.median(regret for regret, _ in runs)
            print(f"{name:10} {side:10} median regret {median:.2g} of {len(runs)} seeds, {1000 * cost_s[side]:.2f} ms")
        regrets = [regret for regret, _ in sides["bayes"]]
        if function is branin:
            figures.append(("Branin, median regret", statistics.median(regrets), "<=", 0.001))
        else:
            figures.append(("Hartmann-6, share under 0.01", statistics.mean(r < 0.01 for r in regrets), ">=", 0.5))
        figures.append((f"{name}, GPSampler's time over ours", cost_s["GPSampler"] / cost_s["bayes"], ">=", 10))
    _, seconds = ours("hartmann6", 0, 2000)
    growth = statistics.mean(seconds[1936:2000]) / statistics.mean(seconds[168:232])
    return [*figures, ("a suggestion at 2,000 trials over one at 200", growth, "<=", 3)]


def fluid_only_copy(name: str, scratch: Path) -> Path:
    """Without confirmation, so that every optimiser sees the same function and nothing else."""
    for file in (REFERENCE / name).iterdir():
        (scratch / file.name).write_bytes(file.read_bytes())
    scenario = scratch / "scenario.yaml"
    scenario.write_text(scenario.read_text() + "  confirm: 0\n")
    return scenario


def tuned_by_us(scenario: Path, search: str, seed: int) -> tuple[float, list[object]]:
    """The best time within the limit over the current one, and the flags that give the trials' seeds."""
    database = scenario.with_name(f"{search}{seed}.db")
    run("tune", scenario, "--db", database, "--search", search, "--seed", seed, "--trials", TRIALS)
    gain = max(trial["gain"] for trial in run("trials", "--db", database).reply if trial["within_limits"])
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT min(evaluation.seed), seeds_per_trial FROM evaluation, study"
        first, count = connection.execute(query).fetchone()
    return 1 - gain, ["--seed", first, "--seeds", count]


def ranges_of(scenario: Path) -> dict[str, tuple[int, int]]:
    """In the units that the search steps in: KB, percent, and the NIC's own."""
    ranges = {"clamp_tgt_rate": (0, 1)}
    for line in scenario.read_text().split("  ranges:\n")[1].split("  limits:")[0].splitlines():
        name, bounds = line.strip().split(": ")
        low, high = (int(bound.strip("[]KB% ")) for bound in bounds.split(","))
        ranges[name] = (low, high)
    return ranges


def suggest_settings(trial: Any, ranges: dict[str, tuple[int, int]]) -> dict[str, Any]:
    """On the same scales as ours, and with kmin under kmax."""
    settings: dict[str, Any] = {}
    for name, (low, high) in ranges.items():
        if name == "dce_tcp_g":
            settings[name] = 1024 - trial.suggest_int(name, 1024 - high, 1024 - low, log=True)
        else:
            settings[name] = trial.suggest_int(name, low, high, log=high > 5)
    kmin, kmax = settings["kmin"], max(settings["kmax"], settings["kmin"] + 1)
    return {**settings, "kmin": f"{kmin}KB", "kmax": f"{kmax}KB", "pmax": f"{settings['pmax']}%"}


def tuned_by_tpe(scenario: Path, seed: int, seed_flags: list[object], multivariate: bool) -> float:
    current = simulate(scenario, {}, *seed_flags).reply
    limit_us = max(current["pause_time_us"], 0.01 * current["iteration_time_us"])
    sampler = optuna.samplers.TPESampler(
        seed=seed, multivariate=multivariate, constraints_func=lambda trial: [trial.user_attrs["excess"]]
    )
    study, ranges, best = optuna.create_study(sampler=sampler), ranges_of(scenario), 1.0
    for _ in range(TRIALS):
        trial = study.ask()
        reply = simulate(scenario, suggest_settings(trial, ranges), *seed_flags).reply
        ratio = reply["iteration_time_us"] / current["iteration_time_us"]
        trial.set_user_attr("excess", reply["pause_time_us"] / limit_us - 1)
        study.tell(trial, ratio)
        if reply["pause_time_us"] <= limit_us:
            best = min(best, ratio)
    return best


def best_of_each_side(name: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        scenario = fluid_only_copy(name, Path(scratch))
        best = {}
        for search in ("bayes", "random"):
            best[search], seed_flags = tuned_by_us(scenario, search, seed)
        best["TPE"] = tuned_by_tpe(scenario, seed, seed_flags, False)
        best["multivariate TPE"] = tuned_by_tpe(scenario, seed, seed_flags, True)
    return best


def tuning_scenarios() -> Figures:
    """Nothing here is timed, so the seeds share the processors."""
    wins = 0
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=prepare_optuna) as pool:
        for name in SCENARIOS:
            seeds = list(pool.map(partial(best_of_each_side, name), SCENARIO_SEEDS))
            means = {side: statistics.mean(best[side] for best in seeds) for side in seeds[0]}
            print(f"{name:18} time/current: " + ", ".join(f"{side} {mean:.4f}" for side, mean in means.items()))
            wins += means.pop("bayes") < min(means.values())
    return [(f"of {len(SCENARIOS)} scenarios, those where bayes beats all the others", wins, ">=", 3)]


def prepare_optuna() -> None:
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    torch.set_num_threads(1)


if __name__ == "__main__":
    prepare_optuna()
    sys.exit(judge(test_functions() + tuning_scenarios()))
