"""A model to plan on, paired with the world that the plans meet."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from causal_robot_py.pomdp.model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from causal_robot_py.pomdp.planner import Planner


@dataclass(frozen=True)
class Problem:
    """The two differ where the model is biased or learned. They share actions and observations."""

    model: Model
    world: Model
    draw_policy: "Callable[[Axes, Planner], None] | None" = None
    """A drawing that suits this model better than a tree of actions and observations."""
