"""Exact values of a model whose states are seen, by value iteration over its steps."""

import numpy as np

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tabular import TabularModel


class ExactValues:
    """The returns of the best policy, in double precision."""

    def __init__(self, model: TabularModel) -> None:
        self._model = model
        payoffs = model.transitions.copy()
        payoffs.data *= model.rewards
        self._rewards = np.asarray(payoffs.sum(axis=1)).reshape(-1, model.size)
        self.of_states = np.zeros((model.steps + 1, model.size))
        """By steps left and state."""
        for left in range(1, model.steps + 1):
            self.of_states[left] = self.of_actions(left).max(axis=0)

    def of_actions(self, left: int) -> Array:
        """By action and state, with this many steps left."""
        return self.back_up(self.of_states[left - 1])

    def back_up(self, worth: Array) -> Array:
        """By action and state, if each next state is worth this."""
        onward = (self._model.transitions @ worth).reshape(self._rewards.shape)
        return np.asarray(self._rewards + self._model.discount * onward)


def exact_return(model: TabularModel, world: TabularModel) -> float:
    """What the model's best policy earns in a world that has the same states.

    exact_return(problem.model, problem.world)
    """
    believed, true, worth = ExactValues(model), ExactValues(world), np.zeros(world.size)
    for left in range(1, model.steps + 1):
        policy = believed.of_actions(left).argmax(axis=0)
        worth = true.back_up(worth)[policy, np.arange(world.size)]
    return float(world.start @ worth)
