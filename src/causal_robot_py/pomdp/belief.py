"""What the robot thinks the state is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causal_robot_py.core.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Belief:
    """Weighted states: indices for a tabular model, rows of floats for a generative one."""

    states: Array
    weights: Array
    """They sum to 1."""
    history: tuple[tuple[int, int], ...] = ()
    """Each action so far, with its observation. Its length counts against a model's horizon."""
    surprised: bool = False
    """The belief before this one ruled the last observation out, so this one was made afresh."""
    ended: bool = False
    """Only the end of the episode explains the last observation."""

    def __post_init__(self) -> None:
        weights = self.weights
        one_each = weights.shape == self.states.shape[:1] and weights.size
        if not (one_each and weights.min() >= 0 and abs(weights.sum() - 1) < 1e-4):
            raise InputError("a belief needs one probability for each state, and they sum to 1")


def spread(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """How many of `count` draws fall on each weight: its expected share, rounded up or down."""
    ends = np.cumsum(weights)
    shares: Array = np.ceil(ends / ends[-1] * count - rng.random()).astype(np.int64)
    shares[1:] -= shares[:-1].copy()
    return shares
