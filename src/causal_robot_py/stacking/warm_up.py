"""Paying for compilation before anyone waits on an answer."""

from causal_robot_py.core.decision import PlacementRequest, Policy
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import DEFAULT_SIDE, Block, Scene
from causal_robot_py.stacking.decide import decide


def warm_up(policy: Policy = "greedy") -> None:
    """Make one decision, which compiles its kernels or loads them. Those of despot include all."""
    blocks = tuple(Block(id=i, pose=Pose.upright(i, 0, DEFAULT_SIDE / 2)) for i in (0, 1))
    decide(PlacementRequest(scene=Scene(blocks=blocks), block=1, policy=policy))
