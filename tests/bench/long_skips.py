#!/usr/bin/env python3
"""Where skipping errs most: other seeds of the 1,024-GPU job, and the mixture of experts against a whole run."""

import statistics
import tempfile
from pathlib import Path

from harness import EXAMPLES, REFERENCE, read_cases, simulate
from skipping import SETTINGS

MIXTURE_SETTINGS: list[dict[str, object]] = [
    {},
    {"preset": "sonic"},
    {"clamp_tgt_rate": 1},
    {"rpg_time_reset": 16, "rpg_ai_rate": 400},
]


def exposed_s(name: str, settings: dict[str, str], *flags: object) -> float:
    return float(simulate(EXAMPLES / f"{name}.yaml", settings, *flags).reply["exposed_fabric_time_us"]) / 1e6


def small_mixture(scratch: Path) -> None:
    """moe-256 on a quarter of the GPUs, forced to skip as much as the whole job does."""
    text = (EXAMPLES / "moe-256.yaml").read_text()
    for old, new in (("servers: 32", "servers: 8"), ("data: 256", "data: 64"), ("batch: 1024", "batch: 256")):
        text = text.replace(old, new)
    scenario = scratch / "moe-64.yaml"
    scenario.write_text(text)
    for settings in MIXTURE_SETTINGS:
        skipped, whole = (simulate(scenario, settings, "--skip", factor, "--seeds", 2).reply for factor in (100, 1))
        print(f"moe-64 {settings}: {skipped['exposed_fabric_time_us'] / whole['exposed_fabric_time_us'] - 1:+.0%}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small_mixture(Path(folder))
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
