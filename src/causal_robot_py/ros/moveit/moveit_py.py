"""MoveIt through `moveit_py`, in a child process.

Its `plan()` holds the GIL, which would hold up a stop, and it crashes any process that exits.
"""

import subprocess
import sys
from collections.abc import Sequence
from multiprocessing import Pipe
from typing import Any

from moveit_msgs import msg
from rclpy.node import Node

from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros.moveit import configuration, waiting
from causal_robot_py.ros.moveit.side_node import SideNode

_START_SECONDS = 30.0


class MoveItPy:
    """A `Backend`. A child that dies or hangs fails one question, and the next starts another."""

    def __init__(self, owner: Node, robot: RobotProfile, patience: waiting.Patience) -> None:
        self._robot = robot
        self._patience = patience
        self._node = SideNode(owner, patience)
        self._parameters: dict[str, Any] = {}
        self._child: _Child | None = None

    def describe(self) -> tuple[str, str]:
        """The URDF that the robot publishes, and the SRDF that goes with it."""
        published = self._node.latched_text(self._robot.moveit.description)
        urdf, srdf = configuration.descriptions(self._robot, published)
        self._parameters = configuration.moveit_py_parameters(self._robot, urdf, srdf)
        return urdf, srdf

    def scene(self) -> msg.PlanningScene:
        """The whole planning scene."""
        return self._ask("scene")

    def apply(self, diff: msg.PlanningScene) -> None:
        """Change the planning scene."""
        self._ask("apply", diff)

    def any_collides(self, states: Sequence[msg.RobotState]) -> bool:
        """Whether the group touches anything in one of these states."""
        return bool(self._ask("any_collides", states))

    def plan(self, request: msg.MotionPlanRequest) -> msg.MotionPlanResponse:
        """Search for a path."""
        return self._ask("plan", request, extra_seconds=request.allowed_planning_time)

    def close(self) -> None:
        """End the child."""
        if self._child:
            self._child.end()
        self._node.close()

    def _ask(self, method: str, *arguments: object, extra_seconds: float = 0.0) -> Any:
        if self._child is None or self._child.has_ended:
            self._child = _Child(self._patience)
            try:
                start = (self._parameters, self._robot.moveit.group)
                self._child.ask("start", start, _START_SECONDS)
            except BaseException:
                self._child.end()
                raise
        return self._child.ask(method, arguments, extra_seconds)


class _Child:
    """A process that runs `moveit_py_child`. It ends by itself once our end of the pipe closes."""

    def __init__(self, patience: waiting.Patience) -> None:
        self._patience = patience
        self._is_busy = False
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__name__}_child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the executor.
            )

    @property
    def has_ended(self) -> bool:
        return self._pipe.closed

    def ask(self, method: str, arguments: tuple[object, ...], extra_seconds: float) -> Any:
        seconds = waiting.ANSWER_SECONDS + extra_seconds
        try:
            # Were the child still busy with an abandoned question, sending could block.
            if self._is_busy:
                self._receive(seconds)
            self._pipe.send((method, arguments))
            self._is_busy = True
            answer = self._receive(seconds)
        except (EOFError, ConnectionError) as error:
            raise waiting.not_ready(f"moveit_py ended with status {self.end()}") from error
        if isinstance(answer, RuntimeError):
            self.end()
            raise waiting.not_ready(str(answer))
        return answer

    def end(self) -> int:
        self._pipe.close()
        self._process.kill()
        return self._process.wait()

    def _receive(self, seconds: float) -> Any:
        if not self._patience.wait(lambda: self._pipe.poll(waiting.POLL), seconds):
            self.end()
            raise waiting.no_answer("moveit_py")
        self._is_busy = False
        return self._pipe.recv()
