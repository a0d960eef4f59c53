"""Comparing and averaging several sightings of one block."""

import math
from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.perception import rotations
from causal_robot_py.perception.camera import Floats

_STILL = np.diag([0.0003] * 3 + [math.radians(0.3)] * 3) ** 2
_CHI_SQUARED_MOVED = 30.0


def agree(earlier: Block, later: Block) -> bool:
    """Whether two sightings differ by no more than their covariances allow."""
    motion = _motion(earlier.pose, later.pose)
    spread = _covariance(earlier) + _covariance(later) + _STILL
    distance = motion @ np.linalg.solve(spread, motion)
    return earlier.resting == later.resting and bool(distance < _CHI_SQUARED_MOVED)


def fuse(sightings: Sequence[Block]) -> Block:
    """Average by covariance intersection: frames of a still scene share most of their error."""
    last = sightings[-1]
    weights = np.linalg.inv([_covariance(block) for block in sightings]) / len(sightings)
    motions = [_motion(last.pose, block.pose) for block in sightings]
    covariance = np.linalg.inv(weights.sum(axis=0))
    motion = covariance @ np.einsum("nij,nj->i", weights, motions)
    x, y, z = last.pose.position + motion[:3]
    if last.resting:
        yaw = math.remainder(last.pose.yaw + motion[5], math.pi / 2)
        pose = Pose.upright(x, y, last.pose.position[2], yaw)
    else:
        turned = rotations.from_vector(motion[3:]) @ rotations.to_rotation(last.pose.orientation)
        pose = Pose(position=(x, y, z), orientation=rotations.to_quaternion(turned))
    return last.model_copy(
        update={
            "pose": pose,
            "covariance": tuple(covariance.ravel().tolist()),
            "top_visible": any(block.top_visible for block in sightings[-2:]),
        }
    )


def _covariance(block: Block) -> Floats:
    return np.reshape(block.covariance, (6, 6))


def _motion(start: Pose, end: Pose) -> Floats:
    """The shift and the least turn that take a cube from one pose to another."""
    first, second = (rotations.to_rotation(pose.orientation) for pose in (start, end))
    turn = rotations.to_vector(rotations.nearest_equivalent(second, first) @ first.T)
    return np.concatenate([np.subtract(end.position, start.position), turn])
