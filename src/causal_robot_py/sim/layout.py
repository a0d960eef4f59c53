"""Where the blocks lie at the start."""

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.core.table import Table

# From the table's focus, with room for an open hand around each. Block 0 takes the first.
_SLOTS = np.array(
    [(0.0, 0.0), (-0.08, -0.18), (-0.08, 0.18), (0.07, -0.2), (0.07, 0.2), (-0.02, -0.345)]
)
_SCATTER = 0.012
_MAX_YAW = 0.5


def scatter_blocks(count: int, block_set: BlockSet, table: Table, seed: int) -> list[Block]:
    """Blocks 0 to `count` - 1, each flat on the table at a random spot in its own slot."""
    random = np.random.default_rng(seed)
    blocks = []
    for block_id, slot in enumerate(_SLOTS[:count]):
        side, mass = block_set.size_of(block_id), block_set.mass_of(block_id)
        x, y = table.focus + slot + random.uniform(-_SCATTER, _SCATTER, 2)
        pose = Pose.upright(x, y, table.height + side / 2, random.uniform(-_MAX_YAW, _MAX_YAW))
        blocks.append(Block(id=block_id, pose=pose, size=(side, side, side), mass=mass))
    return blocks
