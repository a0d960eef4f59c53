"""Robot profiles: all that differs between one robot and another, as data."""

import os
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationError, model_validator

from causal_robot_py.core.data import Data, describe_invalid
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Joints, Trajectory
from causal_robot_py.files.moveit_profile import MoveItProfile
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.yaml_file import read_yaml

Names = Annotated[tuple[str, ...], Field(min_length=1)]


class CameraProfile(Data):
    """The camera that sees the blocks."""

    image: str
    info: str
    rectified: bool
    frame: str
    resolution: tuple[int, int]
    field_of_view: float
    """Horizontal."""


class ArmProfile(Data):
    """The joints that move the hand, and their named poses."""

    joints: Names
    poses: dict[Literal["stow", "ready"], tuple[float, ...]]

    @model_validator(mode="after")
    def _poses_are_whole(self) -> "ArmProfile":
        if [len(pose) for pose in self.poses.values()] != [len(self.joints)] * 2:
            raise ValueError(f"stow and ready each need {len(self.joints)} positions")
        return self

    def pose(self, name: Literal["stow", "ready"]) -> Joints:
        """A named pose, by joint."""
        return dict(zip(self.joints, self.poses[name], strict=True))


class HeadProfile(Data):
    """The joints that aim the camera."""

    joints: Names


class BaseProfile(Data):
    """A holonomic base that the arm's motions use."""

    joints: tuple[str, str, str]
    """x, y and heading in the robot's frame; their limits in the URDF bound the base's travel."""
    odometry: str
    """The topic that reports them, since they are not among the joint states."""


class GripperProfile(Data):
    """A two-fingered hand whose joints all take the same position."""

    joints: Names
    gaps: Annotated[dict[float, float], Field(min_length=2)]
    springs: tuple[str, ...] = ()
    """Joints without a motor, one to a finger, whose position adds to that finger's opening."""
    squeeze: Annotated[float, Field(gt=0.0)] = 0.008
    """The fingers are told to close this much further than the block allows."""
    frame: str
    grip: Pose
    links: tuple[str, str]
    pitches: Annotated[tuple[float, ...], Field(min_length=1)]

    @property
    def widest(self) -> float:
        """The gap of the open hand."""
        return max(self.gaps.values())

    def joints_at(self, gap: float) -> Joints:
        """The joint positions that leave this gap between the fingertips."""
        gaps, positions = zip(*sorted((g, p) for p, g in self.gaps.items()), strict=True)
        return dict.fromkeys(self.joints, float(np.interp(gap, gaps, positions)))

    def gap_at(self, joints: Joints) -> float:
        """The gap between the fingertips, which bent springs make wider than the motors say."""
        positions, gaps = zip(*sorted(self.gaps.items()), strict=True)
        motors = np.mean([joints[name] for name in self.joints])
        bends = [joints.get(name, 0.0) for name in self.springs] or [0.0]
        return float(np.interp(motors + np.array(bends), positions, gaps).mean())

    def shape_at(self, gap: float) -> Joints:
        """The hand's shape at this gap, for collision checks: nothing pressed, nothing bent."""
        return self.joints_at(gap) | dict.fromkeys(self.springs, 0.0)


class RobotProfile(Data):
    """`docs/robots.md` describes each key."""

    format_version: Literal[1]
    urdf: Path
    frame: str
    joint_states: str
    run_stop: str
    camera: CameraProfile
    controllers: dict[str, Names]
    arm: ArmProfile
    head: HeadProfile
    gripper: GripperProfile
    base: BaseProfile | None = None
    touching_links: tuple[tuple[str, str], ...] = ()
    moveit: MoveItProfile = MoveItProfile()

    @model_validator(mode="after")
    def _joints_have_controllers(self) -> "RobotProfile":
        controlled = {joint for joints in self.controllers.values() for joint in joints}
        if missing := set(self.joints) - controlled:
            raise ValueError(f"no controller moves {', '.join(sorted(missing))}")
        return self

    @property
    def joints(self) -> tuple[str, ...]:
        """Every joint that the suite moves."""
        return self.arm.joints + self.head.joints + self.gripper.joints

    def split(self, trajectory: Trajectory) -> dict[str, Trajectory]:
        """Each controller's part of a trajectory."""
        return {
            controller: trajectory.only(joints)
            for controller, joints in self.controllers.items()
            if set(joints) <= set(trajectory.joints)
        }


def profile_path(name: str) -> Path:
    """The file of a built-in profile by its name, or of any other by its path."""
    built_in = {path.stem: path for path in (resource_folder("config") / "robots").glob("*.yaml")}
    path = built_in.get(name, Path(os.path.expanduser(name)))  # noqa: PTH111 - pathlib's raises
    if not path.is_file():
        known = ", ".join(sorted(built_in))
        raise InputError(f"there is no robot {name!r}; give {known} or the path of a profile")
    return path


def load_robot(name: str) -> RobotProfile:
    """A built-in profile by its name, or any other by its path."""
    path = profile_path(name)
    try:
        profile = RobotProfile.model_validate(read_yaml(path))
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error
    urdf = path.parent / profile.urdf
    if not urdf.is_file():
        raise InputError(f"{path}: its URDF {urdf} does not exist")
    return profile.model_copy(update={"urdf": urdf})
