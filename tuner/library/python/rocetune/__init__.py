"""rocetune's simulator of RoCE training clusters, for use inside another optimiser.

    with rocetune.Simulator("scenario.yaml") as simulator:
        simulator.set("kmin", "100KB")
        print(simulator.simulate(seed_count=4).metrics["iteration_time_us"])
"""

import ctypes
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal

from . import _native
from ._native import library as _library

__all__ = ["BadInput", "Error", "Limits", "Result", "Setting", "Simulator"]
__version__: str = _library.rocetune_version().decode()


class Error(Exception):
    """A call failed."""


class BadInput(Error, ValueError):
    """A file, name or value is wrong, and nothing has changed."""


@dataclass(frozen=True)
class Setting:
    """Numbers are in `unit`. The value of a choice is an index into `choices`."""

    name: str
    unit: str
    help: str
    value: float
    today: float
    device_low: float
    device_high: float
    step: float
    low: float  # what `rocetune tune` searches, or the device's range if it does not
    high: float
    is_varied: bool
    is_logarithmic: bool
    choices: tuple[str, ...]
    offered_choices: tuple[str, ...]  # those that the scenario's cluster has


@dataclass(frozen=True)
class Result:
    """Means over the seeds. A metric is NaN if the workload has no such thing, or the fabric stalled."""

    metrics: dict[str, float]
    workloads: dict[str, dict[str, float]]
    stall: str | None  # why the fabric stalled, if it did


@dataclass(frozen=True)
class Limits:
    """Whether the scenario's limits hold, and which is the tightest. An excess over 0 breaks it."""

    hold: bool
    excess: float
    metric: str | None
    workload: str | None
    value: float
    limit: float


def _encoded(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise BadInput(f"{text!r} has a null character")
    return encoded


def _listed(item_at: Callable[[int], bytes | None]) -> tuple[str, ...]:
    return tuple(os.fsdecode(item or b"") for item in itertools.takewhile(bool, map(item_at, itertools.count())))


def _call(function: Callable[..., int], *arguments: object) -> str:
    """Raises what the status means, or returns the message."""
    why = _native.Message()
    status = function(*arguments, why)
    text = bytes(why.text).decode(errors="replace")
    if status != _native.OK:
        raise BadInput(text) if status == _native.BAD_INPUT else Error(text)
    return text


def _call_interruptibly(function: Callable[..., int], handle: ctypes.c_void_p, *arguments: object) -> str:
    """Python hears Ctrl-C only on its main thread and between its own instructions, so that thread must wait."""
    if threading.current_thread() is not threading.main_thread():
        return _call(function, handle, *arguments)
    with ThreadPoolExecutor(1) as executor:
        running = executor.submit(_call, function, handle, *arguments)
        try:
            return running.result()
        finally:
            while not running.done():
                _library.rocetune_interrupt(handle)
                wait([running], timeout=0.01)


def _setting(raw: _native.Setting) -> Setting:
    fields = {name: getattr(raw, name) for name, *_ in raw._fields_}
    fields.update((name, os.fsdecode(fields[name])) for name in ("name", "unit", "help"))
    words = fields["choices"] = _listed(raw.choices.__getitem__) if raw.choices else ()
    fields["offered_choices"] = tuple(word for bit, word in enumerate(words) if raw.offered_choices >> bit & 1)
    return Setting(**fields)


_METRICS = _listed(_library.rocetune_metric_name)


def _metrics(handle: ctypes.c_void_p, workload: bytes | None) -> dict[str, float]:
    values, value = {}, ctypes.c_double()
    for name in _METRICS:
        _call(_library.rocetune_metric, handle, workload, name.encode(), value)
        values[name] = value.value
    return values


class Simulator:
    """A scenario and a set of settings. Calls on one simulator take turns, so give each thread its own."""

    def __init__(self, path: str | os.PathLike[str], changes: Iterable[str] = ()) -> None:
        """`changes` are to the scenario's keys, as in "fabric.spines=8"."""
        encoded = [_encoded(change) for change in changes]
        self._handle = ctypes.c_void_p()
        _call(_library.rocetune_load, _encoded(path), (ctypes.c_char_p * (len(encoded) + 1))(*encoded), self._handle)
        self._lock = threading.Lock()
        self._free = weakref.finalize(self, _library.rocetune_free, self._handle)
        self._free.atexit = False  # a daemon thread may still be simulating

    def __enter__(self) -> "Simulator":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._free()

    @contextmanager
    def _turn(self) -> Iterator[ctypes.c_void_p]:
        with self._lock:
            if not self._free.alive:
                raise Error("the simulator is closed")
            yield self._handle

    def warnings(self) -> tuple[str, ...]:
        """Doubts about the scenario and the present settings."""
        with self._turn() as handle:
            return _listed(partial(_library.rocetune_warning, handle))

    def settings(self) -> dict[str, Setting]:
        """Those that the scenario's jobs feel, by name."""
        found: list[Setting] = []
        raw = _native.Setting()
        with self._turn() as handle:
            while _library.rocetune_setting_at(handle, len(found), raw):
                found.append(_setting(raw))
        return {setting.name: setting for setting in found}

    def set(self, name: str, value: float | str) -> None:
        """A number in the setting's unit is rounded to what a device holds. Text such as "150KB" is taken exactly."""
        with self._turn() as handle:
            if isinstance(value, str):
                _call(_library.rocetune_set_text, handle, _encoded(name), _encoded(value))
            else:
                _call(_library.rocetune_set, handle, _encoded(name), float(value))

    def get(self, name: str) -> float:
        value = ctypes.c_double()
        with self._turn() as handle:
            _call(_library.rocetune_get, handle, _encoded(name), value)
        return value.value

    def reset(self) -> None:
        """Goes back to the scenario's own settings."""
        with self._turn() as handle:
            _library.rocetune_reset(handle)

    def simulate(
        self,
        *,
        engine: Literal["fluid", "packet"] = "fluid",
        seed: int = 1,
        seed_count: int = 1,
        tolerance: float | None = None,
        thread_count: int = 1,
    ) -> Result:
        """Simulates the present settings. The default tolerance is the scenario's."""
        if engine not in _native.ENGINES:
            raise BadInput(f"engine: expected fluid or packet, found {engine!r}")
        options, outcome = _native.Options(), ctypes.c_int()
        with self._turn() as handle:
            _library.rocetune_default_options(handle, options)
            options.engine = _native.ENGINES.index(engine)
            options.tolerance = options.tolerance if tolerance is None else tolerance
            for name, number in (("seed", seed), ("seed_count", seed_count), ("thread_count", thread_count)):
                setattr(options, name, number)
                if getattr(options, name) != number:  # ctypes drops the bits that do not fit
                    raise BadInput(f"{name}: {number} is out of range")
            said = _call_interruptibly(_library.rocetune_simulate, handle, options, outcome)
            workloads = _listed(partial(_library.rocetune_workload_name, handle))
            return Result(
                _metrics(handle, None),
                {name: _metrics(handle, _encoded(name)) for name in workloads},
                said if outcome.value == _native.STALLED else None,
            )

    def check_limits(self) -> Limits:
        """For the last simulation. If a limit is relative to today's settings, the first call simulates those too."""
        raw = _native.Limits()
        with self._turn() as handle:
            _call_interruptibly(_library.rocetune_check_limits, handle, raw)
            metric, workload = (text and os.fsdecode(text) for text in (raw.metric, raw.workload))
        return Limits(raw.hold, raw.excess, metric, workload, raw.value, raw.limit)
