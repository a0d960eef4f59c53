"""What the arm must not hit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.core.scene import Block
from causal_robot_py.core.table import Table
from causal_robot_py.files.settings import MotionSettings

# Seen positions are a little off, and resting contact must not count as a collision.
_CONTACT_TOLERANCE = 0.0015
_WALL = 0.2
_BLOCK = "block_"


@dataclass(frozen=True)
class Box:
    """A named obstacle."""

    name: str
    pose: Pose
    size: Vector3

    @classmethod
    def around(cls, block: Block) -> "Box":
        """The box of a block."""
        return cls(f"{_BLOCK}{block.id}", block.pose, block.size)

    def grown(self, margin: float) -> "Box":
        """With each face moved out by `margin`."""
        x, y, z = (side + 2 * margin for side in self.size)
        return replace(self, size=(x, y, z))


@dataclass(frozen=True)
class Surroundings:
    """Obstacles in the robot's frame, and the held block in the gripper's."""

    obstacles: tuple[Box, ...]
    held: Box | None = None

    @classmethod
    def of(
        cls, table: Table, settings: MotionSettings, blocks: Iterable[Block], headroom: float = 0.0
    ) -> "Surroundings":
        """The room, the blocks, and the table, solid from the floor to `headroom` above its top."""
        height = table.height + headroom
        solid = Box("table", Pose.upright(*table.centre, height / 2), (*table.size, height))
        furniture = (
            Box(f"obstacle_{number}", Pose.upright(x, y, z), (depth, width, tall))
            for number, (x, y, z, depth, width, tall) in enumerate(
                np.reshape(settings.obstacles, (-1, 6)).tolist()
            )
        )
        return cls((solid, *_walls(settings), *furniture, *map(Box.around, blocks)))

    def with_block(self, block: Block) -> "Surroundings":
        """With one more block lying there."""
        return replace(self, obstacles=(*self.obstacles, Box.around(block)))

    def holding(self, block: Block) -> "Surroundings":
        """With a block in the hand, whose pose is in the gripper's frame."""
        return replace(self, held=Box.around(block).grown(-_CONTACT_TOLERANCE))

    def padded(self, margin: float) -> "Surroundings":
        """With room to spare around each obstacle."""
        return replace(self, obstacles=tuple(box.grown(margin) for box in self.obstacles))

    def berthed(self, margin: float) -> "Surroundings":
        """With room to spare beside each block, where an arm's error mostly lies."""

        def widened(box: Box) -> Box:
            x, y, z = box.size
            is_block = box.name.startswith(_BLOCK)
            return replace(box, size=(x + 2 * margin, y + 2 * margin, z)) if is_block else box

        return replace(self, obstacles=tuple(map(widened, self.obstacles)))


def _walls(settings: MotionSettings) -> Iterator[Box]:
    """The workspace's bounds as obstacles, which every planner respects."""
    low, high = np.array([*settings.workspace_min, 0.0]), np.array(settings.workspace_max)
    for axis, side in ((0, -1), (0, 1), (1, -1), (1, 1), (2, 1)):
        centre, size = (low + high) / 2, high - low
        centre[axis] += side * (size[axis] + _WALL) / 2
        size[axis] = _WALL
        name = f"workspace_{'xyz'[axis]}_{'max' if side > 0 else 'min'}"
        yield Box(name, Pose.upright(*centre.tolist()), tuple(size.tolist()))
