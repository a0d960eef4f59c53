"""Questions in plain data, as a ROS goal or a command line carries them."""

import re
from collections.abc import Iterable

import numpy as np

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import Responsibility, responsibility
from causal_robot_py.causal.candidates import Candidates, support
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.limits import DEFAULT_SAMPLES
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.variable import Assignment, flat
from causal_robot_py.core.errors import InputError


def query(
    model: CausalModel,
    target: str,
    evidence: Assignment | None = None,
    do: Assignment | None = None,
    *,
    counterfactual: bool = False,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Estimate:
    """The mean of `target`: a variable, a component such as "offset[0]", or an event, "mode=2".

        query(model, "held", {"wet": 1})
        query(model, "held", do={"wet": 0})
        query(model, "held", {"held": 0}, {"wet": 0}, counterfactual=True)

    The evidence was seen after `do`; or, if `counterfactual`, in a world where it was not done.
    """
    name, component, value = _parse_target(model, target)
    really, imagined = ({}, do or {}) if counterfactual else (do, {})
    worlds = abduct(model, evidence, do=really, samples=samples, seed=seed)
    worlds, (values,) = worlds.simulate(imagined, only=[name])
    numbers = flat(values[name])[:, component].astype(float)
    if value is not None:
        slack = model[name].tolerance.ravel()[component] if model[name].dtype.kind == "f" else 0
        numbers = np.abs(numbers - value) <= slack
    return worlds.mean(numbers)


def blame(
    model: CausalModel,
    outcome: str,
    observed: Assignment,
    candidates: Candidates | None = None,
    *,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Responsibility:
    """Responsibility for an observed outcome; by default, that of its observed finite ancestors.

    blame(model, "held", {"wet": 1, "held": 0}).degrees["wet"]
    """
    if model[outcome].name not in observed:
        raise InputError(
            f"the outcome {outcome!r} was not observed; these were: {', '.join(observed) or 'none'}"
        )
    worlds = abduct(model, observed, samples=samples, seed=seed)
    if candidates is None:
        candidates = _finite_ancestors(model, outcome, observed)
    return responsibility(worlds, outcome, candidates)


def _finite_ancestors(model: CausalModel, outcome: str, observed: Iterable[str]) -> Candidates:
    ancestors = (model.ancestors([outcome]) - {outcome}).intersection(observed)
    options = {name: support(model, name) for name in model.variables if name in ancestors}
    finite = {name: values for name, values in options.items() if values is not None}
    if not finite:
        raise InputError(
            f"no finite ancestor of {outcome!r} was observed; give candidates and their alternatives"
        )
    return finite


def _parse_target(model: CausalModel, target: str) -> tuple[str, int, float | None]:
    parts = re.fullmatch(r"(.+?)(?:\[(\d{1,9})\])?(?:\s*==?\s*(-?\d+(?:\.\d*)?))?", target)
    literal = parts is None or target in model.variables
    name, component, value = (target, None, None) if literal or not parts else parts.groups()
    size = model[name].size
    if (component is None and size != 1) or int(component or 0) >= size:
        raise InputError(f"ask for one of {name}[0] to {name}[{size - 1}]; got {target!r}")
    return name, int(component or 0), None if value is None else float(value)
