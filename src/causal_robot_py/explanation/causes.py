"""The candidate causes of a placement's outcome, and how responsible each was."""

import math
from dataclasses import dataclass

import numpy as np

from causal_robot_py.causal.attribution import responsibility
from causal_robot_py.causal.estimate import Estimate
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.choices import options_at
from causal_robot_py.explanation.evidence import aimed_offset
from causal_robot_py.explanation.hindsight import Hindsight
from causal_robot_py.explanation.model import CHOICE, PERCEPTION_ERROR, PLACEMENT_ERROR
from causal_robot_py.explanation.offset import REACH
from causal_robot_py.physics.statics import Array

_SEARCHED_WORLDS = 128
_SAME_AIM = 0.001
_TIE = 0.25
"""Responsibilities this close to the highest count as equal to it."""
_SIGHT_FLOOR = 0.002


@dataclass(frozen=True, eq=False)
class Cause:
    """One candidate, weighed and put in words."""

    name: str
    title: str
    """Such as "placement error"."""
    fact: str
    """What it amounted to, as a clause."""
    otherwise: str
    """Its alternative, as the opening of a sentence."""
    figures: dict[str, float]
    degree: Estimate
    decisive: Array
    """In which worlds its first alternative alone changes the outcome."""


Account = tuple[str, str, str, dict[str, float]]


def weigh_causes(hindsight: Hindsight) -> list[Cause]:
    """The choice, both errors and the earlier placements; the main cause first."""
    worlds, height = hindsight.worlds, len(hindsight.evidence.blocks) - 1
    choices = _other_choices(hindsight)
    candidates = {
        CHOICE: choices,
        PLACEMENT_ERROR: np.zeros((1, 2)),
        PERCEPTION_ERROR: np.zeros((1, height, 2)),
        **dict.fromkeys(hindsight.model.earlier, np.zeros((1, 2))),
    }
    # No witnesses: an aim held fixed while the tower under it moves is no robot's behaviour.
    degrees = responsibility(
        worlds, "stood", candidates, witnesses=(), max_worlds=_SEARCHED_WORLDS
    ).degrees
    changes = ({name: values[0]} for name, values in candidates.items())
    _, (real, *twins) = worlds.simulate({}, *changes, only=["stood", *candidates])
    accounts = [
        _choice(hindsight, choices[0]),
        _placement_error(hindsight, real[PLACEMENT_ERROR]),
        _perception_error(hindsight, real[PERCEPTION_ERROR]),
        *(_earlier(hindsight, name, real[name]) for name in hindsight.model.earlier),
    ]
    causes = [
        Cause(name, *account, degrees[name], twin["stood"] != real["stood"])
        for name, account, twin in zip(candidates, accounts, twins, strict=True)
    ]
    surprises = _surprises(hindsight, real, choices[0])
    least = max(cause.degree.value for cause in causes) - _TIE

    def rank(cause: Cause) -> tuple[float, float]:
        leads = cause.degree.value > max(least, _TIE)
        return surprises.get(cause.name, 0.0) if leads else -1.0, cause.degree.value

    return sorted(causes, key=rank, reverse=True)


def _surprises(hindsight: Hindsight, real: dict[str, Array], best: Array) -> dict[str, float]:
    """How unusual each cause was, in standard deviations. Of equals, the oddest is named first."""
    evidence = hindsight.evidence
    if not (evidence.fall and evidence.step.looks):  # Without a look, the errors are only inferred.
        return {}
    noise = evidence.step.decision.noise

    def size(name: str, sigma: tuple[float, float]) -> float:
        typical = hindsight.spread(real[name])[0]
        return float(np.linalg.norm(typical / np.hypot(sigma, _SIGHT_FLOOR), axis=-1).max())

    return {
        CHOICE: float(np.linalg.norm(best - aimed_offset(evidence.step))) / _SAME_AIM,
        PLACEMENT_ERROR: size(PLACEMENT_ERROR, noise.placement.sigma),
        PERCEPTION_ERROR: size(PERCEPTION_ERROR, noise.perception.sigma),
    }


