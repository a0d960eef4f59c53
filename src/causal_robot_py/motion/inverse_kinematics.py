"""Inverse kinematics for many postures at once, sparing slow joints and steering clear of limits.

RoboPlan's own solver treats a metre like a radian, so it runs a lift to its end and sticks there.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.transforms import Transform
from causal_robot_py.motion.chain import Chain, Positions

_ITERATIONS = 60
_TOLERANCE = 2e-5
_DAMPING = 1e-6 * np.eye(6)
_LARGEST_STEP = 0.4
_BRAKING_RANGE = 0.15
"""A joint heading for a limit gives way to the others within this fraction of its range."""


@dataclass(frozen=True)
class InverseKinematics:
    """Weighted, damped least squares."""

    chain: Chain
    lowest: Positions
    highest: Positions
    mobility: Positions
    """How readily each joint is used."""

    def solve(self, seeds: Positions, goals: Transform, enough: int) -> Positions:
        """The postures that put the hand at its goal, in their seeds' order; `enough` will do."""
        positions, span = seeds, self.highest - self.lowest
        for iteration in range(_ITERATIONS + 1):
            poses, jacobians = self.chain.tip(positions)
            errors, facing = _errors(poses, goals)
            solved = facing & (np.abs(errors).max(axis=1) < _TOLERANCE)
            if solved.sum() >= enough or iteration == _ITERATIONS:
                break
            rising = _steps(jacobians, errors, self.mobility) > 0
            room = np.where(rising, self.highest - positions, positions - self.lowest) / span
            steps = _steps(jacobians, errors, self.mobility * np.clip(room / _BRAKING_RANGE, 0, 1))
            steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LARGEST_STEP, 1)
            positions = np.clip(positions + steps, self.lowest, self.highest)
        return np.compress(solved, positions, axis=0)


def _steps(jacobians: NDArray[np.float64], errors: Positions, weights: Positions) -> Positions:
    weighted = jacobians.swapaxes(1, 2) * weights[..., None]
    return (weighted @ np.linalg.solve(jacobians @ weighted + _DAMPING, errors[..., None]))[..., 0]


def _errors(poses: Transform, goals: Transform) -> tuple[Positions, NDArray[np.bool_]]:
    """The shift and turn to each goal, and whether the turn is a small one."""
    turns = goals[..., :3, :3] @ poses[:, :3, :3].swapaxes(1, 2)
    sines = (turns - turns.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)] / 2
    shifts = goals[..., :3, 3] - poses[:, :3, 3]
    return np.hstack([shifts, sines]), turns.trace(axis1=1, axis2=2) > 1
