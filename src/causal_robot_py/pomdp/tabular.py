"""A model whose states can be listed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array, Belief
from causal_robot_py.pomdp.model import Model, Outcome

ROUNDING = 2e-3
"""How far from 1 a row of probabilities may sum, as 0.333 three times does."""
MAX_REWARD = 1e20


class TabularModel(Model):
    """A POMDP as sparse tables. Each argument holds one table per action, dense or SciPy sparse.

    tiger = TabularModel(
        actions=["listen", "open left", "open right"],
        transitions=[np.eye(2), even, even],                  # [state, next state]
        observations=[[[0.85, 0.15], [0.15, 0.85]], even, even],  # [next state, observation]
        rewards=[[-1, -1], [-100, 10], [10, -100]],           # [state], or [state, next state]
        start=[0.5, 0.5],
        discount=0.95,
    )

    Without `observations` the robot sees each state, the first included, as its index. Entering a
    state listed in `terminal` ends the episode, and that state's own rows are ignored.
    """

    def __init__(
        self,
        *,
        actions: Sequence[str],
        transitions: Sequence[Any],
        rewards: Sequence[Any],
        start: ArrayLike,
        discount: float,
        observations: Sequence[Any] | None = None,
        terminal: ArrayLike = (),
        horizon: int | None = None,
        state_names: Sequence[str] | None = None,
        observation_names: Sequence[str] | None = None,
    ) -> None:
        super().__init__(actions, discount, horizon)
        self.start = np.asarray(start, float).ravel()
        if not ((self.start >= 0).all() and abs(self.start.sum() - 1) <= ROUNDING):
            raise InputError(f"start must be probabilities that sum to 1, not {self.start.sum():g}")
        self.start = self.start / self.start.sum()
        self.size = len(self.start)
        self.state_names = state_names or [str(state) for state in range(self.size)]
        self.terminal = np.isin(np.arange(self.size), terminal)
        if np.asarray(terminal).dtype == bool or not np.isin(terminal, range(self.size)).all():
            raise InputError(f"terminal must list states, 0 to {self.size - 1}")
        self.fully_observed = observations is None
        if observations is None:
            observations = [sparse.identity(self.size)] * len(self.actions)
            observation_names = self.state_names

        self.transitions = self._stack("transitions", transitions, self.size, ignore=self.terminal)
        """Row `action * size + state` holds the next states' probabilities."""
        self.observations = self._stack("observations", observations, None, ignore=False)
        """Row `action * size + next state` holds the observations' probabilities."""
        self.rewards = self._rewards(rewards)
        """The reward for each of `transitions.data`."""
        self.observation_names = observation_names or [
            str(observation) for observation in range(self.observations.shape[1])
        ]

    def _stack(self, name: str, tables: Sequence[Any], columns: int | None, ignore: Any) -> Any:
        self._check_count(name, tables)
        matrices = [
            sparse.csr_matrix(table if sparse.issparse(table) else np.asarray(table), dtype=float)
            for table in tables
        ]
        shape = (self.size, columns or matrices[0].shape[1])
        for action, matrix in zip(self.actions, matrices, strict=True):
            if matrix.shape != shape:
                raise InputError(f"{name} of {action} have shape {matrix.shape}, not {shape}")
        stacked = sparse.vstack(matrices, format="csr")
        stacked.sum_duplicates()
        if not (stacked.data >= 0).all():
            raise InputError(f"{name} hold {stacked.data.min()}, which is not a probability")
        kept = ~np.tile(np.broadcast_to(ignore, self.size), len(matrices))
        sums = np.asarray(stacked.sum(axis=1)).ravel()
        for row in np.flatnonzero(kept & (abs(sums - 1) > ROUNDING)).tolist():
            action, state = self.actions[row // self.size], self.state_names[row % self.size]
            raise InputError(f"{name} of {action} in state {state} sum to {sums[row]:g}, not 1")
        stacked.data *= np.repeat(kept / np.where(kept, sums, 1), np.diff(stacked.indptr))
        stacked.eliminate_zeros()
        return stacked

    def _rewards(self, tables: Sequence[Any]) -> Array:
        self._check_count("rewards", tables)
        found = [np.empty(0)]
        for action, table in enumerate(tables):
            moves = self.transitions[action * self.size : (action + 1) * self.size].tocoo()
            table = sparse.csr_matrix(table) if sparse.issparse(table) else np.asarray(table, float)
            if table.shape not in ((self.size,), moves.shape):
                raise InputError(
                    f"rewards of {self.actions[action]} have shape {table.shape}, "
                    f"not ({self.size},) or {moves.shape}"
                )
            if moves.nnz:
                found.append(np.ravel(table[(moves.row, moves.col)[: table.ndim]]))
        rewards = np.concatenate(found)
        if not (abs(rewards) <= MAX_REWARD).all():
            raise InputError(f"rewards must be finite, and at most {MAX_REWARD:g} in size")
        return rewards

    def _check_count(self, name: str, tables: Sequence[Any]) -> None:
        if len(tables) != len(self.actions):
            raise InputError(f"{len(self.actions)} actions need as many {name}; got {len(tables)}")

    def state_name(self, state: int) -> str:
        """The state, for a person."""
        return self.state_names[state]

    def check_belief(self, belief: Belief) -> None:
        """Refuse a belief over states that the model lacks."""
        states = belief.states
        indices = states.ndim == 1 and states.dtype.kind in "iu" and len(states) <= self.size
        if not (indices and states.min() >= 0 and states.max() < self.size):
            raise InputError(f"a belief of this model holds distinct states, 0 to {self.size - 1}")

    def begin(self, rng: np.random.Generator) -> tuple[int, int | None]:
        """Draw an episode's true first state, and what is seen of it, if anything."""
        state = int(rng.choice(self.size, p=self.start))
        return state, state if self.fully_observed else None

    def simulate(self, state: int, action: int, rng: np.random.Generator) -> Outcome:
        """Take one action in a true state."""
        self.check_action(action)
        reward = 0.0
        if not self.terminal[state]:
            move = _draw(self.transitions, action * self.size + state, rng)
            state, reward = int(self.transitions.indices[move]), float(self.rewards[move])
        seen = self.observations.indices[_draw(self.observations, action * self.size + state, rng)]
        return Outcome(state, int(seen), reward, bool(self.terminal[state]))

    def start_belief(self, observation: int | None = None) -> Belief:
        """The belief before the first action. A fully observed model takes the state seen."""
        if observation is None or not self.fully_observed:
            states = np.flatnonzero(self.start)
            return Belief(states, self.start[states])
        self._check_observation(observation)
        return Belief(np.array([observation]), np.ones(1))

    def update(
        self, belief: Belief, action: int, observation: int, rng: np.random.Generator | None = None
    ) -> Belief:
        """Bayes' rule, exactly. After a surprise, every state that fits the observation is held."""
        self.check_action(action)
        self._check_observation(observation)
        moves, source = row_entries(self.transitions, action * self.size + belief.states)
        states, slots = np.unique(self.transitions.indices[moves], return_inverse=True)
        weights = np.bincount(slots, belief.weights[source] * self.transitions.data[moves])
        weights = weights * self._likelihoods(states, action, observation)
        surprised = not weights.any()
        if surprised:
            states = np.arange(self.size)
            weights = self._likelihoods(states, action, observation)
        if not weights.any():
            raise InputError(
                f"the observation {self.observation_name(observation)} is impossible after "
                f"{self.actions[action]}, in every state of the model"
            )
        # Whoever asks for another action is in an episode that has not ended.
        ended = not weights[~self.terminal[states]].any()
        if not ended:
            weights[self.terminal[states]] = 0
        held, history = weights > 0, (*belief.history, (action, observation))
        return Belief(states[held], weights[held] / weights.sum(), history, surprised, ended)

    def _likelihoods(self, states: Array, action: int, observation: int) -> Array:
        entries, source = row_entries(self.observations, action * self.size + states)
        fits = self.observations.indices[entries] == observation
        return np.bincount(source, self.observations.data[entries] * fits, len(states))

    def _check_observation(self, observation: int) -> None:
        count = self.observations.shape[1]
        if not 0 <= observation < count:
            raise InputError(f"no observation {observation}; there are 0 to {count - 1}")


def row_entries(matrix: Any, rows: Array) -> tuple[Array, Array]:
    """Where these rows' entries are stored, and which row each is from. SciPy is slower at it."""
    begins = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - begins
    source = np.repeat(np.arange(len(rows)), lengths)
    return np.arange(len(source)) + (begins - lengths.cumsum() + lengths)[source], source


def _draw(matrix: Any, row: int, rng: np.random.Generator) -> int:
    begin, end = matrix.indptr[row : row + 2]
    return int(begin + matrix.data[begin : end - 1].cumsum().searchsorted(rng.random(), "right"))
