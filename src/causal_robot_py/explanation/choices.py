"""Why this placement, and why not another? Answered from what the robot knew at the time."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from causal_robot_py.core.decision import Candidate
from causal_robot_py.core.episode import Step
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.evidence import aimed_offset
from causal_robot_py.explanation.plans import in_the_long_run, why_planned
from causal_robot_py.explanation.wording import Reply, place_of
from causal_robot_py.stacking.placement import Options
from causal_robot_py.stacking.sequential.belief import informed_options
from causal_robot_py.stacking.tower import intended_tower

_REASONS = {
    "probability": "The aim is the centroid of those most likely to stand",
    "cvar": "The aim is the centroid of those that leave most room in the worst cases",
    "centre": "The policy always aims at the middle",
    "told": "The robot was told to aim there",
}
_NOTABLE = 0.02
_NOTABLE_SHIFT = 0.002


def options_at(step: Step) -> Options:
    """The decision's options, on the very draws that it used."""
    *tower, block = intended_tower(step)
    decision = step.decision
    given = (tower, block, decision.noise, decision.rule, decision.seed)
    if decision.policy == "despot":
        options = informed_options((*step.earlier, step.before), *given)
    else:
        options = Options(step.before, *given)
    options.avoid(decision.unreachable)
    return options


def why_decision(step: Step) -> Reply:
    """Why the robot aimed where it did, or looked again, or declined."""
    decision, options = step.decision, options_at(step)
    best, centre = options.best(), _middle(step)
    p_best, p_centre = (options.margins([best, centre]) > 0).mean(axis=1).tolist()
    figures = {
        "p_stable": decision.p_stable,
        "standard_error": decision.standard_error,
        "p_best": p_best,
        "p_centre": p_centre,
        "threshold": decision.rule.threshold,
        **wording.by_axis("aim", aimed_offset(step)),
    }
    where, chance = place_of(step, decision.pose.xy), wording.percent(decision.p_stable)
    needed = f"{decision.rule.threshold:.0%}"
    if decision.alternatives:
        plan = why_planned(step, Candidate(position=best, p_stable=p_best))
        sentences, figures = [*plan.sentences, *_grounds(step, options)], figures | plan.figures
    elif decision.accepted or step.judgement:
        passed = sum(each.p_stable >= decision.rule.threshold for each in decision.candidates)
        reason = decision.rule.objective if decision.policy == "greedy" else decision.policy
        sentences = [
            f"Block {decision.block} was aimed {where}, which was {chance} likely to stand.",
            f"Of {len(decision.candidates)} candidates, {passed} reached the {needed} required.",
            f"{_REASONS[reason]}.",
        ]
    else:
        sentences = [
            f"The robot declined to place block {decision.block}.",
            f"Aimed {where}, it was only {chance} likely to stand, and {needed} is required.",
        ]
    if decision.unreachable:
        sentences.append(f"The arm could not aim {place_of(step, decision.unreachable[0])}.")
    if decision.p_stable - p_centre >= _NOTABLE:
        sentences += [*_lean(step), f"The middle would have given {wording.percent(p_centre)}."]
    if p_best - decision.p_stable >= _NOTABLE and not decision.alternatives:
        sentences.append(
            f"Aiming {place_of(step, best)} would have given {wording.percent(p_best)}."
        )
    if not decision.accepted and p_best < decision.rule.threshold:
        remedies = _remedies(step, options)
        figures |= {f"p_{name.replace(' ', '_')}": chance for name, chance in remedies.items()}
        sentences += [
            wording.sentence(f"{name}, the chance would have been {wording.percent(chance)}")
            for name, chance in remedies.items()
            if chance - p_best >= _NOTABLE
        ]
    return Reply(sentences, figures)


def why_not(step: Step, alternative: Vector2) -> Reply:
    """The placement beside another, which is an offset from the middle of the block below."""
    decision, options = step.decision, options_at(step)
    x, y = np.add(_middle(step), alternative).tolist()
    chosen, other = options.margins([decision.pose.xy, (x, y)]) > 0
    gains = chosen.astype(float) - other
    gain, error = float(gains.mean()), float(gains.std()) / math.sqrt(len(gains))
    sentences = [
        f"Aimed {place_of(step, decision.pose.xy)}, block {decision.block} was "
        f"{wording.percent(chosen.mean())} likely to stand.",
        f"Aimed {place_of(step, (x, y))}, it would have been {wording.percent(other.mean())}.",
    ]
    points = f"{abs(gain) * 100:.1f} points (give or take {error * 100:.1f})"
    if abs(gain) <= 2 * error:
        sentences.append("The robot could not tell them apart.")
    elif gain > 0:
        sentences += [f"The first is better by {points}.", *_lean(step)]
    else:
        sentences.append(f"The second would have been better by {points}.")
        if decision.policy in _REASONS:
            sentences.append(f"{_REASONS[decision.policy]}.")
    figures = {"p_stable": chosen.mean(), "p_alternative": other.mean(), "standard_error": error}
    if decision.alternatives:
        plan = in_the_long_run(step, (x, y))
        return Reply(sentences + plan.sentences, figures | plan.figures)
    return Reply(sentences, figures)


def _middle(step: Step) -> Vector2:
    return step.before.block(step.decision.tower[-1]).pose.xy


def _grounds(step: Step, options: Options) -> Iterator[str]:
    """What despot took into account that the step's own scene does not show, or left out."""
    doubt = np.subtract(options.top.pose.xy, _middle(step))
    if step.earlier and np.linalg.norm(doubt) >= _NOTABLE_SHIFT:
        where = wording.relative_to(doubt, "where the last one showed it")
        yield f"All its looks together put block {options.top.id} {where}."
    if not options.model.uses_statics:
        yield "The pile was no plain column, so those values count this block alone."


def _lean(step: Step) -> list[str]:
    base, top = (step.before.block(step.decision.tower[level]) for level in (0, -1))
    lean = np.subtract(top.pose.xy, base.pose.xy)
    if np.linalg.norm(lean) < base.size[0] / 10:
        return []
    return [f"The tower leaned: its top was {wording.relative_to(lean, 'its base')}."]


def _remedies(step: Step, options: Options) -> dict[str, float]:
    """The best chance that the robot would have had, with each handicap taken away in turn."""
    tower, block, noise = options.tower, intended_tower(step)[-1], options.noise
    sharp = [each.model_copy(update={"covariance": (0.0,) * 36}) for each in tower]
    straight = [
        each.at(Pose.upright(*tower[0].pose.xy, each.pose.position[2], each.pose.yaw))
        for each in tower
    ]

    def best(blocks: Sequence[Block], noise: Noise) -> float:
        scene = step.before.model_copy(update={"blocks": tuple(blocks)})
        options = Options(scene, blocks, block, noise, step.decision.rule, step.decision.seed)
        return float((options.margins([options.best()]) > 0).mean())

    return {
        "with perfect aim": best(tower, Noise(perception=noise.perception, placement=Gaussian())),
        "with perfect sight": best(sharp, Noise(perception=Gaussian(), placement=noise.placement)),
        "on a straight tower": best(straight, noise),
    }
