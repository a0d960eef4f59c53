"""Bounds on a tabular model's values, from the model alone.

Each is a table by steps left, state and column. A belief's bound is its best column.
Above: each action's value if the state were seen from the next step on (QMDP).
Below: the values of default policies. Each repeats one action, until `improve` finds better.
"""

from collections.abc import Callable

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.default_policies import improve
from causal_robot_py.pomdp.tabular import TabularModel

MAX_VALUES = 50_000_000
SWEEP_WORK = 1_000_000_000
"""The most multiplications spent on one bound. Stopping early only loosens it."""


def value_tables(model: TabularModel) -> tuple[Array, Array, Array | None]:
    """The upper and the lower table, and each default policy's first action if they were improved.

    The tables are equal, and exact, if the state is always seen.
    """
    moves, shape = model.transitions, (len(model.actions), model.size)
    rows = np.repeat(np.arange(moves.shape[0]), np.diff(moves.indptr))
    rewards: Array = np.bincount(rows, moves.data * model.rewards, moves.shape[0]).reshape(shape)
    by_action = [moves[row : row + model.size] for row in range(0, moves.shape[0], model.size)]

    def seeing(values: Array) -> Array:
        future: Array = (moves @ values.max(axis=0)).reshape(shape)
        return np.asarray(rewards + model.discount * future)

    def repeating(values: Array) -> Array:
        future: Array = np.array(
            [matrix @ row for matrix, row in zip(by_action, values, strict=True)]
        )
        return np.asarray(rewards + model.discount * future)

    if model.fully_observed:
        lower, upper = _iterate(model, lambda values: seeing(values).max(axis=0, keepdims=True), 1)
        return upper, lower, None
    upper, lower = _iterate(model, seeing, shape[0])[1], _iterate(model, repeating, shape[0])[0]
    if model.horizon:
        return upper, lower, None
    lower, first_actions = improve(model, rewards.T.copy(), lower[0], upper[0])
    return upper, lower[None].copy(), first_actions


def _iterate(
    model: TabularModel, sweep: Callable[[Array], Array], columns: int
) -> tuple[Array, Array]:
    """Value iteration. Returns tables just below and just above the true values."""
    values = np.zeros((columns, model.size))
    if model.horizon:
        if model.horizon * values.size > MAX_VALUES:
            raise InputError(
                f"a horizon of {model.horizon:,} steps needs {model.horizon * values.size:,} "
                f"values for this model; the limit is {MAX_VALUES:,}"
            )
        table = np.zeros((model.horizon, model.size, columns), np.float32)
        for steps_left in range(1, model.horizon):
            values = sweep(values)
            table[steps_left] = values.T
        return table, table

    future = model.discount / (1 - model.discount)
    for _ in range(SWEEP_WORK // (model.transitions.nnz + 20_000) + 1):
        change = sweep(values) - values
        values += change
        # MacQueen's bounds on what the remaining sweeps would add.
        least, most = future * change.min(), future * change.max()
        if most - least <= 1e-6 * abs(values).max():
            break
    below, above = (np.where(model.terminal, 0, values + rest).T[None] for rest in (least, most))
    return below.astype(np.float32, order="C"), above.astype(np.float32, order="C")
