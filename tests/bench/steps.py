#!/usr/bin/env python3
"""Whether each step of the advice is safe, also for traffic that the study did not see.

Usage: steps.py [SEED [COUNT]]. Everything is judged on packets, with fresh seeds.
"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import judge, run, simulate

HOSTS = 32
Flows = list[tuple[int, int, int]]
PLACES = {"switches": ("kmin", "kmax", "pmax"), "nics": ("rpg_", "dce_", "rate_", "clamp_", "initial_", "min_time")}


def permutation(draw: random.Random) -> Flows:
    order, size = draw.sample(range(HOSTS), HOSTS), draw.choice([10, 20]) * 10**6
    return [(host, order[(place + 1) % HOSTS], size) for place, host in enumerate(order)]


def incast(draw: random.Random) -> Flows:
    receiver, *senders = draw.sample(range(HOSTS), draw.randint(6, 14))
    return [(sender, receiver, 8 * 10**6) for sender in senders]


def all_to_all(draw: random.Random) -> Flows:
    group, size = draw.sample(range(HOSTS), draw.choice([16, 24])), draw.choice([500, 1000]) * 1000
    return [(source, target, size) for source in group for target in group if source != target]


def write(folder: Path, name: str, common: dict[str, Any], flows: Flows) -> Path:
    (folder / f"{name}.csv").write_text("src,dst,bytes\n" + "".join(f"{a},{b},{size}\n" for a, b, size in flows))
    (folder / f"{name}.yaml").write_text(json.dumps(common | {"workload": {"flows": f"{name}.csv"}}))
    return folder / f"{name}.yaml"


def against_today(scenario: Path, settings: dict[str, Any]) -> tuple[float, float]:
    """Time over today's, and pause over its limit."""
    flags = ("--engine", "packet", "--seed", 90001, "--seeds", 12)
    today, changed = (simulate(scenario, each, *flags).reply for each in (dict[str, Any](), settings))
    limit = max(today["pause_time_us"], 0.01 * today["iteration_time_us"])
    return changed["iteration_time_us"] / today["iteration_time_us"], changed["pause_time_us"] / limit


def misplaced(reply: dict[str, Any]) -> int:
    """Counts settings that a step changes outside its own place, or that the steps never reach."""
    count, before = 0, reply["current"]["settings"]
    for step in reply["steps"]:
        changed = [name for name, value in step["settings"].items() if value != before.get(name)]
        count += sum(not name.startswith(PLACES.get(step["where"], ())) for name in changed)
        before = step["settings"]
    return count + int(before != reply["recommended"]["settings"])


def main(seed: int, count: int) -> int:
    draw = random.Random(seed)
    own, unseen, gains, unguarded_gains, wrong = [(1.0, 0.0)], [(1.0, 0.0)], [], [], 0
    costs = []
    for number in range(count):
        fabric = {"servers": HOSTS, "leaves": 4, "spines": draw.choice([4, 8]), "link": draw.choice(["200G", "400G"])}
        fabric |= {"switch_buffer": "32MiB", "pfc_alpha": draw.choice([0.125, 0.5])}
        common = {"fabric": fabric, "settings": {"preset": draw.choice(["cumulus", "sonic"])}}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            tuned = write(folder, "tuned", common, (permutation, permutation, all_to_all)[number % 3](draw))
            others = [write(folder, make.__name__, common, make(draw)) for make in (incast, all_to_all)]
            guarded, bare = (run("tune", tuned, "--db", folder / "new.db", *flags) for flags in ((), ("--no-guards",)))
            reply = guarded.reply
            costs.append(guarded.cpu_s / bare.cpu_s)
            wrong += misplaced(reply)
            own += [against_today(tuned, step["settings"]) for step in reply["steps"]]
            unseen += [against_today(other, step["settings"]) for step in reply["steps"] for other in others]
            gains.append(1 - against_today(tuned, reply["recommended"]["settings"])[0])
            unguarded_gains.append(1 - against_today(tuned, bare.reply["recommended"]["settings"])[0])
        places = [step["where"] for step in reply["steps"]]
        print(f"case {number}: {places}, gain {gains[-1]:.3f}, without guards {unguarded_gains[-1]:.3f}", flush=True)
    return judge(
        [
            ("settings in the wrong step", wrong, "<=", 0),
            ("worst time after a step, over today's", max(time for time, _ in own), "<=", 1.02),
            ("worst pause after a step, over its limit", max(pause for _, pause in own), "<=", 1.2),
            ("worst time of unseen traffic, over today's", max(time for time, _ in unseen), "<=", 1.1),
            ("worst pause of unseen traffic, over its limit", max(pause for _, pause in unseen), "<=", 1.5),
            ("share kept of the unguarded gain", statistics.mean(gains) / statistics.mean(unguarded_gains), ">=", 0.9),
            ("worst processor time over that without guards", max(costs), "<=", 3),
        ]
    )


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1, int(sys.argv[2]) if len(sys.argv) > 2 else 6))
