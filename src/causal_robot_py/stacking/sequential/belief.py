"""Where the tower's blocks are, by every look of the episode."""

from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.decision import DecisionRule
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.physics.support import lies_flat
from causal_robot_py.stacking.model import sighting
from causal_robot_py.stacking.placement import Options


def informed_options(
    scenes: Sequence[Scene],
    tower: Sequence[Block],
    block: Block,
    noise: Noise,
    rule: DecisionRule,
    seed: int,
) -> Options:
    """The options in the last of `scenes`, given what they all show and that the tower stood."""
    *earlier, now = scenes
    believed = now.model_copy(
        update={
            "blocks": tuple(_believed(b, earlier if b in tower else (), noise) for b in now.blocks)
        }
    )
    heights = {sum(_unmoved(member, scene) is not None for member in tower) for scene in earlier}
    # Each believed block carries its whole error of sight in its own covariance.
    aim_only = Noise(perception=Gaussian(), placement=noise.placement)
    column = [believed.block(member.id) for member in tower]
    return Options(believed, column, block, aim_only, rule, seed, stood_at=heights - {0})


def _believed(block: Block, earlier: Sequence[Scene], noise: Noise) -> Block:
    """The block at the mean of its sightings. Any that clash with the latest are left out."""
    found = (_unmoved(block, scene) for scene in earlier)
    seen = [each for each in (*found, block) if each and not each.remembered] or [block]
    *others, latest = (sighting(each, noise) for each in seen)
    mean, spread = latest.fused_with(others)
    covariance = np.zeros((6, 6))
    covariance[:2, :2] = spread
    x, y = mean.tolist()
    pose = Pose(position=(x, y, block.pose.position[2]), orientation=block.pose.orientation)
    return block.model_copy(update={"pose": pose, "covariance": tuple(covariance.ravel().tolist())})


def _unmoved(block: Block, scene: Scene) -> Block | None:
    """The block as that scene has it, if it lay at the same level then."""
    then = scene.find(block.id)
    return (
        then if then and lies_flat(then) and abs(then.top - block.top) < block.size[2] / 4 else None
    )
