"""Each cube's pose from all of its faces, before anything is assumed about what holds it up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.core.transforms import Transform
from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.faces import MOST_FACES, Guess
from causal_robot_py.perception.squares import CORNERS
from causal_robot_py.perception.symmetry import nearest_equivalent

_STEPS = 3
_UPRIGHT_WITHIN = math.radians(2.0)
# In units of chi squared: how much worse an upright pose may fit, and what a face left out costs.
_TILT_COST = 40.0
_MISSING_FACE_COST = 100.0
_CROSS = np.cross(np.eye(3)[None], np.eye(3)[:, None]).swapaxes(1, 2).reshape(3, 9)


@dataclass(frozen=True, eq=False)
class Cube:
    """A Gaussian over one cube's pose: a shift and a turn about the world's axes."""

    id: int
    rotation: Floats
    position: Floats
    step: Floats
    """From that pose to the mean, which the pull toward upright has kept it from."""
    covariance: Floats
    upright: bool
    guess: Guess

    @property
    def top_seen(self) -> bool:
        """Whether one of the faces that were read looks up."""
        centres = self.guess.corners.mean(axis=1)
        return bool((centres @ self.rotation[2]).max() > 0.9 * np.abs(centres).max())


def turn_effect(points: Floats) -> Floats:
    """For each point, the matrix from a small rotation vector to the point's movement."""
    return (points @ _CROSS).reshape(*points.shape, 3)


def tilts(rotations: Floats) -> Floats:
    """The small turns about x and y that took each cube from lying flat to where it is."""
    steepest = rotations[np.arange(len(rotations)), :, np.abs(rotations[:, 2]).argmax(axis=1)]
    return np.asarray(steepest[:, 1::-1] * (-1, 1) * np.sign(steepest[:, 2:]))


class _Views:
    """The faces of many guesses, padded with weightless ones, to be fitted all at once."""

    def __init__(self, guesses: Sequence[Guess], optical: Transform) -> None:
        self.counts = np.array([len(guess.faces) for guess in guesses])
        self.seen = np.arange(MOST_FACES) < self.counts[:, None]
        faces = [face for guess in guesses for face in guess.faces]
        index = np.maximum(self.seen.cumsum().reshape(self.seen.shape) - 1, 0)
        self.corners = np.concatenate([guess.corners for guess in guesses])[index]
        information = np.array([face.information for face in faces])[index]
        self._information = information * self.seen[..., None, None]
        from_rays = np.linalg.inv(np.array([face.homography for face in faces]))
        self._to_square = (from_rays @ optical[:3, :3].T)[index]
        self._eye = optical[:3, 3]

    def linearise(self, rotations: Floats, positions: Floats) -> tuple[Floats, Floats, Floats]:
        """The normal matrix, the gradient and chi squared of each guess at these poses."""
        arms = self.corners @ rotations[:, None].swapaxes(-1, -2)
        points = (arms + (positions - self._eye)[:, None, None]) @ self._to_square.swapaxes(-1, -2)
        square = points[..., :2] / points[..., 2:]
        rows = self._to_square[:, :, None]
        by_shift = (rows[..., :2, :] - square[..., None] * rows[..., 2:, :]) / points[..., 2:, None]
        columns = [by_shift, by_shift @ turn_effect(arms), (square - CORNERS)[..., None]]
        system = np.concatenate(columns, axis=-1).reshape(*self.seen.shape, 8, 7)
        products = (system.swapaxes(-1, -2) @ self._information @ system).sum(axis=1)
        # A face seen head-on says almost nothing of its slope; the identity keeps that finite.
        return products[:, :6, :6] + np.eye(6), products[:, :6, 6], products[:, 6, 6]


def fit_cubes(guesses: Sequence[Guess], optical: Transform, *, gravity: bool) -> list[Cube]:
    """Refine every guess, both freely and pulled upright, and keep the best for each id."""
    pulled = np.repeat([False, True] if gravity else [False], len(guesses))
    guesses = list(guesses) * (2 if gravity else 1)
    views = _Views(guesses, optical)
    rotations = optical[:3, :3] @ np.array([guess.rotation for guess in guesses])
    positions = np.array([guess.position for guess in guesses]) @ optical[:3, :3].T + optical[:3, 3]
    pull = pulled[:, None] / _UPRIGHT_WITHIN**2
    for _ in range(_STEPS):
        normal, gradient, _ = views.linearise(rotations, positions)
        normal[:, [3, 4], [3, 4]] += pull
        gradient[:, 3:5] += pull * tilts(rotations)
        steps = -np.linalg.solve(normal, gradient[..., None])[..., 0]
        positions = positions + steps[:, :3]
        rotations = Rotation.from_rotvec(steps[:, 3:]).as_matrix() @ rotations
    normal, gradient, misfit = views.linearise(rotations, positions)
    covariances = np.linalg.inv(normal)
    steps = -(covariances @ gradient[..., None])[..., 0]
    costs = np.where(pulled, (pull * tilts(rotations) ** 2).sum(axis=1), _TILT_COST)
    costs -= _MISSING_FACE_COST * views.counts

    ids = np.array([guess.faces[0].id for guess in guesses])
    cubes = []
    for cube_id in np.unique(ids).tolist():
        rivals = np.flatnonzero(ids == cube_id)
        # Real markers are stuck on a little askew. Where no pose fits well, trust all less.
        most = views.counts[rivals].max()
        doubt = max(1.0, misfit[rivals][views.counts[rivals] == most].min() / (8 * most))
        totals = costs[rivals] + misfit[rivals] / doubt
        best = rivals[totals.argmin()]
        pose, upright = (rotations[best], positions[best]), bool(pulled[best])
        covariance = covariances[best] * doubt
        if not upright:
            covariance += _ambiguity(rotations[rivals], positions[rivals], totals)
        cubes.append(
            Cube(cube_id, *pose, steps[best] * upright, covariance, upright, guesses[best])
        )
    return cubes


def _ambiguity(rotations: Floats, positions: Floats, costs: Floats) -> Floats:
    """The spread that rival poses add, such as a mirrored one that fits nearly as well."""
    best = costs.argmin()
    turns = nearest_equivalent(rotations, rotations[best]) @ rotations[best].T
    gaps = np.hstack([positions - positions[best], Rotation.from_matrix(turns).as_rotvec()])
    weights = np.exp((costs[best] - costs) / 2)
    return np.asarray(gaps.T * weights / weights.sum() @ gaps)
