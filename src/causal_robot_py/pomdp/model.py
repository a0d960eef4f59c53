"""What tabular and generative models have in common."""

import math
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

    def observation_name(self, observation: int) -> str:
        """The observation, for a person."""
        return str(observation)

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
