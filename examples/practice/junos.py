"""Junos's REST service: XML RPCs on a candidate configuration, with a lock and the confirmed commit."""

import json
import threading
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from base import Json, Reply, Request, Switch

BOUNDARY = "practiceboundary"
LOADED = "<load-configuration-results>\n<load-success/>\n</load-configuration-results>"
COMMITTED = "<commit-results><routing-engine><name>re0</name><commit-success/></routing-engine></commit-results>"


class RpcError(Exception):
    pass


@dataclass
class Session:
    """It lasts for one request."""

    candidate: Json
    fault: str


def parse_rpcs(request: Request) -> list[Element]:
    try:
        return list(ElementTree.fromstring(f"<rpcs>{request.body}</rpcs>"))
    except ElementTree.ParseError as error:
        raise ValueError(error) from error


def ramp(name: str, low: int, high: int) -> Json:
    return {"name": name, "interpolate": {"fill-level": [str(low), str(high)], "drop-probability": ["0", "100"]}}


def scheduler(name: str, profile: str) -> Json:
    return {"name": name, "drop-profile-map": [{"loss-priority": "any", "protocol": "any", "drop-profile": profile}]}


def scheduler_map(name: str, schedulers: dict[str, str]) -> Json:
    return {"name": name, "forwarding-class": [{"name": key, "scheduler": value} for key, value in schedulers.items()]}


def as_part(result: Json) -> str:
    kind, text = ("xml", result) if isinstance(result, str) else ("json", json.dumps(result, indent=4))
    return f"--{BOUNDARY}\r\nContent-Type: application/{kind}; charset=utf-8\r\n\r\n{text}\r\n"


class JunosSwitch(Switch):
    """Beside `class-of-service`, its file may have a `group` of drop profiles, and `locked-by` with a user's name."""

    driver = "junos"
    media_type = "application/xml"
    inventory_keys = ", queue_buffer: 5MB"

    def factory_config(self) -> Json:
        self.history: list[dict[str, str]] = [{"user": "root"}]  # newest first
        self.timer: threading.Timer | None = None
        marks = {"explicit-congestion-notification": [None]}
        service = {
            "drop-profiles": [ramp("LOSSY", 50, 90), ramp("ROCE", 3, 30), ramp("SPARE", 10, 20)],
            "forwarding-classes": {"class": [{"name": "RDMA", "queue-num": "3", "no-loss": [None]}]},
            "interfaces": {"interface": [{"name": "et-*", "scheduler-map": "fabric"}]},
            "scheduler-maps": [
                scheduler_map("fabric", {"best-effort": "rest", "RDMA": "rdma"}),
                scheduler_map("unused", {"RDMA": "spare"}),
            ],
            "schedulers": [scheduler("rdma", "ROCE") | marks, scheduler("rest", "LOSSY"), scheduler("spare", "SPARE")],
        }
        return {"class-of-service": service}

    def kind_of(self, request: Request) -> str:
        names = [rpc.tag for rpc in parse_rpcs(request)]
        if "load-configuration" in names:
            return "commit"
        return "read" if all(name.startswith("get-") for name in names) else "write"

    def answer(self, request: Request) -> Reply:
        if (request.method, request.segments) != ("POST", ["rpc"]):
            return Reply(404)
        session, parts = Session(self.load(), request.fault), []
        for rpc in parse_rpcs(request):
            try:
                parts.append(as_part(self.run(rpc, session)))
            except RpcError as error:
                words = f"<message>\n{escape(str(error))}\n</message>"
                parts.append(as_part(f'<xnm:error xmlns:xnm="urn:practice">\n{words}\n</xnm:error>'))
                if request.query.get("stop-on-error") == "1":
                    break
        return Reply(200, "".join(parts) + f"--{BOUNDARY}--\r\n", f"multipart/mixed; boundary={BOUNDARY}")

    def run(self, rpc: Element, session: Session) -> Json:
        match rpc.tag, rpc.get("format", "xml"):
            case "get-configuration", "json":
                config = self.load()
                if rpc.get("inherit") == "inherit":
                    config["class-of-service"]["drop-profiles"] += config.get("group", [])
                return {"configuration": {"class-of-service": config["class-of-service"]}}
            case "get-commit-information", "json":
                commits = [{key: [{"data": text}] for key, text in each.items()} for each in self.history]
                if self.timer:
                    commits[0]["commit-confirmed"] = [{"data": "rollback pending"}]
                return {"commit-information": [{"commit-history": commits}]}
            case "lock-configuration", "xml" if "locked-by" in session.candidate:
                raise RpcError(f"configuration database locked by:\n  {session.candidate['locked-by']}")
            case "lock-configuration" | "unlock-configuration", "xml":
                return ""
            case "load-configuration", "xml":
                for given in rpc.findall("configuration/class-of-service/drop-profiles"):
                    self.load_profile(given, rpc.get("action") == "replace", session)
                return LOADED
            case "commit-configuration", "xml":
                self.commit(rpc, session)
                return COMMITTED
        raise RpcError("syntax error")

    def load_profile(self, given: Element, may_replace: bool, session: Session) -> None:
        profiles, name = session.candidate["class-of-service"]["drop-profiles"], given.findtext("name")
        if all(each["name"] != name for each in profiles):
            profiles.append({"name": name, "interpolate": {}})
        points = next(each["interpolate"] for each in profiles if each["name"] == name)
        if may_replace and given.find("interpolate[@replace='replace']") is not None:
            points.clear()
        for point in given.findall("interpolate/*"):
            if point.tag not in ("fill-level", "drop-probability") or not 0 <= int(point.text or "") <= 100:
                raise RpcError("Value is not within range (0..100)")
            if point.text not in points.setdefault(point.tag, []):
                points[point.tag].append(point.text)
        if session.fault == "differ":
            points["fill-level"][0] = str(int(points["fill-level"][0]) + 1)

    def commit(self, rpc: Element, session: Session) -> None:
        for profile in session.candidate["class-of-service"]["drop-profiles"]:
            if session.fault == "refuse" or any(len(values) != 2 for values in profile["interpolate"].values()):
                raise RpcError("configuration check-out failed")
        replaced = self.load()
        self.activate(session.candidate, {"user": "admin", "log": rpc.findtext("log", "")})
        if rpc.find("confirmed") is not None:
            minutes = int(rpc.findtext("confirm-timeout", "10"))
            self.timer = self.later(60 * minutes, lambda: self.activate(replaced, {"user": "root"}))
            if session.fault == "fail-later":
                self.activate(replaced, {"user": "root"})

    def activate(self, config: Json, record: dict[str, str]) -> None:
        """Any commit ends the timer of the one before."""
        if self.timer:
            self.timer.cancel()
        self.timer = None
        self.history.insert(0, record)
        self.store(config)
