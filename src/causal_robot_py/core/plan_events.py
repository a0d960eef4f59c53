"""What the planner tells the black box about an episode of the `plan` action."""

from typing import ClassVar

from pydantic import JsonValue

from causal_robot_py.core.data import Data


class PlanStarted(Data):
    """The planner began an episode on this model."""

    kind: ClassVar[str] = "plan_started"
    model: str
    transitions: str
    steps: int
    """The most actions that the episode may take."""
    grid: dict[str, JsonValue] | None = None
    """The whole map, if the model is a grid, so that the log alone can be explained."""


class ActionPlanned(Data):
    """The planner answered with an action, and bounds on the return from there."""

    kind: ClassVar[str] = "action_planned"
    action: str
    lower_bound: float
    upper_bound: float


class ActionObserved(Data):
    """The robot took an action, and saw this. The action is empty for what it saw at the start."""

    kind: ClassVar[str] = "action_observed"
    action: str
    observation: str
    reflex: str = ""
    """What the robot's reflex then urged it to do next."""


class PlanEnded(Data):
    """The episode reached a final state, or used its last step."""

    kind: ClassVar[str] = "plan_ended"
