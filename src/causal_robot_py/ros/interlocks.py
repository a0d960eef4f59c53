"""The conditions under which the arm may move."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Empty

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.files.settings import SafetySettings
from causal_robot_py.ros import qos
from causal_robot_py.ros.drive import RosDrive
from causal_robot_py.ros.joint_feed import JointFeed

_POLL = 0.005
_PATIENCE_SECONDS = 3.0


class Interlocks:
    """Halts the drive on the run-stop, on stale joint states and on the death of `task`."""

    def __init__(
        self,
        node: Node,
        run_stop: str,
        settings: SafetySettings,
        feed: JointFeed,
        drive: RosDrive,
        on_run_stop: Callable[[], None],
    ) -> None:
        self._node = node
        self._run_stop_topic = run_stop
        self._settings = settings
        self._feed = feed
        self._drive = drive
        self._on_run_stop = on_run_stop
        self._run_stop_is_pressed = False
        self._last_heartbeat = 0.0
        node.create_subscription(Bool, run_stop, self._hear_run_stop, qos_profile_sensor_data)
        # A robot that latches the state, and speaks only when it changes, needs a reader to match.
        node.create_subscription(Bool, run_stop, self._hear_run_stop, qos.LATEST)
        node.create_subscription(Empty, "heartbeat", self._hear_heartbeat, qos_profile_sensor_data)

    def refusal(self) -> CausalRobotError | None:
        """Why no motion may start now, if none may."""
        if self._run_stop_is_pressed:
            return _run_stop()
        if missing := self._missing():
            message = f"the robot is not ready; missing: {', '.join(missing)}"
            return CausalRobotError(message, ErrorCode.NOT_READY)
        return None

    @contextmanager
    def guarding(self, *, moves: bool, needs_heartbeat: bool) -> Iterator[None]:
        """A session of the drive, watched from a thread that neither plans nor waits for ROS."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._missing() and time.monotonic() < deadline:
            time.sleep(_POLL)
        self._last_heartbeat = time.monotonic()
        over = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(over, needs_heartbeat))
        with self._drive.session(moves=moves):
            if refusal := self.refusal():
                raise refusal
            watcher.start()
            try:
                yield
            finally:
                over.set()
                watcher.join()

    def _missing(self) -> list[str]:
        """A run-stop that nothing reports would pass for a released one."""
        topic = self._run_stop_topic
        unheard = self._settings.require_run_stop and not self._node.count_publishers(topic)
        return self._drive.missing() + ([f"{topic} (safety.require_run_stop)"] if unheard else [])

    def _watch(self, over: threading.Event, needs_heartbeat: bool) -> None:
        while not over.wait(_POLL):
            if silent := self._feed.silent():
                message = f"no new joint states from {', '.join(silent)}"
                self._drive.halt(CausalRobotError(message, ErrorCode.EXECUTION_FAILED))
            if (
                needs_heartbeat
                and time.monotonic() - self._last_heartbeat > self._settings.heartbeat_timeout
            ):
                self._drive.halt(CausalRobotError("the task node fell silent", ErrorCode.STOPPED))

    def _hear_run_stop(self, message: Bool) -> None:
        was_pressed, self._run_stop_is_pressed = self._run_stop_is_pressed, message.data
        if message.data and not was_pressed:
            self._drive.halt(_run_stop())
            self._on_run_stop()

    def _hear_heartbeat(self, _: Empty) -> None:
        self._last_heartbeat = time.monotonic()


def _run_stop() -> CausalRobotError:
    return CausalRobotError("the run-stop is pressed", ErrorCode.STOPPED)
