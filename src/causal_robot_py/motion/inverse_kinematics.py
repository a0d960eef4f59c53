"""Inverse kinematics that spares slow joints and steers clear of limits.

RoboPlan's own solver treats a metre like a radian, so it runs a lift to its end and sticks there.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.transforms import Transform
from causal_robot_py.motion.chain import Chain, Links, Positions, tip

_ITERATIONS = 60
_TOLERANCE = 2e-5
_DAMPING = 1e-6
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

    def solve(self, seeds: Positions, goals: Transform) -> Positions:
        """The postures that put the hand at its goal, in their seeds' order."""
        positions = np.array(seeds, np.float64, order="C")
        goals = np.array(np.broadcast_to(goals, (len(seeds), 4, 4)), np.float64, order="C")
        limits = self.lowest, self.highest, self.mobility
        solved = [
            _descend(self.chain.links, posture, goal, *limits)
            for posture, goal in zip(positions, goals, strict=True)
        ]
        return positions[solved]


def warm_up() -> None:
    """Solve for an arm of one joint, which compiles every kernel or loads it from the cache."""
    column, slides, posture = np.zeros(1, np.int64), np.ones(1, np.bool_), np.zeros(1)
    links = Links(column, slides, np.eye(1, 3), np.zeros((1, 3, 4, 4)), np.eye(4))
    tip(links, posture)
    _descend(links, posture, np.eye(4), posture - 1, posture + 1, np.ones(1))


@numba.njit(cache=True, nogil=True)
def _descend(
    links: Links,
    posture: Positions,
    goal: Transform,
    lowest: Positions,
    highest: Positions,
    mobility: Positions,
) -> bool:
    """Move `posture` towards the goal, and return whether it got there."""
    weights = mobility.copy()
    for _ in range(_ITERATIONS):
        pose, jacobian = tip(links, posture)
        error, facing = _error(pose, goal)
        if facing and _largest(error) < _TOLERANCE:
            return True
        for joint, step in enumerate(_steps(jacobian, error, mobility)):
            room = highest[joint] - posture[joint] if step > 0 else posture[joint] - lowest[joint]
            share = room / (highest[joint] - lowest[joint]) / _BRAKING_RANGE
            weights[joint] = mobility[joint] * min(max(share, 0.0), 1.0)
        steps = _steps(jacobian, error, weights)
        scale = max(_largest(steps) / _LARGEST_STEP, 1.0)
        for joint, step in enumerate(steps):
            posture[joint] = min(max(posture[joint] + step / scale, lowest[joint]), highest[joint])
    return False


@numba.njit(cache=True, nogil=True)
def _steps(jacobian: NDArray[np.float64], error: Positions, weights: Positions) -> Positions:
    weighted = jacobian * weights
    damped = weighted @ jacobian.T
    for axis in range(6):
        damped[axis, axis] += _DAMPING
    steps: Positions = np.linalg.solve(damped, error) @ weighted
    return steps


@numba.njit(cache=True, nogil=True)
def _error(pose: Transform, goal: Transform) -> tuple[Positions, bool]:
    """The shift and turn to the goal, and whether the turn is a small one."""
    error, trace = np.zeros(6), 0.0
    for i, axis in np.ndindex(3, 3):
        j, k = (i + 1) % 3, (i + 2) % 3
        error[i] = goal[i, 3] - pose[i, 3]
        error[i + 3] += (goal[k, axis] * pose[j, axis] - goal[j, axis] * pose[k, axis]) / 2
        trace += float(goal[i, axis] * pose[i, axis])
    return error, trace > 1


@numba.njit(cache=True, nogil=True)
def _largest(values: Positions) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(float(value)))
    return largest
