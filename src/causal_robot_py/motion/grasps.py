"""The ways to take hold of an upright block, and to set it down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.core.transforms import Transform, to_matrix, to_pose
from causal_robot_py.files.robot import GripperProfile

_FINGER_ROOM = 0.006
"""The open hand must be this much wider than the block."""


@dataclass(frozen=True)
class Grasp:
    """How the hand holds `block`, whose pose is where it was picked up."""

    block: Block
    hand_in_block: Transform
    approach: tuple[float, ...]
    """The direction in which the fingers point, in the gripper's frame."""
    width: float

    def hand(self, block_pose: Pose, up: float = 0.0) -> Transform:
        """The hand's pose with the block at that pose, or `up` above it."""
        hand = to_matrix(block_pose) @ self.hand_in_block
        hand[2, 3] += up
        return hand

    def drawn_back(self, hand: Transform, distance: float) -> Transform:
        """The hand's pose after it has backed away along its fingers."""
        moved = hand.copy()
        moved[:3, 3] -= distance * hand[:3, :3] @ self.approach
        return moved

    @property
    def block_in_hand(self) -> Block:
        """The block, in the gripper's frame."""
        return self.block.at(to_pose(np.asarray(np.linalg.inv(self.hand_in_block))))


def grasps(block: Block, gripper: GripperProfile) -> Iterator[Grasp]:
    """Grasps across two side faces, in the profile's order of pitch, facing outward first."""
    x, y, _ = block.pose.position
    outward = math.atan2(y, x) - block.pose.yaw
    sides = sorted(range(4), key=lambda side: _turn(side * math.pi / 2 - outward))
    grip_to_hand = np.linalg.inv(to_matrix(gripper.grip))
    for pitch in gripper.pitches:
        # From straight above, rolling the hand over is the same as taking the opposite side.
        for side, roll in product(sides, [0.0, math.pi] if pitch else [0.0]):
            width = block.size[(side + 1) % 2]
            if width + _FINGER_ROOM <= gripper.widest:
                grip = np.eye(4)
                angles = [side * math.pi / 2, math.pi / 2 - pitch, roll]
                grip[:3, :3] = Rotation.from_euler("ZYX", angles).as_matrix()
                yield Grasp(block, grip @ grip_to_hand, tuple(grip_to_hand[0, :3]), width)


def equivalent_poses(block: Block, target: Pose) -> list[Pose]:
    """The poses in which the block fills the same space as at `target`, least turned first."""
    step = math.pi / 2 if block.size[0] == block.size[1] else math.pi
    yaws = target.yaw + np.arange(0, math.tau - 0.1, step)
    ordered = sorted(yaws, key=lambda yaw: _turn(yaw - block.pose.yaw))
    return [Pose.upright(*target.position, yaw) for yaw in ordered]


def _turn(angle: float) -> float:
    return abs(math.remainder(angle, math.tau))
