"""The Python module over the shared library, against the program that ROCETUNE names."""

import json
import math
import os
import signal
import subprocess
import threading
import time
import unittest
from pathlib import Path
from typing import Any, Literal

import rocetune

EXAMPLES = Path(__file__).parents[3] / "examples"
ENGINES: tuple[Literal["fluid", "packet"], ...] = ("fluid", "packet")


def command(*words: object) -> Any:
    line = [os.environ["ROCETUNE"], *map(str, words), "--json"]
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


class Module(unittest.TestCase):
    def assert_same(self, metrics: dict[str, float], printed: dict[str, Any]) -> None:
        """To every digit that JSON prints."""
        self.assertGreater(metrics["iteration_time_us"], 0)
        for name, value in metrics.items():
            if math.isnan(value):
                self.assertIsNone(printed.get(name), name)
            else:
                self.assertAlmostEqual(value, printed[name], delta=1e-14 * abs(value), msg=name)

    def test_numbers_equal_those_of_simulate_on_both_engines(self) -> None:
        path = EXAMPLES / "collisions.yaml"
        words = "--set fabric.spines=2 --set kmin=40KB --set pmax=20% --seed 7 --seeds 2 --tolerance 0".split()
        with rocetune.Simulator(path, ["fabric.spines=2"]) as simulator:
            simulator.set("kmin", "40KB")
            simulator.set("pmax", 0.204)
            for engine in ENGINES:
                result = simulator.simulate(engine=engine, seed=7, seed_count=2, tolerance=0, thread_count=2)
                printed = command("simulate", path, "--engine", engine, *words)
                self.assert_same(result.metrics, printed)
            for name, value in printed["settings"].items():
                self.assertEqual(simulator.get(name), value)

    def test_jobs_together_and_limits_equal_those_of_compare(self) -> None:
        """`compare` runs and judges as a study does, without the library."""
        verdicts = set()
        assignments = ("kmax=200KB", "kmax=9MB", "preset=pfc-only")
        for path in (EXAMPLES / "together.yaml", EXAMPLES / "incast.yaml"):
            compared = command("compare", path, "--seeds", 2, *assignments)
            with rocetune.Simulator(path) as simulator:
                for assignment, printed in zip(assignments, compared["alternatives"][1:], strict=True):
                    simulator.reset()
                    simulator.set(*assignment.split("="))
                    result = simulator.simulate(seed_count=2)
                    self.assert_same(result.metrics, printed["metrics"])
                    for job in printed["workloads"] + printed.get("jobs", []):
                        self.assert_same(result.workloads[job["name"]], job["metrics"])
                    limits = simulator.check_limits()
                    self.assertEqual(limits.hold, printed["within_limits"])
                    verdicts.add(None if limits.hold else limits.metric)
        self.assertEqual(verdicts, {None, "iteration_time_us", "pause_time_us"})

    def test_settings_are_listed_and_reset(self) -> None:
        with rocetune.Simulator(EXAMPLES / "collisions.yaml", ["tune.choices={routing: [spray]}"]) as simulator:
            simulator.set("kmax", "400")
            self.assertEqual(len(simulator.warnings()), 1)
            listed = simulator.settings()
            self.assertEqual({name for name in listed if listed[name].is_varied}, {"kmin", "kmax", "pmax", "routing"})
            self.assertEqual((listed["kmax"].value, listed["kmax"].unit, listed["kmax"].choices), (400, "bytes", ()))
            self.assertEqual(listed["routing"].offered_choices, ("ecmp", "spray"))
            simulator.reset()
            self.assertEqual(simulator.get("kmax"), listed["kmax"].today)

    def test_failures_are_exceptions(self) -> None:
        self.assertRaisesRegex(rocetune.BadInput, "absent.yaml", rocetune.Simulator, "absent.yaml")
        with rocetune.Simulator(EXAMPLES / "collisions.yaml") as simulator:
            self.assertRaisesRegex(rocetune.BadInput, "kmn", simulator.set, "kmn", 1)
            self.assertRaises(rocetune.BadInput, simulator.set, "kmin", "1\0KB")
            self.assertRaises(rocetune.BadInput, simulator.check_limits)
            for name, value in (("engine", "ns3"), ("seed", -1), ("seed_count", 2**32 + 1), ("tolerance", 2)):
                self.assertRaisesRegex(rocetune.BadInput, name, simulator.simulate, **{name: value})
        self.assertRaises(rocetune.Error, simulator.get, "kmin")
        simulator.close()

    def test_other_threads_run_during_a_simulation_and_ctrl_c_stops_it(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
        with rocetune.Simulator(EXAMPLES / "incast.yaml") as simulator:
            started_s = time.monotonic()
            threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
            self.assertRaises(KeyboardInterrupt, simulator.simulate, engine="packet", seed_count=20000)
            self.assertLess(time.monotonic() - started_s, 10)
            self.assertIsNone(simulator.simulate().stall)


if __name__ == "__main__":
    unittest.main()
