"""One of the robot's trajectory controllers."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from causal_robot_py.ros.action_client import GoalInFlight


def follow_joint_trajectory() -> Any:
    """The action's type, or None on the ROS wheels, which lack control_msgs."""
    return find_spec("control_msgs") and import_module("control_msgs.action").FollowJointTrajectory


class ControllerLink:
    """Uses `follow_joint_trajectory` where it is served, and the controller's topic otherwise."""

    def __init__(self, node: Node, name: str) -> None:
        self._node = node
        self._name = name
        self._topic = node.create_publisher(JointTrajectory, f"{name}/joint_trajectory", 10)
        self._action = follow_joint_trajectory()
        self._client = self._action and ActionClient(
            node, self._action, f"{name}/follow_joint_trajectory"
        )
        self._goal: GoalInFlight | None = None

    @property
    def is_up(self) -> bool:
        """Whether the controller listens."""
        return self._serves_action() or bool(self._topic.get_subscription_count())

    def send(self, trajectory: JointTrajectory) -> None:
        """Start a trajectory."""
        self._goal = None
        if self._serves_action():
            goal = self._action.Goal(trajectory=trajectory)
            self._goal = GoalInFlight(self._node, self._client, goal)
        else:
            self._topic.publish(trajectory)

    def stop(self, hold: JointTrajectory, *, is_current: bool) -> None:
        """Cancel the trajectory, and replace it with `hold`.

        A hold that is not current would drive the joints back, so it is the last resort.
        """
        if self._goal:
            self._goal.cancel()
        if is_current or not self._serves_action():
            self._topic.publish(hold)

    def failure(self) -> str | None:
        """Why the controller gave up on the last trajectory, if it did."""
        if not (self._goal and self._goal.done.is_set()):
            return None
        if self._goal.response is None:
            return f"{self._name} rejected the trajectory"
        result = self._goal.response.result
        if self._goal.succeeded and not result.error_code:
            return None
        return f"{self._name} aborted: {result.error_string or f'code {result.error_code}'}"

    def _serves_action(self) -> bool:
        return bool(self._client and self._client.server_is_ready())
