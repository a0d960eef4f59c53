"""Exact values of a model whose states are seen, by value iteration over its steps."""

import numpy as np

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tabular import TabularModel


def action_values(model: TabularModel) -> Array:
    """The return of each action, with the best ones after it: by steps left, action and state."""
    rewards = _mean_rewards(model)
    values = np.zeros((model.steps + 1, *rewards.shape))
    for left in range(1, len(values)):
        values[left] = _back_up(model, rewards, values[left - 1].max(axis=0))
    return values


def exact_return(model: TabularModel, world: TabularModel) -> float:
    """What the model's best policy earns in a world that has the same states.

    exact_return(problem.model, problem.world)
    """
    rewards, worth = _mean_rewards(world), np.zeros(world.size)
    for values in action_values(model)[1:]:
        worth = _back_up(world, rewards, worth)[values.argmax(axis=0), np.arange(world.size)]
    return float(world.start @ worth)


def _mean_rewards(model: TabularModel) -> Array:
    payoffs = model.transitions.copy()
    payoffs.data *= model.rewards
    return np.asarray(payoffs.sum(axis=1)).reshape(-1, model.size)


def _back_up(model: TabularModel, rewards: Array, worth: Array) -> Array:
    return np.asarray(rewards + model.discount * (model.transitions @ worth).reshape(rewards.shape))
