"""Candidate causes, and the values that they could have had instead."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.causal import limits
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.run import Batch, Run
from causal_robot_py.causal.variable import Array, Values, Variable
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
        return np.asarray(np.argmax([*same, np.ones(len(actual), dtype=bool)], axis=0))


def read_candidates(model: CausalModel, outcome: str, candidates: Candidates) -> list[Candidate]:
    """The caller's candidates, checked."""
    given = dict(candidates) if isinstance(candidates, Mapping) else dict.fromkeys(candidates)
    limits.require_within("the number of candidate causes", len(given), 1, limits.MAX_CANDIDATES)
    if model[outcome].name in given:
        raise InputError(f"{outcome!r} is the outcome, and cannot be its own cause")
    finite = supports(model, [name for name in given if given[name] is None])
    return [
        Candidate(model[name], finite[name] if name in finite else _listed(model, name, values))
        for name, values in given.items()
    ]


def default_candidates(model: CausalModel, outcome: str, observed: Collection[str]) -> Values:
    """The outcome's ancestors that are draws, or finite and observed, with their alternatives.

    A finite one has all its values, and any other draw its median.
    """
    ancestors = model.ancestors([outcome]) - {outcome}
    names = [name for name in model.variables if name in ancestors]
    draws = [name for name in names if model[name].kind != "equation"]
    finite = supports(model, [name for name in names if name in observed or name in draws])
    typical = {
        name: np.quantile(model.trial_values[name], [0.5], 0, method="lower")
        for name in draws
        if name not in finite
    }
    if not finite and not typical:
        raise InputError(f"{outcome!r} depends on no other variable, so it has no causes to weigh")
    return finite | typical


def _listed(model: CausalModel, name: str, given: Iterable[ArrayLike] | None) -> Array:
    if given is None:
        raise InputError(f"{name!r} has no small, finite set of values; give its alternatives")
    if not isinstance(given, Iterable):
        raise InputError(f"the alternatives of {name!r} must be a list of values; got {given!r}")
    listed = list(itertools.islice(given, limits.MAX_ALTERNATIVES + 1))
    limits.require_within(
        f"the number of alternatives of {name!r}", len(listed), 1, limits.MAX_ALTERNATIVES
    )
    values = np.array([model[name].setting(value) for value in listed])
    return values[np.sort(np.unique(values, axis=0, return_index=True)[1])]


def supports(model: CausalModel, names: Collection[str]) -> Values:
    """Every value, in rows, of those of the variables that have a small, finite set of them."""
    wanted = {model[name].name for name in names}
    for name, variable in reversed(model.variables.items()):
        if name in wanted and variable.kind == "equation" and variable.dtype.kind != "b":
            wanted |= variable.parents
    known: Values = {}
    for name, variable in model.variables.items():
        values = None
        if name in wanted and (variable.levels or variable.dtype.kind == "b"):
            values = _grid(variable, variable.levels or 2)
        elif name in wanted and variable.kind == "equation":
            values = _range(model, variable, known)
        if values is not None:
            known[name] = values
    return {name: values for name, values in known.items() if name in names and len(values) > 1}


def _grid(variable: Variable, levels: int) -> Array | None:
    if levels**variable.size > limits.MAX_ALTERNATIVES:
        return None
    rows = list(itertools.product(range(levels), repeat=variable.size))
    return np.array(rows, dtype=variable.dtype).reshape(-1, *variable.shape)


def _range(model: CausalModel, variable: Variable, known: Values) -> Array | None:
    """What an equation gives over all values of its parents, or failing that in trial worlds."""
    finite = {name: known[name] for name in sorted(variable.parents & known.keys())}
    count = math.prod(map(len, finite.values()))
    complete = len(finite) == len(variable.parents) and count <= model.batch_size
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
