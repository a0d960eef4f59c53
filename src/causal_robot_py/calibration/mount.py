"""Where the camera is, from views of a cube in the hand.

    tf's camera * mount * cube as seen = hand * grip

The mount has six unknowns and the grip three. Only the cube's centre is used, since a cube looks
the same from 24 sides.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.core.transforms import to_matrix

Array = NDArray[np.float64]

LEAST_VIEWS = 10
MOST_RESIDUAL = 0.008
MOST_DOUBT = 0.002
"""The standard error, at the tower, of a mount that is still accepted."""
_MOST_STRETCH = 0.015
"""A mount can hide a wrong scale at the range of the views, and nowhere else."""
_LEAST_SPREAD = 0.02
"""Views that are closer together than this say nothing of the scale."""
_FOLDS = 5
_SIGMAS = np.array([0.0005, 0.0005, 0.001])
"""Of one view, across the image and in depth. A larger scatter counts as it is found."""
_FARTHEST = (math.radians(10), 0.06)
"""A head camera that seems further off than this has another fault."""


class View(NamedTuple):
    """One look at the held cube."""

    cube: Pose
    """In the optical frame."""
    hand: Pose
    camera: Pose | None
    """The optical frame as tf has it; None for an external camera."""


class MountFit(NamedTuple):
    """The mount, and how far it can be trusted."""

    pose: Pose
    """The true optical frame, in tf's or, for an external camera, in the robot's."""
    residuals: Array
    """For each view, where the cube was seen less where it was, by a fit that left the view out."""
    doubt: float
    """The standard error of a position at the tower."""

    @property
    def residual(self) -> float:
        """The RMS length of the residuals."""
        return float(np.sqrt((self.residuals**2).sum(axis=1).mean()))


def fit_mount(views: Sequence[View], grip: Vector3, tower: Vector3) -> MountFit:
    """Refuses views that are too few, too alike or at odds. `grip` is only a first guess."""
    if len(views) < LEAST_VIEWS:
        raise _poor(f"the cube was seen in {len(views)} poses, and it takes {LEAST_VIEWS}")
    data = _Views.of(views)
    solution = data.solve(data.guess(grip))
    residuals = np.empty((len(views), 3))
    for fold in range(_FOLDS):
        left_out = np.arange(len(views)) % _FOLDS == fold
        trained = data.where(~left_out).solve(solution.x)
        residuals[left_out] = data.where(left_out).misses(trained.x)
    turn, shift = Rotation.from_rotvec(solution.x[:3]), solution.x[3:6]
    pose = Pose(position=shift.tolist(), orientation=turn.as_quat(canonical=True).tolist())
    fit = MountFit(pose, residuals, data.doubt_at(tower, solution))
    if fit.residual > MOST_RESIDUAL:
        raise _poor(
            f"views that were left out of the fit miss it by {fit.residual * 1000:.1f} mm; check "
            "the marker's size, the camera's intrinsics, and that the cube cannot slip"
        )
    stretch, spread = data.stretch(solution.x), float(np.linalg.norm(data.seen.std(axis=0)))
    if abs(stretch) > _MOST_STRETCH and spread > _LEAST_SPREAD:
        raise _poor(
            f"distances are seen {abs(stretch):.1%} too {'long' if stretch > 0 else 'short'}; "
            "check blocks.marker_size against the print, and the camera's focal length"
        )
    if not fit.doubt <= MOST_DOUBT:
        raise _poor("the poses in which the cube was seen are too alike to fix the camera's place")
    if views[0].camera and (turn.magnitude() > _FARTHEST[0] or math.hypot(*shift) > _FARTHEST[1]):
        raise _poor(
            f"the camera seems {math.degrees(turn.magnitude()):.0f} degrees and "
            f"{math.hypot(*shift) * 1000:.0f} mm from where tf has it; check the images' frame_id"
        )
    return fit


class _Solution(NamedTuple):
    x: Array
    """The mount's rotation vector and position, and then the grip."""
    covariance: Array


class _Views(NamedTuple):
    seen: Array
    hands: Array
    cameras: Array

    @classmethod
    def of(cls, views: Sequence[View]) -> "_Views":
        return cls(
            np.array([view.cube.position for view in views]),
            np.array([to_matrix(view.hand) for view in views]),
            np.array([to_matrix(view.camera) if view.camera else np.eye(4) for view in views]),
        )

    def where(self, kept: NDArray[np.bool_]) -> "_Views":
        return _Views(*(part[kept] for part in self))

    def held(self, grip: Array) -> Array:
        """Where the cube was, in the frame that the mount is given in."""
        return np.asarray((np.linalg.solve(self.cameras, self.hands) @ (*grip, 1.0))[:, :3])

    def guess(self, grip: Vector3) -> Array:
        held = self.held(np.array(grip))
        turn, _ = Rotation.align_vectors(
            held - held.mean(axis=0), self.seen - self.seen.mean(axis=0)
        )
        shift = held.mean(axis=0) - turn.apply(self.seen.mean(axis=0))
        return np.concatenate([turn.as_rotvec(), shift, grip])

    def misses(self, x: Array) -> Array:
        """Along the robot's axes."""
        miss = _mounted(x, self.seen) - self.held(x[6:])
        return np.asarray(np.einsum("nij,nj->ni", self.cameras[:, :3, :3], miss))

    def stretch(self, x: Array) -> float:
        """How much further apart the cube's places are seen than they were."""
        seen, held = (p - p.mean(axis=0) for p in (_mounted(x, self.seen), self.held(x[6:])))
        return float((seen * held).sum() / max((held**2).sum(), 1e-12)) - 1

    def solve(self, start: Array) -> _Solution:
        def whitened(x: Array) -> Array:
            expected = Rotation.from_rotvec(x[:3]).inv().apply(self.held(x[6:]) - x[3:6])
            return np.asarray(((self.seen - expected) / _SIGMAS).ravel())

        fit = least_squares(whitened, start, loss="soft_l1", f_scale=2.0, x_scale=1e-3)
        scatter = max(1.0, 2 * fit.cost / (fit.fun.size - len(start)))
        return _Solution(fit.x, scatter * np.linalg.inv(fit.jac.T @ fit.jac + np.eye(len(start))))

    def doubt_at(self, point: Vector3, solution: _Solution) -> float:
        x, step = solution.x, 1e-6
        mounted = np.linalg.solve(self.cameras[-1], (*point, 1.0))[:3]
        seen = Rotation.from_rotvec(x[:3]).inv().apply(mounted - x[3:6])
        slopes = np.array([_mounted(x + d, seen) - mounted for d in step * np.eye(len(x))]) / step
        return float(np.sqrt(np.trace(slopes.T @ solution.covariance @ slopes)))


def _mounted(x: Array, seen: Array) -> Array:
    return np.asarray(Rotation.from_rotvec(x[:3]).apply(seen) + x[3:6])


def _poor(reason: str) -> CausalRobotError:
    return CausalRobotError(f"calibration refused: {reason}", ErrorCode.BLOCK_NOT_SEEN)
