"""Boxes in a RoboPlan scene that are moved about, and never removed.

Adding one is slow, and removing one leaves Pinocchio's table of collision pairs out of date.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from roboplan import core

from causal_robot_py.core.pose import Vector3
from causal_robot_py.core.transforms import Transform, to_matrix
from causal_robot_py.motion.surroundings import Box

_SPACING = 10.0


class BoxPool:
    """Boxes fixed to `frame`. They may touch `ignoring`, and each other, as block and table do."""

    def __init__(
        self, scene: core.Scene, frame: str, ignoring: Sequence[str], parking_depth: float
    ) -> None:
        self._scene = scene
        self._frame = frame
        self._ignoring = ignoring
        self._parking_depth = parking_depth
        self._sizes: dict[str, Vector3] = {}
        self._shown: set[str] = set()

    def show(self, boxes: Iterable[Box], origin: Transform) -> None:
        """Leave just these boxes, whose poses are relative to `origin`, within reach."""
        spare = dict(self._sizes)
        for box in boxes:
            name = next((name for name in spare if spare[name] == box.size), "")
            spare.pop(name, None)
            self._move(name or self._add(box.size), origin @ to_matrix(box.pose))
        parked = np.eye(4)
        for number, name in enumerate(self._sizes):
            if name in spare and name in self._shown:
                parked[2, 3] = -self._parking_depth - number * _SPACING
                self._move(name, parked)
        self._shown = self._sizes.keys() - spare.keys()

    def _add(self, size: Vector3) -> str:
        name = f"{self._frame}/box_{len(self._sizes)}"
        placement = np.eye(4, order="F")
        self._scene.addBoxGeometry(name, self._frame, core.Box(*size), placement, np.ones(4))
        touching = [(name, other) for other in (*self._sizes, *self._ignoring)]
        self._scene.setCollisions(touching, False)
        self._sizes[name] = size
        return name

    def _move(self, name: str, pose: Transform) -> None:
        self._scene.updateGeometryPlacement(name, self._frame, np.array(pose, order="F"))
