"""Tag (Pineau, Gordon and Thrun, 2003): catch an opponent who runs away and cannot be seen."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import sparse

from causal_robot_py.pomdp.tabular import TabularModel

Cell = tuple[int, int]
CELLS = [(x, y) for y in range(5) for x in range(10) if y < 2 or 5 <= x <= 7]
MOVES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0), "tag": (0, 0)}


def tag() -> TabularModel:
    """Both start anywhere. The robot sees its own cell, or else that the opponent is in it.

    A move costs 1. Tagging earns 10 and ends the episode in the opponent's cell, and costs 10
    elsewhere.
    """
    pairs = {pair: state for state, pair in enumerate(product(CELLS, CELLS))}
    tagged = len(pairs)
    transitions = np.zeros((len(MOVES), tagged + 1, tagged + 1))
    rewards = np.full((len(MOVES), tagged + 1), -1.0)
    seen = np.full(tagged + 1, len(CELLS))
    for (robot, opponent), state in pairs.items():
        for (action, move), (flight, chance) in product(
            enumerate(MOVES.values()), _flights(robot, opponent)
        ):
            after = _moved(robot, move), _moved(opponent, flight)
            caught = move == MOVES["tag"] and robot == opponent
            transitions[action, state, tagged if caught else pairs[after]] += chance
        rewards[-1, state] = 10 if robot == opponent else -10
        if robot != opponent:
            seen[state] = CELLS.index(robot)
    observations = sparse.csr_matrix((np.ones(len(seen)), (np.arange(len(seen)), seen)))
    return TabularModel(
        actions=list(MOVES),
        transitions=list(transitions),
        observations=[observations] * len(MOVES),
        rewards=list(rewards),
        start=(np.arange(tagged + 1) < tagged) / tagged,
        terminal=[tagged],
        discount=0.95,
        state_names=[*(f"robot {robot}, opponent {other}" for robot, other in pairs), "tagged"],
        observation_names=[*(f"{x},{y}" for x, y in CELLS), "together"],
    )


def _flights(robot: Cell, opponent: Cell) -> Iterator[tuple[Cell, float]]:
    """It rests, or moves away along one axis; either way where it is level with the robot."""
    yield (0, 0), 0.2
    for axis, unit in enumerate([(1, 0), (0, 1)]):
        signs = [sign for sign in (-1, 1) if sign * (opponent[axis] - robot[axis]) >= 0]
        for sign in signs:
            yield (sign * unit[0], sign * unit[1]), 0.4 / len(signs)


def _moved(cell: Cell, move: Cell) -> Cell:
    target = cell[0] + move[0], cell[1] + move[1]
    return target if target in CELLS else cell
