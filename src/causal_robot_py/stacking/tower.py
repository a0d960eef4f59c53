"""Finding the tower among the blocks of a scene."""

import math
from collections.abc import Collection, Sequence

from causal_robot_py.core.episode import Step
from causal_robot_py.core.errors import ErrorCode, InputError
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.support import lies_flat, rests_on


def tower_on(scene: Scene, base_id: int) -> tuple[Block, ...]:
    """The column from that block up. Of two blocks on one, it follows the more central."""
    return _column(scene.block(base_id), scene.blocks)


def tallest_tower(scene: Scene, without: Collection[int] = ()) -> tuple[Block, ...]:
    """The column of the most blocks, leaving out those named; of equals, the straightest."""
    blocks = [block for block in scene.blocks if block.id not in without]
    bases = [
        block
        for block in blocks
        if lies_flat(block) and not any(rests_on(block, other) for other in blocks)
    ]
    if not bases:
        raise InputError("the scene has no resting block to build on", ErrorCode.BLOCK_NOT_SEEN)
    # A block that hangs in the air, or whose support is hidden, is no base.
    table = min(base.bottom for base in bases)
    columns = [_column(base, blocks) for base in bases if base.bottom < table + base.size[2] / 2]
    return min(columns, key=lambda column: (-len(column), _lean(column), column[0].id))


def intended_tower(step: Step) -> tuple[Block, ...]:
    """The tower as it was seen, with the new block where it was aimed."""
    decision = step.decision
    tower = tuple(map(step.before.block, decision.tower))
    # A block that is already in the hand is in no scene; it is taken to be like the one below.
    new = step.before.find(decision.block) or tower[-1]
    return (*tower, Block(id=decision.block, pose=decision.pose, size=new.size, mass=new.mass))


def _lean(column: Sequence[Block]) -> float:
    return math.dist(column[0].pose.xy, column[-1].pose.xy)


def _column(base: Block, blocks: Sequence[Block]) -> tuple[Block, ...]:
    column = [base]
    while above := [block for block in blocks if rests_on(block, column[-1])]:
        column.append(min(above, key=lambda block: math.dist(block.pose.xy, column[-1].pose.xy)))
    return tuple(column)
