"""Waiting for MoveIt: on the wall clock, with a limit, and no longer than the goal lasts."""

import threading
import time
from collections.abc import Callable

from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode

DISCOVERY_SECONDS = 10.0
ANSWER_SECONDS = 30.0
POLL = 0.01
_CLOSING_SECONDS = 1.0


class Patience:
    """Shared by all the waits of one planner."""

    def __init__(self, raise_if_stopped: Callable[[], None]) -> None:
        self._raise_if_stopped = raise_if_stopped
        self._closer: threading.Thread | None = None

    def wait(self, poll: Callable[[], bool], seconds: float) -> bool:
        """Whether `poll`, which may block for `POLL`, came true in time."""
        deadline = time.monotonic() + (min(seconds, _CLOSING_SECONDS) if self._closer else seconds)
        while time.monotonic() < deadline:
            if self._closer is None:
                self._raise_if_stopped()
            elif self._closer is not threading.current_thread():
                raise CancelledError("the planner is closing")
            if poll():
                return True
        return False

    def begin_closing(self) -> None:
        """End the waits of other threads. This one may tidy up briefly, even after a stop."""
        self._closer = threading.current_thread()


def not_ready(message: str) -> CausalRobotError:
    """Something must be installed, started or set before MoveIt can plan."""
    return CausalRobotError(message, ErrorCode.NOT_READY)


def no_answer(name: str) -> CausalRobotError:
    """MoveIt is there, and silent."""
    return CausalRobotError(f"{name} did not answer in time", ErrorCode.TIMEOUT)
