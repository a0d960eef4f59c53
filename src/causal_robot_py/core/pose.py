"""Positions and orientations, in metres and as x, y, z, w quaternions."""

import math

from pydantic import field_validator

from causal_robot_py.core.data import Data

Vector2 = tuple[float, float]
Vector3 = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]


class Pose(Data):
    """Where a frame is. `core.transforms` turns it into a matrix and back."""

    position: Vector3
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    @field_validator("orientation")
    @classmethod
    def _has_unit_length(cls, orientation: Quaternion) -> Quaternion:
        length = math.hypot(*orientation)
        if abs(length - 1.0) > 0.01:
            raise ValueError(f"a quaternion must have length 1, and this one has {length:.3g}")
        return orientation

    @classmethod
    def upright(cls, x: float, y: float, z: float, yaw: float = 0.0) -> "Pose":
        """A pose that is turned about the vertical only."""
        return cls(position=(x, y, z), orientation=(0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))

    @property
    def xy(self) -> Vector2:
        """The position seen from above."""
        return self.position[:2]

    @property
    def yaw(self) -> float:
        """The heading of the x axis."""
        x, y, z, w = self.orientation
        return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)

    @property
    def tilt(self) -> float:
        """The angle between the z axis and the vertical."""
        x, y, z, w = self.orientation
        return 2 * math.atan2(math.hypot(x, y), math.hypot(z, w))
