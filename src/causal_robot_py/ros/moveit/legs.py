"""Turning MoveIt's path into the legs that `motion.timing` times."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_STEP = 0.02
"""The most that the fastest joint turns between points: about 15 mm at the end of an arm."""
_SHARP_TURN = 0.2
_SAME_POINT = 1e-3


def even_legs(path: NDArray[np.float64], speeds: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """The same path in close points, even in time, and cut where it turns too sharply to go on."""
    kept = [path[0]]
    for point in path[1:-1]:
        if min(np.abs(point - other).max() for other in (kept[-1], path[-1])) > _SAME_POINT:
            kept.append(point)
    path = np.array([*kept, path[-1]])
    steps = np.diff(path, axis=0) / speeds
    headings = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(min=1e-12)
    sharp = np.linalg.norm(np.diff(headings, axis=0), axis=1) > _SHARP_TURN
    clock = np.concatenate([[0.0], np.cumsum(np.abs(steps).max(axis=1))])
    legs = []
    for begin, end in pairwise(clock[np.concatenate([[True], sharp, [True]])]):
        times = np.linspace(begin, end, int((end - begin) * speeds.max() / _STEP) + 2)
        legs.append(np.column_stack([np.interp(times, clock, joint) for joint in path.T]))
    return legs
