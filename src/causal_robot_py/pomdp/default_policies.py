"""Better default policies for a tabular model, from a fixed amount of point-based planning.

A policy is kept as its value in each state. Backing a belief up puts one action before the best
policies for what may follow, which is again a policy: the bound holds however early this stops.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
import numpy as np

from causal_robot_py.pomdp.belief import Array, Belief
from causal_robot_py.pomdp.tabular import TabularModel

WORK = 4e9
"""Vector multiplications to spend, with other steps counted at their cost: about a second."""
MAX_POLICIES = 1024
MAX_VALUES = 8_000_000
CALL_WORK = 3e5
STEPS = 40
PATIENCE = 20
"""Stop after this many episodes in a row that improve nothing."""
KNOWING = 0.2
"""The share of episodes that are guided by the true state."""


class _Pool(NamedTuple):
    values: Array
    """By state and policy."""
    actions: Array
    """Each policy's first."""
    useful: Array
    """Whether a belief has chosen it in this sweep."""


def improve(model: TabularModel, rewards: Array, lower: Array, upper: Array) -> Array:
    """Better columns than `lower`'s. All three tables are by state and action."""
    room = min(MAX_POLICIES, MAX_VALUES // max(model.observations.shape[1], model.size))
    if room < 4 * len(model.actions):
        return lower
    policies, rng = _Policies(model, rewards, lower, room), np.random.default_rng(0)
    met: dict[bytes, Belief] = {}
    kept, idle = policies.count, 0
    while policies.work < WORK and idle < PATIENCE:
        before, path = policies.count, list(_wander(model, policies, upper, rng))
        for belief in path:
            if len(met) < room // 2:
                met[belief.states.tobytes() + belief.weights.round(2).tobytes()] = belief
        policies.back_up(path)
        idle = idle + 1 if policies.count == before else 0
        if policies.count >= min(3 * kept, room):
            kept = policies.sweep(list(met.values()))
    return policies.pool.values[:, : policies.sweep(list(met.values()))]


class _Policies:
    """The first `count` columns of a pool, and the work spent on them."""

    def __init__(self, model: TabularModel, rewards: Array, lower: Array, room: int) -> None:
        values = np.zeros((model.size, room), np.float32)
        self.pool = _Pool(values, np.arange(room), np.zeros(room, bool))
        self.count = self.blind = lower.shape[1]
        values[:, : self.count], self.work = lower, 0.0
        moves, sights = (
            (matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)
            for matrix in (model.transitions, model.observations)
        )
        self.model = moves, sights, model.observations.shape[1], rewards, model.discount

    def back_up(self, beliefs: list[Belief]) -> None:
        """Last first, so that what is learned flows towards the start."""
        for belief in reversed(beliefs):
            states = belief.states.astype(np.uint32)
            self.count, work = _back_up(*self.model, states, belief.weights, self.pool, self.count)
            self.work += work + CALL_WORK

    def sweep(self, beliefs: list[Belief]) -> int:
        """Back the beliefs up, and keep only the policies that are best at one of them."""
        values, actions, useful = self.pool
        useful[:] = np.arange(len(useful)) < self.blind
        self.back_up(beliefs)
        (kept,) = useful.nonzero()
        self.count = len(kept)
        values[:, : self.count], actions[: self.count] = values.take(kept, axis=1), actions[kept]
        return self.count


def _wander(
    model: TabularModel, policies: _Policies, upper: Array, rng: np.random.Generator
) -> Iterator[Belief]:
    """An episode's beliefs, for a robot that knows the state or one that follows the policies."""
    knowing, exploration = rng.random() < KNOWING, rng.random() ** 4
    state, belief = model.begin(rng)[0], model.start_belief()
    for _ in range(STEPS):
        yield belief
        if rng.random() < exploration:
            action = rng.integers(len(model.actions))
        elif knowing:
            action = upper[state].argmax()
        else:
            values = belief.weights @ policies.pool.values[belief.states, : policies.count]
            action = policies.pool.actions[values.argmax()]
        state, observation, _, ended = model.simulate(state, int(action), rng)
        if ended:
            return
        belief = model.update(belief, int(action), observation)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _back_up(
    moves: Any,
    sights: Any,
    observations: int,
    rewards: Array,
    discount: float,
    states: Array,
    weights: Array,
    policies: _Pool,
    count: int,
) -> tuple[int, float]:
    """Add a policy if one is better at this belief. Returns the new count, and the work done."""
    values, (size, actions), work = policies.values, rewards.shape, 0.0
    sums = np.zeros((observations, count), np.float32)
    for index in range(len(states)):
        _add(sums[0], weights[index], values[states[index]])
    current = _take_best(sums[0])
    best, best_value, follow = -1, current[1], np.zeros((actions, observations), np.int64)
    arrivals, chances = np.zeros(size), np.zeros((actions, observations))
    for action in range(actions):
        value, first_row = 0.0, action * size
        for index in range(len(states)):
            value += weights[index] * rewards[states[index], action]
            row = first_row + states[index]
            for entry in range(moves[0][row], moves[0][row + 1]):
                arrivals[moves[1][entry]] += weights[index] * moves[2][entry]
                work += 20
        for state in range(size):
            if arrivals[state] > 0:
                for entry in range(sights[0][first_row + state], sights[0][first_row + state + 1]):
                    chance = arrivals[state] * sights[2][entry]
                    chances[action, sights[1][entry]] += chance
                    _add(sums[sights[1][entry]], chance, values[state])
                    work += count + 100
                arrivals[state] = 0
        for observation in range(observations):
            if chances[action, observation] > 0:
                follow[action, observation], future = _take_best(sums[observation])
                value += discount * future
                work += 10 * count
        if value > best_value + 1e-4 * abs(best_value):
            best, best_value = action, value
    work += 5 * size * actions + observations * count

    if best < 0 or count == values.shape[1]:
        policies.useful[current[0]] = True
        return count, work
    first_row = best * size
    for state in range(size):
        for entry in range(sights[0][first_row + state], sights[0][first_row + state + 1]):
            arrivals[state] += sights[2][entry] * values[state, follow[best, sights[1][entry]]]
    for state in range(size):
        future = 0.0
        for entry in range(moves[0][first_row + state], moves[0][first_row + state + 1]):
            future += moves[2][entry] * arrivals[moves[1][entry]]
        values[state, count] = rewards[state, best] + discount * future
    policies.actions[count], policies.useful[count] = best, True
    return count + 1, work + 40 * (len(moves[1]) + len(sights[1])) / actions


@numba.njit(cache=True, nogil=True, fastmath=True)
def _add(sums: Array, weight: float, values: Array) -> None:
    for policy in range(len(sums)):
        sums[policy] += np.float32(weight) * values[policy]


@numba.njit(cache=True, nogil=True)
def _take_best(sums: Array) -> tuple[int, float]:
    """The largest sum and its place. Leaves the sums at zero."""
    best, value = 0, sums[0]
    for policy in range(len(sums)):
        if sums[policy] > value:
            best, value = policy, sums[policy]
        sums[policy] = 0
    return best, float(value)
