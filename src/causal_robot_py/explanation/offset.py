"""One block on another, with no noise: the setting of the thesis's Tables 6.1 to 6.3."""

import numpy as np
import pyro
import torch

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.worlds import Worlds
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.explanation import Explanation
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import DEFAULT_SIDE, Block
from causal_robot_py.explanation import wording
from causal_robot_py.physics.statics import Statics
from causal_robot_py.stacking.tower_table import require_side

REACH = 0.04 / (DEFAULT_SIDE / 2)
"""Alternatives reach this many half sides from the middle, which is just past the edge."""


def alternatives(side: float = DEFAULT_SIDE) -> dict[str, list[float]]:
    """The other values of x and y: for the default cube, -0.04 to 0.04 in steps of 0.02."""
    values = (np.linspace(-1, 1, 5) * REACH * side / 2).round(9).tolist()
    return {"x": values, "y": values}


def offset_world(offset: Vector2, side: float = DEFAULT_SIDE) -> Worlds:
    """The one world in which a cube was put at this offset. Its variables are x, y and stood."""
    if not all(abs(part) <= 1 for part in offset):
        raise InputError(f"an offset is in metres, from -1 to 1; got {offset}")
    require_side(side)
    column = Statics.of([Block(id=0, pose=Pose.upright(0, 0, 0), size=(side, side, side))] * 2)

    def model() -> None:
        x, y = (
            pyro.deterministic(name, torch.tensor(value, dtype=torch.float64), event_dim=0)
            for name, value in zip("xy", offset, strict=True)
        )
        top = torch.stack([x, y], dim=-1).numpy()
        margins = column.margins(np.stack([np.zeros_like(top), top], axis=1))[0]
        pyro.deterministic("stood", torch.from_numpy(margins > 0))

    return abduct(CausalModel(model))


def explain_offset(offset: Vector2, side: float = DEFAULT_SIDE) -> Explanation:
    """How responsible x and y each are for whether the cube stays on.

    explain_offset((-0.04, -0.04)).responsibility      # {"x": 0.5, "y": 0.5}
    """
    world = offset_world(offset, side)
    stood = world.expect("stood").value == 1
    found = responsibility(world, "stood", alternatives(side)).degrees
    degrees = {name: degree.value for name, degree in found.items()}
    blamed = [name for name, degree in degrees.items() if degree > 0]
    if stood:
        verdict = "Both x and y are fully responsible, since changing either would have felled it."
    elif len(blamed) > 1:
        verdict = "Each of x and y was past the edge, so each bears half the responsibility."
    else:
        verdict = f"Only {blamed[0]} is responsible: a better {blamed[0]} would have saved it."
    outcome = "stood" if stood else "fell"
    place = wording.relative_to(offset, "the middle of the one below")
    return Explanation(
        outcome=outcome,
        text=f"A block {place} {outcome}; the edge is {side * 500:g} mm out. {verdict}",
        responsibility=degrees,
    )
