#!/usr/bin/env python3
"""Iteration times against those of published training runs. docs/validation.md has the sources, and what is assumed."""

import json
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import EXAMPLES, simulate

Keys = dict[str, Any]
PEAK_TFLOPS = {"A100": 312, "H100": 989, "H200": 989}
SUSTAINED_SHARE, FP8_GAIN = 0.55, 1.3
LLAMA = {"kv_heads": 8, "vocabulary": 128256}


def gpt(layers: int, hidden: int, heads: int, vocabulary: int) -> Keys:
    """A gated MLP of this width has the parameters of GPT's."""
    return {"layers": layers, "hidden": hidden, "heads": heads, "mlp": 8 * hidden // 3, "vocabulary": vocabulary}


def token_flops(model: Keys, sequence: int) -> float:
    """Forward and backward, as the sources count them."""
    hidden = int(model["hidden"])
    layer = hidden * (2 * hidden * (1 + model.get("kv_heads", model["heads"]) / model["heads"]) + 3 * model["mlp"])
    return float(6 * (model["layers"] * (layer + 2 * sequence * hidden) + hidden * model["vocabulary"]))


def scenario(gpu: str, gpus: int, gbps: int, job: Keys) -> Keys:
    """Rails of 32 servers under as many spines, with PFC alone."""
    groups = -(-gpus // 256)
    fabric = {"type": "rail", "servers": gpus // 8, "gpus_per_server": 8, "gpu": gpu, "link": f"{gbps}G"}
    fabric |= {"leaves": 8 * groups, "spines": 32 if groups > 1 else 0, "switch_buffer": "256MiB"}
    job = {"gpu_tflops": SUSTAINED_SHARE * PEAK_TFLOPS[gpu]} | job
    return {"fabric": fabric, "workload": job, "settings": {"preset": "pfc-only"}}


def at_rate(gpus: int, job: Keys, tflops: float) -> tuple[Keys, float]:
    tokens = job["global_batch"] * job["sequence"]
    return scenario("H100", gpus, 400, job), tokens * token_flops(job["model"], job["sequence"]) / gpus / tflops / 1e12


def runs() -> dict[str, tuple[Keys | Path, float]]:
    """Each one's scenario, and the seconds of its iteration."""
    large: Keys = {"model": LLAMA | {"layers": 126, "hidden": 16384, "mlp": 53248, "heads": 128}, "sharding": "full"}
    large |= {"parallel": {"tensor": 8, "pipeline": 16, "interleave": 8, "outermost": "data"}}
    large |= {"sequence": 8192, "global_batch": 2048}
    medium: Keys = {"model": LLAMA | {"layers": 80, "hidden": 8192, "mlp": 28672, "heads": 64}, "gradients": "bf16"}
    medium |= {"parallel": {"tensor": 2, "pipeline": 4, "interleave": 20}, "sequence": 8192, "global_batch": 1024}
    medium |= {"gpu_tflops": FP8_GAIN * SUSTAINED_SHARE * PEAK_TFLOPS["H200"]}
    small_model = LLAMA | {"layers": 32, "hidden": 4096, "mlp": 14336, "heads": 32}
    small: Keys = {"model": small_model, "sharding": "full", "sequence": 8192, "micro_batch": 2, "global_batch": 256}
    small |= {"gpu_tflops": 6667 * token_flops(small_model, 8192) / 1e12}  # its own run on one server
    experts = {"layers": 32, "hidden": 4096, "heads": 32, "kv_heads": 8, "vocabulary": 32000}
    mixtral: Keys = {"model": experts | {"experts": 8, "experts_per_token": 2, "expert_mlp": 14336}}
    mixtral |= {"gradients": "bf16", "parallel": {"expert": 8}}
    mixtral |= {"sequence": 4096, "micro_batch": 2, "global_batch": 1024}
    overlapped: Keys = {"overlap": ["gradients", "weights", "tensor"]}
    megascale: Keys = overlapped | {"model": gpt(96, 12288, 128, 64000), "sequence": 2048, "global_batch": 6144}
    megascale |= {"parallel": {"tensor": 8, "pipeline": 8, "interleave": 6}}
    gpt32: Keys = overlapped | {"model": gpt(48, 7168, 56, 131072), "parallel": {"tensor": 8}}
    gpt177: Keys = overlapped | {"model": gpt(96, 12288, 96, 131072)}
    gpt177 |= {"parallel": {"tensor": 8, "pipeline": 6, "interleave": 4}}
    return {
        "Llama 3 405B, 8,192": at_rate(8192, large, 430),
        "Llama 3 405B, 16,384": at_rate(16384, large, 400),
        "Llama 3.1 70B": (scenario("H200", 256, 400, medium), 20.02),
        "Mixtral 8x7B": (scenario("H200", 256, 400, mixtral), 2.74),
        "GPT 175B, 3,072": (scenario("A100", 3072, 200, megascale), 23.66),
        "GPT 175B, 12,288": (scenario("A100", 12288, 200, megascale), 6.34),
        "GPT 32B": at_rate(384, gpt32 | {"sequence": 4096, "global_batch": 192}, 459.6),
        "GPT 177B": at_rate(2304, gpt177 | {"sequence": 4096, "global_batch": 1152}, 432.8),
        "Llama 3.1 8B": (scenario("H100", 128, 400, small), 2 * 8192 / 6514),
        "DeepSeek-V3": (EXAMPLES / "deepseek-v3.yaml", 19.926),
    }


def error_of(name: str, given: Keys | Path, published_s: float) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump({} if isinstance(given, Path) else given, file)
        file.flush()
        path = given if isinstance(given, Path) else Path(file.name)
        run = simulate(path, {}, "--seeds", 1, "--jobs", 1, "--tolerance", "5%")
    seconds, compute_s = run.reply["iteration_time_us"] / 1e6, run.reply["compute_time_us"] / 1e6
    print(
        f"{name:22} published {published_s:6.2f} s  simulated {seconds:6.2f} s  {seconds / published_s - 1:+.0%}  "
        f"of which compute and bubble {compute_s / seconds:.0%}  cpu {run.cpu_s:.0f} s, {run.peak_rss_mib:.0f} MiB",
        flush=True,
    )
    return abs(float(seconds) / published_s - 1)


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        errors = list(pool.map(lambda each: error_of(each[0], *each[1]), runs().items()))
    print(f"median error {statistics.median(errors):.0%}, worst {max(errors):.0%}")
