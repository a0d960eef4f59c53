"""Turning a path into a motion within the speed limits."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.trajectory import Trajectory
from causal_robot_py.core.transforms import Transform

_SAMPLE_PERIOD = 0.05
_LINE_SPEED = 0.3
"""Of the hand along a line, in metres a second, at full speed."""
RAMP_TIME = 0.4
"""No joint reaches its speed limit in less time than this, by default."""


def time_path(
    speeds: Mapping[str, float],
    legs: Sequence[NDArray[np.float64]],
    at_least: float = 0.2,
    ramp: float = RAMP_TIME,
) -> Trajectory:
    """Follow each leg from rest to rest, in `at_least` seconds or more.

    A leg is a row of positions, in the order of `speeds`, for each of two or more evenly spaced
    points. Stopping between legs keeps the motion on the path that was checked for collisions.
    """
    limits = np.array(list(speeds.values()))
    times, positions = [np.zeros(1)], [legs[0][:1]]
    for leg in legs:
        at_full_speed = (np.abs(np.diff(leg, axis=0)) / limits).max() * (len(leg) - 1)
        # The profile 3t^2 - 2t^3 peaks at 1.5 in speed and at 6 in acceleration.
        duration = max(1.5 * at_full_speed, np.sqrt(6 * at_full_speed * ramp), at_least)
        t = np.linspace(0, 1, int(np.ceil(duration / _SAMPLE_PERIOD)) + 1)[1:]
        progress, points = t * t * (3 - 2 * t), np.linspace(0, 1, len(leg))
        positions.append(np.column_stack([np.interp(progress, points, joint) for joint in leg.T]))
        times.append(times[-1][-1] + t * duration)
    all_times, all_positions = np.concatenate(times), np.concatenate(positions)
    velocities = np.gradient(all_positions, all_times, axis=0)
    velocities[np.cumsum([len(part) for part in times]) - 1] = 0.0
    return Trajectory(tuple(speeds), all_times, all_positions, velocities)


def allowed_speed(top_speed: float, fraction: float) -> float:
    """A fraction of a joint's top speed. Lifts and fingers are slow already, and stay as fast."""
    return max(top_speed * fraction, min(0.9 * top_speed, 0.06))


def line_seconds(origin: Transform, end: Transform, fraction: float) -> float:
    """The least time for the hand to go straight between two poses, at a fraction of full speed."""
    length = float(np.linalg.norm(end[:3, 3] - origin[:3, 3]))
    return max(0.2, length / (_LINE_SPEED * fraction))
