"""Sparse tables from the statements of a `.pomdp` file, whose wildcards span dense ones."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.tabular import ROUNDING, row_entries

ALL = -1
"""The index that `*` stands for."""
MAX_WRITES = 5_000_000
"""The limit on the probabilities that a table's statements set, with wildcards counted in full."""


class ProbabilityRows:
    """A distribution for each action and state, and the line that last changed it."""

    def __init__(self, actions: int, states: int, columns: int) -> None:
        self.shape, self.writes = (actions, states, columns), 0
        self.rows: list[list[dict[int, float]]] = [
            [{} for _ in range(states)] for _ in range(actions)
        ]
        self.lines = np.zeros((actions, states), int)

    def assign(self, where: Sequence[int], values: Array | None, lines: Array) -> None:
        """Set one number, a row, a matrix or (None) the identity, wherever the indices reach.

        `lines` holds one line, or one for each row of a matrix.
        """
        action, state, column = (*where, ALL, ALL)[:3]
        actions = range(self.shape[0]) if action == ALL else [action]
        states = range(self.shape[1]) if state == ALL else [state]
        if values is not None and column == ALL and values.ndim == 0:
            values = np.full(self.shape[2], values)
        each = 1.0
        if values is not None and column == ALL:
            each = max(np.count_nonzero(values) / (len(values) if values.ndim == 2 else 1), each)
        self.writes += int(len(actions) * len(states) * each)
        if self.writes > MAX_WRITES:
            raise InputError(f"this takes the table past the limit of {MAX_WRITES:,} probabilities")
        same = _nonzero(values) if values is not None and values.ndim == 1 else {}
        for action, state in product(actions, states):
            self.lines[action, state] = lines[state % len(lines)]
            if values is None:
                self.rows[action][state] = {state: 1.0}
            elif values.ndim == 0:
                self.rows[action][state][column] = float(values)
            else:
                row = same.copy() if values.ndim == 1 else _nonzero(values[state])
                self.rows[action][state] = row

    def faulty_rows(self) -> Iterator[tuple[int, int, float, int]]:
        """The action, state, sum and line of each row that does not sum to 1."""
        for (action, state), line in np.ndenumerate(self.lines):
            total = sum(self.rows[action][state].values())
            if abs(total - 1) > ROUNDING:
                yield action, state, total, int(line)

    def matrices(self) -> list[Any]:
        """One for each action, in SciPy's CSR."""
        found = []
        for rows in self.rows:
            values = [value for row in rows for value in row.values()]
            columns = [column for row in rows for column in row]
            begins = np.cumsum([0, *map(len, rows)])
            found.append(sparse.csr_matrix((values, columns, begins), self.shape[1:], float))
            found[-1].eliminate_zeros()
        return found


def _nonzero(row: Array) -> dict[int, float]:
    (columns,) = row.nonzero()
    return dict(zip(columns.tolist(), row[columns].tolist(), strict=True))


class RewardRule(NamedTuple):
    """One `R:` statement."""

    action: int
    state: int
    next_state: int
    observation: int
    values: Array
    """One number, one for each observation, or one for each next state and observation."""


def expected_rewards(
    rules: Sequence[RewardRule], transitions: Sequence[Any], observations: Sequence[Any]
) -> list[Any]:
    """By action, each possible transition's reward, averaged over its observations."""
    if all(rule.observation == ALL and rule.values.ndim == 0 for rule in rules):
        observations = [sparse.csr_matrix(np.ones((shown.shape[0], 1))) for shown in observations]
    found = []
    for action, (moves, shown) in enumerate(zip(transitions, observations, strict=True)):
        if np.diff(shown.indptr)[moves.indices].sum() > MAX_WRITES:
            raise InputError(
                f"rewards that depend on the observation are limited to {MAX_WRITES:,} "
                "combinations of a state, a next state and an observation for each action"
            )
        entries, move = row_entries(shown, moves.indices)
        next_states, seen = moves.indices[move], shown.indices[entries]
        begins, rewards = move.searchsorted(moves.indptr), np.zeros(len(move))
        for rule in rules:
            if rule.action not in (action, ALL):
                continue
            span = slice(None) if rule.state == ALL else slice(*begins[rule.state : rule.state + 2])
            fits = (rule.next_state == ALL) | (next_states[span] == rule.next_state)
            fits &= (rule.observation == ALL) | (seen[span] == rule.observation)
            indices = (next_states[span][fits], seen[span][fits])[2 - rule.values.ndim :]
            rewards[span][fits] = rule.values[indices]
        chances = shown.data[entries]
        means = np.bincount(move, rewards * chances) / np.bincount(move, chances)
        found.append(sparse.csr_matrix((means, moves.indices, moves.indptr), moves.shape))
    return found
