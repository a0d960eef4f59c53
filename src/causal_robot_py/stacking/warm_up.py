"""Paying for compilation before anyone waits on an answer."""

from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import DEFAULT_SIDE, Block, Scene
from causal_robot_py.stacking.placement import select_placement


def warm_up() -> None:
    """Make one decision, which compiles the statics kernel or loads it from the cache."""
    base, spare = (Block(id=i, pose=Pose.upright(i, 0, DEFAULT_SIDE / 2)) for i in (0, 1))
    select_placement(Scene(blocks=(base,)), spare, Noise())
