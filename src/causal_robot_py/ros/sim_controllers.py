"""The embedded robot's controllers, as ros2_control offers them."""

from typing import Any

from rclpy.action import CancelResponse
from rclpy.node import Node
from rclpy.task import Future
from trajectory_msgs.msg import JointTrajectory

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.trajectory import Trajectory
from causal_robot_py.ros import convert
from causal_robot_py.ros.brisk_server import BriskActionServer
from causal_robot_py.ros.controller_link import follow_joint_trajectory
from causal_robot_py.sim.world import World

_BRAKING_SECONDS = 0.1


class SimController:
    """Takes trajectories on a topic and, where control_msgs exists, as an action."""

    def __init__(self, node: Node, world: World, name: str) -> None:
        self._node, self._world, self._name = node, world, name
        self._over: Future | None = None
        """Of the goal being followed: set to None at its end, or to why it was cut short."""
        self.commanded_at = self._end = 0.0
        self._handle: Any = None
        node.create_subscription(JointTrajectory, f"{name}/joint_trajectory", self._hear, 10)
        if action := follow_joint_trajectory():
            self._result = action.Result
            BriskActionServer(
                node,
                action,
                f"{name}/follow_joint_trajectory",
                self._follow,
                cancel_callback=self._cancel,
            )

    def update(self) -> None:
        """Call as time passes, so that a goal can succeed."""
        if self._world.time >= self._end:
            self._finish(None)

    def _command(self, message: JointTrajectory) -> None:
        trajectory = convert.to_trajectory(message)
        self.commanded_at = self._world.time
        start = max(convert.seconds(message.header.stamp), self.commanded_at)
        self._world.command(self._name, trajectory, start)
        self._finish("a new trajectory replaced it")
        self._end = start + trajectory.duration

    def _finish(self, interruption: str | None) -> None:
        if self._over:
            self._over.set_result(interruption)
            self._over = self._handle = None

    def _hear(self, message: JointTrajectory) -> None:
        try:
            self._command(message)
        except InputError as error:
            self._node.get_logger().error(f"{self._name}: {error}")

    def _cancel(self, handle: Any) -> CancelResponse:
        if self._handle and handle.goal_id == self._handle.goal_id:
            now, _ = self._world.robot.state()
            hold = {joint: now[joint] for joint in handle.request.trajectory.joint_names}
            self._world.command(self._name, Trajectory.to(hold, _BRAKING_SECONDS))
            self._finish("cancelled")
        return CancelResponse.ACCEPT

    async def _follow(self, handle: Any) -> Any:
        try:
            if not handle.is_cancel_requested:
                self._command(handle.request.trajectory)
                self._over, self._handle = Future(), handle
                trouble = await self._over
        except InputError as error:
            trouble = str(error)
        if handle.is_cancel_requested:
            handle.canceled()
        elif trouble:
            handle.abort()
            return self._result(error_code=self._result.INVALID_GOAL, error_string=trouble)
        else:
            handle.succeed()
        return self._result()
