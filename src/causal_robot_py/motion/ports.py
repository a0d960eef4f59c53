"""What the stages need from a motion planner and from a robot."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.core.transforms import Transform
from causal_robot_py.motion.surroundings import Surroundings

ARRIVAL_TOLERANCE = 0.01
_TRACKING_LAG = 0.5
"""A joint may trail its trajectory by this many seconds at its highest speed."""


class Planner(Protocol):
    """Plans for the arm. `start` holds every joint; `hand` is the pose of the gripper's frame."""

    def frame_pose(self, joints: Joints, frame: str) -> Transform:
        """Forward kinematics."""

    def limits(self, joint: str) -> tuple[float, float, float]:
        """A joint's lowest position, highest position and top speed."""

    def collides(self, joints: Joints, surroundings: Surroundings) -> bool:
        """Whether the robot touches itself or anything around it."""

    def postures(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Iterator[Joints]:
        """Collision-free ways to hold the hand there, nearest to `start` first."""

    def plan(self, start: Joints, goal: Joints, surroundings: Surroundings) -> Trajectory | None:
        """A collision-free motion, if one is found."""

    def plan_straight(
        self, start: Joints, hand: Transform, surroundings: Surroundings
    ) -> Trajectory | None:
        """A collision-free motion of the hand along a line, all the way or not at all."""


class Drive(Protocol):
    """A robot's joints and their controllers."""

    def positions(self) -> Joints:
        """Where every joint is now."""

    def raise_if_stopped(self) -> None:
        """Raise if the goal has been cancelled or a stop has been triggered."""

    def follow(self, trajectory: Trajectory, *, may_stall: bool = False) -> None:
        """Return once the joints are at rest at its end or, with `may_stall`, short of it.

        Raises if they do not get there or the goal is cancelled, and only once they are still.
        """


def check_arrival(trajectory: Trajectory, positions: Joints) -> None:
    """Raise, naming the joint, unless each is at the end of the trajectory."""
    for joint, goal in trajectory.end.items():
        if abs(positions[joint] - goal) > ARRIVAL_TOLERANCE:
            raise CausalRobotError(
                f"{joint} stopped at {positions[joint]:.3f} on its way to {goal:.3f}",
                ErrorCode.EXECUTION_FAILED,
            )


def check_tracking(trajectory: Trajectory, joint: str, time: float, position: float) -> None:
    """Raise if a joint is off its path: with one stalled, the others sweep unchecked space."""
    column = trajectory.joints.index(joint)
    planned = np.interp(time, trajectory.times, trajectory.positions[:, column])
    allowed = 3 * ARRIVAL_TOLERANCE + _TRACKING_LAG * np.abs(trajectory.velocities[:, column]).max()
    if time >= 0 and abs(position - planned) > allowed:
        raise CausalRobotError(
            f"{joint} is at {position:.3f} and should be at {planned:.3f}",
            ErrorCode.EXECUTION_FAILED,
        )
