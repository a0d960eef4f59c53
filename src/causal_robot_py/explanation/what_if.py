"""What if it had been aimed elsewhere? Answered with the errors that really occurred."""

import math
from collections.abc import Sequence

import numpy as np

from causal_robot_py.core.episode import Step
from causal_robot_py.core.pose import Vector2
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.choices import options_at
from causal_robot_py.explanation.evidence import aimed_offset
from causal_robot_py.explanation.hindsight import Hindsight, UnaccountedError
from causal_robot_py.explanation.model import CHOICE
from causal_robot_py.explanation.plans import to_place_instead
from causal_robot_py.explanation.wording import Reply, place_of

_SURE = 0.9
_DIRECTIONS = 24
_RADII = 150
"""Shifts are tried in this many steps, out to twice the block's width."""


def what_if(steps: Sequence[Step], alternative: Vector2, seed: int) -> Reply:
    """Had the last block been aimed at this offset from the middle of the block below."""
    step = steps[-1]
    x, y = np.add(step.before.block(step.decision.tower[-1]).pose.xy, alternative).tolist()
    opening = f"Had block {step.decision.block} been aimed {place_of(step, (x, y))}"
    try:
        chance = Hindsight.of(steps, seed).worlds.expect("stood", do={CHOICE: alternative})
    except UnaccountedError as error:
        forecast = float((options_at(step).margins([(x, y)]) > 0).mean())
        reply = _unanswerable(error)
        odds = wording.percent(forecast)
        reply.sentences.append(f"{opening}, the robot would have put its chance at {odds}.")
        reply.figures["p_forecast"] = forecast
        return reply
    sentences = [f"{opening}, the tower was {wording.percent(chance.value)} likely to have stood."]
    if step.judgement:
        really = "stood" if step.judgement.stood else "fell"
        sentences.append(f"That assumes the same errors of sight and aim as when it {really}.")
    else:
        sentences.append("No placement was seen, so that assumes the robot's usual errors.")
    figures = {"accounted": 1.0, "p_stable": chance.value, "standard_error": chance.standard_error}
    return Reply(sentences, figures)


def least_change(steps: Sequence[Step], seed: int) -> Reply:
    """The smallest shift of the aim that would have saved a fallen tower, or felled a sound one."""
    step = steps[-1]
    if not step.judgement:
        return _to_be_accepted(step)
    try:
        hindsight = Hindsight.of(steps, seed)
    except UnaccountedError as error:
        return _unanswerable(error)
    column, stood = hindsight.model.column, step.judgement.stood
    radii = np.arange(1, _RADII + 1) / _RADII * 4 * column.half_faces[-2].max()
    angles = np.arange(_DIRECTIONS) * math.tau / _DIRECTIONS
    rings = radii[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    flipped = (column.margins(hindsight.centres, rings.reshape(-1, 2)) > 0) != stood
    chances = np.einsum("sw,w->s", flipped, hindsight.worlds.weights).reshape(_RADII, -1)
    ring = int((chances.max(axis=1) >= min(_SURE, chances.max())).argmax())
    shift, chance = rings[ring, chances[ring].argmax()], float(chances[ring].max())
    figures = {"accounted": 1.0, "p_changed": chance, **wording.by_axis("shift", shift)}
    aim = f"block {step.decision.block} {wording.aimed_at(shift, 'its target')}"
    likely = f"{wording.percent(chance)} likely"
    if stood:
        sentences = [
            "The tower stood, so it needed no saving.",
            f"The least change that would have felled it is to aim {aim} ({likely}).",
        ]
    elif chance >= _SURE:
        sentences = [
            f"The least change that would have saved the tower is to aim {aim}.",
            f"With the same errors of sight and aim, it was then {likely} to have stood.",
        ]
    else:
        sentences = ["No single change of aim would surely have saved the tower."]
        if chance > 0:
            sentences.append(f"The best is to aim {aim}; it was then {likely} to have stood.")
    return Reply(sentences, figures)


def _to_be_accepted(step: Step) -> Reply:
    decision = step.decision
    if decision.accepted:
        return Reply(
            [f"Block {decision.block} was never seen placed, so there is nothing to undo."]
        )
    if decision.alternatives:
        return to_place_instead(decision)
    threshold, opening = decision.rule.threshold, f"The robot declined block {decision.block}."
    passing = [each for each in decision.candidates if each.p_stable >= threshold]
    if not passing:
        lowered = f"{math.floor(decision.p_stable * 100)}%"
        advice = (
            f"No other aim reached {threshold:.0%}; a threshold of {lowered} would have let it."
        )
        return Reply([opening, advice], {"p_stable": decision.p_stable})
    nearest = min(passing, key=lambda each: math.dist(each.position, decision.pose.xy))
    shift = np.subtract(nearest.position, decision.pose.xy)
    advice = (
        f"It would have accepted an aim {place_of(step, nearest.position)}, "
        f"{wording.percent(nearest.p_stable)} likely to stand."
    )
    figures = wording.by_axis("shift", shift) | wording.by_axis("aim", aimed_offset(step) + shift)
    return Reply([opening, advice], figures | {"p_stable": nearest.p_stable})


def _unanswerable(error: UnaccountedError) -> Reply:
    opening = "The model cannot account for what happened, so it cannot say what else would have."
    return Reply([opening, *error.args], {"accounted": 0.0})
