"""Drives the practice switch of ./inventory.yaml with Arista's client, over verified TLS."""

import os
import re
import ssl
from pathlib import Path

import pyeapi

MARKING = "random-detect ecn minimum-threshold 222 kbytes maximum-threshold 900 kbytes"

port = re.search(r"127\.0\.0\.1:(\d+)", Path("inventory.yaml").read_text())[1]
node = pyeapi.connect(
    host="127.0.0.1",
    port=port,
    username="admin",
    password=os.environ["PRACTICE_PASSWORD"],
    context=ssl.create_default_context(cafile="ca.pem"),
    return_node=True,
)
assert node.model == "practice"
assert node.enable("show running-config")[0]["encoding"] == "text"  # the client falls back on error 1003

node.configure_session()
try:
    node.config("random-detect nonsense")
    raise AssertionError("an invalid command was accepted")
except pyeapi.eapilib.CommandError as error:
    assert error.error_code == 1002
node.config(["qos profile ROCE", "tx-queue 3", MARKING])
assert f"+      {MARKING}" in node.diff()
assert MARKING not in node.running_config
node.commit()
assert MARKING in node.section("^qos profile ROCE$")
