"""Joint positions, and motions through them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Joints = dict[str, float]


@dataclass(frozen=True)
class Trajectory:
    """A row of `positions` and of `velocities` for each time, and a column for each joint."""

    joints: tuple[str, ...]
    times: NDArray[np.float64]
    positions: NDArray[np.float64]
    velocities: NDArray[np.float64]

    @classmethod
    def to(cls, goal: Joints, duration: float) -> "Trajectory":
        """From wherever the joints are, to rest at `goal`."""
        positions = np.array([list(goal.values())])
        return cls(tuple(goal), np.array([duration]), positions, np.zeros_like(positions))

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self.times[-1])

    @property
    def end(self) -> Joints:
        """Where the joints finish."""
        return dict(zip(self.joints, self.positions[-1].tolist(), strict=True))

    def only(self, joints: tuple[str, ...]) -> "Trajectory":
        """The part that one controller follows."""
        columns = [self.joints.index(joint) for joint in joints]
        return Trajectory(
            joints, self.times, self.positions[:, columns], self.velocities[:, columns]
        )
