"""RockSample (Smith and Simmons, 2004): sample the good rocks, then leave to the east.

Leaving and a good rock earn 10. A bad rock costs 10; a wall, or sampling bare ground, 100.
A check of a rock is less reliable from afar.
"""

from typing import Any

import numba
import numpy as np
from scipy import sparse

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.generative import GenerativeModel
from causal_robot_py.pomdp.tabular import TabularModel

DISCOUNT = 0.95
NORTH, EAST, SOUTH, WEST, SAMPLE, CHECK = range(6)
OBSERVATIONS = ("bad", "good", "none")
NOTHING = 2
MAX_TABULAR_STATES = 30_000
MAX_SIZE, MAX_ROCKS = 100, 16
# fmt: off
LAYOUTS = {
    (7, 8): [(2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6)],
    (11, 11): [(0, 3), (0, 7), (1, 8), (2, 4), (3, 3), (3, 8), (4, 3), (5, 8), (6, 1), (9, 3),
               (9, 9)],
}
# fmt: on


def rock_sample(size: int = 7, rocks: int = 8) -> TabularModel | GenerativeModel:
    """Tabular while it is small. Sizes with no standard layout get a fixed random one."""
    if not (1 <= size <= MAX_SIZE and 1 <= rocks <= min(MAX_ROCKS, size**2)):
        raise InputError(
            f"RockSample has a side of 1 to {MAX_SIZE} and 1 to {MAX_ROCKS} rocks, "
            f"at most one a cell; got {size} and {rocks}"
        )
    scattered = np.random.RandomState(0).permutation(size**2)[:rocks]
    places = np.array(LAYOUTS.get((size, rocks), np.transpose(divmod(scattered, size))))
    small = size**2 << rocks <= MAX_TABULAR_STATES
    return tabular(size, places) if small else generative(size, places)


