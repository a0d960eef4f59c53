"""The model that `causal_query` answers on by default: one cube on another (thesis Fig. 6.2b)."""

import numpy as np
import pyro
import torch
from pyro.distributions.torch import Uniform

from causal_robot_py.causal.model import CausalModel
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.model import perception_error, placement_error


def one_block_model(side: float, noise: Noise) -> CausalModel:
    """Its variables are aim_x, aim_y, the two errors, landing_x, landing_y and stood.

        query(one_block_model(0.075, Noise()), "stood", do={"aim_x": 0.02, "aim_y": 0.0})

    The aim is from the middle of the lower cube as it was seen, and the landing from its true one.
    """
    cube = Block(id=0, pose=Pose.upright(0, 0, 0), size=(side, side, side))
    column = Statics.of([cube, cube])

    def model() -> None:
        aims = [pyro.sample(f"aim_{axis}", Uniform(-side / 2, side / 2)) for axis in "xy"]
        miss = perception_error(cube, noise).sample("perception_error")
        miss = miss + placement_error(noise).sample("placement_error")
        landings = [
            pyro.deterministic(f"landing_{axis}", aim + miss[..., index], event_dim=0)
            for index, (axis, aim) in enumerate(zip("xy", aims, strict=True))
        ]
        top = torch.stack(landings, dim=-1).detach().numpy()
        margins = column.margins(np.stack([np.zeros_like(top), top], axis=1))[0]
        pyro.deterministic("stood", torch.from_numpy(margins > 0), event_dim=0)

    return CausalModel(model)
