"""A stand-in for a joint trajectory controller."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicHermiteSpline

from causal_robot_py.core.errors import InputError
from causal_robot_py.core.trajectory import Joints, Trajectory

Setpoint = tuple[NDArray[np.float64], NDArray[np.float64]]


class Controller:
    """Says where its joints should be at each moment. A new trajectory replaces the last."""

    def __init__(self, hold: Joints) -> None:
        self.joints = tuple(hold)
        self._held = np.array(list(hold.values()))
        self._spline: CubicHermiteSpline | None = None

    def command(self, trajectory: Trajectory, start: float, now: float, actual: Joints) -> None:
        """Follow `trajectory`, whose times count from `start`.

        One that comes late begins now. Leaping to where it should be would throw the hand off its
        path, and on a busy computer simulated time makes lateness common.
        """
        if sorted(trajectory.joints) != sorted(self.joints):
            raise InputError(f"a trajectory must name exactly {', '.join(self.joints)}")
        if not len(trajectory.times) or np.any(np.diff(trajectory.times) <= 0):
            raise InputError("a trajectory needs points whose times increase")
        mine = trajectory.only(self.joints)
        if not np.isfinite([mine.positions, mine.velocities]).all():
            raise InputError("a trajectory must hold finite numbers")
        start, ahead = max(start, now), mine.times > 0
        if not ahead.any():
            raise InputError("a trajectory must last longer than no time")
        here, self._held = np.array([actual[joint] for joint in self.joints]), mine.positions[-1]
        self._spline = CubicHermiteSpline(
            np.append(start, start + mine.times[ahead]),
            np.vstack([here, mine.positions[ahead]]),
            np.vstack([np.zeros_like(here), mine.velocities[ahead]]),
        )

    def held_at(self, goal: Joints) -> "Controller":
        """One at rest: at `goal` for the joints that it names, else where this one ends."""
        ends = dict(zip(self.joints, self._held.tolist(), strict=True))
        return Controller({joint: goal.get(joint, end) for joint, end in ends.items()})

    def is_moving(self, start: float, end: float) -> bool:
        """Whether a trajectory is under way at any moment between two times."""
        spline = self._spline
        return spline is not None and bool(spline.x[0] < end and start < spline.x[-1])

    def setpoints(self, times: NDArray[np.float64]) -> Setpoint:
        """A row of positions and of velocities for each time."""
        if self._spline is None or times[0] > self._spline.x[-1]:
            positions = np.tile(self._held, (len(times), 1))
            return positions, np.zeros_like(positions)
        within = np.clip(times, self._spline.x[0], self._spline.x[-1])
        return self._spline(within), self._spline(within, 1) * (within == times)[:, None]