def generative(size: int, places: Array) -> GenerativeModel:
    """A state is x, y, and a bit for each rock that is good."""
    rock_at, accuracy = _terrain(size, places)
    masks = np.arange(2 ** len(places))
    # Shuffled, or evenly spaced draws from the belief would all agree on the low bits.
    masks = np.random.default_rng(0).permutation(masks)
    return GenerativeModel(
        actions=_actions(places),
        step=_step,
        bounds=_bounds,
        policies=2 * len(places) + 1,
        likelihood=_likelihood,
        parameters=(rock_at, accuracy, *_tours(size, places)),
        uniforms=1,
        start=np.stack(np.broadcast_arrays(0, size // 2, masks), axis=1),
        discount=DISCOUNT,
        observation_names=OBSERVATIONS,
    )


def tabular(size: int, places: Array) -> TabularModel:
    """The same rules as tables. The last state is the exit."""
    rock_at, accuracy = _terrain(size, places)
    shape = (size, size, 2 ** len(places))
    states = np.indices(shape).reshape(3, -1).T.astype(float, order="C")
    gone, transitions, observations, rewards = len(states), [], [], []
    for action in range(CHECK + len(places)):
        after, reward, ended, shown = _tabulate(states, action, (rock_at, accuracy))
        targets = np.where(ended, gone, np.ravel_multi_index(tuple(after.T.astype(int)), shape))
        transitions.append(sparse.identity(gone + 1, format="csr")[np.append(targets, gone)])
        observations.append(np.vstack([shown, np.eye(len(OBSERVATIONS))[NOTHING]]))
        rewards.append(np.append(reward, 0))
    return TabularModel(
        actions=_actions(places),
        transitions=transitions,
        observations=observations,
        rewards=rewards,
        start=np.append((states[:, :2] == (0, size // 2)).all(axis=1), 0) / shape[2],
        terminal=[gone],
        discount=DISCOUNT,
        observation_names=OBSERVATIONS,
    )


def _actions(places: Array) -> list[str]:
    return ["north", "east", "south", "west", "sample", *(f"check {n}" for n in range(len(places)))]


def _terrain(size: int, places: Array) -> tuple[Array, Array]:
    """By cell: the rock on it or -1, and how often a check of each rock is right."""
    rock_at = np.full((size, size), -1)
    rock_at[tuple(places.T)] = range(len(places))
    cells = np.indices((size, size)).transpose(1, 2, 0)
    distances = np.linalg.norm(cells[:, :, None] - places, axis=-1)
    return rock_at, np.ascontiguousarray((1 + 2 ** (-distances / 20)) / 2)


def _tours(size: int, places: Array) -> tuple[Array, Array, Array, Array]:
    """What `_bounds` looks up.

    By cell, the discount on the way to each rock. By the set of good rocks, the value of sampling
    each first. The rocks' places, and the best order to visit them in if all are good.
    """
    cells = np.indices((size, size)).transpose(1, 2, 0)
    reach = np.ascontiguousarray(DISCOUNT ** abs(cells[:, :, None] - places).sum(axis=-1))
    between, masks = reach[tuple(places.T)], np.arange(2 ** len(places))
    good = masks[:, None] >> np.arange(len(places)) & 1 > 0
    leaving = 10 * DISCOUNT ** (size - 1 - places[:, 0])
    sampling = np.zeros(good.shape)
    for count in range(1, len(places) + 1):
        for rock in range(len(places)):
            before = masks[good[:, rock] & (good.sum(axis=1) == count)]
            onward = (sampling[before ^ 1 << rock] * between[rock]).max(axis=1)
            sampling[before, rock] = 10 + DISCOUNT * np.maximum(onward, leaving[rock])
    order, here, left = [], (0, size // 2), masks[-1]
    while left:
        order.append((reach[here] * sampling[left]).argmax())
        here, left = tuple(places[order[-1]]), left ^ 1 << order[-1]
    return reach, sampling, np.ascontiguousarray(places), np.array(order)


@numba.njit(cache=True)
def _step(state: Array, action: int, noise: Array, parameters: Any) -> tuple[int, float, bool]:
    rock_at = parameters[0]
    x, y, good = int(state[0]), int(state[1]), int(state[2])
    if action >= CHECK:
        return int(noise[0] < _likelihood(state, action, 1, parameters)), 0.0, False
    if action == SAMPLE:
        if rock_at[x, y] < 0:
            return NOTHING, -100.0, False
        state[2] = good & ~(1 << rock_at[x, y])
        return NOTHING, 10.0 if state[2] != good else -10.0, False
    x, y = x + (action == EAST) - (action == WEST), y + (action == NORTH) - (action == SOUTH)
    if x == len(rock_at):
        return NOTHING, 10.0, True
    if x < 0 or not 0 <= y < len(rock_at):
        return NOTHING, -100.0, False
    state[0], state[1] = x, y
    return NOTHING, 0.0, False


@numba.njit(cache=True)
def _likelihood(state: Array, action: int, observation: int, parameters: Any) -> float:
    if action < CHECK or not 0 <= observation < NOTHING:
        return 1.0 if action < CHECK and observation == NOTHING else 0.0
    right: float = parameters[1][int(state[0]), int(state[1]), action - CHECK]
    return right if observation == int(state[2]) >> (action - CHECK) & 1 else 1 - right


@numba.njit(cache=True)
def _bounds(state: Array, steps_left: int, parameters: Any, lower: Array) -> float:
    """Above, the value if the rocks were known. Below, leaving now, or joining the tour at a rock.

    The tour checks each rock from on top, which never errs, and samples it if it is good. Each
    policy comes a second time without its first check.
    """
    rock_at, _, reach, sampling, places, order = parameters
    x, y, good = int(state[0]), int(state[1]), int(state[2])
    upper = lower[-1] = 10 * DISCOUNT ** (len(rock_at) - 1 - x)
    onward = 10 * DISCOUNT ** (len(rock_at) - 1 - places[order[-1], 0])
    for stop in range(len(order) - 1, -1, -1):
        rock, before = order[stop], order[stop - 1]
        is_good = good >> rock & 1
        sampled = 20 * is_good - 10 + DISCOUNT * onward
        checked = DISCOUNT * (is_good * sampled + (1 - is_good) * onward)
        lower[2 * stop] = reach[x, y, rock] * checked
        lower[2 * stop + 1] = reach[x, y, rock] * sampled
        upper = max(upper, reach[x, y, rock] * sampling[good, rock])
        onward = reach[places[before, 0], places[before, 1], rock] * checked
    return upper


@numba.njit(cache=True)
def _tabulate(states: Array, action: int, parameters: Any) -> tuple[Array, Array, Array, Array]:
    after, noise, count = states.copy(), np.zeros(1), len(states)
    rewards, ended, shown = np.empty(count), np.empty(count, np.bool_), np.empty((count, 3))
    for index in range(count):
        _, rewards[index], ended[index] = _step(after[index], action, noise, parameters)
        for observation in range(3):
            shown[index, observation] = _likelihood(states[index], action, observation, parameters)
    return after, rewards, ended, shown
