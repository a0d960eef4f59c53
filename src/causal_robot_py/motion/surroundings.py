"""What the arm must not hit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.core.scene import Block
from causal_robot_py.core.table import Table

# Seen positions are a little off, and resting contact must not count as a collision.
_CONTACT_TOLERANCE = 0.0015


@dataclass(frozen=True)
class Box:
    """A named obstacle."""

    name: str
    pose: Pose
    size: Vector3

    @classmethod
    def around(cls, block: Block) -> "Box":
        """The box of a block."""
        return cls(f"block_{block.id}", block.pose, block.size)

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
    def of(cls, table: Table, blocks: Iterable[Block], headroom: float = 0.0) -> "Surroundings":
        """The blocks and the table, solid from the floor to `headroom` above its top."""
        height = table.height + headroom
        solid = Box("table", Pose.upright(*table.centre, height / 2), (*table.size, height))
        return cls((solid, *map(Box.around, blocks)))

    def with_block(self, block: Block) -> "Surroundings":
        """With one more block lying there."""
        return replace(self, obstacles=(*self.obstacles, Box.around(block)))

    def holding(self, block: Block) -> "Surroundings":
        """With a block in the hand, whose pose is in the gripper's frame."""
        return replace(self, held=Box.around(block).grown(-_CONTACT_TOLERANCE))

    def padded(self, margin: float) -> "Surroundings":
        """With room to spare around each obstacle."""
        return replace(self, obstacles=tuple(box.grown(margin) for box in self.obstacles))
