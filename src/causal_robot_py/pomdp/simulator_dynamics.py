"""How the search steps and bounds the scenarios of a generative model: by calling it."""

import math
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tree import NONE, Tree, kernel, part, random_number


class Simulator(NamedTuple):
    """A generative model as the search reads it, with room for its results."""

    step: Any
    bounds: Any
    parameters: Any
    uniforms: int
    rollouts: Array
    """For a model without bounds, the actions to repeat. Otherwise empty."""
    max_reward: float
    noise: Array
    state: Array
    values: Array
    sums: Array


@part
def advance(tree: Tree, simulator: Simulator, node: Any, action: int) -> tuple[int, float]:
    """Fill `tree.successors`. Returns how many there are, and the scenarios' total reward."""
    made, total = 0, 0.0
    for index in range(node.begin, node.end):
        scenario, state = tree.particles[index].scenario, tree.next_states[made]
        copy_state(tree.states[index], state)
        observation, reward, ended = _step(tree, simulator, state, action, scenario, node.depth)
        if reward == -math.inf:
            return 0, reward
        total += reward
        if not ended:
            successor = tree.successors[made]
            successor.scenario, successor.count, successor.observation = scenario, 1, observation
            made += 1
    return made, total


@part
def bound(tree: Tree, simulator: Simulator, head: int, depth: int) -> tuple[float, float]:
    """Lower and upper bounds on the total value of the successors linked from `head`."""
    steps_left, upper = tree.search[0].steps_left - depth, 0.0
    values, sums = simulator.values, simulator.sums
    for policy in range(len(sums)):
        sums[policy] = 0
    while head != NONE:
        if len(simulator.rollouts):
            upper += _roll_out(tree, simulator, head, depth)
        else:
            state = tree.next_states[head]
            upper += simulator.bounds(state, steps_left, simulator.parameters, values)
        for policy in range(len(sums)):
            sums[policy] += values[policy]
        head = tree.successors[head].next
    lower = sums[0]
    for policy in range(len(sums)):
        lower = max(lower, sums[policy])
    return lower, upper


@part
def _roll_out(tree: Tree, simulator: Simulator, successor: int, depth: int) -> float:
    """Stands in for a model's `bounds`: repeated actions below, the largest reward above."""
    search, scenario = tree.search[0], tree.successors[successor].scenario
    for policy in range(len(simulator.rollouts)):
        copy_state(tree.next_states[successor], simulator.state)
        action, value, weight = simulator.rollouts[policy], 0.0, 1.0
        for later in range(depth, search.steps_left):
            _, reward, ended = _step(tree, simulator, simulator.state, action, scenario, later)
            value += weight * reward
            weight *= search.discount
            if ended:
                break
        simulator.values[policy] = value
    steps: float = search.steps_left - depth
    if search.discount < 1:
        steps = (1 - search.discount**steps) / (1 - search.discount)
    return max(simulator.max_reward * steps, simulator.max_reward)


@part
def _step(
    tree: Tree, simulator: Simulator, state: Array, action: int, scenario: int, depth: int
) -> Any:
    seed, noise = tree.search[0].seed, simulator.noise
    for index in range(len(noise)):
        noise[index] = random_number(seed, scenario, depth, 2 * index)
        if index >= simulator.uniforms:  # Box and Muller's transform.
            angle = 2 * np.pi * random_number(seed, scenario, depth, 2 * index + 1)
            noise[index] = math.sqrt(-2 * math.log(noise[index])) * math.cos(angle)
    return simulator.step(state, action, noise, simulator.parameters)


@kernel
def copy_state(source: Array, target: Array) -> None:
    """Numba's own slice assignment may allocate."""
    for index in range(len(source)):
        target[index] = source[index]
