"""A cube's pose from all of its faces, before anything is assumed about what holds it up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.perception.camera import Floats
from causal_robot_py.perception.faces import Face, Guess, guess_poses
from causal_robot_py.perception.kernels import applied, eliminate, kernel, product, turn
from causal_robot_py.perception.rotations import nearest_equivalent, to_vector
from causal_robot_py.perception.squares import CORNERS

_STEPS = 3
_UPRIGHT_PULL = 1 / math.radians(2.0) ** 2
# In units of chi squared: how much worse an upright pose may fit, and what a face left out costs.
_TILT_COST = 40.0
_MISSING_FACE_COST = 100.0
_SIZE_ERROR = (
    0.001  # No marker's size is known better than this share, nor the range that it gives.
)


class Cube(NamedTuple):
    """A Gaussian over one cube's pose: a shift and a turn about the world's axes."""

    id: int
    side: float
    rotation: Floats
    position: Floats
    """From the camera."""
    step: Floats
    """From that pose to the mean, which the pull toward upright has kept it from."""
    covariance: Floats
    upright: bool
    faces: Sequence[Face]
    corners: dict[int, Floats]
    """Where on the cube each of the faces that fit it has its corners."""

    @property
    def top_seen(self) -> bool:
        """Whether one of the faces that were read looks up."""
        up = self.rotation[2]
        return any((c[0] + c[2]).dot(up) > 0.9 * self.side for c in self.corners.values())


class _Fit(NamedTuple):
    guess: Guess
    upright: bool
    rotation: Floats
    position: Floats
    solution: Floats
    """The covariance, beside the step to the mean."""
    misfit: float
    lean: float
    """Chi squared of its tilt, if it is taken to be upright."""


def fit_cube(
    block: int, faces: Sequence[Face], side: float, marker_size: float, *, gravity: bool
) -> Cube:
    """Refine both mirrored poses, freely and pulled upright, and keep the best."""
    guesses = guess_poses(faces, side, marker_size)
    fits = [_fit(guess, faces, upright=True) for guess in guesses] if gravity else []
    # A tilted pose cannot beat an upright one that suits every face this well.
    if not any(len(f.guess.corners) == len(faces) and f.lean + f.misfit < _TILT_COST for f in fits):
        fits += [_fit(guess, faces, upright=False) for guess in guesses]

    # Real markers are stuck on a little askew. Where no pose fits well, trust all less.
    counts = [len(fit.guess.corners) for fit in fits]
    most = max(counts)
    least_misfit = min(fit.misfit for fit, count in zip(fits, counts, strict=True) if count == most)
    doubt = max(1.0, least_misfit / (8 * most))
    costs = [
        (fit.lean if fit.upright else _TILT_COST) - _MISSING_FACE_COST * count + fit.misfit / doubt
        for fit, count in zip(fits, counts, strict=True)
    ]
    best = fits[costs.index(min(costs))]
    covariance, step = best.solution[:6, :6] * doubt, best.solution[:6, 6] * best.upright
    covariance[:3, :3] += _SIZE_ERROR**2 * best.position * best.position[:, None]
    if not best.upright:
        covariance += _ambiguity(fits, np.array(costs))
    pose = best.rotation, best.position
    return Cube(block, side, *pose, step, covariance, best.upright, faces, best.guess.corners)


def _fit(guess: Guess, faces: Sequence[Face], *, upright: bool) -> _Fit:
    to_squares = np.array([faces[i].to_square for i in guess.corners])
    information = np.array([faces[i].information for i in guess.corners])
    corners = np.array(list(guess.corners.values()))
    pose = guess.rotation.copy(), guess.position.copy()
    solution, misfit, lean = _refine(to_squares, information, corners, *pose, upright)
    return _Fit(guess, upright, *pose, solution, misfit, lean)


def _ambiguity(fits: Sequence[_Fit], costs: Floats) -> Floats:
    """The spread that rival poses add, such as a mirrored one that fits nearly as well."""
    rotations, best = np.array([fit.rotation for fit in fits]), fits[int(costs.argmin())]
    turns = nearest_equivalent(rotations, best.rotation) @ best.rotation.T
    shifts = [fit.position - best.position for fit in fits]
    gaps = np.hstack([shifts, [to_vector(matrix) for matrix in turns]])
    weights = np.exp((costs.min() - costs) / 2)
    return np.asarray(gaps.T * weights / weights.sum() @ gaps)


@kernel
def tilt(rotation: Floats) -> tuple[float, float]:
    """The small turns about x and y that took a cube from lying flat to where it is."""
    steepest = 0
    for axis in (1, 2):
        if abs(rotation[2, axis]) > abs(rotation[2, steepest]):
            steepest = axis
    sign = math.copysign(1.0, rotation[2, steepest])
    return -sign * rotation[1, steepest], sign * rotation[0, steepest]


@kernel
def _refine(
    to_squares: Floats,
    information: Floats,
    corners: Floats,
    rotation: Floats,
    position: Floats,
    upright: bool,
) -> tuple[Floats, float, float]:
    """Gauss-Newton on the pose, in place. Returns the last fields of a `_Fit`."""
    pull = _UPRIGHT_PULL * upright
    for _ in range(_STEPS):
        system = _linearise(to_squares, information, corners, rotation, position)
        for axis, angle in enumerate(tilt(rotation)):
            system[3 + axis, 3 + axis] += pull
            system[3 + axis, 6] -= pull * angle
        eliminate(system, len(system) - 1)
        for axis in range(3):
            position[axis] += system[axis, 6]
        turn(rotation, system[3, 6], system[4, 6], system[5, 6])
    system = _linearise(to_squares, information, corners, rotation, position)
    misfit = system[6, 6]
    eliminate(system, len(system) - 1)
    about_x, about_y = tilt(rotation)
    return system, misfit, pull * (about_x**2 + about_y**2)


@kernel
def _linearise(
    to_squares: Floats, information: Floats, corners: Floats, rotation: Floats, position: Floats
) -> Floats:
    """The normal equations of a step from this pose, with chi squared in the last corner."""
    system, rows = np.zeros((7, 7)), np.zeros((8, 7))
    for face, to_square in enumerate(to_squares):
        for i, corner in enumerate(corners[face]):
            x, y, z = applied(rotation, corner[0], corner[1], corner[2])
            seen = applied(to_square, x + position[0], y + position[1], z + position[2])
            for axis in range(2):
                row, place = rows[2 * i + axis], seen[axis] / seen[2]
                for k in range(3):
                    row[k] = (to_square[axis, k] - place * to_square[2, k]) / seen[2]
                row[3] = y * row[2] - z * row[1]
                row[4] = z * row[0] - x * row[2]
                row[5] = x * row[1] - y * row[0]
                row[6] = CORNERS[i, axis] - place
        weighted = product(information[face], rows)
        for i in range(8):
            for j in range(7):
                for k in range(7):
                    system[j, k] += rows[i, j] * weighted[i, k]
    for k in range(6):  # A face seen head-on says almost nothing of its slope; keep that finite.
        system[k, k] += 1
    return system
