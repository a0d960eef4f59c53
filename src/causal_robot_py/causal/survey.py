"""A trial run that finds a model's variables, their shapes and their parents."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from causal_robot_py.causal.dependencies import Dependencies
from causal_robot_py.causal.handler import Handler
from causal_robot_py.causal.limits import MAX_MODEL_WIDTH
from causal_robot_py.causal.mechanisms import mechanism_of
from causal_robot_py.causal.variable import Array, Kind, Variable, flat
from causal_robot_py.core.errors import InputError

# A prime, which no axis of a variable is likely to equal.
TRIAL_WORLDS = 251


class Survey(Handler):
    """After `Survey(function)`: `variables`, and the `noise` and `values` of the trial worlds."""

    def __init__(self, function: Callable[[], object]) -> None:
        super().__init__()
        self.variables: dict[str, Variable] = {}
        self.noise: Array = np.empty((TRIAL_WORLDS, 0))
        self._random = np.random.default_rng(0)
        self._dependencies = Dependencies()
        with self._dependencies:
            self.execute(function)
        if not self.variables:
            raise InputError("the model has no pyro.sample or pyro.deterministic site")
        self._set_tolerances()

    def resolve(self, name: str, site: Any) -> Array:
        """Draw the site, and note what it is."""
        if name in self.variables:
            raise InputError(f"the model has two sites named {name!r}")
        parents = self._dependencies.reads = set[str]()
        first_column, levels = self.noise.shape[1], 0
        kind: Kind = "equation"
        if site["infer"].get("_deterministic"):
            value = site["value"].detach().numpy().copy()
            value = np.broadcast_to(value, self._batch_shape(value.shape))
        elif site["is_observed"]:
            raise InputError(f"{name!r} is observed inside the model; give it as evidence instead")
        else:
            mechanism = mechanism_of(name, site["fn"])
            kind, levels = mechanism.kind, mechanism.levels
            draw = self._random.standard_normal if kind == "continuous" else self._random.random
            noise = draw(self._batch_shape(site["fn"].batch_shape + site["fn"].event_shape))
            self.noise = np.hstack([self.noise, flat(noise)])
            value = mechanism.value(noise).astype(mechanism.dtype)
        self._dependencies.reads = None
        columns = slice(first_column, self.noise.shape[1])
        self.variables[name] = Variable(
            name, kind, value.shape[1:], value.dtype, frozenset(parents), columns, levels
        )
        return value

    def hand_over(self, name: str, value: Array) -> torch.Tensor:
        """The model's own copy, whose uses are followed."""
        tensor = super().hand_over(name, value)
        self._dependencies.declare(name, tensor)
        return tensor

    def _batch_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        shape = tuple(shape[1:] if shape[:1] == (TRIAL_WORLDS,) else shape)
        if TRIAL_WORLDS in shape:
            raise InputError(
                f"the site after {next(reversed(self.variables), 'the start')!r} has its worlds "
                "on a later axis; keep them first, as x[..., None] and torch.stack(parts, -1) do"
            )
        if np.prod(shape) + sum(v.size for v in self.variables.values()) > MAX_MODEL_WIDTH:
            raise InputError(f"a model's variables may hold {MAX_MODEL_WIDTH:,} numbers in all")
        return (TRIAL_WORLDS, *shape)

    def _set_tolerances(self) -> None:
        floats = [v for v in self.variables.values() if v.dtype.kind == "f"]
        rounding = 8 * max((float(np.finfo(v.dtype).eps) for v in floats), default=0.0)
        tail = TRIAL_WORLDS // 10
        for variable in floats:
            ends = np.sort(self.values[variable.name], axis=0)[[tail, -tail]].astype(float)
            low, high = np.nan_to_num(ends, posinf=0, neginf=0)
            tolerance = 1e-6 * abs(high - low) + rounding * np.maximum(abs(low), abs(high))
            self.variables[variable.name] = replace(
                variable, tolerance=tolerance, rounding=rounding
            )
