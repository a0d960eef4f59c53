"""Calling an action and waiting for it, from any thread but the one that spins."""

import threading
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError

_POLL = 0.005
_DISCOVERY_SECONDS = 10.0
_CANCEL_SECONDS = 10.0
_ERROR_TYPES: dict[ErrorCode, type[CausalRobotError]] = {
    ErrorCode.INVALID_GOAL: InputError,
    ErrorCode.IMPOSSIBLE_OBSERVATION: InputError,
    ErrorCode.CANCELLED: CancelledError,
}


class RemoteAction:
    """One action of another node. Every wait is on the wall clock, and has a limit."""

    def __init__(self, node: Node, action: Any, name: str, timeout: float) -> None:
        self.name = node.resolve_topic_name(name)
        self._node = node
        self._client = ActionClient(node, action, name)
        self._timeout = timeout

    @property
    def is_served(self) -> bool:
        """Whether its server is up."""
        return bool(self._client.server_is_ready())

    def call(
        self,
        goal: Any,
        cancelled: threading.Event | None = None,
        on_feedback: Callable[[Any], None] | None = None,
    ) -> Any:
        """The result of a goal that succeeded; any other is raised as its error."""
        return checked(self.exchange(goal, cancelled, on_feedback))

    def exchange(
        self,
        goal: Any,
        cancelled: threading.Event | None = None,
        on_feedback: Callable[[Any], None] | None = None,
        check: Callable[[], None] = lambda: None,
    ) -> Any:
        """The result, whatever its error code.

        Setting `cancelled` cancels the goal. `check` is called while waiting, and may raise.
        """
        cancelled = cancelled or threading.Event()
        self._wait_for_server(cancelled)
        call = GoalInFlight(self._node, self._client, goal, on_feedback)
        deadline = time.monotonic() + self._timeout
        try:
            while not call.done.wait(_POLL):
                check()
                if not self.is_served:
                    raise CausalRobotError(f"{self.name} is no longer served", ErrorCode.NOT_READY)
                if cancelled.is_set() or time.monotonic() > deadline:
                    call.cancel()
                    if not (call.done.wait(_CANCEL_SECONDS) and cancelled.is_set()):
                        raise CausalRobotError(
                            f"{self.name} did not answer in time", ErrorCode.TIMEOUT
                        )
        except BaseException:
            call.cancel()  # Nobody waits for it now, so it must not go on.
            raise
        if call.response is None or call.response.status == GoalStatus.STATUS_UNKNOWN:
            raise CausalRobotError(f"{self.name} gave no result")
        return call.response.result

    def _wait_for_server(self, cancelled: threading.Event) -> None:
        deadline = time.monotonic() + _DISCOVERY_SECONDS
        while not self.is_served and not cancelled.wait(_POLL):
            if time.monotonic() > deadline:
                raise CausalRobotError(f"no node serves {self.name}", ErrorCode.NOT_READY)
        if cancelled.is_set():
            raise CancelledError


def checked(result: Any) -> Any:
    """The result, unless it carries an error, which is raised."""
    if code := ErrorCode(result.error_code):
        raise _ERROR_TYPES.get(code, CausalRobotError)(result.error_msg, code)
    return result


class GoalInFlight:
    """One goal in flight. It talks to rclpy only on the spinning thread, as rclpy needs."""

    def __init__(
        self,
        node: Node,
        client: ActionClient,
        goal: Any,
        on_feedback: Callable[[Any], None] | None = None,
    ) -> None:
        self.done = threading.Event()
        self.response: Any = None
        self._executor = node.executor
        self._handle: Any = None
        self._wants_cancel = False
        self._executor.create_task(self._run, client, goal, on_feedback)

    @property
    def succeeded(self) -> bool:
        """Whether it is over, and was neither rejected, aborted nor cancelled."""
        return self.response is not None and self.response.status == GoalStatus.STATUS_SUCCEEDED

    def cancel(self) -> None:
        """Ask for a cancel, now or as soon as the goal has been accepted."""
        self._wants_cancel = True
        self._executor.create_task(self._send_cancel)

    def _send_cancel(self) -> None:
        if self._wants_cancel and self._handle and not self.done.is_set():
            self._handle.cancel_goal_async()

    async def _run(
        self, client: ActionClient, goal: Any, on_feedback: Callable[[Any], None] | None
    ) -> None:
        try:
            relay = on_feedback and (lambda message: on_feedback(message.feedback))
            handle = await client.send_goal_async(goal, relay)
            if handle.accepted:
                self._handle = handle
                self._send_cancel()
                self.response = await handle.get_result_async()
        finally:
            self.done.set()
