"""A grid problem, as its YAML file holds it."""

from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from causal_robot_py.core.data import Data
from causal_robot_py.pomdp.confounded.dynamics import Dynamics
from causal_robot_py.pomdp.confounded.layout import FIELD, Layout

FORMAT_VERSION = 1
MAX_STEPS = 1000

Reward = Annotated[float, Field(ge=-1e9, le=1e9)]


class Rewards(Data):
    """`step` is earned by every move, the last included."""

    step: Reward | None = None
    goal: Reward = 100
    collision: Reward = -50


class _Versioned(Data):
    format_version: int = FORMAT_VERSION

    @field_validator("format_version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this release reads format version {FORMAT_VERSION}")
        return version


# The version is the first field, so that it is the first complaint about a newer file.
class Grid(Dynamics, _Versioned):
    """A map, the dynamics of its world, and perhaps what a survey taught the robot of those.

    The step's cost, the steps and the discount default to the GridWorld's, stretched to this map's
    shortest path. Left as they are, they would make a collision better than a far goal.
    """

    map: str
    rewards: Rewards = Rewards()
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    discount: Annotated[float, Field(gt=0, lt=1)] | None = None
    learned: Dynamics | None = None

    @field_validator("map")
    @classmethod
    def _is_a_map(cls, text: str) -> str:
        Layout(text)
        return text

    @model_validator(mode="after")
    def _field_has_a_magnet(self) -> "Grid":
        if FIELD in self.map and not (self.magnet and self.believed.magnet):
            raise ValueError(f"the map has cells marked {FIELD}, so it needs the key 'magnet'")
        if not self.steps and (needed := self.layout.shortest_path) > MAX_STEPS:
            raise ValueError(f"the goal is {needed:,} steps away, and the limit is {MAX_STEPS:,}")
        return self

    @cached_property
    def layout(self) -> Layout:
        """The map's cells."""
        return Layout(self.map)

    @property
    def arrival_rewards(self) -> NDArray[np.float64]:
        """What a move earns, by the state that it lands in."""
        step = -1 / self._stretch if self.rewards.step is None else self.rewards.step
        rewards = step + self.rewards.goal * self.layout.is_goal.astype(float)
        rewards[self.layout.collision] += self.rewards.collision
        return np.asarray(rewards)

    @property
    def believed(self) -> Dynamics:
        """The dynamics that the robot plans on."""
        return self.learned or self

    @property
    def horizon(self) -> int:
        """The most steps of an episode."""
        return self.steps or min(round(15 * self._stretch), MAX_STEPS)

    @property
    def gamma(self) -> float:
        """The discount of each step."""
        return self.discount or 1 - 0.05 / self._stretch

    @property
    def _stretch(self) -> float:
        return max(self.layout.shortest_path / 3, 1)
