"""Why did it stand, or fall?"""

import math
from collections.abc import Iterator, Sequence

from causal_robot_py.core.episode import Step
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.causes import Cause, weigh_causes
from causal_robot_py.explanation.evidence import Evidence
from causal_robot_py.explanation.hindsight import Hindsight, KnockedError, UnaccountedError
from causal_robot_py.explanation.model import CHOICE, PERCEPTION_ERROR, PLACEMENT_ERROR
from causal_robot_py.explanation.wording import Reply
from causal_robot_py.physics.statics import Array

KNOCK = "knock"

_WORTH_NAMING = 0.5
_MOST_NAMED = 3
_DOUBT = 0.1
"""Two causes cannot be told apart if each, without the other, decides this share of the worlds."""


def why_outcome(steps: Sequence[Step], seed: int) -> Reply:
    """For the last of `steps`, which was carried out and judged."""
    step = steps[-1]
    assert step.judgement
    block, stood = step.decision.block, step.judgement.stood
    opening = (
        f"The tower stood, {wording.count(step.judgement.height, 'block')} high."
        if stood
        else f"The tower fell when block {block} was placed."
    )
    try:
        hindsight = Hindsight.of(steps, seed)
    except KnockedError as knock:
        verdict = (
            f"The main cause was a knock (responsibility {knock.chance:.2f}): left alone, the "
            f"tower was {wording.percent(knock.chance)} likely to have stayed up."
        )
        figures = {"accounted": 1.0, "p_stable": step.decision.p_stable}
        return Reply([opening, *knock.args, verdict], figures, {KNOCK: knock.chance})
    except UnaccountedError as error:
        what = "what was seen" if stood else "this fall"
        sentences = [opening, f"The model cannot account for {what}.", *error.args]
        return Reply(sentences, {"accounted": 0.0, "p_stable": step.decision.p_stable})
    causes = weigh_causes(hindsight)
    figures = {"accounted": 1.0, "p_outcome": hindsight.chance}
    for cause in causes:
        figures |= cause.figures | {f"{cause.name}_standard_error": cause.degree.standard_error}
    story = _stood(hindsight, causes, figures) if stood else _fell(hindsight, causes)
    return Reply([opening, *story], figures, {cause.name: cause.degree.value for cause in causes})


def _stood(
    hindsight: Hindsight, causes: Sequence[Cause], figures: dict[str, float]
) -> Iterator[str]:
    margin, deviation = hindsight.spread(hindsight.model.column.margins(hindsight.centres)[0])
    figures["margin"] = float(margin)
    named = {cause.name: cause for cause in causes}
    choice = named[CHOICE]
    yield wording.sentence(f"{_rated(choice)} mattered: {choice.fact}")
    if hindsight.evidence.landing_seen:
        yield wording.sentence(named[PLACEMENT_ERROR].fact)
    yield (
        f"The tower had {wording.length(margin)} to spare before it would tip"
        f"{wording.give_or_take(deviation)}."
    )
    for cause in _worth_naming([cause for cause in causes if cause is not choice]):
        yield wording.sentence(f"{_rated(cause)} happened to help")
        yield f"{cause.otherwise}, it was {_chance(hindsight, cause)} likely to have fallen."


def _fell(hindsight: Hindsight, causes: Sequence[Cause]) -> Iterator[str]:
    fall = hindsight.evidence.fall
    if fall and fall.direction is not None:
        yield f"It came down on {wording.side(fall.direction)}."
    named = _worth_naming(causes) or [cause for cause in causes[:1] if cause.degree.value > _DOUBT]
    if not named:
        yield "No choice that the robot could have known to be better would have saved it."
        yield "Nor would perfect sight and aim."
        return
    first, *others = named
    relation = _relation(hindsight, first, others[0]) if others else None
    if relation:
        yield relation
    for cause in named:
        if relation and cause in named[:2]:
            yield wording.sentence(cause.fact)
        elif cause is first:
            yield f"The main cause was {_rated(cause)}: {cause.fact}."
        else:
            yield wording.sentence(f"{_rated(cause)} may have added to it: {cause.fact}")
            continue
        if cause.decisive.any():
            chance = _chance(hindsight, cause)
            yield f"{cause.otherwise}, the tower was {chance} likely to have stood."
    choice = next(cause for cause in causes if cause.name == CHOICE)
    if choice.degree.value < _DOUBT:
        yield f"The choice was not to blame: {choice.fact}."
    yield from _doubts(first, hindsight.evidence)


def _doubts(first: Cause, evidence: Evidence) -> Iterator[str]:
    """What else would have left the same log."""
    looks = evidence.step.looks
    if first.name == PERCEPTION_ERROR and looks:
        yield "A tower that was pushed just after that snapshot would look the same."
    if first.name != PLACEMENT_ERROR:
        return
    if evidence.slipped and looks and (held := looks[-1].report.measured):
        miss = wording.length(math.dist(held.xy, evidence.step.decision.pose.xy))
        yield f"In the hand it was only {miss} from its target, so it slipped as it was let go."
        yield "A knock before the hand had drawn back would look the same."
    elif not evidence.landing_seen:
        yield "The landing was not seen, so a knock just after it cannot be ruled out."


def _relation(hindsight: Hindsight, first: Cause, second: Cause) -> str | None:
    """How two causes stand to each other, unless the first plainly leads."""

    def share(worlds: Array) -> float:
        return float(hindsight.worlds.weights @ worlds)

    both = f"{_rated(first)} and {_rated(second)}"
    one, other = first.decisive, second.decisive
    # Both errors move the block the same way, and only their sum shows in a fall.
    add_up = {first.name, second.name} == {PERCEPTION_ERROR, PLACEMENT_ERROR}
    add_up &= not hindsight.evidence.landing_seen
    if (add_up and share(other) > 0.5) or min(share(one & ~other), share(other & ~one)) >= _DOUBT:
        return f"The log cannot separate two causes: {both}."
    if share(one & other) > 1 - 2 * _DOUBT:
        return f"It took both {both}."
    if share(one | other) < 2 * _DOUBT:
        return f"The blame is shared by {both}, since putting one right would not have saved it."
    return None


def _worth_naming(causes: Sequence[Cause]) -> list[Cause]:
    return [cause for cause in causes if cause.degree.value >= _WORTH_NAMING][:_MOST_NAMED]


def _rated(cause: Cause) -> str:
    return f"{cause.title} (responsibility {cause.degree.value:.2f})"


def _chance(hindsight: Hindsight, cause: Cause) -> str:
    return wording.percent(hindsight.worlds.mean(cause.decisive).value)
