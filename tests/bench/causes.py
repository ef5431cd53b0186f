#!/usr/bin/env python3
"""Whether `explain` finds a cause that was planted alone in a random fabric. Usage: causes.py [SEED [COUNT]]"""

import json
import random
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

from harness import Figures, judge, run

MB = 10**6


@dataclass
class Case:
    """Healthy as it is drawn: no oversubscription, and no workload yet."""

    draw: random.Random
    leaves: int
    per_leaf: int
    fabric: dict[str, Any]
    workload: dict[str, Any] = field(default_factory=lambda: {"flows": "flows.csv"})
    settings: dict[str, Any] = field(default_factory=dict)
    flows: list[tuple[int, int, int]] = field(default_factory=list)
    right_name: str = ""  # that the cause's first link must have at one end, or its first host

    @property
    def hosts(self) -> int:
        return self.leaves * self.per_leaf

    def shift(self, size: int) -> None:
        """Every host sends to its like under the next leaf."""
        self.flows = [(host, (host + self.per_leaf) % self.hosts, size) for host in range(self.hosts)]


def drawn(draw: random.Random) -> Case:
    leaves, per_leaf = draw.choice([2, 3, 4]), draw.choice([4, 8])
    fabric = {"servers": leaves * per_leaf, "leaves": leaves, "spines": per_leaf}
    return Case(draw, leaves, per_leaf, fabric | {"link": draw.choice(["100G", "200G", "400G"])})


def healthy(case: Case) -> None:
    case.fabric["routing"] = "spray"
    case.shift(case.draw.randint(5, 20) * MB)


def slow_link(case: Case) -> None:
    leaf, spine = case.draw.randrange(case.leaves), case.draw.randrange(case.per_leaf)
    case.right_name = f"spine {case.hosts + case.leaves + spine}"
    case.fabric["faults"] = [{"between": [f"leaf{leaf + 1}", f"spine{spine + 1}"], "speed": "25G"}]
    case.workload = {"collective": "all-to-all", "sizes": "32MB"}


def missing_link(case: Case) -> None:
    healthy(case)
    case.right_name = f"spine {case.hosts + case.leaves}"
    case.fabric["faults"] = [{"between": [f"leaf{case.draw.randint(1, case.leaves)}", "spine1"], "speed": "down"}]


def oversubscription(case: Case) -> None:
    healthy(case)
    case.fabric["spines"] = case.per_leaf // case.draw.choice([2, 4])


def hash_collisions(case: Case) -> None:
    case.shift(case.draw.randint(5, 20) * MB)


def incast(case: Case) -> None:
    receiver, *senders = case.draw.sample(range(case.hosts), case.draw.randint(4, 8))
    case.right_name = f"host {receiver}"
    case.flows = [(sender, receiver, 5 * MB) for sender in senders]


def pause_spreading(case: Case) -> None:
    """One sender's other flow is long, and shares nothing with the incast but its own paused link."""
    case.fabric |= {"servers": 12, "leaves": 1, "spines": 0, "switch_buffer": "4MB"}
    case.settings = {"preset": "pfc-only"}
    senders = case.draw.randint(5, 9)
    case.flows = [(sender, 0, 5 * MB) for sender in range(1, senders + 1)] + [(1, 11, 5 * senders * MB)]


def slow_recovery(case: Case) -> None:
    """A short flow crosses a long one."""
    case.settings = {"rpg_time_reset": case.draw.choice([300, 900])}
    case.flows = [(1, 0, case.draw.randint(40, 80) * MB), (2, 0, 2 * MB)]


def training(case: Case) -> None:
    case.fabric["routing"] = "spray"
    case.workload = {"layers": [{"bytes": "8MB", "forward": "1ms", "backward": "2ms", "repeat": 3}]}


def host_overhead(case: Case) -> None:
    training(case)
    case.workload |= {"framework": "bytescheduler", "piece_overhead": f"{case.draw.randint(1, 3)}ms"}


def straggler(case: Case) -> None:
    training(case)
    worker = case.draw.randrange(case.hosts)
    case.right_name = f"host {worker}"
    case.workload["stragglers"] = [{"worker": worker, "compute": case.draw.choice([1.5, 2, 3])}]


PLANTS: list[tuple[Callable[[Case], None], str]] = [
    (healthy, ""),
    (slow_link, "slow-link"),
    (missing_link, "slow-link"),
    (oversubscription, "oversubscription"),
    (hash_collisions, "hash-collisions"),
    (incast, "incast"),
    (pause_spreading, "pause-spreading"),
    (slow_recovery, "slow-recovery"),
    (host_overhead, "host-overhead"),
    (straggler, "straggler"),
]


def explained(case: Case, folder: Path) -> Any:
    (folder / "flows.csv").write_text("src,dst,bytes\n" + "".join(f"{a},{b},{size}\n" for a, b, size in case.flows))
    scenario = {"fabric": case.fabric, "workload": case.workload, "settings": case.settings}
    (folder / "case.yaml").write_text(json.dumps(scenario))
    return run("explain", folder / "case.yaml", "--seed", case.draw.randint(1, 1000)).reply


def is_right(case: Case, kind: str, causes: list[dict[str, Any]]) -> bool:
    if not causes or not kind:
        return not causes and not kind
    names = causes[0]["links"][0] if causes[0]["links"] else causes[0]["hosts"]
    return causes[0]["kind"] == kind and (not case.right_name or case.right_name in names)


def main(seed: int, count: int, folder: Path) -> int:
    draw = random.Random(seed)
    figures: Figures = []
    simulations = []
    for plant, kind in PLANTS:
        right = 0
        for _ in range(count):
            case = drawn(draw)
            plant(case)
            reply = explained(case, folder)
            right += is_right(case, kind, reply["causes"])
            simulations.append(reply["simulations"])
            if not is_right(case, kind, reply["causes"]):
                print(plant.__name__, case.fabric, [(each["kind"], each["share"]) for each in reply["causes"]])
        figures.append((f"{plant.__name__}, share right", right / count, ">=", 0.9 if kind else 1))
    return judge([*figures, ("most simulations", max(simulations), "<=", 20)])


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(numbers[0] if numbers else 1, numbers[1] if numbers[1:] else 20, Path(scratch)))
