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

    step: Reward = -1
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
    """A map, the dynamics of its world, and perhaps what a survey taught the robot of those."""

    map: str
    rewards: Rewards = Rewards()
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = None
    """By default five times the shortest path."""
    discount: Annotated[float, Field(gt=0, lt=1)] | None = None
    """By default about 0.86 over the shortest path, so that a far goal is worth reaching too."""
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
        return self

    @cached_property
    def layout(self) -> Layout:
        """The map's cells."""
        return Layout(self.map)

    @property
    def arrival_rewards(self) -> NDArray[np.float64]:
        """What a move earns, by the state that it lands in."""
        rewards = self.rewards.step + self.rewards.goal * self.layout.is_goal.astype(float)
        rewards[self.layout.collision] += self.rewards.collision
        return rewards

    @property
    def believed(self) -> Dynamics:
        """The dynamics that the robot plans on."""
        return self.learned or self

    @property
    def horizon(self) -> int:
        """The most steps of an episode."""
        return self.steps or min(5 * self.layout.shortest_path, MAX_STEPS)

    @property
    def gamma(self) -> float:
        """The discount of each step."""
        return self.discount or 1 - 0.15 / self.layout.shortest_path
