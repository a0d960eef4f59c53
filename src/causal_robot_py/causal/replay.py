"""Running abducted worlds again, under interventions."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from causal_robot_py.causal import limits
from causal_robot_py.causal.cells import Cuts
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.run import Batch, Override, Run
from causal_robot_py.causal.variable import Array, Values, take_worlds
from causal_robot_py.core.errors import InputError


class Facts(NamedTuple):
    """What worlds were abducted from."""

    model: CausalModel
    evidence: Values
    do: Values
    samples: int
    seed: int

    @property
    def max_cells(self) -> int:
        """The most worlds that are enumerated."""
        return min(limits.MAX_ENUMERATED_WORLDS, self.model.max_worlds // 4)

    def depends_on(self, columns: Array, names: Iterable[str]) -> bool:
        """Whether any of these variables draws on that noise."""
        return any(columns[self.model[n].columns].any() for n in names if n not in self.do)


class TooManyCellsError(Exception):
    """Enumeration is not worth finishing."""


class Replay:
    """Runs worlds under interventions, and gathers the cuts that those call for."""

    def __init__(
        self, facts: Facts, noise: Array, top: Array | None, needed: Collection[str], max_cells: int
    ) -> None:
        self.facts, self.noise, self.top, self.needed = facts, noise, top, needed
        self._max_cells = max_cells
        self.count = len(noise)
        self.cuts = Cuts()

    def __call__(
        self,
        overrides: Mapping[str, Override] | None = None,
        rows: Array | None = None,
        *,
        do: Values | None = None,
        needed: Collection[str] | None = None,
    ) -> Values:
        """The values in the worlds `rows`, which may repeat; by default in each world once."""
        facts, noise, top = self.facts, self.noise, self.top
        if rows is not None:
            noise, top = take_worlds(noise, rows), None if top is None else take_worlds(top, rows)
        batch = Batch(noise, top, do or facts.do, overrides or {}, facts.evidence)
        run = Run(facts.model.variables, batch, needed or self.needed)
        values = run.execute(facts.model.function)
        self.cuts.merge(run.cuts, np.arange(self.count) if rows is None else rows)
        if self.cuts and self.count + len(self.cuts) > self._max_cells:
            raise TooManyCellsError
        return values

    def for_all_pairs(self, interventions: int, run: Callable[[Array, Array], Array]) -> Array:
        """A table by world and intervention, from `run(worlds, interventions)` in batches."""
        pairs, step = self.count * interventions, self.facts.model.batch_size
        if pairs > limits.MAX_NUMBERS:
            raise InputError(
                f"{interventions:,} interventions in {self.count:,} worlds are more than the "
                f"{limits.MAX_NUMBERS:,} pairs that one query may try"
            )
        batches = (np.arange(first, min(first + step, pairs)) for first in range(0, pairs, step))
        results = [run(*np.divmod(batch, interventions)) for batch in batches]
        return np.concatenate(results).reshape(self.count, interventions)
