"""What tabular and generative models have in common."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Belief

NEGLIGIBLE_DISCOUNT = 0.001
MAX_STEPS = 100_000


class Outcome(NamedTuple):
    """What came of one action."""

    state: Any
    observation: int
    reward: float
    ended: bool


class Model(ABC):
    """A POMDP. Actions and observations are integers, and `actions` holds the actions' names."""

    def __init__(self, actions: Sequence[str], discount: float, horizon: int | None) -> None:
        if not 0 < discount <= 1:
            raise InputError(f"the discount must be above 0 and at most 1; got {discount}")
        if horizon is None and discount == 1:
            raise InputError("a model with a discount of 1 needs a horizon")
        if horizon is not None and not 1 <= horizon <= MAX_STEPS:
            raise InputError(f"the horizon must be from 1 to {MAX_STEPS:,} steps; got {horizon}")
        if not actions:
            raise InputError("a model needs at least one action")
        self.actions = tuple(actions)
        self.discount = float(discount)
        self.horizon = horizon
        self.observation_names: Sequence[str] = ()

    @property
    def steps(self) -> int:
        """An episode's length: the horizon, or else until the discount leaves under 0.001."""
        fading = math.log(NEGLIGIBLE_DISCOUNT) / math.log(min(self.discount, 1 - 1e-9))
        return self.horizon or min(int(fading) + 1, MAX_STEPS)

    def steps_left(self, belief: Belief) -> int:
        """How many more actions matter."""
        return self.horizon - len(belief.history) if self.horizon else self.steps

    def check_action(self, action: int) -> None:
        """Refuse an action that the model lacks."""
        if not 0 <= action < len(self.actions):
            raise InputError(f"no action {action}; there are 0 to {len(self.actions) - 1}")

    def is_over(self, belief: Belief) -> bool:
        """Whether the episode has surely ended."""
        return belief.ended or self.steps_left(belief) < 1

    def observation_name(self, observation: int) -> str:
        """The observation's name, or else its number."""
        named = 0 <= observation < len(self.observation_names)
        return self.observation_names[observation] if named else str(observation)

    def observation_index(self, name: str) -> int:
        """The inverse of `observation_name`."""
        if name in self.observation_names:
            return self.observation_names.index(name)
        if not re.fullmatch(r"-?[0-9]{1,18}", name):
            known = listed(self.observation_names) or "only numbers"
            raise InputError(f"no observation {name!r:.60}; the model has {known}")
        return int(name)

    @abstractmethod
    def state_name(self, state: Any) -> str:
        """The state, for a person."""

    @abstractmethod
    def check_belief(self, belief: Belief) -> None:
        """Refuse a belief over states that the model lacks. Compiled code would not notice."""

    @abstractmethod
    def begin(self, rng: np.random.Generator) -> tuple[Any, int | None]:
        """Draw an episode's true first state, and what is seen of it, if anything."""

    @abstractmethod
    def simulate(self, state: Any, action: int, rng: np.random.Generator) -> Outcome:
        """Take one action in a true state."""

    @abstractmethod
    def start_belief(self, observation: int | None = None) -> Belief:
        """The belief before the first action, given what `begin` showed."""

    @abstractmethod
    def update(
        self, belief: Belief, action: int, observation: int, rng: np.random.Generator | None = None
    ) -> Belief:
        """The belief after an action and its observation.

        An observation that only the belief rules out gives a new belief, marked `surprised`. One
        that the model rules out raises InputError.
        """


def listed(names: Sequence[str]) -> str:
    """Names for a message, without the middle of a long list."""
    return ", ".join(names if len(names) <= 8 else [*names[:4], "...", names[-1]])
