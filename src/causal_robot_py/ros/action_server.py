"""Serving actions from a worker thread, so that a cancel is heard during the work."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from pydantic import ValidationError
from rclpy.action import CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from causal_robot_py.core.data import describe_invalid
from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode, InputError
from causal_robot_py.ros.brisk_server import BriskActionServer


class Goal:
    """A goal being worked on. Fill in `result` as you go: it is sent on failure too."""

    def __init__(self, action: Any, handle: Any) -> None:
        self.request: Any = handle.request
        self.result: Any = action.Result()
        self.cancelled = threading.Event()
        self._action = action
        self._handle = handle

    def report(self, **fields: object) -> None:
        """Send feedback."""
        self._handle.publish_feedback(self._action.Feedback(**fields))

    def raise_if_cancelled(self) -> None:
        """Call this wherever it is safe to stop."""
        if self.cancelled.is_set():
            raise CancelledError


Handler = Callable[[Goal], None]


class ActionServers:
    """A node's actions. Goals run one at a time; if `exclusive`, a second one fails as busy.

    Every goal is accepted, since a rejection carries no reason, and a bad one is then aborted.
    """

    def __init__(self, node: Node, *, exclusive: bool) -> None:
        self.on_cancel: Callable[[], None] = lambda: None
        """Called on the spinning thread, the moment that a goal is cancelled."""
        self._node = node
        self._exclusive = exclusive
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._goals: dict[bytes, Goal] = {}

    @property
    def is_busy(self) -> bool:
        """Whether any goal is running or waiting."""
        return bool(self._goals)

    def serve(self, action: Any, name: str, handler: Handler) -> None:
        """Offer an action. Do so last: clients take it to mean that the node is ready."""
        BriskActionServer(
            self._node,
            action,
            name,
            partial(self._execute, action, handler),
            cancel_callback=self._cancel,
        )

    def cancel_all(self) -> None:
        """Ask every goal to stop."""
        for goal in self._goals.values():
            goal.cancelled.set()
            self.on_cancel()

    def _cancel(self, handle: Any) -> CancelResponse:
        if goal := self._goals.get(bytes(handle.goal_id.uuid)):
            goal.cancelled.set()
            self.on_cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, action: Any, handler: Handler, handle: Any) -> Any:
        goal, key = Goal(action, handle), bytes(handle.goal_id.uuid)
        if handle.is_cancel_requested:
            goal.cancelled.set()
        error: CausalRobotError | None
        if self._exclusive and self.is_busy:
            error = CausalRobotError(
                f"{self._node.get_name()} is busy with another goal", ErrorCode.BUSY
            )
        else:
            self._goals[key] = goal
            done, executor = Future(), self._node.executor
            work = self._worker.submit(self._work, handler, goal)
            work.add_done_callback(lambda _: executor.create_task(done.set_result, None))
            await done
            del self._goals[key]
            error = work.result()
        if error is None:
            handle.succeed()
            return goal.result
        goal.result.error_code, goal.result.error_msg = int(error.code), str(error)
        if handle.is_cancel_requested and error.code == ErrorCode.CANCELLED:
            handle.canceled()
        else:
            self._node.get_logger().warning(str(error))
            handle.abort()
        return goal.result

    def _work(self, handler: Handler, goal: Goal) -> CausalRobotError | None:
        try:
            goal.raise_if_cancelled()
            handler(goal)
        except CausalRobotError as error:
            return error
        except ValidationError as error:
            return InputError(describe_invalid(error))
        except Exception as error:
            self._node.get_logger().error(traceback.format_exc())
            return CausalRobotError(f"{self._node.get_name()} failed: {error!r}")
        return None
