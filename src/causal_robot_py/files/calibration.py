"""The settings under `calibration`, which `causal-robot calibrate` measures."""

from typing import Annotated

from pydantic import Field, field_validator, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.core.pose import Pose, Quaternion, Vector3

FORMAT_VERSION = 1


class Calibration(Data):
    """Where the camera really is."""

    format_version: int = FORMAT_VERSION
    """Of the calibration."""
    robot: str = ""
    """The robot that was calibrated; empty if none was."""
    external: bool = False
    """Whether the camera stands apart from the robot, so that tf is not asked where it is."""
    position: Vector3 = (0.0, 0.0, 0.0)
    """Of the optical frame: in the robot's frame if external, else in the one that tf gives."""
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    """Of the optical frame, likewise."""
    residual: Annotated[float, Field(ge=0.0)] = 0.0
    """The RMS error of the views that were held out of the fit, in metres."""

    @field_validator("format_version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this release reads version {FORMAT_VERSION}, not {version}")
        return version

    @model_validator(mode="after")
    def _is_a_pose(self) -> "Calibration":
        _ = self.pose
        return self

    @property
    def pose(self) -> Pose:
        """`position` and `orientation`."""
        return Pose(position=self.position, orientation=self.orientation)

    def camera_pose(self, reported: Pose) -> Pose:
        """The true optical frame. `reported` is tf's; an external one ignores it."""
        from causal_robot_py.core.transforms import compose  # SciPy is slow to import.

        return self.pose if self.external else compose(reported, self.pose)
