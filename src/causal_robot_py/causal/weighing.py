"""A run of a model that is forced to agree with the evidence."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from causal_robot_py.causal.mechanisms import Continuous, Discrete
from causal_robot_py.causal.run import Batch, Run
from causal_robot_py.causal.variable import Array, Values, Variable, flat


class Weighing(Run):
    """A run that forces the evidence, weighs each world by it, and finds the noise it implies.

    An observed draw may have NaN in the components that are left to chance.
    """

    def __init__(
        self, variables: Mapping[str, Variable], batch: Batch, needed: Collection[str]
    ) -> None:
        super().__init__(variables, batch, needed)
        self.log_weight = np.zeros(len(batch.noise))
        self.noise = batch.noise.copy(order="K")
        self.top = None if batch.top is None else batch.top.copy()
        self.computed: Values = {}
        """What each observed equation gave, before the evidence replaced it."""
        self.solved: Values = {}
        """The components of observed equations that hold by construction."""
        self.refuted_by: str | None = None
        """The variable at which the last world was ruled out."""

    def _equation(self, variable: Variable, value: Array) -> Array:
        seen = self.batch.evidence.get(variable.name)
        if seen is None:
            return value
        value = self.computed[variable.name] = self._for_each_world(variable, value)
        value = np.where(self.solved.get(variable.name, False), seen, value)
        self._weigh(variable, np.where(variable.same(value, seen), 0, -np.inf))
        return seen

    def _draw(self, variable: Variable, mechanism: Any) -> Array:
        seen = self.batch.evidence.get(variable.name)
        if seen is None:
            return super()._draw(variable, mechanism)
        noise = self._part(self.batch.noise, variable)
        if isinstance(mechanism, Discrete):
            return self._see_discrete(variable, mechanism, seen, noise)
        return self._see_continuous(variable, mechanism, seen, noise)

    def _see_discrete(
        self, variable: Variable, mechanism: Discrete, seen: Array, noise: Array
    ) -> Array:
        low, high = (self._for_each_world(variable, end) for end in mechanism.stretch(seen))
        self.noise[:, variable.columns] = flat(low + noise * (high - low))
        if self.top is not None:
            self.top[:, variable.columns] = flat(high)
        with np.errstate(divide="ignore"):
            self._weigh(variable, np.log(high - low))
        return seen

    def _see_continuous(
        self, variable: Variable, mechanism: Continuous, seen: Array, noise: Array
    ) -> Array:
        noise, log_density = mechanism.abduct(seen, noise)
        self.noise[:, variable.columns] = flat(noise)
        self._weigh(variable, self._for_each_world(variable, log_density))
        # A world that is ruled out keeps a legal value, so that the rest of the model runs.
        usable = np.isfinite(seen + log_density)
        return seen if usable.all() else np.where(usable, seen, mechanism.value(noise))

    def _settled(self) -> Array:
        # Solved noise hangs on later draws too, so cutting those may revive a cell.
        return np.asarray(np.isneginf(self.log_weight) & (not self.solved))

    def _weigh(self, variable: Variable, log_likelihood: Array) -> None:
        self.log_weight += flat(log_likelihood).sum(axis=1)
        if self.refuted_by is None and np.isneginf(self.log_weight).all():
            self.refuted_by = variable.name
