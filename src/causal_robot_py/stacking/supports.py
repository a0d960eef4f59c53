"""Blocks that were never seen, and must be there because others rest on them.

From a head camera, a block that overhangs by 4 cm hides all of the one below.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import FIRST_UNKNOWN_ID, Block, Scene
from causal_robot_py.physics.support import lies_flat, rests_on
from causal_robot_py.stacking.judge import is_in_place

_BEHIND, _SPREAD = 0.3, 0.3
"""Of a side. What hides a support is mostly the overhang, so it is likelier to lie beyond."""


def with_inferred_supports(scene: Scene, base: int | None) -> Scene:
    """The scene, with a vaguely placed block under each that rests on nothing seen.

    If `base` is not in sight and only one tower lacks a base, it is taken to be that one's.
    """
    ids = itertools.count(FIRST_UNKNOWN_ID + len(scene.blocks))
    inferred = [s for b in filter(lies_flat, scene.blocks) for s in _supports(b, scene, ids)]
    blocks = [*scene.blocks, *inferred]
    bases = [
        index
        for index, block in enumerate(blocks)
        if block.id >= FIRST_UNKNOWN_ID and block.bottom < scene.table_height + block.size[2] / 2
    ]
    if base is not None and not scene.find(base) and len(bases) == 1:
        blocks[bases[0]] = blocks[bases[0]].model_copy(update={"id": base})
    return scene.model_copy(update={"blocks": tuple(blocks)})


def with_known_ids(scene: Scene, tower: Sequence[Block]) -> Scene:
    """A support that has come into sight keeps the id that the episode knows it by.

    Blocks whose markers were not read are left out, since the episode remembers them better.
    """
    unknown = [block for block in tower if block.id >= FIRST_UNKNOWN_ID]

    def named(seen: Block) -> Block:
        same = (block.id for block in unknown if is_in_place(seen, block) and _under(seen, block))
        return seen.model_copy(update={"id": next(same, seen.id)})

    read = (block for block in scene.blocks if block.id < FIRST_UNKNOWN_ID)
    return scene.model_copy(update={"blocks": tuple(map(named, read))})


def _under(seen: Block, guess: Block) -> bool:
    return bool(np.linalg.norm(np.subtract(seen.pose.xy, guess.pose.xy)) < 0.75 * guess.size[0])


def _supports(block: Block, scene: Scene, ids: Iterator[int]) -> Iterator[Block]:
    """From the block down to the table, or to one that was seen."""
    height = block.size[2]
    covariance = np.diag([(_SPREAD * block.size[0]) ** 2] * 2 + [0.0] * 4).ravel().tolist()
    while block.bottom > scene.table_height + height / 2:
        if any(rests_on(block, other) for other in scene.blocks):
            return
        x, y, z = block.pose.position
        further = 1 + _BEHIND * block.size[0] / max(math.hypot(x, y), block.size[0])
        block = Block(
            id=next(ids),
            pose=Pose.upright(x * further, y * further, z - height, block.pose.yaw),
            size=block.size,
            mass=block.mass,
            covariance=tuple(covariance),
            remembered=True,
        )
        yield block
