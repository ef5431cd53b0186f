"""Arista's eAPI: commands in JSON-RPC, with configuration sessions and the commit timer."""

import difflib
import re
import threading
from dataclasses import dataclass

from base import Json, Reply, Request, Switch

UNIT_BYTES = {"bytes": 1, "kbytes": 1000, "mbytes": 1000000, "segments": 208}
THRESHOLD = rf"([1-9]\d*) ({'|'.join(UNIT_BYTES)})"
MARKING = re.compile(
    rf"random-detect ecn minimum-threshold {THRESHOLD} maximum-threshold {THRESHOLD}"
    r"( max-mark-probability (100|[1-9]\d?))?( weight (1[0-5]|\d))?"
)
MOST_PENDING_SESSIONS = 5
GENERAL, INVALID, TEXT_ONLY = 1000, 1002, 1003


class CommandError(Exception):
    def __init__(self, code: int, words: str) -> None:
        super().__init__(words)
        self.code = code


@dataclass
class Session:
    config: Json
    state: str = "pending"
    replaced: Json = None  # what its timer would put back
    timer: threading.Timer | None = None


@dataclass
class Mode:
    """Where a request's commands have led. Every request starts afresh."""

    fault: str
    is_enabled: bool = False
    session: Session | None = None
    profile: str = ""
    queue: str = ""


def profiles_text(config: Json) -> str:
    text = ""
    for name, queues in config["profiles"].items():
        text += f"qos profile {name}\n"
        text += "   !\n".join(f"   {queue}\n      {marking}\n" for queue, marking in queues.items()) + "!\n"
    return text


def config_text(config: Json) -> str:
    bound = config["interfaces"].items()
    ports = "".join(f"interface {name}\n   service-profile {profile}\n!\n" for name, profile in bound)
    return f"! Command: show running-config\n{profiles_text(config)}{ports}end\n"


def command_texts(request: Request) -> list[str]:
    return [each["cmd"] if isinstance(each, dict) else each for each in request.body["params"]["cmds"]]


