"""Refusing to move a robot that is, or would go, past its limits."""

from collections.abc import Mapping

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf

_HAIR = 0.005
"""A joint that rests on its stop may read this far past it, in metres or radians."""


class LimitGuard:
    """The limits of the profile's URDF, which hold whatever planner is used."""

    def __init__(self, robot: RobotProfile) -> None:
        limits = Urdf(robot).limits
        self._ranges = {joint: limits[joint].hard for joint in robot.joints}
        self._base = robot.base.joints if robot.base else ()

    def check_start(self, joints: Joints) -> None:
        """Raise, naming the joint, if the robot is past a limit."""
        if outside := self._outside(joints):
            joint, where = outside
            cure = (
                "drive the base back, or restart its odometry in front of the table"
                if joint in self._base
                else "move it back with the robot's own tools"
            )
            raise CausalRobotError(f"{joint} is at {where}; {cure}", ErrorCode.NOT_READY)

    def check_motion(self, trajectory: Trajectory) -> None:
        """Raise, naming the joint, if the motion passes a limit."""
        for extremes in (trajectory.positions.min(axis=0), trajectory.positions.max(axis=0)):
            if outside := self._outside(dict(zip(trajectory.joints, extremes, strict=True))):
                message = "the planned motion takes {} to {}".format(*outside)
                raise CausalRobotError(message, ErrorCode.UNREACHABLE)

    def _outside(self, joints: Mapping[str, float]) -> tuple[str, str] | None:
        for joint, (lowest, highest) in self._ranges.items():
            if joint in joints and not lowest - _HAIR <= joints[joint] <= highest + _HAIR:
                where = f"{joints[joint]:.3f}, outside its limits of {lowest:.3f} to {highest:.3f}"
                return joint, where
        return None
