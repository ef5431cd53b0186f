"""Cumulus Linux's NVUE: changes are staged in a revision, which is applied in the background."""

import time
from dataclasses import dataclass, field

from base import Json, Reply, Request, Switch

DEFAULTS = {"min-threshold": 150000, "max-threshold": 1500000, "probability": 100}
APPLY_S = 0.03
QUESTIONS = ("ays", "ignore_fail")


@dataclass
class Revision:
    state: str = "pending"
    issue: str = ""
    patches: list[tuple[str, str, Json]] = field(default_factory=list)  # profile, class, leaves


def problem(status: int, detail: str) -> Reply:
    return Reply(status, {"status": status, "detail": detail, "validation": {"selected_errors": [{"error": detail}]}})


def is_valid(leaf: str, value: Json) -> bool:
    if leaf in ("ecn", "red"):
        return value in (None, "enable", "disable")
    highest = 100 if leaf == "probability" else 2**32 - 1
    return leaf in DEFAULTS and (value is None or (type(value) is int and 0 <= value <= highest))


class NvueSwitch(Switch):
    driver = "nvue"

    def factory_config(self) -> Json:
        self.revisions: dict[str, Revision] = {}
        self.busy_until = 0.0
        return {
            "interface": {"eth0": {}, "swp1": {}, "swp2": {}},
            "qos": {"roce": {"state": "enabled", "mode": "lossless"}, "congestion-control": {}},
        }

    def kind_of(self, request: Request) -> str:
        if request.method == "GET":
            return "read"
        return "commit" if isinstance(request.body, dict) and request.body.get("state") == "apply" else "write"

    def answer(self, request: Request) -> Reply:
        match request.method, request.segments:
            case "GET", ["nvue_v1", "interface"]:
                return Reply(200, self.load()["interface"])
            case "GET", ["nvue_v1", "qos", "roce"]:
                return Reply(200, self.load()["qos"]["roce"])
            case "GET", ["nvue_v1", "qos", "congestion-control", profile, "traffic-class", number]:
                leaves = self.load()["qos"]["congestion-control"].get(profile, {}).get(number, {})
                return Reply(200, leaves if request.query.get("filled") == "false" else DEFAULTS | leaves)
            case "PATCH", ["nvue_v1", "qos", "congestion-control", profile, "traffic-class", number]:
                return self.stage(request, profile, number)
            case "POST", ["nvue_v1", "revision"]:
                name = f"changeset/practice/{len(self.revisions) + 1}"  # older releases have slashes
                self.revisions[name] = Revision()
                return Reply(200, {name: self.describe(name)})
            case "GET", ["nvue_v1", "revision", name] if name in self.revisions:
                return Reply(200, self.describe(name))
            case "PATCH", ["nvue_v1", "revision", name] if name in self.revisions:
                return self.order(request, name)
        return problem(404, "The requested item does not exist.")

    def describe(self, name: str) -> Json:
        revision = self.revisions[name]
        issues = {"0": {"severity": "error", "message": revision.issue}} if revision.issue else {}
        return {"state": revision.state, "transition": {"issue": issues, "progress": ""}}

    def stage(self, request: Request, profile: str, number: str) -> Reply:
        revision = self.revisions.get(request.query.get("rev", ""))
        if revision is None or revision.state != "pending":
            return problem(400, "A change needs a pending revision.")
        if not isinstance(request.body, dict) or not all(is_valid(*item) for item in request.body.items()):
            return problem(400, "A leaf or its value is not valid.")
        revision.patches.append((profile, number, request.body))
        return Reply(200, request.body)

    def order(self, request: Request, name: str) -> Reply:
        revision, state = self.revisions[name], request.body.get("state")
        if revision.state in QUESTIONS and state == f"{revision.state}_no":
            revision.state = "ays_fail" if revision.state == "ays" else "apply_fail"
        elif state == "apply" and revision.state == "pending" and request.fault != "refuse":
            is_answered = request.body.get("auto-prompt", {}).get(request.fault) == f"{request.fault}_yes"
            fault = "" if is_answered else request.fault
            revision.state = "apply"
            self.busy_until = max(self.busy_until, time.monotonic()) + (self.slow_s if fault == "slow" else APPLY_S)
            self.later(self.busy_until - time.monotonic(), lambda: self.apply(revision, fault))
        else:
            return problem(400, "The revision cannot be put in that state.")
        return Reply(200, self.describe(name))

    def apply(self, revision: Revision, fault: str) -> None:
        """Any fault that is not known here names the state to end in."""
        config = self.load()
        for profile, number, patch in revision.patches:
            classes = config["qos"]["congestion-control"].setdefault(profile, {})
            leaves = {leaf: value for leaf, value in (classes.get(number, {}) | patch).items() if value is not None}
            if fault == "differ":
                leaves["min-threshold"] = (DEFAULTS | leaves)["min-threshold"] + 1000
            if (DEFAULTS | leaves)["min-threshold"] > (DEFAULTS | leaves)["max-threshold"]:
                fault = "invalid"
            classes[number] = leaves
            if not leaves:
                del classes[number]
            if not classes:
                del config["qos"]["congestion-control"][profile]
        if fault in ("", "slow", "differ", "applied", "auto_save"):
            self.store(config)
            revision.state = fault if fault in ("applied", "auto_save") else "applied_and_saved"
        else:
            revision.state = "apply_fail" if fault == "fail-later" else fault
            revision.issue = "The configuration was not accepted."
