"""Telling from the camera whether a tower stood."""

import math
from collections.abc import Sequence

from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.scene import Block, Scene


def standing_height(expected: Sequence[Block], scene: Scene) -> int:
    """How many blocks of a tower, given bottom first, the scene shows to be standing.

    Being hidden is never taken for a fall. A hidden block stands if one above it does, and is
    gone if the top of the block below is in plain sight. Hidden blocks under a fallen one are not
    counted either way. With no sign of a fall and the top hidden, there is no verdict.
    """
    height = _seen_standing(expected, scene)
    if height == len(expected) or is_seen_down(expected, scene):
        return height
    raise CausalRobotError(
        f"block {expected[height].id} is out of sight, so whether the tower stood is unknown",
        ErrorCode.BLOCK_NOT_SEEN,
    )


def is_seen_down(expected: Sequence[Block], scene: Scene) -> bool:
    """Whether the scene shows that a block of the tower has left its place."""
    height = _seen_standing(expected, scene)
    below = scene.find(expected[height - 1].id) if height else None
    uncovered = height < len(expected) and below is not None and below.top_visible
    return uncovered or any(scene.find(block.id) for block in expected[height:])


def with_hidden_supports(expected: Sequence[Block], scene: Scene) -> Scene:
    """The scene, with the hidden blocks that must be there because those above them stand."""
    hidden = (
        block.model_copy(update={"remembered": True, "top_visible": False})
        for block in expected[: _seen_standing(expected, scene)]
        if not scene.find(block.id)
    )
    return scene.model_copy(update={"blocks": (*scene.blocks, *hidden)})


def _seen_standing(expected: Sequence[Block], scene: Scene) -> int:
    """The height of the last block that is seen in place before any is seen out of place."""
    height = 0
    for level, block in enumerate(expected, start=1):
        if seen := scene.find(block.id):
            if not is_in_place(seen, block):
                break
            height = level
    return height


def is_in_place(seen: Block, expected: Block) -> bool:
    """Whether a block rests at the level, and near the spot, where it should."""
    return (
        seen.resting
        and abs(seen.top - expected.top) < expected.size[2] / 4
        and math.dist(seen.pose.xy, expected.pose.xy) < max(expected.size[:2])
    )
