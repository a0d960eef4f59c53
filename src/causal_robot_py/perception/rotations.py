"""A cube's rotations. SciPy's conversions would take longer than all the rest of a frame."""

import itertools
import math

import cv2
import numpy as np

from causal_robot_py.core.pose import Quaternion
from causal_robot_py.perception.camera import Floats

_SIGNED_AXES = np.vstack([np.eye(3), -np.eye(3)])
SYMMETRIES: Floats = np.array(
    [(x, y, np.cross(x, y)) for x, y in itertools.product(_SIGNED_AXES, repeat=2) if not x @ y]
)
"""The 24 turns that leave a cube as it was, starting with none."""


def nearest_equivalent(rotations: Floats, target: Floats) -> Floats:
    """Of the 24 matrices that give the same cube as each rotation, the closest to `target`."""
    closeness = np.einsum("sij,...ij->...s", SYMMETRIES, rotations.swapaxes(-1, -2) @ target)
    return np.asarray(rotations @ SYMMETRIES[closeness.argmax(axis=-1)])


def heading(rotation: Floats) -> float:
    """The yaw of a resting cube, whichever of its axes is up, within 45 degrees of zero."""
    x, y, _ = min(rotation.T.tolist(), key=lambda axis: abs(axis[2]))
    return math.remainder(math.atan2(y, x), math.pi / 2)


def to_rotation(orientation: Quaternion) -> Floats:
    """The matrix of a quaternion."""
    *axis, cos = orientation
    sin = math.hypot(*axis)
    return from_vector(np.multiply(axis, 2 * math.atan2(sin, cos) / sin if sin else 0.0))


def to_quaternion(rotation: Floats) -> Quaternion:
    """The inverse of `to_rotation`."""
    vector = to_vector(rotation)
    angle = math.hypot(*vector)
    x, y, z = (vector * (math.sin(angle / 2) / angle if angle else 0.0)).tolist()
    return x, y, z, math.cos(angle / 2)


def from_vector(vector: Floats) -> Floats:
    """The matrix of a turn about a vector, by its length."""
    return np.asarray(cv2.Rodrigues(vector)[0], np.float64)


def to_vector(rotation: Floats) -> Floats:
    """The inverse of `from_vector`."""
    return np.asarray(cv2.Rodrigues(rotation)[0], np.float64).ravel()
