"""Inverse kinematics that spares slow joints and steers clear of limits.

RoboPlan's own solver treats a metre like a radian, so it runs a lift to its end and sticks there.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.transforms import Transform

Positions = NDArray[np.float64]

_ITERATIONS = 60
_TOLERANCE = 2e-5
_DAMPING = 1e-6
_LARGEST_STEP = 0.4
_BRAKING_RANGE = 0.15
"""A joint heading for a limit gives way to the others within this fraction of its range."""


@dataclass(frozen=True)
class InverseKinematics:
    """Weighted, damped least squares."""

    hand: Callable[[Positions], tuple[Transform, NDArray[np.float64]]]
    """The hand's pose, and its Jacobian in its own frame."""
    lowest: Positions
    highest: Positions
    mobility: Positions
    """How readily each joint is used."""

    def solve(self, seed: Positions, goal: Transform) -> Positions | None:
        """The posture that the seed leads to, if it leads to one."""
        positions, span = seed, self.highest - self.lowest
        for _ in range(_ITERATIONS):
            pose, jacobian = self.hand(positions)
            error, facing = _error(pose, goal)
            if facing and np.abs(error).max() < _TOLERANCE:
                return positions
            rising = _step(jacobian, error, self.mobility) > 0
            room = np.where(rising, self.highest - positions, positions - self.lowest) / span
            step = _step(jacobian, error, self.mobility * np.clip(room / _BRAKING_RANGE, 0, 1))
            step *= _LARGEST_STEP / max(np.abs(step).max(), _LARGEST_STEP)
            positions = np.clip(positions + step, self.lowest, self.highest)
        return None


def _step(jacobian: NDArray[np.float64], error: Positions, weights: Positions) -> Positions:
    weighted = jacobian * weights
    return weighted.T @ np.linalg.solve(weighted @ jacobian.T + _DAMPING * np.eye(6), error)


def _error(pose: Transform, goal: Transform) -> tuple[Positions, bool]:
    """The shift and turn to the goal in the hand's frame, and whether the turn is a small one."""
    turn = pose[:3, :3].T @ goal[:3, :3]
    shift = pose[:3, :3].T @ (goal[:3, 3] - pose[:3, 3])
    sine = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] / 2
    return np.concatenate([shift, sine]), bool(turn.trace() > 1)
