"""An injected fault: a block is moved sideways, by a slip or by a knock."""

from typing import Any

import numpy as np
import pybullet

from causal_robot_py.core.pose import Vector2

_DURATION = 0.15
_FORCE = 50.0
_CLEAR = 0.01


class Shove:
    """Drags a block by a constraint, and lets it pass the hand until it is clear."""

    def __init__(self, client: Any, robot: int, block: int, offset: Vector2, now: float) -> None:
        self._client, self._robot, self._block = client, robot, block
        self._offset, self._began = np.array([*offset, 0.0]), now
        self._start, self._orientation = client.getBasePositionAndOrientation(block)
        self._constraint: int | None = client.createConstraint(
            *(block, -1, -1, -1, pybullet.JOINT_FIXED, (0, 0, 0), (0, 0, 0), self._start),
            childFrameOrientation=self._orientation,
        )
        self._collide_with_robot(False)

    @property
    def is_dragging(self) -> bool:
        """Whether the block is still being moved."""
        return self._constraint is not None

    def advance(self, now: float) -> bool:
        """Move the shove on, and return whether it is over."""
        progress = (now - self._began) / _DURATION
        if self._constraint is None:
            if self._client.getClosestPoints(self._robot, self._block, _CLEAR):
                return False
            self._collide_with_robot(True)
            return True
        if progress < 2:  # The second half lets it come to rest.
            position = self._start + min(progress, 1.0) * self._offset
            self._client.changeConstraint(self._constraint, position, self._orientation, _FORCE)
        else:
            self._client.removeConstraint(self._constraint)
            self._constraint = None
        return False

    def _collide_with_robot(self, enabled: bool) -> None:
        for link in range(self._client.getNumJoints(self._robot)):
            self._client.setCollisionFilterPair(self._robot, self._block, link, -1, enabled)
