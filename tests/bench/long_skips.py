#!/usr/bin/env python3
"""Where skipping errs most: other seeds of the 1,024-GPU job, and the mixture of experts against a whole run."""

import statistics

from harness import EXAMPLES, REFERENCE, read_cases, simulate
from skipping import SETTINGS


def exposed_s(name: str, settings: dict[str, str], *flags: object) -> float:
    return float(simulate(EXAMPLES / f"{name}.yaml", settings, *flags).reply["exposed_fabric_time_us"]) / 1e6


def main() -> None:
    default_s, whole_s = exposed_s("moe-256", {}), exposed_s("moe-256", {}, "--skip", 1)
    print(f"moe-256: {default_s:.1f} s exposed, and {whole_s:.1f} s with --skip 1: {default_s / whole_s - 1:+.0%}")
    rows = next(case for case in read_cases(REFERENCE) if case.name == "rings-400g").rows
    errors = []
    for settings in (row.settings for row in rows if row.name in SETTINGS):
        seeds = ("--seed", 3, "--seeds", 2)
        whole_s = exposed_s("llama70b-1024", settings, *seeds, "--no-skip")
        errors.append(abs(exposed_s("llama70b-1024", settings, *seeds) / whole_s - 1))
    print(f"llama70b-1024 on seeds 3 and 4: median error {statistics.median(errors):.1%}, worst {max(errors):.1%}")


if __name__ == "__main__":
    main()
