"""Dell Enterprise SONiC's RESTCONF, for OpenConfig's WRED profiles. One PATCH is one transaction."""

from base import Json, Reply, Request, Switch

PROFILE_LIST = "openconfig-qos:wred-profile"
RANGES = {
    "green-min-threshold": (1000, 12480000),
    "green-max-threshold": (1000, 12480000),
    "green-drop-probability": (0, 100),
}


def problem(status: int, tag: str, words: str) -> Reply:
    error = {"error-type": "application", "error-tag": tag, "error-message": words}
    return Reply(status, {"ietf-restconf:errors": {"error": [error]}})


def is_valid(leaf: str, value: Json) -> bool:
    if leaf in RANGES:  # 64-bit numbers are strings in YANG's JSON
        return isinstance(value, str) and value.isdecimal() and RANGES[leaf][0] <= int(value) <= RANGES[leaf][1]
    return isinstance(value, {"name": str, "ecn": str, "wred-green-enable": bool}.get(leaf, ()))


def factory_profile(name: str, ecn: str, low: int, high: int) -> Json:
    thresholds = dict(zip(RANGES, (str(low), str(high), "100")))
    return {"name": name, "ecn": ecn, "wred-green-enable": True, **thresholds}


class RestconfSwitch(Switch):
    driver = "sonic-restconf"
    media_type = "application/yang-data+json"

    def factory_config(self) -> Json:
        return {
            "profiles": {
                "LOSSY": factory_profile("LOSSY", "ECN_NONE", 50000, 90000),
                "ROCE_ECN": factory_profile("ROCE_ECN", "ECN_ALL", 150000, 1500000),
            },
            "queues": {"Eth1/1:0": "LOSSY", "Eth1/1:3": "ROCE_ECN", "Eth1/2:3": "ROCE_ECN"},
        }

    def kind_of(self, request: Request) -> str:
        return "read" if request.method == "GET" else "commit"

    def answer(self, request: Request) -> Reply:
        if request.segments[:3] != ["restconf", "data", "openconfig-qos:qos"]:
            return problem(404, "invalid-value", "Resource not found")
        config = self.load()
        match request.method, request.segments[3:]:
            case "GET", ["queues", "queue"]:
                bound = config["queues"].items()
                queues = [{"name": name, "wred": {"config": {"wred-profile": profile}}} for name, profile in bound]
                return Reply(200, {"openconfig-qos:queue": queues})
            case "GET", ["wred-profiles", "wred-profile"]:
                profiles = [{"name": name, "config": leaves} for name, leaves in config["profiles"].items()]
                return Reply(200, {PROFILE_LIST: profiles})
            case "PATCH", ["wred-profiles", "wred-profile"]:
                return self.patch(request, config)
        return problem(405, "operation-not-supported", "Not supported")

    def patch(self, request: Request, config: Json) -> Reply:
        if request.fault == "busy":
            return problem(409, "in-use", "Another transaction is under way")
        if request.fault == "refuse":
            return problem(400, "invalid-value", "The value is not accepted")
        for item in request.body[PROFILE_LIST]:
            if item["config"].get("name") != item["name"] or not all(is_valid(*x) for x in item["config"].items()):
                return problem(400, "invalid-value", "A leaf or its value is not valid")
            leaves = config["profiles"].setdefault(item["name"], {})
            leaves.update(item["config"])
            if request.fault == "differ":
                leaves["green-min-threshold"] = str(int(leaves["green-min-threshold"]) + 1000)
            if int(leaves.get("green-min-threshold", 0)) > int(leaves.get("green-max-threshold", 0)):
                return problem(500, "invalid-value", "The minimum is above the maximum")
        if request.fault != "fail-later":  # which here means that the change is accepted, and lost
            self.store(config)
        return Reply(204)
