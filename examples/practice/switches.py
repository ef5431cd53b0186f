#!/usr/bin/env python3
"""Starts practice switches on loopback, with hosts if you ask, and writes an inventory for them. Ctrl-C stops them."""

import argparse
import os
import secrets
import selectors
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

from base import Switch
from eapi import EapiSwitch
from hosts import make_hosts
from junos import JunosSwitch
from nvue import NvueSwitch
from nxapi import NxapiSwitch
from restconf import RestconfSwitch
from server import Site, SwitchServer

# Junos is not in the mix, since it takes only advice that fits its fill levels.
MIX: list[type[Switch]] = [NvueSwitch, RestconfSwitch, EapiSwitch, NxapiSwitch]
KINDS: dict[str, type[Switch]] = {kind.driver: kind for kind in MIX + [JunosSwitch]}


def make_certificate(certificate: Path, key: Path, name: str, has_address: bool = True) -> ssl.SSLContext:
    """Self-signed, so that it is its own CA."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    command += ["-days", "30", "-subj", f"/CN={name}"]
    if has_address:
        command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", str(certificate), "-keyout", str(key)], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def make_site(options: argparse.Namespace) -> Site:
    folder: Path = options.folder
    with tempfile.TemporaryDirectory() as scratch:
        has_address = not options.factory_certificate
        tls = make_certificate(folder / "ca.pem", Path(scratch, "key"), "practice switch", has_address)
        wrong_tls = make_certificate(Path(scratch, "wrong"), Path(scratch, "key"), "impostor")
    if options.client_certificates:
        make_certificate(folder / "client.pem", folder / "client.key", "operator")
        tls.load_verify_locations(folder / "client.pem")
        tls.verify_mode = ssl.CERT_REQUIRED
    password = os.environ.get("PRACTICE_PASSWORD") or secrets.token_hex(12)
    (folder / "netrc").touch(0o600)
    (folder / "netrc").write_text(f"machine 127.0.0.1 login admin password {password}\n")
    return Site(password, options.latency_ms / 1000, tls, wrong_tls)


def write_inventory(options: argparse.Namespace, servers: list[SwitchServer]) -> Path:
    lines = ["defaults:", "  user: admin", "  netrc: netrc", "  ca_file: ca.pem"]
    if options.client_certificates:
        lines += ["  client_cert: client.pem", "  client_key: client.key"]
    lines.append("switches:")
    for server in servers:
        switch, url = server.switch, f"https://127.0.0.1:{server.server_port}"
        lines.append(f"  - {{name: {switch.name}, driver: {switch.driver}, url: '{url}'{switch.inventory_keys}}}")
    if options.hosts:
        lines += make_hosts(options.folder, options.hosts)
    draft: Path = options.folder / "inventory.new"
    draft.write_text("\n".join(lines) + "\n")
    return draft.replace(options.folder / "inventory.yaml")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("practice"), help="for their files (default: practice)")
    parser.add_argument("--count", type=int, default=6, help="how many (default: 6)")
    parser.add_argument("--hosts", type=int, default=0, help="how many hosts with NICs to make too (default: 0)")
    parser.add_argument("--driver", choices=list(KINDS), help="their kind (default: each but junos in turn)")
    parser.add_argument("--latency-ms", type=float, default=0, help="added to every request")
    parser.add_argument("--client-certificates", action="store_true", help="demand one, and write it to the folder")
    parser.add_argument("--factory-certificate", action="store_true", help="one without their address; pin its key")
    options = parser.parse_args()
    if not 1 <= options.count <= 512:
        parser.error("--count: expected 1 to 512")
    if not 0 <= options.hosts <= 99:
        parser.error("--hosts: expected 0 to 99")
    return options


def serve(options: argparse.Namespace) -> None:
    options.folder.mkdir(parents=True, exist_ok=True)
    site = make_site(options)
    kinds = [KINDS[options.driver]] if options.driver else MIX
    switches = [kinds[n % len(kinds)](f"leaf{n + 1:02}", options.folder) for n in range(options.count)]
    servers = [SwitchServer(switch, site) for switch in switches]
    with selectors.DefaultSelector() as selector:
        for server in servers:
            selector.register(server, selectors.EVENT_READ, server)
        print(f"{len(servers)} practice switches are up. Try:", flush=True)
        print(f"  rocetune push --inventory {write_inventory(options, servers)}", flush=True)
        while True:
            for ready, _ in selector.select():
                ready.data.handle_request()


if __name__ == "__main__":
    try:
        serve(parse_options())
    except KeyboardInterrupt:
        pass
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot run the practice switches: {error}")
