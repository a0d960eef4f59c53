"""Knowing whether the black box is recording."""

import threading
import time

from rclpy.node import Node

from causal_robot.msg import RecorderStatus
from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode

_SILENCE_SECONDS = 2.0
_PATIENCE_SECONDS = 5.0


class RecorderWatch:
    """Listens to `recorder_status`."""

    def __init__(self, node: Node) -> None:
        self.bag = ""
        self.free_bytes = 0
        self.refusal = ""
        """Why the recorder wants no placement to start, if it does."""
        self._heard = -float("inf")
        node.create_subscription(RecorderStatus, "recorder_status", self._hear, 1)

    @property
    def is_recording(self) -> bool:
        """Whether it has spoken lately."""
        return time.monotonic() - self._heard < _SILENCE_SECONDS

    def require(self, cancelled: threading.Event) -> None:
        """Return once it says that a placement may start, or raise."""
        self.require_alive(cancelled)
        if self.refusal:
            raise CausalRobotError(self.refusal, ErrorCode.NOT_RECORDING)

    def require_alive(self, cancelled: threading.Event) -> None:
        """Return once it speaks, or raise. A nearly full disk still has room for events."""
        asked = time.monotonic()
        while self._heard < asked:  # It may have died since it last spoke.
            if cancelled.wait(0.01):
                raise CancelledError
            if time.monotonic() > asked + _PATIENCE_SECONDS:
                raise CausalRobotError("the black box is not recording", ErrorCode.NOT_RECORDING)

    def _hear(self, status: RecorderStatus) -> None:
        self.bag, self.free_bytes, self.refusal = status.bag, status.free_bytes, status.refusal
        self._heard = time.monotonic()
