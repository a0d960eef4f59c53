"""For an action that is likely to fail, the nearest that is likely to succeed."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.csv_cells import NUMBER, name_key
from causal_robot_py.files.table import METRES, RADIANS, as_flag, value_key
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.variable import Array, Values, Variable

_SMOOTH_STEPS = 15
_MOST_CANDIDATES = 1_000_000


class Advice(NamedTuple):
    """A chance is None where it is unknown."""

    p_success: float | None
    changes: dict[str, float | str]
    """The new values; empty if none is needed, or none was found."""
    p_changed: float | None
    text: str


def advise(
    model: Model, action: Mapping[str, str], *, wanted: float = 0.8, fixed: Collection[str] = ()
) -> Advice:
    """Search the causes' values, but for `fixed`, for the least change that reaches `wanted`.

        advise(model, {"xOff1": "2.8cm", "yOff1": "0", "xOff2": "0", "yOff2": "0"}).text

    Each change counts by its share of the variable's range, and a change of label as 1.
    """
    written = {name_key(name): text for name, text in action.items()}
    known = [*model.network.variables]
    for name in (*action, *fixed):
        if name_key(name) not in map(name_key, known):
            raise InputError(f"the model has no variable {name}; it has {', '.join(known)}")
    inputs = model.smooth.inputs if model.smooth else ()
    smooth = model.smooth if all(name_key(v.name) in written for v in inputs) else None
    causes = smooth.inputs if smooth else [model.network.variables[n] for n in model.network.causes]
    if not causes:
        raise InputError("the model found no cause of its outcomes, so it has no advice")
    if missing := [cause.name for cause in causes if name_key(cause.name) not in written]:
        raise InputError(f"give a value for {', '.join(missing)}, as in {missing[0]}=0")

    def chances(values: Values) -> Array:
        # The prior keeps a setting that was seen once from passing as a sure thing.
        return smooth.chances(values) if smooth else model.network.chances(values, prior=0.5)

    given = {cause.name: _parsed(cause, written[name_key(cause.name)]) for cause in causes}
    now = float(chances({name: np.array([value]) for name, value in given.items()})[0])
    if now >= wanted:
        return Advice(now, {}, None, f"The action is likely to succeed (P = {now:.2f}).")
    free = [cause for cause in causes if name_key(cause.name) not in map(name_key, fixed)]
    nearest, best, then = math.inf, given, None
    for values, distances in _candidates(given, free, finely=smooth is not None):
        if (near := distances < nearest).any():
            values, distances = {n: each[near] for n, each in values.items()}, distances[near]
            found = chances(values)
            at = np.where(found >= wanted, distances, math.inf).argmin()
            if found[at] >= wanted:
                nearest, then = distances[at], float(found[at])
                best = {name: float(each[at]) for name, each in values.items()}
    changed = [cause for cause in causes if best[cause.name] != given[cause.name]]
    changes = {v.name: best[v.name] if v.edges else v.spoken(best[v.name]) for v in changed}
    contrast = " and ".join(
        f"{v.name} were {v.spoken(best[v.name])} rather than {v.spoken(given[v.name])}"
        for v in changed
    )
    remedy = (
        f"it would be likely to succeed (P = {then:.2f}) if {contrast}"
        if then
        else f"no change was found that reaches P = {wanted:.2f}"
    )
    return Advice(None if math.isnan(now) else now, changes, then, f"{_outlook(now)}; {remedy}.")


def _outlook(chance: float) -> str:
    if math.isnan(chance):
        return "No training trial was like this action, so its chance is unknown"
    return (
        f"The action {'is likely to' if chance < 0.5 else 'may'} fail (P = {chance:.2f} of success)"
    )


def _candidates(
    given: Mapping[str, float], free: Sequence[Variable], *, finely: bool
) -> Iterator[tuple[dict[str, Array], Array]]:
    """Actions and their distances: those that change one variable, then two, and so on."""
    options = {
        v.name: np.linspace(v.edges[0], v.edges[-1], _SMOOTH_STEPS + 2)[1:-1]
        if finely and v.edges and v.labels[0].startswith("bin")
        else v.centres
        for v in free
    }
    sizes = range(1, len(free) + 1)
    room = _MOST_CANDIDATES
    for subset in (subset for size in sizes for subset in itertools.combinations(free, size)):
        room -= (count := math.prod(len(options[v.name]) for v in subset))
        if room < 0:
            return
        values = {name: np.full(count, value) for name, value in given.items()}
        distances = np.zeros(count)
        for v, grid in zip(subset, np.meshgrid(*(options[v.name] for v in subset)), strict=True):
            values[v.name], moves = grid.ravel(), abs(grid.ravel() - given[v.name])
            distances += moves / (v.edges[-1] - v.edges[0]) if v.edges else moves > 0
        yield values, distances


def _parsed(variable: Variable, text: str) -> float:
    key = value_key(text.strip())
    if variable.flag and (flag := as_flag(key)) is not None:
        return float(flag)
    if not variable.edges:
        if key not in (keys := [*map(value_key, variable.labels)]):
            known = ", ".join(variable.labels)
            raise InputError(f"{variable.name} is one of {known}; got {text!r:.40}")
        return float(keys.index(key))
    scales = {"": 1.0, variable.unit.lower(): 1.0} | {"m": METRES, "rad": RADIANS}.get(
        variable.unit, {}
    )
    match = NUMBER.fullmatch(key)
    if match and match["unit"] in scales:
        value = float(match["digits"].replace(",", ".")) * scales[match["unit"]]
        if math.isfinite(value):
            return value
    raise InputError(f"{variable.name} must be a number; got {text!r:.40}")
