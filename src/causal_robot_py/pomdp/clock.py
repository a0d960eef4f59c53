"""The time, for compiled code that runs without the interpreter's lock."""

import time
from typing import Any

from numba import types

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tree import part

_MONOTONIC = time.CLOCK_MONOTONIC
_clock_gettime: Any = types.ExternalFunction("clock_gettime", types.intc(types.intc, types.uintp))


@part
def now(timespec: Array) -> Any:
    """`monotonic`, by way of room for two 64-bit integers."""
    _clock_gettime(_MONOTONIC, timespec.ctypes.data)
    return timespec[0] + timespec[1] * 1e-9


def monotonic() -> float:
    """The same clock, from Python. `time.monotonic` reads another on macOS."""
    return time.clock_gettime(_MONOTONIC)
