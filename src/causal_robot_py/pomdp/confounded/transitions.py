"""The three ways to read transitions from the twin worlds of one step.

interventional    P(s' | s, do(a))             what an action does (CAR-DESPOT)
observational     P(s' | s, a)                 what follows where the reflex chose it; biased
counterfactual    P(s' under do(a) | s, r)     what it does, given that the reflex urges r
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.planner_settings import Transitions
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tabular import TabularModel

TRANSITIONS = get_args(Transitions)
_UNKNOWN = -1


@dataclass(frozen=True, kw_only=True)
class Task:
    """All of a confounded POMDP but its step. The fields mean what they do in `TabularModel`."""

    states: Sequence[str]
    actions: Sequence[str]
    start: ArrayLike
    discount: float
    terminal: ArrayLike = ()
    horizon: int | None = None
    observations: Sequence[Any] | None = None
    observation_names: Sequence[str] | None = None


class Outcomes(NamedTuple):
    """Rows of P(reflex, next state under do(action) | state), with the reward. Repeats add up."""

    state: Array
    reflex: Array
    action: Array
    next_state: Array
    chance: Array
    reward: Array


def with_reflex(name: str, reflex: str) -> str:
    """The name of a state or an observation of a counterfactual model, such as "0,2 UP"."""
    return f"{name} {reflex}"


def tabulate(task: Task, outcomes: Outcomes, transitions: str, swayed: Array) -> TabularModel:
    """The model with these transitions. `swayed` marks the states whose reflex is worth noting.

    A counterfactual model splits each of those by its reflex, which the robot then observes.
    """
    if transitions not in TRANSITIONS:
        raise InputError(f"transitions must be {', '.join(TRANSITIONS)}; got {transitions!r}")
    twins = _Twins(task, outcomes)
    split = swayed & (transitions == "counterfactual")
    count = len(task.actions)
    states, reflexes = np.nonzero(split[:, None] | (np.arange(count) == 0))
    reflexes = np.where(split[states], reflexes, _UNKNOWN)
    shares = np.where(split[states], twins.reflex_chances[states, reflexes], 1.0)
    arrival = sparse.csr_matrix((shares, (states, np.arange(len(states)))))

    chances, rewards = [], []
    for action in range(count):
        given = np.full_like(reflexes, action) if transitions == "observational" else reflexes
        chance, payoff = (table @ arrival for table in twins.given(states, given, action))
        chances.append(chance)
        rewards.append(payoff.multiply(chance.power(-1)))
    names = [
        with_reflex(task.states[state], task.actions[reflex])
        if split[state]
        else task.states[state]
        for state, reflex in zip(states.tolist(), reflexes.tolist(), strict=True)
    ]
    seen, seen_names = task.observations, task.observation_names
    if seen is not None and split.any():
        seen, seen_names = _seen_with_reflex(task, seen, states, reflexes)
    return TabularModel(
        actions=task.actions,
        transitions=chances,
        rewards=rewards,
        start=np.asarray(task.start) @ arrival,
        discount=task.discount,
        observations=seen,
        terminal=np.flatnonzero(np.isin(states, task.terminal)),
        horizon=task.horizon,
        state_names=names,
        observation_names=seen_names,
    )


class _Twins:
    def __init__(self, task: Task, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._size, self._count = len(task.states), len(task.actions)
        chances = np.zeros((self._size, self._count))
        np.add.at(chances, (outcomes.state, outcomes.reflex), outcomes.chance)
        chances[~chances.any(axis=1)] = 1  # No step is taken from a terminal state.
        self.reflex_chances = chances / chances.sum(axis=1, keepdims=True)

    def given(self, states: Array, reflexes: Array, action: int) -> list[Any]:
        """The next states' chances, and those times the reward; a row for each state and reflex.

        A reflex that never occurs says nothing of the confounder, so it counts as unknown.
        """
        likely = np.where(reflexes == _UNKNOWN, 0, self.reflex_chances[states, reflexes])[:, None]
        chosen = reflexes[:, None] == np.arange(self._count)
        weights = np.divide(chosen, likely, out=np.ones(chosen.shape), where=likely > 0)
        rows, columns = weights.nonzero()
        pairs = self._size * self._count
        condition = sparse.csr_matrix(
            (weights[rows, columns], (rows, states[rows] * self._count + columns)),
            shape=(len(states), pairs),
        )
        done = Outcomes(*(column[self._outcomes.action == action] for column in self._outcomes))
        places = done.state * self._count + done.reflex, done.next_state
        return [
            condition @ sparse.csr_matrix((numbers, places), shape=(pairs, self._size))
            for numbers in (done.chance, done.chance * done.reward)
        ]


def _seen_with_reflex(
    task: Task, tables: Sequence[Any], states: Array, reflexes: Array
) -> tuple[list[Any], list[str]]:
    sensors, count = (
        [sparse.csr_matrix(table)[states].tocoo() for table in tables],
        len(task.actions),
    )
    plain = task.observation_names or [str(seen) for seen in range(sensors[0].shape[1])]
    shape = len(states), len(plain) * count
    return [
        sparse.csr_matrix((each.data, (each.row, each.col * count + reflexes[each.row])), shape)
        for each in sensors
    ], [with_reflex(name, reflex) for name in plain for reflex in task.actions]
