"""Letting a pile go in PyBullet, and watching whether anything comes down."""

from collections.abc import Sequence

import numpy as np
import pybullet

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.bullet import TIME_STEP, add_block, connect
from causal_robot_py.physics.statics import Array, Margins
from causal_robot_py.physics.support import footprints_overlap, half_edges

_SECONDS = 3.0
_STEPS_A_LOOK = 20
_STILL = 0.002
"""In metres or radians a second."""
_STILL_LOOKS = 3
_PARTING_STEPS = 5
_SAG = 0.25
"""A block has fallen once it is this share of its thinnest side below its resting place."""
_TIPPED = 0.05
"""Or if it ends this much further from lying flat than it began, in radians."""


class Dynamics:
    """The engine for any pile. It knows only whether a pile stands, so each margin is 1 or -1."""

    def __init__(self, blocks: Sequence[Block], table_height: float) -> None:
        self._blocks = blocks
        self._client = client = connect()
        plane = client.createCollisionShape(pybullet.GEOM_PLANE)
        table = client.createMultiBody(0, plane, basePosition=(0, 0, table_height))
        client.changeDynamics(table, -1, lateralFriction=1.0)
        self._bodies = [add_block(client, block) for block in blocks]
        # Bullet remembers contacts; going back to this keeps one rollout from colouring the next.
        self._untouched = client.saveState()

    def margins(self, centres: Array, shifts: Array | None = None) -> Margins:
        """By shift of the last block and by world, 1 if the pile stands."""
        shifts = np.zeros((1, 2)) if shifts is None else shifts
        found = np.empty((len(shifts), len(centres)), np.float32)
        for index, world in np.ndindex(found.shape):
            moved = centres[world].copy()
            moved[-1] += shifts[index]
            found[index, world] = 1 if self._stands(moved) else -1
        return found

    def _stands(self, centres: Array) -> bool:
        client, start = self._client, self._let_go(centres)
        lowest = [_lowest_centre(block, start) for block in start]
        still = 0
        for _ in range(round(_SECONDS / TIME_STEP / _STEPS_A_LOOK)):
            for _ in range(_STEPS_A_LOOK):
                client.stepSimulation()
            poses = [client.getBasePositionAndOrientation(body) for body in self._bodies]
            if any(pose[0][2] < limit for pose, limit in zip(poses, lowest, strict=True)):
                return False
            fastest = np.abs([client.getBaseVelocity(body) for body in self._bodies]).max()
            still = still + 1 if fastest < _STILL else 0
            if still == _STILL_LOOKS:
                break
        return all(
            _askew(pose[1]) < _askew(block.pose.orientation) + _TIPPED
            for block, pose in zip(start, poses, strict=True)
        )

    def _let_go(self, centres: Array) -> list[Block]:
        client = self._client
        client.restoreState(self._untouched)
        start = []
        for body, block, (x, y) in zip(self._bodies, self._blocks, centres.tolist(), strict=True):
            pose = Pose(position=(x, y, block.pose.position[2]), orientation=block.pose.orientation)
            client.resetBasePositionAndOrientation(body, pose.position, pose.orientation)
            start.append(block.at(pose))
        # Noise sets neighbours inside each other. They must part without being flung apart.
        for _ in range(_PARTING_STEPS):
            client.stepSimulation()
            for body in self._bodies:
                client.resetBaseVelocity(body, (0, 0, 0), (0, 0, 0))
        return start


def _half_height(block: Block) -> float:
    return float(abs(half_edges(block)[:, 2]).sum())


def _lowest_centre(block: Block, pile: Sequence[Block]) -> float:
    """How low a block's centre may go. One that hangs over another may drop onto it."""
    return block.pose.position[2] - _drop(block, pile) - _SAG * min(block.size)


def _drop(block: Block, pile: Sequence[Block]) -> float:
    height = block.pose.position[2]
    beneath = [b for b in pile if b.pose.position[2] < height and footprints_overlap(b, block)]
    if not beneath:
        return 0.0
    below = max(beneath, key=lambda other: other.pose.position[2] + _half_height(other))
    gap = height - _half_height(block) - below.pose.position[2] - _half_height(below)
    return max(gap, 0.0) + _drop(below, pile)


def _askew(orientation: Sequence[float]) -> float:
    """The angle between the vertical and the block's axis that is nearest to it."""
    upward = pybullet.getMatrixFromQuaternion(orientation)[6:]
    return float(np.arccos(min(1.0, np.abs(upward).max())))
