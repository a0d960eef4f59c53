"""Reading a scene that was taken with the arm in view and a block in its hand."""

import math
from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block, Scene

MOVED = 0.005
"""A decision lapses once a block that it rests on has moved this far."""


def with_remembered(
    seen: Scene, before: Sequence[Block], tower: Sequence[Block], held: Block
) -> Scene:
    """`seen`, with what the arm hides. A hidden block of the tower moves with the nearest one."""
    anchors = [(old, new) for old in tower if not old.remembered and (new := seen.find(old.id))]

    def recall(block: Block) -> Block:
        if block in tower and anchors:
            old, new = min(anchors, key=lambda pair: abs(pair[0].top - block.top))
            block = block.at(shifted(block.pose, moved_by(old, new)))
        return block.model_copy(update={"remembered": True, "top_visible": False})

    known = {block.id: block for block in (*before, *tower, held)}
    hidden = [recall(block) for block in known.values() if not seen.find(block.id)]
    return seen.model_copy(update={"blocks": (*seen.blocks, *hidden)})


def first_moved(blocks: Sequence[Block], now: Scene) -> int | None:
    """The id of a block that is no longer where it was, if there is one."""
    for block in blocks:
        seen = now.find(block.id)
        if not seen or math.dist(block.pose.position, seen.pose.position) > MOVED:
            return block.id
    return None


def moved_by(old: Block, new: Block) -> Vector2:
    """Along the table."""
    return new.pose.xy[0] - old.pose.xy[0], new.pose.xy[1] - old.pose.xy[1]


def shifted(pose: Pose, by: Vector2, up: float = 0.0) -> Pose:
    """The pose, moved without turning."""
    x, y, z = pose.position
    return Pose(position=(x + by[0], y + by[1], z + up), orientation=pose.orientation)


def guided_noise(noise: Noise, spread: Vector2) -> Noise:
    """The noise of a placement that sight guides: it lands as it is seen, give or take `spread`."""
    sight = noise.perception
    placement = Gaussian(
        sigma=np.hypot(sight.sigma, spread).clip(max=1).tolist(),
        bias=(0.0 - np.array(sight.bias)).tolist(),
    )
    return Noise(perception=sight, placement=placement)
