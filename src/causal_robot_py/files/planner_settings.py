"""The settings under `planner`."""

from typing import Annotated, Literal

from pydantic import Field

from causal_robot_py.core.data import Data

Transitions = Literal["interventional", "observational", "counterfactual"]
MAX_BUDGET = 600.0


class PlannerSettings(Data):
    """What the `plan` action plans on."""

    model: str = "gridworld"
    """gridworld, rocksample, tag, a grid's YAML file, a .pomdp file, or file.py:function."""
    transitions: Transitions = "interventional"
    """How a confounded model is read. Counterfactual needs the robot's reflex in each goal."""
    steps: Annotated[int, Field(ge=0)] = 0
    """The most actions of an episode; 0 for the model's own."""
    budget: Annotated[float, Field(gt=0, le=MAX_BUDGET)] = 0.1
    """Seconds of search, for a goal that names none."""
