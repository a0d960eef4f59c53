"""A causal Bayesian network that keeps its counts, and so knows what it has never seen."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.trials.variable import UNSEEN, Array, Values, Variable

MAX_CELLS = 10_000_000

Edge = tuple[str, str]


@dataclass(frozen=True)
class Network:
    """Its parameters are the maximum-likelihood ones. Success is that all `outcomes` are true.

    network = Network.fit(variables, edges, ["onTop1", "onTop2"], values)
    network.chances(other_values)       # NaN where it is unknown
    """

    variables: Mapping[str, Variable]
    parents: Mapping[str, tuple[str, ...]]
    counts: Mapping[str, Array]
    """By variable, an array with an axis for each parent, and the last for its own state."""
    outcomes: tuple[str, ...]

    @classmethod
    def fit(
        cls,
        variables: Mapping[str, Variable],
        edges: Iterable[Edge],
        outcomes: Sequence[str],
        values: Values,
    ) -> "Network":
        """Count the trials."""
        edges = sorted(edges)
        parents = {name: tuple(a for a, b in edges if b == name) for name in variables}
        states = {name: variable.states(values[name]) for name, variable in variables.items()}
        empty = cls(variables, parents, {}, tuple(outcomes))
        return replace(empty, counts={name: empty.count(name, states) for name in variables})

    @property
    def edges(self) -> list[Edge]:
        """From cause to effect."""
        return sorted((parent, name) for name in self.parents for parent in self.parents[name])

    @property
    def causes(self) -> list[str]:
        """The outcomes' other parents, which are all that a prediction reads."""
        parents = {parent for outcome in self.outcomes for parent in self.parents[outcome]}
        return [name for name in self.variables if name in parents and name not in self.outcomes]

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """All that lies upstream of these variables."""
        found: set[str] = set()
        while names := {parent for name in names for parent in self.parents[name]} - found:
            found |= names
        return found

    def states(self, values: Values) -> dict[str, Array]:
        """The state of each value."""
        return {n: self.variables[n].states(values[n]) for n in values if n in self.variables}

    def count(self, name: str, states: Values) -> Array:
        """How often each state of the variable came with each setting of its parents."""
        family = (*self.parents[name], name)
        shape = [len(self.variables[member].labels) for member in family]
        if math.prod(shape) > MAX_CELLS:
            raise InputError(
                f"{name} and its {len(family) - 1} parents have {math.prod(shape):,} settings, and "
                f"the limit is {MAX_CELLS:,}; use fewer bins, or ignore some columns"
            )
        cells = self.settings(family, states, len(states[name]))
        return np.bincount(cells[cells != UNSEEN], minlength=math.prod(shape)).reshape(shape)

    def settings(self, names: Sequence[str], states: Values, rows: int) -> Array:
        """For each row, one number for the states of these variables, or `UNSEEN`."""
        return settings([self.variables[name] for name in names], states, rows)

    def shares(self, name: str) -> Array:
        """How often the variable was in each state."""
        counts = self.counts[name].reshape(-1, self.counts[name].shape[-1]).sum(axis=0)
        return np.asarray(counts / counts.sum())

    def chances(self, values: Values, *, prior: float = 0.0, leave_out: bool = False) -> Array:
        """P(success | the causes) for each row, and NaN where that rests on an unseen setting.

        `prior` adds that many trials of each result to each setting that was seen. With
        `leave_out`, the rows are those that were counted, and each is predicted without itself.
        """
        states, rows = self.states(values), len(next(iter(values.values())))
        succeeding = states | dict.fromkeys(self.outcomes, np.ones(rows, np.int8))
        factors = []
        for outcome in self.outcomes:
            cells = self.settings(self.parents[outcome], succeeding, rows)
            counts = self.counts[outcome].reshape(-1, 2)
            total, true = counts.sum(axis=1)[cells] * (cells != UNSEEN), counts[cells, 1]
            if leave_out:
                counted = self.settings(self.parents[outcome], states, rows) == cells
                total, true = total - counted, true - counted * states[outcome]
            factors.append((true + prior) / np.where(total > 0, total + 2 * prior, np.nan))
        return np.where((np.array(factors) == 0).any(axis=0), 0.0, np.prod(factors, axis=0))

    def without(self, edge: Edge) -> "Network":
        """As if it had been fitted with one edge less."""
        parent, child = edge
        kept = tuple(name for name in self.parents[child] if name != parent)
        counts = self.counts[child].sum(axis=self.parents[child].index(parent))
        return replace(
            self, parents={**self.parents, child: kept}, counts={**self.counts, child: counts}
        )


def settings(variables: Sequence[Variable], states: Values, rows: int) -> Array:
    """For each row, its place among all settings of the variables, or `UNSEEN`."""
    places, unseen = np.zeros(rows, np.int64), np.zeros(rows, bool)
    for variable in variables:
        places *= len(variable.labels)
        places += states[variable.name]
        unseen |= states[variable.name] == UNSEEN
    places[unseen] = UNSEEN
    return places


def successes(outcomes: Sequence[str], values: Values) -> Array:
    """For each row, whether all the outcomes are true."""
    return np.asarray(np.all([values[outcome] for outcome in outcomes], axis=0))
