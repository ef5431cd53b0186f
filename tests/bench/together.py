#!/usr/bin/env python3
"""Jobs together: the example's two kinds of advice, each job's stated error, and the cost over the jobs alone."""

import itertools
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import EXAMPLES, Figures, judge, run, simulate

LLAMA_8B = "{layers: 32, hidden: 4096, mlp: 14336, heads: 32, kv_heads: 8, vocabulary: 128256}"
LLAMA_70B = "{layers: 80, hidden: 8192, mlp: 28672, heads: 64, kv_heads: 8, vocabulary: 128256}"
EXPERTS = ("{layers: 24, hidden: 2048, heads: 32, kv_heads: 4, head_dim: 128, vocabulary: 151936, experts: 128,"
           " experts_per_token: 8, expert_mlp: 768}")
QUICK_RECOVERY = {"rpg_time_reset": 30, "rpg_ai_rate": 1000, "rpg_hai_rate": 5000, "rpg_min_rate": 2000}
BACKGROUND = f"{{name: rpc, background: {EXAMPLES / 'flow-sizes.txt'}, load: 5%}}"


def write(path: Path, fabric: str, members: list[str]) -> Path:
    path.write_text(f"fabric: {fabric}\nworkload: {{together: [{', '.join(members)}]}}\n")
    return path


def changes(result: Any) -> str:
    return ",".join(f"{name}={result['recommended']['settings'][name]}" for name in result["changed"] or ["kmin"])


def example(scratch: Path) -> Figures:
    """The same jobs as separate `workloads`, and as one; both pieces of advice are then judged together."""
    together = EXAMPLES / "together.yaml"
    apart = scratch / "apart.yaml"
    text = together.read_text().replace("workload:\n  together:", "workloads:")
    apart.write_text(re.sub(r"- (\{(name: \w+).*)", r"- {\2, together: [\1]}", text))
    studies = {path.stem: run("tune", path, "--db", scratch / "example.db").reply for path in (apart, together)}
    advice = [f"{name}:{changes(result)}" for name, result in studies.items()]
    judged = run("compare", together, *advice, "--engine", "packet", "--seeds", 32).reply["alternatives"]
    for name, each in zip(["today", *advice], judged):
        print(name, each["gain"], [round(job["metrics"]["iteration_time_us"]) for job in each["jobs"]])
    return [("gain of tuning together", judged[2]["gain"]["low"], ">=", 0),
            ("gain of tuning apart", judged[1]["gain"]["high"], "<=", 0)]


def two_jobs(path: Path, batch: int) -> Path:
    shape = "{layers: 24, hidden: 2048, heads: 16, vocabulary: 32000"
    return write(path, "{servers: 32, leaves: 4, spines: 4, link: 400G, uplink: 800G}", [
        f"{{name: dense, servers: {list(range(0, 32, 2))}, model: {shape}, mlp: 8192}}, parallel: {{pipeline: 2}},"
        f" sequence: 4096, global_batch: {batch}, gpu_tflops: 400}}",
        f"{{name: experts, servers: {list(range(1, 32, 2))}, model: {shape}, experts: 16, experts_per_token: 2,"
        f" expert_mlp: 1024}}, parallel: {{expert: 8}}, sequence: 4096, global_batch: {batch}, gpu_tflops: 350}}"])


def stated_error(scratch: Path) -> Figures:
    """Short iterations with NVIDIA's timers, under which a rare deep cut decides; and long ones on full uplinks."""
    covered, errors = [], []
    cases: list[tuple[int, dict[str, Any]]] = [(64, {}), (256, {**QUICK_RECOVERY, "fabric.uplink": "400G"})]
    for (batch, settings), seed in itertools.product(cases, range(1, 11)):
        scenario = two_jobs(scratch / "error.yaml", batch)
        whole = simulate(scenario, settings, "--seed", seed, "--tolerance", 0).reply
        for tolerance in (0.01, 0.05):
            sampled = simulate(scenario, settings, "--seed", seed, "--tolerance", tolerance).reply
            for job, truth in zip(sampled["jobs"], whole["jobs"]):
                error = abs(job["metrics"]["iteration_time_us"] / truth["metrics"]["iteration_time_us"] - 1)
                if job["metrics"]["time_error"] > 0:
                    covered.append(error <= job["metrics"]["time_error"])
                errors.append(error / tolerance)
    print(f"{len(covered)} of {len(errors)} jobs' times were sampled")
    return [("share within time_error", sum(covered) / max(len(covered), 1), ">=", 0.9),
            ("worst error over the tolerance", max(errors), "<=", 1.5)]


def cost(scratch: Path) -> Figures:
    """`simulate` also runs each of several jobs alone, for its slowdown, which is taken off."""
    def servers(first: int, end: int) -> list[int]:
        return [server for server in range(128) if first <= server % 8 < end]

    fabric = "{type: rail, servers: 128, gpus_per_server: 8, leaves: 32, spines: 16, link: 400G, switch_buffer: 64MiB}"
    members = [
        f"{{name: dense, servers: {servers(0, 4)}, model: {LLAMA_70B}, parallel: {{tensor: 8, pipeline: 4}},"
        " sequence: 8192, global_batch: 128, gpu_tflops: 450}",
        f"{{name: experts, servers: {servers(4, 6)}, model: {EXPERTS}, parallel: {{expert: 32}}, sequence: 4096,"
        " global_batch: 1024, gpu_tflops: 350}",
        f"{{name: small, servers: {servers(6, 8)}, model: {LLAMA_8B}, parallel: {{tensor: 2}}, sequence: 8192,"
        " global_batch: 512, gpu_tflops: 400}",
        BACKGROUND]
    alone_s = sum(simulate(write(scratch / "alone.yaml", fabric, [member]), {}).cpu_s for member in members)
    together_s = simulate(write(scratch / "cost.yaml", fabric, members), {}).cpu_s - alone_s
    print(f"alone {alone_s:.1f} s, together {together_s:.1f} s")
    return [("cost together over alone", together_s / alone_s, "<=", 2)]


def main() -> int:
    parts = [part for part in (example, stated_error, cost) if part.__name__ in sys.argv or len(sys.argv) == 1]
    with tempfile.TemporaryDirectory() as scratch:
        return judge([figure for part in parts for figure in part(Path(scratch))])


if __name__ == "__main__":
    sys.exit(main())
