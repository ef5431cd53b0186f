"""What all kinds of practice switch share: their state on disk, and the shape of a request."""

import json
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any


@dataclass
class Request:
    method: str
    segments: list[str]  # of the path, decoded
    query: dict[str, str]
    media_type: str
    body: Json  # or the text, if it is XML
    fault: str = ""  # one that the protocol has to act out


@dataclass
class Reply:
    status: int
    body: Json = None
    media_type: str = ""  # if it is given, the body is text of that type


class Switch:
    """The running configuration is the file NAME.json, so it can be looked at, and edited as a colleague might."""

    driver = ""
    media_type = "application/json"
    inventory_keys = ""  # any more that its driver needs, each after a comma
    slow_s = 4.0

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.path = folder / f"{name}.json"
        self.lock = threading.RLock()
        self.store(self.factory_config())

    def load(self) -> Json:
        return json.loads(self.path.read_text())

    def store(self, config: Json) -> None:
        draft = self.path.with_suffix(".new")
        draft.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
        draft.replace(self.path)

    def later(self, delay_s: float, action: Any) -> threading.Timer:
        def locked() -> None:
            with self.lock:
                action()

        timer = threading.Timer(delay_s, locked)
        timer.daemon = True
        timer.start()
        return timer

    def factory_config(self) -> Json:
        raise NotImplementedError

    def kind_of(self, request: Request) -> str:
        """'read', 'write', or 'commit' for the write that changes the running configuration."""
        raise NotImplementedError

    def answer(self, request: Request) -> Reply:
        raise NotImplementedError
