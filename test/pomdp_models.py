"""Small models with known answers, for the planner's tests."""

import numba
import numpy as np

from causal_robot_py.pomdp.generative import ILLEGAL, GenerativeModel
from causal_robot_py.pomdp.tabular import TabularModel

ACTIONS = ["listen", "open left", "open right"]
LISTEN, OPEN_LEFT, OPEN_RIGHT = range(3)
TIGER_VALUE = 19.371


def tiger(**changes):
    even = np.full((2, 2), 0.5)
    tables = {
        "transitions": [np.eye(2), even, even],
        "observations": [[[0.85, 0.15], [0.15, 0.85]], even, even],
        "rewards": [[-1, -1], [-100, 10], [10, -100]],
    }
    return TabularModel(
        **{"actions": ACTIONS, "start": [0.5, 0.5], "discount": 0.95} | tables | changes
    )


@numba.njit(cache=True)
def _step(state, action, noise, parameters):
    accuracy, locked = parameters
    if action == LISTEN:
        return int(state[0] if noise[0] < accuracy else 1 - state[0]), -1.0, False
    if action == locked:
        return 0, ILLEGAL, True
    return 2, -100.0 if action - 1 == state[0] else 10.0, True


@numba.njit(cache=True)
def _bounds(state, steps_left, parameters, lower):
    lower[0] = -steps_left
    return 10.0


@numba.njit(cache=True)
def hearing(state, action, observation, parameters):
    return parameters[0] if observation == state[0] else 1 - parameters[0]


def one_door(accuracy=0.85, locked=-1, **changes):
    """The tiger problem as a simulator, ending when a door is opened."""
    usual = {"actions": ACTIONS, "step": _step, "bounds": _bounds, "start": [[0], [1]]}
    return GenerativeModel(
        parameters=(accuracy, locked), uniforms=1, discount=1, horizon=5, **usual | changes
    )


def random_model(rng, horizon, states=5, actions=3, observations=3):
    return TabularModel(
        actions=list("abcdef"[:actions]),
        transitions=rng.dirichlet(np.full(states, 0.4), (actions, states)),
        observations=rng.dirichlet(np.full(observations, 0.4), (actions, states)),
        rewards=rng.normal(0, 5, (actions, states, states)),
        start=rng.dirichlet(np.ones(states)),
        terminal=[0],
        discount=0.9,
        horizon=horizon,
    )


def dense(model):
    """Transitions, observations and rewards, each by action first."""
    rewards = model.transitions.copy()
    rewards.data = model.rewards
    shape = (len(model.actions), model.size, -1)
    return [
        table.toarray().reshape(shape) for table in (model.transitions, model.observations, rewards)
    ]


def exact_action_values(model, steps):
    """By trying every sequence of actions and observations."""
    moves, sights, rewards = dense(model)

    def values(weights, left):
        found = (moves * rewards).sum(axis=2) @ weights
        for action in range(len(found) if left > 1 else 0):
            for after in (weights @ moves[action]) * sights[action].T:
                found[action] += model.discount * values(after, left - 1).max()
        return found

    return values(model.start, steps)
