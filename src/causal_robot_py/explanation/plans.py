"""Why look again, why stop, why here? Answered from what despot expected each to earn."""

import math
from collections.abc import Iterator

from causal_robot_py.core.decision import Alternative, Candidate, Decision
from causal_robot_py.core.episode import Step
from causal_robot_py.core.pose import Vector2
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.wording import Reply, place_of
from causal_robot_py.stacking.sequential.policy import HORIZON, values_of

_SAME_PLACE = 0.001
_DOING = {"place": "placing it now", "look": "looking again", "stop": "stopping"}


def why_planned(step: Step, safest: Candidate) -> Reply:
    """Why despot did as it did. `safest` is the aim that is most likely to stand."""
    decision = step.decision
    choice, *others = best = _best_of_each_action(decision)
    story = {"place": _placed, "look": _looked, "stop": _stopped}[choice.action]
    sentences = list(story(step, safest))
    if others:
        rivals = wording.listing(f"{_value(o.lower)} from {_DOING[o.action]}" for o in others)
        sentences += [
            f"{_horizon(decision)}, it expected {_value(choice.lower)} from "
            f"{_DOING[choice.action]}, against {rivals}.",
            _stakes(decision),
        ]
    figures = {f"value_{each.action}": each.lower for each in best}
    return Reply(sentences, figures | {f"upper_{each.action}": each.upper for each in best})


def in_the_long_run(step: Step, other: Vector2) -> Reply:
    """What the rest of the episode would earn after the decision's aim, and after another."""
    decision = step.decision
    scenes = {scene.id: scene for scene in (*step.earlier, step.before)}
    request = decision.request(scenes.__getitem__)
    values = values_of([decision.pose.xy, other], request, decision.noise, decision.rule)
    first, second = (
        f"was under the {decision.rule.threshold:.0%} required"
        if value is None
        else f"could expect {_value(value)}"
        for value in values
    )
    named = zip(("value_place", "value_alternative"), values, strict=True)
    return Reply(
        [f"{_horizon(decision)}, the first {first} and the second {second}.", _stakes(decision)],
        {name: value for name, value in named if value is not None},
    )


def to_place_instead(decision: Decision) -> Reply:
    """The least change of the stakes with which a look or a stop would have been a placement."""
    best = {each.action: each for each in _best_of_each_action(decision)}
    choice, place = decision.alternatives[0], best.get("place")
    opening = f"The robot chose {_DOING[choice.action]} over placing block {decision.block}."
    if place is None:
        advice = f"No aim reached the {decision.rule.threshold:.0%} required."
        return Reply([opening, advice], {"p_stable": decision.p_stable})
    gap, stakes = choice.lower - place.lower, decision.rule.despot
    if choice.action == "look":
        advice = f"Had a look cost {_value(stakes.look_cost + gap)}, it would not have paid."
        return Reply([opening, advice], {"look_cost": stakes.look_cost + gap})
    break_even = stakes.block_reward * decision.p_stable / max(1 - decision.p_stable, 1e-9)
    advice = f"Had a fall cost less than {_value(break_even)}, this block alone would have paid."
    return Reply([opening, advice], {"fall_penalty": break_even})


def _placed(step: Step, safest: Candidate) -> Iterator[str]:
    decision = step.decision
    yield (
        f"Block {decision.block} was aimed {place_of(step, decision.pose.xy)}, which was "
        f"{wording.percent(decision.p_stable)} likely to stand."
    )
    if math.dist(decision.pose.xy, safest.position) < _SAME_PLACE:
        yield "That was also the safest aim for this block alone."
        return
    yield (
        f"The safest aim for this block alone was {place_of(step, safest.position)}, at "
        f"{wording.percent(safest.p_stable)}."
    )
    value = next((each.lower for each in decision.alternatives if each.placement == safest), None)
    if value is not None and decision.remaining:
        yield f"Once the blocks to come are counted, that aim was worth only {_value(value)}."


def _looked(step: Step, safest: Candidate) -> Iterator[str]:
    decision = step.decision
    yield f"The robot looked again before placing block {decision.block}."
    yield _odds(step, safest)
    yield "A better idea of where the tower stood could change the aim, or whether to go on."


def _stopped(step: Step, safest: Candidate) -> Iterator[str]:
    decision = step.decision
    height = wording.count(len(decision.tower), "block")
    yield f"The robot stopped at {height}, and did not place block {decision.block}."
    yield _odds(step, safest)
    if safest.p_stable >= decision.rule.threshold:
        yield "The risk of a fall outweighed the height to be gained."
    if decision.looks:
        yield f"It had already taken {wording.count(decision.looks, 'more look')}."


def _odds(step: Step, safest: Candidate) -> str:
    threshold = step.decision.rule.threshold
    required = f", and {threshold:.0%} is required" if safest.p_stable < threshold else ""
    return (
        f"The safest aim, {place_of(step, safest.position)}, was "
        f"{wording.percent(safest.p_stable)} likely to stand{required}."
    )


def _best_of_each_action(decision: Decision) -> list[Alternative]:
    best: dict[str, Alternative] = {}
    for each in decision.alternatives:
        best.setdefault(each.action, each)
    return list(best.values())


def _horizon(decision: Decision) -> str:
    if not decision.remaining:
        return "With no block to follow"
    beyond = f", and {HORIZON - 1} of them in view" if len(decision.remaining) >= HORIZON else ""
    return f"With {wording.count(len(decision.remaining), 'block')} to follow{beyond}"


def _stakes(decision: Decision) -> str:
    stakes = decision.rule.despot
    return (
        f"Each block earns {stakes.block_reward:g}, a fall costs {stakes.fall_penalty:g} and a "
        f"look {stakes.look_cost:g}."
    )


def _value(value: float) -> str:
    return f"{round(value, 3) + 0.0:g}"
