"""Poses as 4 x 4 matrices. Apart from `pose`, because SciPy is slow to import."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.core.pose import Pose, Quaternion, Vector3

Transform = NDArray[np.float64]


def to_matrix(pose: Pose) -> Transform:
    """The matrix that takes points from the pose's frame to its parent's."""
    return _matrix(pose.position, pose.orientation).copy()


@lru_cache(maxsize=1024)  # A planner asks for the same few obstacles at every check.
def _matrix(position: Vector3, orientation: Quaternion) -> Transform:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(orientation).as_matrix()
    matrix[:3, 3] = position
    return matrix


def to_pose(matrix: Transform) -> Pose:
    """The inverse of `to_matrix`."""
    orientation = Rotation.from_matrix(matrix[:3, :3]).as_quat(canonical=True)
    return Pose(position=matrix[:3, 3].tolist(), orientation=orientation.tolist())


def compose(outer: Pose, inner: Pose) -> Pose:
    """The pose of a frame that is at `inner` in the frame at `outer`."""
    return to_pose(to_matrix(outer) @ to_matrix(inner))


def look_at(eye: Vector3, target: Vector3) -> Pose:
    """The pose of a level optical frame at `eye`."""
    forward = np.subtract(target, eye) / math.dist(target, eye)
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, np.cross(forward, right), forward, eye])
    return to_pose(matrix)
