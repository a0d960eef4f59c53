"""Moving and stopping a robot's joints. Every planner's trajectories go through here."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from rclpy.node import Node

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.ports import check_arrival, check_tracking
from causal_robot_py.ros.controller_link import ControllerLink
from causal_robot_py.ros.convert import trajectory_msg
from causal_robot_py.ros.joint_feed import JointFeed

_LEAD = 0.1
"""Trajectories begin this far ahead on the robot's clock, so that controllers start together."""
_SETTLING_SECONDS = 3.0
_STOP_SECONDS = 0.3
_STILL = 0.01
_STILL_WINDOW = 0.05
_START_TOLERANCE = 0.03
_POLL = 0.005


class RosDrive:
    """A `motion.ports.Drive`. Progress is judged from joint states, on the robot's own clock."""

    def __init__(self, node: Node, robot: RobotProfile, feed: JointFeed) -> None:
        self._robot = robot
        self._feed = feed
        self._links = {name: ControllerLink(node, name) for name in robot.controllers}
        self._lock = threading.Lock()
        self._in_session = self._may_move = False
        self._moving: tuple[str, ...] = ()
        self._stopped_by: CausalRobotError | None = None

    def missing(self) -> list[str]:
        """What the robot has yet to provide."""
        return [name for name, link in self._links.items() if not link.is_up] + self._feed.silent()

    @property
    def was_halted(self) -> bool:
        """Whether the latest session was."""
        return self._stopped_by is not None

    @contextmanager
    def session(self, *, moves: bool) -> Iterator[None]:
        """One goal's use of the joints. If it is stopped, it ends only once they are still.

        One that only plans leaves the controllers alone, even then.
        """
        with self._lock:
            self._in_session, self._may_move, self._stopped_by = True, moves, None
        try:
            yield
            self.raise_if_stopped()
        except Exception as error:
            if self._moving:
                self.halt(CausalRobotError(str(error)))
            if self._stopped_by and moves:
                self._confirm_stop(error)
            raise
        finally:
            with self._lock:
                self._in_session, self._moving = False, ()

    def halt(self, cause: CausalRobotError) -> None:
        """Send the stop commands at once, from any thread. The session then fails with `cause`.

        Fingers that are not moving are left alone: holding them where they are would end their
        squeeze.
        """
        with self._lock:
            if self._stopped_by or not self._in_session:
                return
            self._stopped_by = cause
            if not self._may_move:
                return
            now, is_current = self._feed.positions, not self._feed.silent()
            joints = {*self._robot.arm.joints, *self._moving} & now.keys()
            hold = Trajectory.to({joint: now[joint] for joint in joints}, _STOP_SECONDS)
            for name, part in self._robot.split(hold).items():
                self._links[name].stop(trajectory_msg(part, start=0.0), is_current=is_current)

    def raise_if_stopped(self) -> None:
        """Raise the cause of a halt."""
        if self._stopped_by:
            raise self._stopped_by

    def positions(self) -> Joints:
        """Where every joint is now."""
        self.raise_if_stopped()
        return self._feed.positions

    def follow(self, trajectory: Trajectory, *, may_stall: bool = False) -> None:
        """Run a trajectory until the joints are at rest."""
        self._check_start(trajectory)
        start, parts = self._feed.stamp + _LEAD, self._robot.split(trajectory)
        messages = {name: trajectory_msg(part, start) for name, part in parts.items()}
        with self._lock:
            self.raise_if_stopped()
            self._moving = trajectory.joints
            for name, message in messages.items():
                self._links[name].send(message)

        tracked = set(trajectory.joints) & set(self._robot.arm.joints)

        def check() -> None:
            self.raise_if_stopped()
            for joint in tracked:
                stamp, position = self._feed.sample(joint)
                check_tracking(trajectory, joint, stamp - start, position)
            for name in () if may_stall else parts:
                if failure := self._links[name].failure():
                    raise _failed(failure)

        self._wait_until(start + trajectory.duration, check)
        self._wait_until_still(trajectory.joints, check)
        if not may_stall:
            check_arrival(trajectory, self._feed.positions)
        self._moving = ()

    def _check_start(self, trajectory: Trajectory) -> None:
        now = self.positions()
        for joint, planned in zip(trajectory.joints, trajectory.positions[0], strict=True):
            if joint in self._robot.arm.joints and abs(now[joint] - planned) > _START_TOLERANCE:
                raise _failed(f"{joint} has moved since the motion was planned")

    def _confirm_stop(self, cause: Exception) -> None:
        def check() -> None:
            if self._feed.silent():
                raise _failed(f"{cause}; the stop was sent, but no joint states confirm it")

        self._wait_until(self._feed.stamp + _STOP_SECONDS, check)
        self._wait_until_still(self._robot.joints, check)

    def _wait_until_still(self, joints: Collection[str], check: Callable[[], None]) -> None:
        feed = self._feed
        deadline = feed.stamp + _SETTLING_SECONDS
        while True:
            before, began = feed.positions, feed.stamp
            self._wait_until(began + _STILL_WINDOW, check)
            travel, fastest = max((abs(feed.positions[j] - before[j]), j) for j in joints)
            if travel < _STILL * _STILL_WINDOW:
                return
            if began > deadline:
                raise _failed(f"{fastest} does not come to rest")

    def _wait_until(self, stamp: float, check: Callable[[], None]) -> None:
        """A clock that stands still makes the feed silent, and then `check` raises."""
        while self._feed.stamp < stamp:
            check()
            time.sleep(_POLL)
        check()


def _failed(message: str) -> CausalRobotError:
    return CausalRobotError(message, ErrorCode.EXECUTION_FAILED)
