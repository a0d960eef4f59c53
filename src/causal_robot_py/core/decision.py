"""A choice of placement, with all that is needed to make it again."""

from collections.abc import Callable
from typing import Annotated, Literal, cast, get_args

from pydantic import Field, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import MAX_BLOCKS, Scene

Probability = Annotated[float, Field(ge=0.0, le=1.0)]
Policy = Literal["greedy", "despot", "centre"]
Stake = Annotated[float, Field(ge=0.0, le=1000.0)]

MAX_SAMPLES = 100_000
MAX_PAIRS = 50_000_000
"""Of a candidate and a draw, in one decision."""
MAX_LOOKS = 5
MAX_EARLIER = MAX_BLOCKS * (MAX_LOOKS + 2)


def checked_policy(name: str) -> Policy:
    """The name, if it is that of a policy."""
    if name not in get_args(Policy):
        raise InputError(f"there is no policy {name!r}; use one of {', '.join(get_args(Policy))}")
    return cast(Policy, name)


class PlanRule(Data):
    """What the despot policy plays for, and how hard it searches."""

    block_reward: Annotated[float, Field(gt=0.0, le=1000.0)] = 1.0
    """What despot earns for each block that it adds to the tower."""
    fall_penalty: Stake = 4.0
    """What a fall costs. At four times the reward, a last block breaks even at 80%."""
    look_cost: Stake = 0.02
    """What it costs to look again before a placement."""
    max_looks: Annotated[int, Field(ge=0, le=MAX_LOOKS)] = 2
    """How often despot may look again before one placement."""
    scenarios: Annotated[int, Field(ge=16, le=4096)] = 512
    """Draws of the rest of the episode, on which every plan is tried."""
    trials: Annotated[int, Field(ge=1, le=1000)] = 4
    """Descents of the search tree. They limit the search, so that a decision can be repeated."""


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
    despot: PlanRule = PlanRule()

    @model_validator(mode="after")
    def _is_affordable(self) -> "DecisionRule":
        if self.grid**2 * self.samples > MAX_PAIRS:
            raise ValueError(f"grid x grid x samples may be at most {MAX_PAIRS:,}")
        return self


class Candidate(Data):
    """One placement that was weighed."""

    position: Vector2
    p_stable: Probability


class Alternative(Data):
    """One thing that despot could do next, and what the rest of the episode would then earn."""

    action: Literal["place", "look", "stop"]
    lower: float
    """The mean return of the best plan that the search found after it."""
    upper: float
    """No plan earns more on the same scenarios."""
    placement: Candidate | None = None


class PlacementRequest(Data):
    """What is to be done with `block`? `stacking.decide.decide` answers."""

    scene: Scene
    block: int
    base: int | None = None
    """The tower's bottom block. By default, that of the tallest."""
    position: Vector2 | None = None
    """A placement to assess, in place of a choice."""
    unreachable: tuple[Vector2, ...] = ()
    """Placements that the arm cannot make. None near them is chosen."""
    remaining: Annotated[tuple[int, ...], Field(max_length=MAX_BLOCKS)] = ()
    """The blocks that are to follow this one, in order."""
    earlier: Annotated[tuple[Scene, ...], Field(max_length=MAX_EARLIER)] = ()
    """The episode's scenes before `scene`, oldest first."""
    looks: Annotated[int, Field(ge=0)] = 0
    """How often the robot has looked again for this block."""
    seed: Annotated[int, Field(ge=0)] = 0
    policy: Policy | None = None
    """This, `noise` and `rule` default to the settings of whoever decides."""
    noise: Noise | None = None
    rule: DecisionRule | None = None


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
    """False if the robot declines, stops or looks again; `pose` is then the best that it had."""
    look_again: bool = False
    """Whether the robot should take another look, and then ask again."""
    candidates: tuple[Candidate, ...]
    noise: Noise
    rule: DecisionRule
    seed: int
    unreachable: tuple[Vector2, ...] = ()
    """Earlier choices that the arm could not make. Candidates near them were left out."""
    alternatives: tuple[Alternative, ...] = ()
    """What despot weighed, its choice first."""
    remaining: tuple[int, ...] = ()
    earlier: tuple[str, ...] = ()
    """The ids of the earlier scenes that despot was given."""
    looks: int = 0

    def request(self, scene_named: Callable[[str], Scene]) -> PlacementRequest:
        """The request that makes this decision again, given a way to find a scene by its id."""
        return PlacementRequest(
            scene=scene_named(self.scene_id),
            block=self.block,
            base=self.tower[0],
            position=self.pose.xy if self.policy == "told" else None,
            unreachable=self.unreachable,
            remaining=self.remaining,
            earlier=tuple(map(scene_named, self.earlier)),
            looks=self.looks,
            seed=self.seed,
            policy=None if self.policy == "told" else self.policy,
            noise=self.noise,
            rule=self.rule,
        )
