"""Better default policies for a tabular model, from a fixed amount of point-based planning.

A policy is kept as its value in each state. Backing a belief up puts one action before the best
policies for what may follow, which is again a policy: the bound holds however early this stops.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from causal_robot_py.pomdp.belief import Array, Belief
from causal_robot_py.pomdp.tabular import TabularModel
from causal_robot_py.pomdp.tree import kernel, part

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


class _Matrix(NamedTuple):
    begins: Array
    columns: Array
    chances: Array


class _Model(NamedTuple):
    moves: _Matrix
    sights: _Matrix
    rewards: Array
    discount: float


class _Pool(NamedTuple):
    """The policies, and after `useful`, room for one backup's sums."""

    values: Array
    """By state and policy."""
    actions: Array
    """Each policy's first."""
    useful: Array
    """Whether a belief has chosen it in this sweep."""
    follow: Array
    sums: Array
    seen: Array
    by_state: Array


def improve(model: TabularModel, rewards: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
    """Better columns than `lower`'s, and their first actions. Tables are by state and action."""
    room = min(MAX_POLICIES, MAX_VALUES // max(model.observations.shape[1], model.size))
    if room < 4 * len(model.actions):
        return lower, np.arange(len(model.actions))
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
    kept = policies.sweep(list(met.values()))
    return policies.pool.values[:, :kept], policies.pool.actions[:kept]


class _Policies:
    """The first `count` columns of a pool, and the work spent on them."""

    def __init__(self, model: TabularModel, rewards: Array, lower: Array, room: int) -> None:
        observations = model.observations.shape[1]
        self.pool = _Pool(
            values=np.zeros((model.size, room), np.float32),
            actions=np.arange(room),
            useful=np.zeros(room, bool),
            follow=np.zeros((len(model.actions), observations), np.int64),
            sums=np.zeros((observations, room), np.float32),
            seen=np.zeros(observations, bool),
            by_state=np.zeros(model.size),
        )
        self.blind = self.count = int(lower.shape[1])
        self.pool.values[:, : self.count], self.work = lower, 0.0
        moves, sights = (
            _Matrix(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)
            for matrix in (model.transitions, model.observations)
        )
        self.model = _Model(moves, sights, rewards, model.discount)

    def back_up(self, beliefs: list[Belief]) -> None:
        """Last first, so that what is learned flows towards the start."""
        for belief in reversed(beliefs):
            states = belief.states.astype(np.uint32)
            self.count, work = _back_up(self.model, states, belief.weights, self.pool, self.count)
            self.work += work + CALL_WORK

    def sweep(self, beliefs: list[Belief]) -> int:
        """Back the beliefs up, and keep only the policies that are best at one of them."""
        values, actions, useful = self.pool[:3]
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


@kernel
def _back_up(
    model: _Model, states: Array, weights: Array, pool: _Pool, count: int
) -> tuple[int, float]:
    """Add a policy if one is better at this belief. Returns the new count, and the work done."""
    for index in range(len(states)):
        _add(pool.sums[0], count, weights[index], pool.values[states[index]])
    current, best_value = _take_best(pool.sums[0], count)
    best, work = -1, 0.0
    for action in range(len(pool.follow)):
        value, spent = _look_ahead(model, states, weights, pool, count, action)
        work += spent
        if value > best_value + 1e-4 * abs(best_value):
            best, best_value = action, value
    if best < 0 or count == len(pool.actions):
        pool.useful[current] = True
        return count, work
    _join(model, pool, count, best)
    entries = len(model.moves.columns) + len(model.sights.columns)
    return count + 1, work + 40 * entries / len(pool.follow)


@part
def _look_ahead(
    model: _Model, states: Array, weights: Array, pool: _Pool, count: int, action: int
) -> tuple[float, float]:
    """An action's value with the best policy after each observation, which `follow` notes."""
    moves, sights, arrivals = model.moves, model.sights, pool.by_state
    value, first_row, work = 0.0, action * len(arrivals), 5.0 * len(arrivals)
    for index in range(len(states)):
        value += weights[index] * model.rewards[states[index], action]
        row = first_row + states[index]
        for entry in range(moves.begins[row], moves.begins[row + 1]):
            arrivals[moves.columns[entry]] += weights[index] * moves.chances[entry]
            work += 20
    for state in range(len(arrivals)):
        if arrivals[state] > 0:
            row = first_row + state
            for entry in range(sights.begins[row], sights.begins[row + 1]):
                observation, chance = sights.columns[entry], arrivals[state] * sights.chances[entry]
                _add(pool.sums[observation], count, chance, pool.values[state])
                pool.seen[observation] = True
                work += count + 100
            arrivals[state] = 0
    for observation in range(len(pool.seen)):
        pool.follow[action, observation] = 0
        if pool.seen[observation]:
            pool.follow[action, observation], future = _take_best(pool.sums[observation], count)
            pool.seen[observation] = False
            value += model.discount * future
            work += 10 * count
    return value, work


@part
def _join(model: _Model, pool: _Pool, policy: int, action: int) -> None:
    """Store, for every state, the value of the action and then the policies in `follow`."""
    moves, sights, onward = model.moves, model.sights, pool.by_state
    first_row, follow = action * len(onward), pool.follow[action]
    for state in range(len(onward)):
        for entry in range(sights.begins[first_row + state], sights.begins[first_row + state + 1]):
            later = pool.values[state, follow[sights.columns[entry]]]
            onward[state] += sights.chances[entry] * later
    for state in range(len(onward)):
        future = 0.0
        for entry in range(moves.begins[first_row + state], moves.begins[first_row + state + 1]):
            future += moves.chances[entry] * onward[moves.columns[entry]]
        pool.values[state, policy] = model.rewards[state, action] + model.discount * future
    for state in range(len(onward)):
        onward[state] = 0
    pool.actions[policy], pool.useful[policy] = action, True


@part
def _add(sums: Array, count: int, weight: float, values: Array) -> None:
    for policy in range(count):
        sums[policy] += np.float32(weight) * values[policy]


@part
def _take_best(sums: Array, count: int) -> tuple[int, float]:
    """The place of the largest sum, and that sum. Leaves the sums at zero."""
    best, value = 0, sums[0]
    for policy in range(count):
        if sums[policy] > value:
            best, value = policy, sums[policy]
        sums[policy] = 0
    return best, np.float64(value)
