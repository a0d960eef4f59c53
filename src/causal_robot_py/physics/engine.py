"""One interface to both engines, and the choice between them."""

from collections.abc import Sequence
from typing import Protocol

from causal_robot_py.core.scene import Block
from causal_robot_py.physics.statics import Array, Margins, Statics
from causal_robot_py.physics.support import is_column, lies_flat


class Engine(Protocol):
    """Judges one pile of blocks in many worlds."""

    def margins(self, centres: Array, shifts: Array | None = None) -> Margins:
        """An array of shape (shifts, worlds), positive where the pile stands.

        `centres` has the shape (worlds, blocks, 2). Each row of `shifts` moves the last block.
        """


def engine_for(blocks: Sequence[Block], table_height: float = 0.0) -> Engine:
    """Statics for a column, and PyBullet for any other pile. The lowest block comes first.

    stands = engine_for(blocks).margins(np.array([[b.pose.xy for b in blocks]])) > 0
    """
    if is_column(blocks):
        return Statics.of(blocks)
    from causal_robot_py.physics.dynamics import Dynamics  # PyBullet prints as it loads.

    return Dynamics(blocks, blocks[0].bottom if lies_flat(blocks[0]) else table_height)
