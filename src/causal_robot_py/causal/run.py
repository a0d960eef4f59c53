"""One run of a model from given noise, with interventions and evidence."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from causal_robot_py.causal.cells import Cuts
from causal_robot_py.causal.handler import Handler
from causal_robot_py.causal.mechanisms import Finite, mechanism_of
from causal_robot_py.causal.variable import Array, Variable
from causal_robot_py.core.errors import InputError


class Override(NamedTuple):
    """An intervention in some of the worlds of a batch."""

    where: Array
    value: Array


@dataclass
class Batch:
    """What a run starts from. Each array has one row a world, or broadcasts to that."""

    noise: Array
    top: Array | None = None
    """For enumerated worlds, each a cell of noise: from `noise` up to, but not with, `top`."""
    do: Mapping[str, Array] = field(default_factory=dict)
    overrides: Mapping[str, Override] = field(default_factory=dict)
    """These win over `do`."""
    evidence: Mapping[str, Array] = field(default_factory=dict)


class Run(Handler):
    """Computes the variables that are `needed`, and notes which cells straddle two values.

    Evidence only undoes rounding here, so that a replayed world repeats it to the last digit.
    """

    def __init__(
        self, variables: Mapping[str, Variable], batch: Batch, needed: Collection[str]
    ) -> None:
        super().__init__(
            last=next((name for name in reversed(list(variables)) if name in needed), None)
        )
        self.variables, self.batch, self.needed = variables, batch, needed
        self.cuts = Cuts()

    def resolve(self, name: str, site: Any) -> Array:
        """The site's own value, unless an intervention replaces it."""
        variable = self.variables.get(name)
        if variable is None:
            raise InputError(f"the model must have the same sites in each run; {name!r} is new")
        if name in self.batch.do:
            value = self.batch.do[name]
        elif variable.kind == "equation":
            value = self._equation(variable, site["value"].detach().numpy().copy())
        else:
            value = self._draw(variable, mechanism_of(name, site["fn"]))
        if override := self.batch.overrides.get(name):
            where = override.where.reshape(-1, *[1] * len(variable.shape))
            value = np.where(where, override.value, value)
        return self._for_each_world(variable, value.astype(variable.dtype, copy=False))

    def _for_each_world(self, variable: Variable, value: Array) -> Array:
        shape = (len(self.batch.noise), *variable.shape)
        return value if value.shape == shape else np.broadcast_to(value, shape)

    def _part(self, noise: Array, variable: Variable) -> Array:
        return noise[:, variable.columns].reshape(len(noise), *variable.shape)

    def _equation(self, variable: Variable, value: Array) -> Array:
        return self._unrounded(variable, value) if variable.dtype.kind == "f" else value

    def _draw(self, variable: Variable, mechanism: Any) -> Array:
        noise = self._part(self.batch.noise, variable)
        if isinstance(mechanism, Finite):
            self._note_cuts(variable, mechanism, noise)
            return mechanism.value(noise)
        return self._unrounded(variable, mechanism.value(noise))

    def _unrounded(self, variable: Variable, value: Array) -> Array:
        seen = self.batch.evidence.get(variable.name)
        if seen is None:
            return value
        return np.where(variable.close(value, seen), seen, value)

    def _settled(self) -> Array:
        """The cells that are not worth cutting."""
        return np.zeros(len(self.batch.noise), dtype=bool)

    def _note_cuts(self, variable: Variable, mechanism: Finite, noise: Array) -> None:
        if self.batch.top is None or variable.name not in self.needed:
            return
        top = self._part(self.batch.top, variable)
        inside = (noise[..., None] < mechanism.edges) & (mechanism.edges < top[..., None])
        if not inside.any():
            return
        inside[self._settled()] = False
        if override := self.batch.overrides.get(variable.name):
            inside[override.where] = False
        edges = np.broadcast_to(mechanism.edges, inside.shape)[inside]
        rows, components, _ = inside.reshape(len(noise), variable.size, -1).nonzero()
        self.cuts.add(rows, variable.columns.start + components, edges)
