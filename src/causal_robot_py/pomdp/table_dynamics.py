"""How the search steps and bounds the scenarios of a tabular model.

Scenarios in one state travel as one particle, which an action divides among its outcomes in
proportion. A million scenarios then cost no more than the states that they are in.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tabular import TabularModel
from causal_robot_py.pomdp.tree import NONE, PARTICLE, Tree, part, random_number


class Rows(NamedTuple):
    """A sparse matrix of probabilities, each row summed from its left."""

    begins: Array
    columns: Array
    cumulative: Array

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        """From SciPy's CSR."""
        sums, lengths = np.cumsum(matrix.data), np.diff(matrix.indptr)
        sums -= np.repeat(np.append(0, sums)[matrix.indptr[:-1]], lengths)
        sums = sums.clip(0, 1)
        sums[matrix.indptr[1:][lengths > 0] - 1] = 1
        return cls(matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), sums)


class Tables(NamedTuple):
    """A tabular model as the search reads it, with room for its sums."""

    transitions: Rows
    observations: Rows
    rewards: Array
    terminal: Array
    outcomes: Array
    """By state, how many pairs of a next state and an observation an action has on average."""
    upper: Array
    lower: Array
    arrivals: Array
    reached: Array
    sums: Array

    @classmethod
    def of(cls, model: TabularModel, upper: Array, lower: Array) -> "Tables":
        """With the model's `value_tables`."""
        moves = model.transitions.tocoo()
        state, arrival = moves.row % model.size, moves.row // model.size * model.size + moves.col
        outcomes = np.bincount(state, np.diff(model.observations.indptr)[arrival], model.size)
        return cls(
            Rows.of(model.transitions),
            Rows.of(model.observations),
            model.rewards,
            model.terminal,
            np.ceil(outcomes / len(model.actions)).astype(np.int64),
            upper,
            lower,
            arrivals=np.zeros(model.size, PARTICLE),
            reached=np.empty(model.size, np.int32),
            sums=np.empty(max(upper.shape[2], lower.shape[2]), np.float32),
        )


@part
def advance(tree: Tree, tables: Tables, node: Any, action: int) -> tuple[int, float]:
    """Fill `tree.successors`. Returns how many there are, and the scenarios' total reward."""
    seed, first_row = tree.search[0].seed, action * len(tables.terminal)
    reached, reward = 0, 0.0
    for index in range(node.begin, node.end):
        particle, state, done = tree.particles[index], int(tree.states[index, 0]), 0
        if tables.terminal[state]:  # Only a belief handed to the root can hold one.
            continue
        draw = random_number(seed, particle.scenario, node.depth, 2 * state)
        while done < particle.count:
            entry, count = _share(tables.transitions, first_row + state, particle.count, done, draw)
            reward += count * tables.rewards[entry]
            target = tables.transitions.columns[entry]
            if not tables.terminal[target]:
                arrival = tables.arrivals[target]
                if arrival.count == 0:
                    arrival.scenario = particle.scenario + done
                    tables.reached[reached] = target
                    reached += 1
                arrival.count += count
            done += count

    made = 0
    for state in tables.reached[:reached]:
        arrival, done = tables.arrivals[state], 0
        draw = random_number(seed, arrival.scenario, node.depth, 2 * state + 1)
        while done < arrival.count:
            entry, count = _share(tables.observations, first_row + state, arrival.count, done, draw)
            successor = tree.successors[made]
            successor.scenario, successor.count = arrival.scenario + done, count
            successor.observation = tables.observations.columns[entry]
            tree.next_states[made, 0] = state
            made += 1
            done += count
        arrival.count = 0
    return made, reward


@part
def _share(rows: Rows, row: int, scenarios: int, done: int, draw: float) -> tuple[int, int]:
    """Systematic sampling: the entry that takes the next scenario, and how many it takes."""
    entry, last = rows.begins[row], rows.begins[row + 1] - 1
    if entry == last:
        return entry, scenarios
    while entry < last:
        middle = (entry + last) >> 1
        if rows.cumulative[middle] * scenarios - draw > done:
            last = middle
        else:
            entry = middle + 1
    return entry, max(math.ceil(rows.cumulative[entry] * scenarios - draw) - done, 1)


@part
def bound(tree: Tree, tables: Tables, head: int, depth: int) -> tuple[float, float]:
    """Lower and upper bounds on the total value of the successors linked from `head`."""
    steps_left = tree.search[0].steps_left - depth
    return (
        _best_column(tree, tables.lower[min(steps_left, len(tables.lower) - 1)], head, tables.sums),
        _best_column(tree, tables.upper[min(steps_left, len(tables.upper) - 1)], head, tables.sums),
    )


@part
def _best_column(tree: Tree, values: Array, head: int, sums: Array) -> float:
    columns = values.shape[1]
    for column in range(columns):
        sums[column] = 0
    while head != NONE:
        row, count = values[int(tree.next_states[head, 0])], np.float32(tree.successors[head].count)
        for column in range(columns):
            sums[column] += count * row[column]
        head = tree.successors[head].next
    best = sums[0]
    for column in range(columns):
        best = max(best, sums[column])
    return float(best)
