"""A robot's joints, reached through its trajectory controllers' topics."""

import threading
import time

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from causal_robot_py.core.errors import CancelledError, CausalRobotError, ErrorCode
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.ports import check_arrival
from causal_robot_py.ros.convert import seconds, trajectory_msg

_LEAD = 0.1
"""Trajectories begin this far ahead on the robot's clock, so that controllers start together."""
_STALE_SECONDS = 3.0
_SETTLING_SECONDS = 3.0
_STOP_SECONDS = 0.4
_STILL = 0.005
_STILL_WINDOW = 0.05
_START_TOLERANCE = 0.03
_POLL = 0.005


class RosDrive:
    """A `motion.ports.Drive`. Progress is judged from joint states, on the robot's own clock."""

    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self.cancelled = threading.Event()
        """Replace this with each goal's own."""
        self._robot = robot
        self._positions: Joints = {}
        self._stamp = 0.0
        self._heard = -float("inf")
        self._publishers = {
            name: node.create_publisher(JointTrajectory, f"{name}/joint_trajectory", 10)
            for name in robot.controllers
        }
        node.create_subscription(
            JointState, robot.joint_states, self._hear, qos_profile_sensor_data
        )

    def missing(self) -> list[str]:
        """What the robot has yet to provide."""
        absent = [name for name, p in self._publishers.items() if not p.get_subscription_count()]
        if self._is_stale():
            return [*absent, self._robot.joint_states]
        return absent + [joint for joint in self._robot.joints if joint not in self._positions]

    def positions(self) -> Joints:
        """Where every joint is now."""
        deadline = time.monotonic() + _STALE_SECONDS
        while missing := self.missing():
            if time.monotonic() > deadline:
                message = f"the robot is not ready; missing: {', '.join(missing)}"
                raise CausalRobotError(message, ErrorCode.NOT_READY)
            time.sleep(_POLL)
        return self._positions

    def follow(self, trajectory: Trajectory, *, may_stall: bool = False) -> None:
        """Run a trajectory to its end; on any failure, stop the joints before raising."""
        self._check_start(trajectory)
        start = self._stamp + _LEAD
        try:
            self._send(trajectory, start)
            while self._stamp < start + trajectory.duration:
                if self.cancelled.wait(_POLL):
                    raise CancelledError
                self._check_fresh()
            self._wait_until_still(trajectory.joints)
            if not may_stall:
                check_arrival(trajectory, self._positions)
        except BaseException:
            self._stop(trajectory.joints)
            raise

    def _check_start(self, trajectory: Trajectory) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        now = self.positions()
        for joint, planned in zip(trajectory.joints, trajectory.positions[0], strict=True):
            if joint in self._robot.arm.joints and abs(now[joint] - planned) > _START_TOLERANCE:
                message = f"{joint} has moved since the motion was planned"
                raise CausalRobotError(message, ErrorCode.EXECUTION_FAILED)

    def _stop(self, joints: tuple[str, ...]) -> None:
        hold = Trajectory.to({joint: self._positions[joint] for joint in joints}, _STOP_SECONDS)
        self._send(hold, start=0.0)
        self._wait_until(self._stamp + _STOP_SECONDS)
        self._wait_until_still(joints)

    def _send(self, trajectory: Trajectory, start: float) -> None:
        messages = {c: trajectory_msg(t, start) for c, t in self._robot.split(trajectory).items()}
        for controller, message in messages.items():
            self._publishers[controller].publish(message)

    def _wait_until_still(self, joints: tuple[str, ...]) -> None:
        deadline = self._stamp + _SETTLING_SECONDS
        while True:
            before, began = self._positions, self._stamp
            self._wait_until(began + _STILL_WINDOW)
            fastest = max(joints, key=lambda joint: abs(self._positions[joint] - before[joint]))
            if abs(self._positions[fastest] - before[fastest]) < _STILL * _STILL_WINDOW:
                return
            if began > deadline:
                raise CausalRobotError(f"{fastest} does not stop", ErrorCode.EXECUTION_FAILED)

    def _wait_until(self, stamp: float) -> None:
        while self._stamp < stamp:
            time.sleep(_POLL)
            self._check_fresh()

    def _check_fresh(self) -> None:
        if self._is_stale():
            raise CausalRobotError(
                f"{self._robot.joint_states} has been silent for {_STALE_SECONDS:g} s",
                ErrorCode.EXECUTION_FAILED,
            )

    def _is_stale(self) -> bool:
        return time.monotonic() - self._heard > _STALE_SECONDS

    def _hear(self, message: JointState) -> None:
        self._positions = self._positions | dict(zip(message.name, message.position, strict=False))
        # A paused clock repeats its stamp, and that is no news.
        if (stamp := seconds(message.header.stamp)) != self._stamp:
            self._stamp, self._heard = stamp, time.monotonic()
