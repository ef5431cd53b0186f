#!/usr/bin/env python3
"""Optuna searches the settings that a scenario varies, for the least iteration time under its pause limit."""

import argparse
import os
import sys
import warnings

import optuna

import rocetune

SEED_COUNT = 4


def suggest(trial: optuna.Trial, setting: rocetune.Setting) -> float | str:
    if setting.choices:
        return str(trial.suggest_categorical(setting.name, setting.offered_choices))
    if setting.step == 1:
        return int(trial.suggest_int(setting.name, int(setting.low), int(setting.high), log=setting.is_logarithmic))
    return float(trial.suggest_float(setting.name, setting.low, setting.high, log=setting.is_logarithmic))


def measure(simulator: rocetune.Simulator, seed: int) -> tuple[float, rocetune.Limits]:
    result = simulator.simulate(seed=seed, seed_count=SEED_COUNT, thread_count=os.cpu_count() or 1)
    return float("inf") if result.stall else result.metrics["iteration_time_us"], simulator.check_limits()


def search(simulator: rocetune.Simulator, trial_count: int) -> dict[str, float | str]:
    """The fastest settings that keep the limits."""
    varied = [setting for setting in simulator.settings().values() if setting.is_varied]

    def objective(trial: optuna.Trial) -> float:
        trial.set_user_attr("excess", 1.0)
        for setting in varied:
            simulator.set(setting.name, suggest(trial, setting))
        try:
            time_us, limits = measure(simulator, seed=1)
        except rocetune.BadInput as error:  # kmin is not under kmax
            raise optuna.TrialPruned(str(error))
        trial.set_user_attr("excess", limits.excess)
        return time_us

    sampler = optuna.samplers.TPESampler(seed=1, constraints_func=lambda trial: [trial.user_attrs["excess"]])
    study = optuna.create_study(direction="minimize", sampler=sampler)
    study.optimize(objective, n_trials=trial_count)
    allowed = [trial for trial in study.trials if trial.user_attrs["excess"] <= 0]
    if not allowed:
        sys.exit("No trial kept the limits.")
    return dict(min(allowed, key=lambda trial: float(trial.values[0])).params)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--trials", type=int, default=60, help="how many (default: 60)")
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)

    with rocetune.Simulator(options.scenario) as simulator:
        # The best of many trials is partly lucky in its seeds, so it is judged on others.
        today_us, _ = measure(simulator, seed=1 + SEED_COUNT)
        for name, value in search(simulator, options.trials).items():
            simulator.set(name, value)
            print(f"--set {name}={value if isinstance(value, str) else format(simulator.get(name), '.15g')}")
        best_us, limits = measure(simulator, seed=1 + SEED_COUNT)
    side = "within" if limits.hold else "beyond"
    print(f"On new seeds: {best_us:.1f} us against {today_us:.1f} us today, {side} the limits.")


if __name__ == "__main__":
    try:
        main()
    except rocetune.Error as error:
        sys.exit(f"with_optuna.py: {error}")
