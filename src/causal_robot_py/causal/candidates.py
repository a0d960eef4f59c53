"""Candidate causes, and the values that they could have had instead."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.causal import limits
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.run import Batch, Run
from causal_robot_py.causal.variable import Array, Variable
from causal_robot_py.core.errors import InputError

Candidates = Mapping[str, Iterable[ArrayLike] | None] | Iterable[str]
"""Names, or by name the alternative values. None stands for all the values of a finite variable."""


class Candidate(NamedTuple):
    """A variable, and its alternatives in rows."""

    variable: Variable
    alternatives: Array

    @property
    def name(self) -> str:
        """The variable's name."""
        return self.variable.name

    def place_of(self, actual: Array) -> Array:
        """Which alternative each world really has, and so is no change; past the end if none."""
        same = [self.variable.same(actual, value) for value in self.alternatives]
        return np.argmax([*same, np.ones(len(actual), dtype=bool)], axis=0)


def read_candidates(model: CausalModel, outcome: str, candidates: Candidates) -> list[Candidate]:
    """The caller's candidates, checked."""
    given = dict(candidates) if isinstance(candidates, Mapping) else dict.fromkeys(candidates)
    limits.require_within("the number of candidate causes", len(given), 1, limits.MAX_CANDIDATES)
    if model[outcome].name in given:
        raise InputError(f"{outcome!r} is the outcome, and cannot be its own cause")
    return [Candidate(model[name], _alternatives(model, name, given[name])) for name in given]


def _alternatives(model: CausalModel, name: str, given: Iterable[ArrayLike] | None) -> Array:
    if given is None:
        values = support(model, name)
        if values is None:
            raise InputError(f"{name!r} has no small, finite set of values; give its alternatives")
        return values
    if not isinstance(given, Iterable):
        raise InputError(f"the alternatives of {name!r} must be a list of values; got {given!r}")
    listed = list(itertools.islice(given, limits.MAX_ALTERNATIVES + 1))
    limits.require_within(
        f"the number of alternatives of {name!r}", len(listed), 1, limits.MAX_ALTERNATIVES
    )
    values = np.array([model[name].setting(value) for value in listed])
    return values[np.sort(np.unique(values, axis=0, return_index=True)[1])]


def support(model: CausalModel, name: str) -> Array | None:
    """Every value of a finite variable, in rows; None if there are too many, or no end of them."""
    return _support(model, name, {})


def _support(model: CausalModel, name: str, known: dict[str, Array | None]) -> Array | None:
    if name not in known:
        variable = model[name]
        if variable.kind == "finite" or variable.dtype.kind == "b":
            known[name] = _grid(variable, variable.levels or 2)
        else:
            known[name] = _range(model, variable, known) if variable.kind == "equation" else None
    return known[name]


def _grid(variable: Variable, levels: int) -> Array | None:
    if levels**variable.size > limits.MAX_ALTERNATIVES:
        return None
    rows = list(itertools.product(range(levels), repeat=variable.size))
    return np.array(rows, dtype=variable.dtype).reshape(-1, *variable.shape)


def _range(model: CausalModel, variable: Variable, known: dict[str, Array | None]) -> Array | None:
    """What an equation gives over all values of its parents, or failing that in trial worlds."""
    options = {name: _support(model, name, known) for name in sorted(variable.parents)}
    finite = {name: values for name, values in options.items() if values is not None}
    count = math.prod(map(len, finite.values()))
    complete = len(finite) == len(options) and count <= model.batch_size
    values = model.trial_values[variable.name]
    if complete and finite:
        digits = np.unravel_index(np.arange(count), [len(each) for each in finite.values()])
        do = {name: finite[name][digit] for name, digit in zip(finite, digits, strict=True)}
        batch = Batch(np.zeros((count, model.noise_width)), do=do)
        values = Run(model.variables, batch, [variable.name]).execute(model.function)[variable.name]
    distinct = np.unique(values, axis=0)
    if np.isin(distinct, (0, 1)).all():
        return _grid(variable, 2)
    whole = variable.dtype.kind != "f"
    return distinct if (complete or whole) and len(distinct) <= limits.MAX_ALTERNATIVES else None