class EapiSwitch(Switch):
    driver = "eapi"
    media_type = "application/json-rpc"

    def factory_config(self) -> Json:
        self.sessions: dict[str, Session] = {}
        marking = "random-detect ecn minimum-threshold {} kbytes maximum-threshold {} kbytes max-mark-probability 100"
        return {
            "profiles": {
                "ROCE": {"tx-queue 1": marking.format(50, 90), "tx-queue 3": marking.format(150, 1500) + " weight 0"},
                "SPARE": {"tx-queue 3": marking.format(10, 20)},
            },
            "interfaces": {"Ethernet1": "ROCE", "Ethernet2": "ROCE"},
        }

    def kind_of(self, request: Request) -> str:
        commands = command_texts(request)
        if any("commit timer" in command for command in commands):
            return "commit"
        return "read" if all(command.split()[0] in ("enable", "show") for command in commands) else "write"

    def answer(self, request: Request) -> Reply:
        if (request.method, request.segments, request.body["method"]) != ("POST", ["command-api"], "runCmds"):
            return Reply(404)
        envelope = {"jsonrpc": "2.0", "id": request.body["id"]}
        wants_text = request.body["params"].get("format") == "text"
        mode = Mode(request.fault)
        results: list[Json] = []
        for command in command_texts(request):
            try:
                result = self.run(command, mode)
                if isinstance(result, str) and not wants_text:
                    raise CommandError(TEXT_ONLY, "This is an unconverted command")
            except CommandError as error:
                words = f"CLI command {len(results) + 1} '{command}' failed"
                data = [*results, {"errors": [str(error)]}]
                return Reply(200, envelope | {"error": {"code": error.code, "message": words, "data": data}})
            results.append({"output": result if isinstance(result, str) else ""} if wants_text else result or {})
        return Reply(200, envelope | {"result": results})

    def run(self, command: str, mode: Mode) -> Json:
        mode.is_enabled |= command == "enable"
        if not mode.is_enabled or "\n" in command:
            raise CommandError(INVALID, "Invalid input")
        match command.split():
            case ["enable"] | ["write", "memory"]:
                pass
            case ["show", *topic]:
                return self.show(topic, mode)
            case ["configure", "session", name, *action]:
                mode.session = self.enter(name)
                self.act(mode.session, action, mode.fault)
            case ["commit" | "abort", *_] if mode.session:
                self.act(mode.session, command.split(), mode.fault)
            case _:
                self.configure(command, mode)
        return None

    def show(self, topic: list[str], mode: Mode) -> Json:
        match topic:
            case ["version"]:
                return {"modelName": "practice", "version": "4.0.0"}
            case ["running-config"] | ["running-config", "all"]:
                return config_text(self.load())
            case ["running-config", "section", "qos", "profile"]:
                return profiles_text(self.load())
            case ["configuration", "sessions"]:
                return {"sessions": {name: {"state": each.state} for name, each in self.sessions.items()}}
            case ["session-config", "diffs"] if mode.session:
                sides = [config_text(config).splitlines(True) for config in (self.load(), mode.session.config)]
                return "".join(difflib.unified_diff(sides[0], sides[1]))
        raise CommandError(INVALID, "Invalid input")

    def enter(self, name: str) -> Session:
        if name not in self.sessions:
            if sum(each.state == "pending" for each in self.sessions.values()) >= MOST_PENDING_SESSIONS:
                raise CommandError(GENERAL, "Maximum number of pending sessions has been reached")
            self.sessions[name] = Session(self.load())
        if not self.sessions[name].state.startswith("pending"):
            raise CommandError(GENERAL, "The session is already completed")
        return self.sessions[name]

    def configure(self, command: str, mode: Mode) -> None:
        marking = MARKING.fullmatch(command)
        if mode.session is None or mode.session.state != "pending":
            raise CommandError(INVALID, "Invalid input")
        if re.fullmatch(r"qos profile \S+", command):
            mode.profile, mode.queue = command.split()[2], ""
        elif mode.profile and re.fullmatch(r"(uc-)?tx-queue [0-7]", command):
            mode.queue = command
        elif mode.queue and marking:
            if int(marking[1]) * UNIT_BYTES[marking[2]] > int(marking[3]) * UNIT_BYTES[marking[4]]:
                raise CommandError(GENERAL, "Minimum threshold must not be above maximum threshold")
            mode.session.config["profiles"].setdefault(mode.profile, {})[mode.queue] = command
        else:
            raise CommandError(INVALID, "Invalid input")

    def act(self, session: Session, action: list[str], fault: str) -> None:
        match action:
            case []:
                pass
            case ["abort"]:
                self.end(session, "aborted")
            case ["commit"] if session.timer:
                self.end(session, "completed")
            case ["commit"]:
                self.commit(session, fault)
                session.state = "completed"
            case ["commit", "timer", clock] if re.fullmatch(r"\d\d:\d\d:\d\d", clock) and not session.timer:
                self.commit(session, fault)
                session.state = "pendingCommitTimer"
                seconds = sum(int(part) * unit for part, unit in zip(clock.split(":"), (3600, 60, 1)))
                session.timer = self.later(seconds, lambda: self.end(session, "aborted"))
                if fault == "fail-later":
                    self.end(session, "aborted")
            case _:
                raise CommandError(INVALID, "Invalid input")

    def commit(self, session: Session, fault: str) -> None:
        if fault == "refuse" or any(each.timer for each in self.sessions.values()):
            raise CommandError(GENERAL, "The session cannot be committed now")
        session.replaced = self.load()
        if fault == "differ":
            queues = session.config["profiles"]["ROCE"]
            queues["tx-queue 3"] = re.sub(r"minimum-threshold \d+", "minimum-threshold 7", queues["tx-queue 3"])
        self.store(session.config)

    def end(self, session: Session, state: str) -> None:
        if session.timer:
            session.timer.cancel()
            session.timer = None
            if state == "aborted":
                self.store(session.replaced)
        session.state = state
