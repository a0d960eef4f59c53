"""Questions about a task that has a causal model of its own."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.candidates import default_candidates
from causal_robot_py.causal.changes import likeliest_changes
from causal_robot_py.causal.errors import ImpossibleEvidenceError, TooFewSamplesError
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.variable import Values
from causal_robot_py.causal.worlds import Worlds
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import ModelObserved
from causal_robot_py.core.explanation import Question
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.wording import Reply

_COMPONENT = re.compile(r"(.+)\[(\d{1,6})\]")
_WORTH_NAMING = 0.05
_MOST_NAMED = 5
_MOST_CHANGED = 2
_NEARLY = 0.9


def outcome_of(seen: ModelObserved) -> str:
    """Such as "spilled = 1"."""
    if seen.outcome not in seen.values:
        logged = ", ".join(seen.values) or "none"
        raise InputError(f"the outcome {seen.outcome!r} was not logged; these were: {logged}")
    return f"{seen.outcome} = {seen.values[seen.outcome]:g}"


def about_observation(seen: ModelObserved, question: Question, model: CausalModel | None) -> Reply:
    """Describe an observation, explain its outcome, or find the least change to it."""
    if question.kind == "describe":
        values = wording.listing(f"{name} = {value:g}" for name, value in seen.values.items())
        return Reply([f"The task observed {values}."], dict(seen.values))
    if question.kind not in ("outcome", "least-change"):
        raise InputError(
            f"the question {question.kind!r} is about placing blocks; of a model of your own, ask "
            "outcome, describe or least-change"
        )
    if model is None:
        raise InputError(
            "this episode has a causal model of its own; name it with --model, or in the "
            "explainer's setting 'model'"
        )
    opening, evidence = f"The outcome was {outcome_of(seen)}.", _as_variables(seen.values)
    try:
        worlds = abduct(model, evidence, seed=question.seed)
    except (ImpossibleEvidenceError, TooFewSamplesError) as error:
        return Reply([opening, f"The model cannot account for it: {error}."], {"accounted": 0.0})
    ask = _why if question.kind == "outcome" else _least_change
    reply = ask(worlds, seen, default_candidates(model, seen.outcome, evidence))
    return Reply(
        [opening, *reply.sentences], {"accounted": 1.0} | reply.figures, reply.responsibility
    )


def _as_variables(values: Mapping[str, float]) -> dict[str, ArrayLike]:
    """Events hold only numbers, so a vector arrives as "miss[0]" and "miss[1]"."""
    parts: dict[str, dict[int, float]] = {}
    for label, value in values.items():
        match = _COMPONENT.fullmatch(label)
        name, index = (match[1], int(match[2])) if match else (label, 0)
        parts.setdefault(name, {})[index] = value
    return {name: [each[index] for index in sorted(each)] for name, each in parts.items()}


def _why(worlds: Worlds, seen: ModelObserved, candidates: Values) -> Reply:
    found = responsibility(worlds, seen.outcome, candidates)
    ranked = sorted(found.degrees.items(), key=lambda item: -item[1].value)
    named = [
        f"{name}{f' = {seen.values[name]:g}' if name in seen.values else ''} ({degree.value:.2f})"
        for name, degree in ranked[:_MOST_NAMED]
        if degree.value >= _WORTH_NAMING
    ]
    sentences = [
        f"By responsibility, its causes were {wording.listing(named)}."
        if named
        else "No variable of the model was responsible for it."
    ]
    if (error := max(degree.standard_error for _, degree in ranked)) >= 0.005:
        sentences.append(f"Those are means over what was not logged, give or take {error:.2f}.")
    if not found.complete:
        sentences.append("The search stopped early, so they are lower bounds.")
    figures = {f"{name}_standard_error": degree.standard_error for name, degree in ranked}
    return Reply(sentences, figures, {name: degree.value for name, degree in ranked})


def _least_change(worlds: Worlds, seen: ModelObserved, candidates: Values) -> Reply:
    changes = likeliest_changes(worlds, seen.outcome, candidates, max_size=_MOST_CHANGED)
    most = changes[0].probability.value
    if most == 0:
        return Reply([f"No change to {_MOST_CHANGED} variables or fewer would have altered it."])
    least = min(
        (change for change in changes if change.probability.value >= _NEARLY * most),
        key=lambda change: len(change.variables),
    )
    settings = wording.listing(
        f"{name} = {' '.join(f'{number:.3g}' for number in np.ravel(value).astype(float))}"
        for name, value in zip(least.variables, least.alternatives, strict=True)
    )
    chance = least.probability
    return Reply(
        [f"With {settings}, it was {wording.percent(chance.value)} likely to have been otherwise."],
        {"p_changed": chance.value, "standard_error": chance.standard_error},
    )
