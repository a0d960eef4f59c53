"""Running a planner in a simulated world."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.pomdp.model import Model
from causal_robot_py.pomdp.planner import Planner


class Step(NamedTuple):
    """The true state, the action chosen in it, what came of that, and the time spent choosing."""

    state: Any
    action: int
    observation: int
    reward: float
    seconds: float


@dataclass(frozen=True)
class Episode:
    """One run, from the world's start to its end or to the last step."""

    steps: tuple[Step, ...]
    discounted_return: float


def run_episodes(
    planner: Planner,
    world: Model,
    count: int,
    steps: int | None = None,
    budget: float | None = 0.01,
    trials: int | None = None,
    seed: int = 0,
) -> Iterator[Episode]:
    """Plan on the planner's model, and act in `world`, which may be that same model.

    returns = [episode.discounted_return for episode in run_episodes(planner, model, 100)]

    The world's draws depend only on the seed and the episode's number, so runs can be paired.
    """
    model = planner.model
    steps = steps or world.steps
    for number in range(count):
        nature, own = (np.random.default_rng([seed, number, stream]) for stream in range(2))
        state, seen = world.begin(nature)
        belief, taken = model.start_belief(seen), []
        while True:
            choice = planner.plan(belief, budget, trials, int(own.integers(2**32)))
            after, observation, reward, ended = world.simulate(state, choice.action, nature)
            taken.append(Step(state, choice.action, observation, reward, choice.seconds))
            if ended or len(taken) == steps:
                break
            state, belief = after, model.update(belief, choice.action, observation, own)
            if model.is_over(belief):
                break
        total = sum(step.reward * world.discount**index for index, step in enumerate(taken))
        yield Episode(tuple(taken), total)


def mean_and_error(returns: Sequence[float]) -> tuple[float, float]:
    """The mean and its standard error, which one return cannot tell and leaves at 0."""
    error = np.std(returns, ddof=len(returns) > 1) / np.sqrt(len(returns))
    return float(np.mean(returns)), float(error)
