"""Which cubes rest, and what that says about them and about the camera.

A resting cube is level, a whole number of sides above the table. That fixes its range far
better than its size in the image does, but only if the camera's pose is right. So the camera's
height, roll and pitch are estimated along with the cubes. The model is linear and Gaussian:

    (height above its level, tilt) of each resting cube + effect @ camera error = noise
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.cubes import Cube, tilts, turn_effect

_HELD = slice(2, 5)  # The coordinates that resting fixes: z, and the turns about x and y.
# Variances of the camera's height, roll and pitch, and of the scale of the printed markers.
_CAMERA_ERROR = np.array([0.005, math.radians(1.0), math.radians(1.0), 0.005]) ** 2
# The camera may be exact, a little off or as far off as that. The evidence weighs the three.
_ERROR_SCALES = np.array([0.0, 0.2, 1.0]) ** 2
_ERROR_ODDS = np.array([0.9, 0.02, 0.08])
# Variances of a resting cube's height and tilt. How closely it keeps to its level; how far print
# and glue may make it seem off, with the camera blameless; and how far off it still counts.
_SLACK = np.diag([0.00003, math.radians(0.05), math.radians(0.05)]) ** 2
_WORKMANSHIP = np.diag([0.0005, math.radians(0.3), math.radians(0.3)]) ** 2
_TOLERANCE = np.diag([0.0025, math.radians(1.0), math.radians(1.0)]) ** 2
_CHI_SQUARED_LOOSE = 16.0
_CHI_SQUARED_STRAINED = 9.0


@dataclass(frozen=True, eq=False)
class Estimates:
    """The final pose of each cube."""

    positions: Floats
    rotations: Floats
    covariances: Floats
    resting: NDArray[np.bool_]


def settle(
    cubes: Sequence[Cube], eye: Floats, table_height: float, side: float, in_hand: int | None
) -> Estimates:
    """Put the resting cubes on their levels, and correct all for the camera's error."""
    positions = np.array([cube.position for cube in cubes])
    rotations = np.array([cube.rotation for cube in cubes])
    steps = np.array([cube.step for cube in cubes])
    covariances = np.array([cube.covariance for cube in cubes])
    effects = _effects(positions - eye)
    gaps = np.column_stack([positions[:, 2], tilts(rotations)]) + steps[:, _HELD]
    # To call a resting cube loose is the worse mistake, so its errors are taken at twice the size.
    lenient = 4 * covariances[:, _HELD, _HELD] + _TOLERANCE
    upright = np.array([cube.upright and cube.id != in_hand for cube in cubes])

    # Tilts alone give the camera's roll and pitch, without which a far cube's level is in doubt.
    lean = _Evidence.of(gaps[upright, 1:], effects[upright, 3:5], lenient[upright, 1:, 1:]).error()
    heights = gaps[:, 0] + effects[:, 2] @ lean - table_height
    level_heights = table_height + side * (np.maximum(heights // side, 0) + 0.5)
    gaps[:, 0] -= level_heights
    resting = _consensus(upright, gaps, effects[:, _HELD], lenient)

    gaps, held = gaps[resting], effects[resting, _HELD]
    covariances[resting] *= _doubts(gaps, held, covariances[resting, _HELD, _HELD])
    noise = covariances[resting, _HELD, _HELD] + _SLACK
    error, error_covariance = _Evidence.of(gaps, held, noise + _WORKMANSHIP).weighed_error()

    # Condition each resting cube on its level, as a function of the error, and then put that in.
    gains = covariances[resting, :, _HELD] @ np.linalg.inv(noise)
    steps[resting] -= (gains @ gaps[..., None])[..., 0]
    effects[resting] -= gains @ held
    covariances[resting] -= gains @ covariances[resting, _HELD]
    steps += effects @ error
    covariances += effects @ error_covariance @ effects.swapaxes(1, 2)
    positions += steps[:, :3]
    positions[resting, 2] = level_heights[resting]
    rotations = Rotation.from_rotvec(steps[:, 3:]).as_matrix() @ rotations
    return Estimates(positions, rotations, covariances, resting)


def _consensus(
    upright: NDArray[np.bool_], gaps: Floats, effects: Floats, noise: Floats
) -> NDArray[np.bool_]:
    """The upright cubes that one and the same camera error puts on their levels."""
    resting = upright.copy()
    while resting.any():
        surprises = _surprises(gaps[resting], effects[resting], noise[resting])
        if surprises.max() < _CHI_SQUARED_LOOSE:
            break
        resting[np.flatnonzero(resting)[surprises.argmax()]] = False
    return resting


def _doubts(gaps: Floats, effects: Floats, noise: Floats) -> Floats:
    """Factors on the covariances: a cube that strains against the rest is worse than it claims."""
    doubts = np.ones((len(gaps), 1, 1))
    for _ in range(3):
        strain = _surprises(gaps, effects, noise * doubts + _SLACK) / _CHI_SQUARED_STRAINED
        if (strain <= 1).all():
            break
        doubts = np.maximum(1, doubts * strain[:, None, None])
    return doubts


def _effects(arms: Floats) -> Floats:
    """How the pose of a cube at each offset from the camera moves with the camera's error."""
    effects = np.zeros((len(arms), 6, 4))
    effects[:, 2, 0] = effects[:, 3, 1] = effects[:, 4, 2] = 1
    effects[:, :3, 1:3] = turn_effect(arms)[..., :2]
    effects[:, :3, 3] = arms
    return effects


@dataclass(frozen=True, eq=False)
class _Evidence:
    """What some cubes say about the camera's error, as normal equations."""

    normal: Floats
    gradient: Floats

    @classmethod
    def of(cls, gaps: Floats, effects: Floats, noise: Floats) -> "_Evidence":
        weighted = np.linalg.solve(noise, effects).swapaxes(1, 2)
        return cls((weighted @ effects).sum(axis=0), (weighted @ gaps[..., None]).sum(axis=0)[:, 0])

    def error(self) -> Floats:
        return -np.linalg.solve(self.normal + np.diag(1 / _CAMERA_ERROR), self.gradient)

    def weighed_error(self) -> tuple[Floats, Floats]:
        """Its mean and covariance. An exact camera is found to be so, and costs no accuracy."""
        priors = _ERROR_SCALES[:, None, None] * np.diag(_CAMERA_ERROR)
        gains = np.eye(4) + priors @ self.normal
        covariances = np.linalg.solve(gains, priors)
        means = -covariances @ self.gradient
        log_evidence = -(means @ self.gradient + np.linalg.slogdet(gains)[1]) / 2
        weights = _ERROR_ODDS * np.exp(log_evidence - log_evidence.max())
        # A faint chance of a large error lies outside any interval, yet would swamp the covariance.
        weights[weights < 0.05 * weights.max()] = 0
        weights /= weights.sum()
        mean = weights @ means
        apart = means - mean
        return mean, np.tensordot(weights, covariances, 1) + apart.T * weights @ apart


def _surprises(gaps: Floats, effects: Floats, noise: Floats) -> Floats:
    """Chi squared of each cube's gap, given the camera's error as all the others tell it."""
    weighted = np.linalg.solve(noise, effects).swapaxes(1, 2)
    normals, gradients = weighted @ effects, weighted @ gaps[..., None]
    covariances = np.linalg.inv(normals.sum(axis=0) - normals + np.diag(1 / _CAMERA_ERROR))
    misses = gaps[..., None] - effects @ covariances @ (gradients.sum(axis=0) - gradients)
    spreads = noise + effects @ covariances @ effects.swapaxes(1, 2)
    return np.asarray((misses * np.linalg.solve(spreads, misses)).sum(axis=(1, 2)))
