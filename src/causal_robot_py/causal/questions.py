"""Questions in plain data, as a ROS goal or a command line carries them."""

import re

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import Responsibility, responsibility
from causal_robot_py.causal.candidates import Candidates, default_candidates
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.causal.limits import DEFAULT_SAMPLES
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.variable import Assignment, flat
from causal_robot_py.core.errors import InputError

_TARGET = re.compile(r"(.+?)(?:\[(\d{1,9})\])?(?: ?==? ?(-?\d+(?:\.\d*)?))?")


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
    numbers = values[name] if value is None else model[name].close(values[name], value)
    return worlds.mean(flat(numbers)[:, component])


def blame(
    model: CausalModel,
    outcome: str,
    observed: Assignment,
    candidates: Candidates | None = None,
    *,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Responsibility:
    """Responsibility for an observed outcome; by default, that of `default_candidates`.

    blame(model, "held", {"wet": 1, "held": 0}).degrees["wet"]
    """
    if model[outcome].name not in observed:
        raise InputError(
            f"the outcome {outcome!r} was not observed; these were: {', '.join(observed) or 'none'}"
        )
    worlds = abduct(model, observed, samples=samples, seed=seed)
    if candidates is None:
        candidates = default_candidates(model, outcome, observed)
    return responsibility(worlds, outcome, candidates)


def _parse_target(model: CausalModel, target: str) -> tuple[str, int, float | None]:
    parts = None if target in model.variables else _TARGET.fullmatch(target)
    name, component, value = parts.groups() if parts else (target, None, None)
    size = model[name].size
    if (component is None and size != 1) or int(component or 0) >= size:
        raise InputError(f"ask for one of {name}[0] to {name}[{size - 1}]; got {target!r}")
    return name, int(component or 0), None if value is None else float(value)
