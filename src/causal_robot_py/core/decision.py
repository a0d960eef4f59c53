"""A choice of placement, with all that is needed to make it again."""

from typing import Annotated, Literal, cast, get_args

from pydantic import Field, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose, Vector2

Probability = Annotated[float, Field(ge=0.0, le=1.0)]
Policy = Literal["greedy", "centre"]

MAX_SAMPLES = 100_000
MAX_PAIRS = 50_000_000
"""Of a candidate and a draw, in one decision."""


def checked_policy(name: str) -> Policy:
    """The name, if it is that of a policy."""
    if name not in get_args(Policy):
        raise InputError(f"there is no policy {name!r}; use {' or '.join(get_args(Policy))}")
    return cast(Policy, name)


class DecisionRule(Data):
    """How candidates are weighed and one is chosen (thesis 5.4.3.2)."""

    threshold: Probability = 0.8
    """The robot declines a placement that is less likely than this to stand."""
    cluster: Probability = 0.01
    """Candidates within this share of the best are averaged into the choice."""
    grid: Annotated[int, Field(ge=2, le=101)] = 21
    """Candidates along each side of the top face."""
    samples: Annotated[int, Field(ge=1, le=MAX_SAMPLES)] = 1024
    """Draws of the noise for each candidate."""
    objective: Literal["probability", "cvar"] = "probability"
    """What to maximise: the chance to stand, or the mean margin in the worst draws (cvar)."""
    tail: Annotated[float, Field(gt=0.0, le=1.0)] = 0.05
    """The share of the draws that cvar counts as the worst."""

    @model_validator(mode="after")
    def _is_affordable(self) -> "DecisionRule":
        if self.grid**2 * self.samples > MAX_PAIRS:
            raise ValueError(f"grid x grid x samples may be at most {MAX_PAIRS:,}")
        return self


class Candidate(Data):
    """One placement that was weighed."""

    position: Vector2
    p_stable: Probability


class Decision(Data):
    """Where to put `block` on `tower`, in the frame of the scene `scene_id`."""

    scene_id: str
    block: int
    tower: tuple[int, ...]
    """Ids, bottom block first."""
    policy: Policy | Literal["told"]
    pose: Pose
    p_stable: Probability
    standard_error: float
    accepted: bool
    """False if the robot declines; `pose` is then the best of a bad set."""
    candidates: tuple[Candidate, ...]
    noise: Noise
    rule: DecisionRule
    seed: int
    unreachable: tuple[Vector2, ...] = ()
    """Earlier choices that the arm could not make. Candidates near them were left out."""
