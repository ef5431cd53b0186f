"""rocetune.h in ctypes. Every call lets go of the GIL."""

import ctypes
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_uint, c_uint64, c_void_p
from pathlib import Path

SONAME = "librocetune.so.0"
OK, BAD_INPUT, FAILED, INTERRUPTED = range(4)
FINISHED, STALLED = range(2)
ENGINES = ("fluid", "packet")


class Message(ctypes.Structure):
    _fields_ = [("text", c_char * 1024)]


class Setting(ctypes.Structure):
    _fields_ = [
        ("name", c_char * 72),
        ("unit", c_char_p),
        ("help", c_char_p),
        ("value", c_double),
        ("today", c_double),
        ("device_low", c_double),
        ("device_high", c_double),
        ("step", c_double),
        ("low", c_double),
        ("high", c_double),
        ("is_varied", c_bool),
        ("is_logarithmic", c_bool),
        ("choices", POINTER(c_char_p)),
        ("offered_choices", c_uint),
    ]


class Options(ctypes.Structure):
    _fields_ = [
        ("engine", c_int),
        ("seed", c_uint64),
        ("seed_count", c_int),
        ("tolerance", c_double),
        ("thread_count", c_int),
        ("on_progress", c_void_p),
        ("context", c_void_p),
    ]


class Limits(ctypes.Structure):
    _fields_ = [
        ("hold", c_bool),
        ("excess", c_double),
        ("metric", c_char_p),
        ("workload", c_char_p),
        ("value", c_double),
        ("limit", c_double),
    ]


def _open() -> ctypes.CDLL:
    """A link to the library is installed beside this file. A copy without it asks the system's loader."""
    beside = Path(__file__).resolve().with_name(SONAME)
    try:
        return ctypes.CDLL(str(beside) if beside.exists() else SONAME)
    except OSError as error:
        raise ImportError(f"cannot load {SONAME}; install rocetune, or set LD_LIBRARY_PATH: {error}") from error


library = _open()


def _declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(library, f"rocetune_{name}")
    function.restype, function.argtypes = result, arguments


_declare("version", c_char_p)
_declare("load", c_int, c_char_p, POINTER(c_char_p), POINTER(c_void_p), POINTER(Message))
_declare("free", None, c_void_p)
_declare("warning", c_char_p, c_void_p, c_int)
_declare("setting_at", c_bool, c_void_p, c_int, POINTER(Setting))
_declare("set", c_int, c_void_p, c_char_p, c_double, POINTER(Message))
_declare("set_text", c_int, c_void_p, c_char_p, c_char_p, POINTER(Message))
_declare("get", c_int, c_void_p, c_char_p, POINTER(c_double), POINTER(Message))
_declare("reset", None, c_void_p)
_declare("default_options", None, c_void_p, POINTER(Options))
_declare("simulate", c_int, c_void_p, POINTER(Options), POINTER(c_int), POINTER(Message))
_declare("interrupt", None, c_void_p)
_declare("metric_name", c_char_p, c_int)
_declare("workload_name", c_char_p, c_void_p, c_int)
_declare("metric", c_int, c_void_p, c_char_p, c_char_p, POINTER(c_double), POINTER(Message))
_declare("check_limits", c_int, c_void_p, POINTER(Limits), POINTER(Message))
