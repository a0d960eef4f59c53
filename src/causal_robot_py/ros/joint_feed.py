"""Where the robot says that its joints are."""

import math
import time
from typing import NamedTuple

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from causal_robot_py.core.trajectory import Joints
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros.convert import seconds, to_pose


class _News(NamedTuple):
    stamp: float
    position: float
    heard: float


class JointFeed:
    """The latest position of every joint, the base's included, and the robot's own clock."""

    def __init__(self, node: Node, robot: RobotProfile, timeout: float) -> None:
        self.positions: Joints = {}
        self.stamp = 0.0
        self._robot = robot
        self._timeout = timeout
        self._news: dict[str, _News] = {}
        node.create_subscription(
            JointState, robot.joint_states, self._hear, qos_profile_sensor_data
        )
        if robot.base:
            node.create_subscription(
                Odometry, robot.base.odometry, self._hear_base, qos_profile_sensor_data
            )

    def sample(self, joint: str) -> tuple[float, float]:
        """A joint's latest stamp, and its position then."""
        return self._news[joint][:2]

    def silent(self) -> list[str]:
        """The joints with no recent news, or their topic if that goes for all on it."""
        robot, oldest = self._robot, time.monotonic() - self._timeout
        needed = robot.joints + robot.gripper.springs
        stale = [j for j in needed if j not in self._news or self._news[j].heard < oldest]
        odometry = dict.fromkeys(robot.base.joints, robot.base.odometry) if robot.base else {}
        if set(needed) - set(odometry) <= set(stale):
            return sorted({odometry.get(joint, robot.joint_states) for joint in stale})
        return sorted({odometry.get(joint, joint) for joint in stale})

    def _hear(self, message: JointState) -> None:
        stamp = seconds(message.header.stamp)
        self._update(dict(zip(message.name, message.position, strict=False)), stamp)
        if not set(message.name).isdisjoint(self._robot.arm.joints):
            self.stamp = stamp

    def _hear_base(self, message: Odometry) -> None:
        assert self._robot.base
        pose = to_pose(message.pose.pose)
        positions = dict(zip(self._robot.base.joints, (*pose.xy, pose.yaw), strict=True))
        self._update(positions, seconds(message.header.stamp))

    def _update(self, positions: Joints, stamp: float) -> None:
        # A paused clock repeats its stamp, and a broken encoder reports NaN; neither is news.
        fresh = {
            joint: position
            for joint, position in positions.items()
            if math.isfinite(position)
            and (joint not in self._news or self._news[joint].stamp != stamp)
        }
        self.positions = self.positions | fresh
        now = time.monotonic()
        self._news.update({joint: _News(stamp, at, now) for joint, at in fresh.items()})
