"""Which cubes rest, and what that says about them and about the camera.

A resting cube is level, at the height of the table or of other cubes. That fixes its range far
better than its size in the image does, but only if the camera's pose is right. So the camera's
error is estimated along with the cubes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.scene import BlockSet
from causal_robot_py.perception import camera_error
from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.camera_error import evidence_of, surprises
from causal_robot_py.perception.cubes import Cube, tilt
from causal_robot_py.perception.kernels import turn
from causal_robot_py.perception.levels import nearest_levels

_FIXED = slice(2, 5)  # The coordinates that resting fixes: z, and the turns about x and y.
# Variances of a resting cube's height and tilt. How closely it keeps to its level; how far print
# and glue may make it seem off, with the camera blameless; and how far off it still counts.
_SLACK = np.diag([0.00003, math.radians(0.05), math.radians(0.05)]) ** 2
_WORKMANSHIP = np.diag([0.0005, math.radians(0.3), math.radians(0.3)]) ** 2
_TOLERANCE = np.diag([0.0025, math.radians(1.0), math.radians(1.0)]) ** 2
_ANY_HEIGHT = np.diag([1e3, 0, 0])
_CHI_SQUARED_LOOSE = 16.0
_CHI_SQUARED_STRAINED = 9.0


class Estimates(NamedTuple):
    """The final pose of each cube, and the indices of those that rest."""

    positions: Floats
    rotations: Floats
    covariances: Floats
    resting: list[int]


def settle(
    cubes: Sequence[Cube], eye: Floats, table_height: float, block_set: BlockSet, held: int | None
) -> Estimates:
    """Put the resting cubes on their levels, and correct all for the camera's error."""
    arms = np.array([cube.position for cube in cubes])
    steps = np.array([cube.step for cube in cubes])
    covariances = np.array([cube.covariance for cube in cubes])
    effects, positions = camera_error.effects_at(arms), arms + eye
    # Each cube's step is `motions @ (error, -1)`.
    motions = np.concatenate([effects, -steps[..., None]], axis=2)
    # And its height and tilt after that step are `models @ (error, -1)`.
    models = motions[:, _FIXED].copy()
    models[..., 4] -= [(c.position[2] + eye[2] - table_height, *tilt(c.rotation)) for c in cubes]
    upright = [i for i, cube in enumerate(cubes) if cube.upright and cube.id != held]
    # To call a resting cube loose is the worse mistake, so its errors are taken at twice the size.
    lenient = 4 * covariances[:, _FIXED, _FIXED] + _TOLERANCE

    # Tilts alone give the camera's roll and pitch, without which a far cube's level is in doubt.
    lean, _ = camera_error.usual_error(evidence_of(models, lenient + _ANY_HEIGHT)[upright])
    centres = (positions + steps[:, :3] + effects[:, :3] @ lean - (0, 0, table_height)).tolist()
    seen = frozenset(cube.id for cube in cubes)
    by_id = nearest_levels({cubes[i].id: centres[i] for i in upright}, seen, block_set)
    levels = [by_id.get(cube.id, 0.0) for cube in cubes]
    models[:, 0, 4] += levels
    resting = _consensus(upright, evidence_of(models, lenient))

    models, own = models[resting], covariances[resting]
    own *= _doubts(models, own[:, _FIXED, _FIXED])
    noise = own[:, _FIXED, _FIXED] + _SLACK
    evidence = evidence_of(models, noise + _WORKMANSHIP)
    error, error_covariance = camera_error.weighed_error(evidence)

    # Condition each resting cube on its level, as a function of the error, and then put that in.
    gains = own[:, :, _FIXED] @ np.linalg.inv(noise)
    motions[resting] -= gains @ models
    covariances[resting] = own - gains @ own[:, _FIXED]
    effects = motions[..., :4]
    steps = effects @ error - motions[..., 4]
    for i, cube in enumerate(cubes):
        if cube.id == held and resting:
            # Its offset from the tower is what counts, so the camera gets no benefit of the doubt.
            below = min(resting, key=lambda j: math.dist(arms[j], cube.position))
            apart, (usual, spread) = effects[i] - effects[below], camera_error.usual_error(evidence)
            steps[i] += apart @ (usual - error)
            covariances[i] += apart @ spread @ apart.T
            effects[i] = effects[below]
    covariances += effects @ error_covariance @ effects.swapaxes(1, 2)
    positions += steps[:, :3]
    for i in resting:
        positions[i, 2] = table_height + levels[i]
    rotations = np.array([cube.rotation for cube in cubes])
    for rotation, step in zip(rotations, steps.tolist(), strict=True):
        turn(rotation, *step[3:])
    return Estimates(positions, rotations, covariances, resting)


def _consensus(upright: list[int], evidence: Floats) -> list[int]:
    """The upright cubes that one and the same camera error puts on their levels."""
    resting = list(upright)
    while resting:
        found = surprises(evidence[resting])
        if found[worst := found.argmax()] < _CHI_SQUARED_LOOSE:
            break
        del resting[worst]
    return resting


def _doubts(models: Floats, noise: Floats) -> Floats:
    """Factors on the covariances: a cube that strains against the rest is worse than it claims."""
    doubts = np.ones((len(models), 1, 1))
    for _ in range(3):
        strain = surprises(evidence_of(models, noise * doubts + _SLACK)) / _CHI_SQUARED_STRAINED
        if (strain <= 1).all():
            break
        doubts = np.maximum(1, doubts * strain[:, None, None])
    return doubts
