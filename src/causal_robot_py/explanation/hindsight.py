"""Abduction: the worlds in which a placement turns out as the log says that it did."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.causal.worlds import Worlds
from causal_robot_py.core.episode import Step
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.evidence import Evidence, Fall
from causal_robot_py.explanation.model import TRUE_CENTRES, PlacementModel
from causal_robot_py.physics.statics import Array, Statics
from causal_robot_py.physics.support import pile_around

LEAST_CHANCE = 0.001
"""Noise is not blamed for what it brings about less often. Something else is then likelier."""
_SLIP_CHANCE = 0.01
_STEADY = 0.5
"""A tower that was seen standing, and is this likely to be balanced, does not fall by itself."""
_SAMPLES = (4_000, 30_000)
"""The larger number is drawn only if the smaller leaves too few."""
_ENOUGH = 150
_KEPT = 1000
_SIDE_CONCENTRATION = 6.0
"""Of a von Mises law: blocks come down within about 25 degrees of the way that they tipped."""
_WRONG_LEVEL = 0.2
"""The likelihood of each block more or fewer coming down than statics says."""


class UnaccountedError(Exception):
    """The model has no story for what was seen. The arguments are sentences that say why."""


class KnockedError(UnaccountedError):
    """The tower stood after the release, and came down later."""

    def __init__(self, chance: float, margin: float) -> None:
        super().__init__(
            "It was seen standing once the hand had drawn back, with "
            f"{wording.length(margin)} to spare, and came down afterwards.",
            "Something knocked it, or the table.",
        )
        self.chance = chance
        """That it would have gone on standing."""


@dataclass(frozen=True)
class Hindsight:
    """What must have happened at one step.

    hindsight = Hindsight.of(episode.steps, seed=0)
    hindsight.worlds.expect("stood", do={"placement_error": (0, 0)})
    """

    evidence: Evidence
    model: PlacementModel
    worlds: Worlds
    chance: float
    """Of the outcome as it was seen, given everything else in the log."""

    @classmethod
    def of(cls, steps: Sequence[Step], seed: int) -> "Hindsight":
        """For the last of `steps`. Raises `UnaccountedError` if no worlds fit."""
        evidence = Evidence.gather(steps)
        if evidence.fall and evidence.stood_at_first:
            _rule_out_knock(evidence, seed)
        _require_within_model(evidence)
        if not (evidence.fall and evidence.step.released) or evidence.stood_at_first:
            return cls._abduct(evidence, seed, LEAST_CHANCE)
        # It was not seen to survive its release, so a slip is likelier than a rare turn of noise.
        with suppress(UnaccountedError):
            return cls._abduct(evidence, seed, _SLIP_CHANCE)
        return cls._abduct(evidence.with_slip(), seed, LEAST_CHANCE)

    @classmethod
    def _abduct(cls, evidence: Evidence, seed: int, least_chance: float) -> "Hindsight":
        model = PlacementModel(evidence)
        causal = CausalModel(model)
        for samples in _SAMPLES:
            prior = abduct(causal, samples=min(samples, causal.max_worlds), seed=seed)
            worlds, (values,) = prior.simulate({}, only=[TRUE_CENTRES])
            centres = values[TRUE_CENTRES]
            standing = Statics.of(evidence.blocks[:-1]).margins(centres[:, :-1])[0] > 0
            stood = model.column.margins(centres)[0] > 0
            fit = standing * _likelihood(evidence, model.column, centres, stood)
            if fit.sum() >= _ENOUGH:
                break
        if standing.mean() < LEAST_CHANCE:
            raise UnaccountedError("As it was seen, the tower should not have stood even before.")
        chance = float(fit.sum() / standing.sum())
        if chance < least_chance:
            raise UnaccountedError(*_too_rare(evidence, model.column, stood[standing]))
        fitting = replace(worlds, weights=fit / fit.sum()).where(fit > 0)
        return cls(evidence, model, fitting.draw(_KEPT), chance)

    @property
    def centres(self) -> Array:
        """Where the blocks were in each world, at the moment of release."""
        return self.worlds.simulate({}, only=[TRUE_CENTRES])[1][0][TRUE_CENTRES]

    def spread(self, values: Array) -> tuple[Any, Any]:
        """The mean and the standard deviation over the worlds."""
        mean = np.average(values, axis=0, weights=self.worlds.weights)
        return mean, np.sqrt(np.average((values - mean) ** 2, axis=0, weights=self.worlds.weights))

    def median(self, values: Array) -> Array:
        """Of each column. Unlike a mean, it is not dragged aside by a less likely story."""
        order = values.argsort(axis=0)
        middle = (self.worlds.weights[order].cumsum(axis=0) >= 0.5).argmax(axis=0)
        return np.diagonal(np.take_along_axis(values, order[middle], axis=0))


def _likelihood(evidence: Evidence, column: Statics, centres: Array, stood: Array) -> Array:
    fit = np.ones(len(centres)) if evidence.step.judgement is None else stood.astype(float)
    if evidence.fall:
        fit = 1 - fit
        fit[~stood] = _fall_likelihood(evidence.fall, column, centres[~stood])
    return fit


def _fall_likelihood(fall: Fall, column: Statics, centres: Array) -> Array:
    """How well the contact that best explains the fall agrees with its level and its side."""
    loads, half = column.loads(centres), column.half_faces[:-1, :, None]
    overhangs = np.einsum("law,lab->lwb", loads - loads.clip(-half, half), column.axes[:-1])
    sizes = np.linalg.norm(overhangs, axis=-1)
    levels = np.arange(1, len(loads) + 1)[:, None]
    fit = (sizes > 0) * _WRONG_LEVEL ** abs(levels - levels.clip(fall.levels[0], fall.levels[-1]))
    if fall.direction is not None:
        cosines = (overhangs * fall.direction).sum(axis=-1) / sizes.clip(min=1e-12)
        fit *= np.exp(_SIDE_CONCENTRATION * (cosines - 1))
    return np.asarray(fit.max(axis=0))


def _rule_out_knock(evidence: Evidence, seed: int) -> None:
    margins = Statics.of(evidence.blocks).margins(evidence.centres.draw(_KEPT, seed))[0]
    if (chance := float((margins > 0).mean())) >= _STEADY:
        raise KnockedError(chance, float(np.median(margins)))


def _require_within_model(evidence: Evidence) -> None:
    step, (*tower, new) = evidence.step, evidence.blocks
    others = [block for block in step.before.blocks if block.id != new.id]
    if extra := {b.id for b in pile_around(tower[0], others)} - set(step.decision.tower):
        raise UnaccountedError(
            f"Block {min(extra)} touched the tower, and only plain columns can be explained."
        )
    for move in evidence.moves:
        raise UnaccountedError(
            f"Block {move.block} should have stayed still, yet afterwards it was "
            f"{wording.relative_to(move.by, 'where it had been seen')}.",
            "Something moved it, such as a knock to the table."
            if move.confirmed
            else "Either something moved it, such as a knock to the table, or one snapshot was "
            "wrong; the log cannot separate the two.",
        )
    if not evidence.fall:
        return
    if evidence.fall.levels[-1] == 0:
        raise UnaccountedError(
            f"Even the base, block {tower[0].id}, was displaced, which no placement can bring "
            "about. Something may have knocked it."
        )
    spare, left = step.before.find(new.id), step.after.find(new.id) if step.after else None
    if spare and left and math.dist(spare.pose.position, left.pose.position) < min(new.size) / 8:
        raise UnaccountedError(
            f"Block {new.id} still lay where it was to be picked up. That points to a failure of "
            "the arm, and not of the tower."
        )


def _too_rare(evidence: Evidence, column: Statics, stood: Array) -> list[str]:
    often = f"less than once in {1 / LEAST_CHANCE:,.0f} placements"
    margin = float(column.margins(evidence.centres.mean[None])[0, 0])
    if not evidence.fall:
        return [
            f"Its load was seen {wording.length(margin)} past an edge, and such a tower stands "
            f"{often}. The blocks may not have the sizes or masses in the log."
        ]
    risk = 1 - float(stood.mean())
    if risk >= 10 * LEAST_CHANCE:
        cause = (
            f"A fall was {wording.percent(risk)} likely, but the robot's noise brings the blocks "
            f"down in that way {often}."
        )
    else:
        cause = (
            f"As planned it had {wording.length(margin)} to spare, and the robot's noise causes "
            f"such a fall {often}."
        )
    return [cause, "It took something else, such as a knock or a slip far beyond that noise."]
