"""The rest of an episode as a generative model: one step of it, and bounds on its value.

A state is one scenario's true tower, beside what the robot would believe of it. Actions and
observations depend on the belief alone, so no plan can use what the robot could not know.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from causal_robot_py.physics.statics import Array, stands
from causal_robot_py.pomdp.generative import ILLEGAL
from causal_robot_py.pomdp.simulator_dynamics import copy_state
from causal_robot_py.pomdp.tree import kernel
from causal_robot_py.stacking.sequential.outlook import landing_odds, outlook

PULLS = (0.0, 0.1, 0.25, 0.5)
"""Each is an action: place, with the aim drawn this far towards the middle of the whole tower."""
LOOK, STOP = len(PULLS), len(PULLS) + 1

_USUAL_PULL = PULLS.index(0.25)
_BAND = 0.04
"""The robot observes which band of this width the chance of its next placement is in."""
_STRIDE = 101
"""Rows of `misreadings` from one look to the next."""

_SCENARIO, _HEIGHT, _LOOKS, _SIGHTS, _CHANCE, _HEAD = range(6)
_TRUE, _MEAN, _VARIANCE = range(3)


class Task(NamedTuple):
    """What all scenarios share. Blocks run from the base to the last that is to come."""

    masses: Array
    half_faces: Array
    axes: Array
    reaches: Array
    """By block and axis, how far its top face extends."""
    blur: Array
    """By block and axis, the variance of a look; infinite for a hidden block."""
    scatter: Array
    """By axis, the variance of a landing."""
    slips: Array
    """By scenario and block: where it will land, less where it is expected to."""
    misreadings: Array
    """By look and block: where it will be seen, less where it is."""
    first_aims: Array
    """By pull, where the next block is expected to land; NaN if that placement is refused."""
    spare_state: Array
    spare_loads: Array
    """Room to work in, since a step must not allocate."""
    max_looks: int
    threshold: float
    block_reward: float
    fall_penalty: float
    look_cost: float


def state_size(blocks: int) -> int:
    """How many numbers a state holds."""
    return _HEAD + 3 * blocks * 2


def start_states(task: Task, towers: Array, looks: int, chance: float) -> Array:
    """One state for each of the true `towers`. `chance` is that of the safest next placement."""
    count, height, _ = towers.shape
    blocks = np.zeros((count, 3, len(task.masses), 2))
    blocks[:, _TRUE, :height] = towers
    blocks[:, _MEAN, :height] = towers.mean(axis=0)
    blocks[:, _VARIANCE, :height] = towers.var(axis=0)
    head = np.tile([0, height, looks, 0, chance], (count, 1))
    head[:, _SCENARIO] = np.arange(count)
    return np.hstack([head, blocks.reshape(count, -1)])


@kernel
def step(state: Array, action: int, _: Array, parameters: Any) -> tuple[int, float, bool]:
    """Act in place, and give the observation, the reward and whether the episode is over."""
    task = Task(*parameters)
    if action == STOP:
        return 0, 0.0, True
    if action != LOOK:
        reward, ended = _place(state, action, task)
    elif state[_LOOKS] < task.max_looks:
        before = weigh(state, 0.0, task)[2]
        _look(state, task)
        # Only the change is estimated, lest an error of the estimate pass for a gain.
        state[_CHANCE] += weigh(state, 0.0, task)[2] - before
        state[_LOOKS] += 1
        reward, ended = -task.look_cost, False
    else:
        return 0, ILLEGAL, True
    return max(-1, int(np.floor((state[_CHANCE] - task.threshold) / _BAND))), reward, ended


@kernel
def bounds(state: Array, _: int, parameters: Any, lower: Array) -> float:
    """Below: stop now, or place for as long as each block pays. Above: every block stands."""
    task = Task(*parameters)
    worth_it = task.fall_penalty / (task.fall_penalty + task.block_reward)
    lower[0] = lower[1] = 0.0
    future, ended = task.spare_state, False
    copy_state(state, future)
    while not ended and future[_CHANCE] >= max(task.threshold, worth_it):
        is_last = future[_HEIGHT] == len(task.masses) - 1
        action = 0 if is_last else _USUAL_PULL
        if _is_refused(future, action, task):
            action = 0
        reward, ended = _place(future, action, task)
        lower[1] += reward
    return float((len(task.masses) - state[_HEIGHT]) * task.block_reward)


@kernel
def _is_refused(state: Array, action: int, task: Task) -> bool:
    if state[_SIGHTS] > 0:
        return bool(state[_CHANCE] < task.threshold)
    return action >= len(task.first_aims) or bool(np.isnan(task.first_aims[action, 0]))


@kernel
def _place(state: Array, action: int, task: Task) -> tuple[float, bool]:
    if _is_refused(state, action, task):
        return ILLEGAL, True
    if state[_SIGHTS] == 0:
        x, y = task.first_aims[action, 0], task.first_aims[action, 1]
    else:
        x, y, chance = weigh(state, PULLS[action], task)
        if chance < task.threshold:
            x, y, _ = weigh(state, 0.0, task)
    blocks, new = _blocks(state), int(state[_HEIGHT])
    borne, odds = True, 1.0
    for axis, aim in enumerate((x, y)):
        landing, scatter = aim + task.slips[int(state[_SCENARIO]), new, axis], task.scatter[axis]
        blocks[_TRUE, new, axis] = landing
        blocks[_MEAN, new, axis], blocks[_VARIANCE, new, axis] = aim, scatter
        tower, reaches = blocks[_TRUE, :new, axis], task.reaches[:, axis]
        inside, likely = landing_odds(tower, task.masses, reaches, scatter, aim, landing)
        borne, odds = borne and inside, odds * likely
    # Luck averages to nothing. Without it in the reward, few scenarios can rank close plans.
    luck = (borne - odds) * (task.block_reward + task.fall_penalty)
    top = new + 1
    state[_HEIGHT], state[_LOOKS] = top, 0
    if not stands(blocks[_TRUE, :top], task.masses, task.half_faces, task.axes, task.spare_loads):
        return -task.fall_penalty - luck, True
    if top < len(task.masses):
        _look(state, task)
        state[_CHANCE] = weigh(state, 0.0, task)[2]
    return task.block_reward - luck, top == len(task.masses)


@kernel
def _look(state: Array, task: Task) -> None:
    """A Kalman update of each block's place."""
    blocks = _blocks(state)
    row = int(state[_SCENARIO] + _STRIDE * state[_SIGHTS]) % len(task.misreadings)
    state[_SIGHTS] += 1
    for level in range(int(state[_HEIGHT])):
        for axis in range(2):
            variance = blocks[_VARIANCE, level, axis]
            gain = variance / (variance + task.blur[level, axis])
            seen = blocks[_TRUE, level, axis] + task.misreadings[row, level, axis]
            blocks[_MEAN, level, axis] += gain * (seen - blocks[_MEAN, level, axis])
            blocks[_VARIANCE, level, axis] *= 1 - gain


@kernel
def weigh(state: Array, pull: float, task: Task) -> tuple[float, float, float]:
    """The x and y at which the robot would aim the next block, and its chance."""
    blocks, height = _blocks(state), int(state[_HEIGHT])
    means, variances = blocks[_MEAN, :height], blocks[_VARIANCE, :height]
    masses, reaches, scatter = task.masses, task.reaches, task.scatter
    x, along_x = outlook(means[:, 0], variances[:, 0], masses, reaches[:, 0], scatter[0], pull)
    y, along_y = outlook(means[:, 1], variances[:, 1], masses, reaches[:, 1], scatter[1], pull)
    return x, y, along_x * along_y


@numba.njit(inline="always")
def _blocks(state: Array) -> Array:
    return state[_HEAD:].reshape(3, -1, 2)