def _other_choices(hindsight: Hindsight) -> Array:
    """For a fall, the best that the robot could have known. Otherwise, just past each edge."""
    step, column = hindsight.evidence.step, hindsight.model.column
    if not hindsight.evidence.fall:
        edges = column.axes[-2] * column.half_faces[-2][:, None] * REACH
        return np.vstack([edges, -edges])
    options, own = options_at(step), aimed_offset(step)
    best = np.subtract(options.best(), options.top.pose.xy)
    return (own if np.linalg.norm(best - own) < _SAME_AIM else best)[None]


def _choice(hindsight: Hindsight, other: Array) -> Account:
    step = hindsight.evidence.step
    decision, offset = step.decision, aimed_offset(step)
    middle = f"the middle of block {decision.tower[-1]}"
    return (
        "the choice of placement",
        f"block {decision.block} was aimed {wording.aimed_at(offset, middle)}, which was "
        f"{wording.percent(decision.p_stable)} likely to stand",
        f"Aimed {wording.aimed_at(other, middle)}",
        wording.by_axis("aim", offset) | {"p_stable": decision.p_stable},
    )


def _placement_error(hindsight: Hindsight, errors: Array) -> Account:
    block = hindsight.evidence.step.decision.block
    typical, deviation = hindsight.median(errors), hindsight.spread(errors)[1]
    figures = wording.by_axis(PLACEMENT_ERROR, typical)
    figures |= wording.by_axis(f"{PLACEMENT_ERROR}_deviation", deviation)
    distance, spread = hindsight.spread(np.linalg.norm(errors, axis=1))
    # A fall shows which edge the block passed, and little of where along that edge.
    clear = typical * (abs(typical) >= min(2 * deviation.max(), abs(typical).max()))
    if hindsight.evidence.landing_seen:
        where = wording.relative_to(typical, "its target")
        how = "was let go" if hindsight.evidence.fall else "landed"
        fact = f"block {block} {how} {where}{wording.give_or_take(deviation.max())}"
    elif (abs(clear) > deviation).any():
        where = wording.relative_to(clear, "its target")
        fact = (
            f"judging by the fall, block {block} landed about {where}"
            f"{wording.give_or_take(deviation[clear != 0].max(initial=0))}"
        )
    else:
        fact = (
            f"block {block} landed about {wording.length(distance)} from its target"
            f"{wording.give_or_take(spread)}, in a direction that the log does not show"
        )
    return "placement error", fact, "Had it landed on target", figures


def _perception_error(hindsight: Hindsight, errors: Array) -> Account:
    means, deviations = hindsight.spread(errors)
    worst = int(np.linalg.norm(means, axis=1).argmax())
    mean, deviation = means[worst], deviations[worst].max()
    fact = (
        f"block {hindsight.evidence.blocks[worst].id} was seen "
        f"{wording.relative_to(mean, 'where it stood')}{wording.give_or_take(deviation)}"
        if math.hypot(*mean) > deviation / 2
        else f"where each block stood is known only to about {wording.length(deviations.max())}"
    )
    return "perception error", fact, "With perfect sight", wording.by_axis(PERCEPTION_ERROR, mean)


def _earlier(hindsight: Hindsight, name: str, offsets: Array) -> Account:
    level = hindsight.model.earlier[name]
    below, block = hindsight.evidence.blocks[level - 1 : level + 1]
    mean, deviation = hindsight.spread(offsets)
    return (
        f"the earlier placement of block {block.id}",
        f"block {block.id} sat {wording.relative_to(mean, f'the middle of block {below.id}')}"
        f"{wording.give_or_take(deviation.max())}",
        f"Had block {block.id} been centred",
        wording.by_axis(name, mean),
    )
