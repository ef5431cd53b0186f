"""Cisco's NX-API: a JSON-RPC call for each command, and each takes effect at once."""

import re
from dataclasses import dataclass

from base import Json, Reply, Request, Switch

THRESHOLD = r"([1-9]\d*) (packets|bytes|kbytes|mbytes)"
MARKING = re.compile(
    rf"random-detect minimum-threshold {THRESHOLD} maximum-threshold {THRESHOLD}"
    r" drop-probability (100|[1-9]\d?)( weight (1[0-5]|\d))?( cap-average)?( ecn)?"
)
INVALID_PARAMS = -32602


class Refusal(Exception):
    pass


@dataclass
class Place:
    """Where a request's commands have led."""

    policy: str = ""
    class_name: str = ""


def config_text(config: Json) -> str:
    lines = ["!Command: show running-config ipqos", ""]
    for name, classes in config["policies"].items():
        lines.append(f"policy-map type queuing {name}")
        for class_name, commands in classes.items():
            lines += [f"  class type queuing {class_name}", *(f"    {command}" for command in commands)]
    for place, name in config["attached"].items():
        lines += ["", place, f"  service-policy type queuing output {name}"]
    return "\n".join(lines) + "\n"


class NxapiSwitch(Switch):
    driver = "nxapi"
    media_type = "application/json-rpc"

    def factory_config(self) -> Json:
        def marking(low: int, high: int) -> str:
            thresholds = f"minimum-threshold {low} kbytes maximum-threshold {high} kbytes"
            return f"random-detect {thresholds} drop-probability 100 weight 0 ecn"

        classes = {"c-out-8q-q1": [marking(50, 90)], "c-out-8q-q3": ["bandwidth percent 60", marking(150, 1500)]}
        return {
            "policies": {"ROCE": classes, "SPARE": {"c-out-8q-q3": [marking(10, 20)]}},
            "attached": {"system qos": "ROCE"},
        }

    def kind_of(self, request: Request) -> str:
        return "read" if all(call["params"]["cmd"].startswith("show ") for call in request.body) else "commit"

    def answer(self, request: Request) -> Reply:
        if (request.method, request.segments) != ("POST", ["ins"]):
            return Reply(404)
        place, status = Place(), 200
        answers: list[Json] = []
        for call in request.body:
            answers.append({"jsonrpc": "2.0", "id": call["id"]})
            try:
                answers[-1]["result"] = self.run(call["method"], call["params"]["cmd"], place, request.fault)
            except Refusal as refusal:
                error = {"code": INVALID_PARAMS, "message": "Invalid params", "data": {"msg": f"{refusal}\n"}}
                answers[-1]["error"], status = error, 500
                if call.get("rollback") == "stop-on-error":
                    break
        return Reply(status, answers if len(request.body) > 1 else answers[0])

    def run(self, method: str, command: str, place: Place, fault: str) -> Json:
        match method, command.split(" "):
            case "cli_ascii", ["show", "running-config", "ipqos"]:
                return {"msg": config_text(self.load())}
            case "cli", ["policy-map", "type", "queuing", name] if not name.startswith("default-"):
                place.policy, place.class_name = name, ""
            case "cli", ["class", "type", "queuing", name] if place.policy and name.startswith("c-out-"):
                place.class_name = name
            case "cli", ["random-detect", *_] if place.class_name and fault != "refuse":
                self.set_marking(command, place, fault)
            case _:
                raise Refusal("% Invalid command")
        return None

    def set_marking(self, command: str, place: Place, fault: str) -> None:
        marking = MARKING.fullmatch(command)
        if not marking or marking[2] != marking[4] or int(marking[1]) > int(marking[3]):
            raise Refusal("The thresholds must be in order, and in one unit")
        if fault == "differ":
            command = command.replace(marking[1], str(int(marking[1]) + 1000), 1)
        config = self.load()
        commands = config["policies"].setdefault(place.policy, {}).setdefault(place.class_name, [])
        old = next((n for n, each in enumerate(commands) if MARKING.fullmatch(each)), len(commands))
        commands[old:old + 1] = [command]
        if fault != "fail-later":  # which here means that the change is accepted, and lost
            self.store(config)
