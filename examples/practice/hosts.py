"""Practice hosts: a folder each, with MLNX_OFED's files for a ConnectX NIC. hosts.sh runs scripts on them."""

import json
import shlex
from pathlib import Path

NICS = ["eth0", "eth1"]
FIRMWARE_DEFAULTS = {
    "roce_rp/rpg_time_reset": 300,
    "roce_rp/rpg_byte_reset": 32767,
    "roce_rp/rpg_threshold": 1,
    "roce_rp/rpg_ai_rate": 5,
    "roce_rp/rpg_hai_rate": 50,
    "roce_rp/rpg_max_rate": 0,
    "roce_rp/rpg_gd": 11,
    "roce_rp/rpg_min_dec_fac": 50,
    "roce_rp/rpg_min_rate": 1,
    "roce_rp/rate_to_set_on_first_cnp": 0,
    "roce_rp/rate_reduce_monitor_period": 4,
    "roce_rp/dce_tcp_g": 1019,
    "roce_rp/dce_tcp_rtt": 1,
    "roce_rp/initial_alpha_value": 1023,
    "roce_rp/clamp_tgt_rate": 0,
    "roce_rp/clamp_tgt_rate_after_time_inc": 1,
    "roce_np/min_time_between_cnps": 4,
}


def write_program(path: Path, output: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho '{output}'\n")
    path.chmod(0o755)


def make_host(folder: Path) -> None:
    write_program(folder / "bin" / "uname", f"{folder.name}.practice")
    write_program(folder / "bin" / "mlxconfig", "ROCE_CC_LEGACY_DCQCN True(1)")
    for nic in NICS:
        for name, value in FIRMWARE_DEFAULTS.items():
            path = folder / "sys" / "class" / "net" / nic / "ecn" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{value}\n")


def make_hosts(folder: Path, count: int) -> list[str]:
    """Returns their lines of the inventory."""
    for number in range(1, count + 1):
        make_host(folder / "hosts" / f"gpu{number:02}")
    command = shlex.join(["sh", str(Path(__file__).resolve().with_name("hosts.sh")), str(folder.resolve())])
    return [
        "hosts:",
        f"  command: {json.dumps(command, ensure_ascii=False)}",
        f"  names: gpu[01-{count:02}]",
        f"  nics: [{', '.join(NICS)}]",
    ]


def nic_settings(folder: Path) -> list[dict[str, str]]:
    """What each NIC of each host holds."""
    nics = sorted(folder.glob("hosts/*/sys/class/net/*/ecn"))
    return [{Path(name).name: (nic / name).read_text().strip() for name in FIRMWARE_DEFAULTS} for nic in nics]
