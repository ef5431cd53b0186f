#!/usr/bin/env python3
"""sweep.py SCENARIO: how the iteration time and the PFC pause depend on kmax."""

import sys

import rocetune


def sweep(path: str) -> None:
    with rocetune.Simulator(path) as simulator:
        simulator.set("kmin", "100KB")
        for kmax_kb in (200, 400, 800, 1600, 3200, 6400):
            simulator.set("kmax", kmax_kb * 1e3)
            result = simulator.simulate(seed_count=4)
            time_us, pause_us = result.metrics["iteration_time_us"], result.metrics["pause_time_us"]
            side = "within" if simulator.check_limits().hold else "beyond"
            found = "stalls" if result.stall else f"{time_us:.1f} us, {pause_us:.1f} us of pause, {side} the limits"
            print(f"kmax {kmax_kb} KB: {found}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        sweep(sys.argv[1])
    except rocetune.Error as error:
        sys.exit(f"sweep.py: {error}")
