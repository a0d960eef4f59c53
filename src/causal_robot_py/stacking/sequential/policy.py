"""The despot policy: the action after which the rest of the episode earns most."""

from collections import Counter
from collections.abc import Iterator, Sequence

from causal_robot_py.core.decision import (
    Alternative,
    Candidate,
    Decision,
    DecisionRule,
    PlacementRequest,
)
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Vector2
from causal_robot_py.pomdp.generative import ILLEGAL
from causal_robot_py.pomdp.planner import Planner
from causal_robot_py.stacking.placement import Options, tower_for
from causal_robot_py.stacking.sequential.belief import informed_options
from causal_robot_py.stacking.sequential.scenarios import Scenarios
from causal_robot_py.stacking.sequential.steps import LOOK

HORIZON = 6
"""How many blocks a plan takes in."""

_STOP = Alternative(action="stop", lower=0.0, upper=0.0)


def plan_placement(request: PlacementRequest, noise: Noise, rule: DecisionRule) -> Decision:
    """Place the request's block, look again or stop."""
    options = _options(request, noise, rule)
    # Equals keep their order, so a look must earn more than a placement to be taken.
    alternatives = sorted(
        _alternatives(options, request, noise, rule), key=lambda each: -round(each.lower, 9)
    )
    choice = alternatives[0]
    aim = choice.placement.position if choice.placement else options.best()
    return options.decide(aim, "despot").model_copy(
        update={
            "accepted": choice.action == "place",
            "look_again": choice.action == "look",
            "noise": noise,
            "alternatives": tuple(alternatives),
            "remaining": request.remaining,
            "earlier": tuple(each.id for each in request.earlier),
            "looks": request.looks,
        }
    )


def values_of(
    aims: Sequence[Vector2], request: PlacementRequest, noise: Noise, rule: DecisionRule
) -> list[float | None]:
    """What the episode would earn after each of a few aims; None for one that is refused."""
    options = _options(request, noise, rule)
    allowed = _alternatives(options, request, noise, rule, aims)
    values = {each.placement.position: each.lower for each in allowed if each.placement}
    return [values.get(aim) for aim in aims]


def _options(request: PlacementRequest, noise: Noise, rule: DecisionRule) -> Options:
    scene, block = request.scene, request.scene.block(request.block)
    tower = tower_for(scene, block, request.base)
    order = Counter([*(member.id for member in tower), block.id, *request.remaining])
    if twice := [each for each, count in order.items() if count > 1]:
        raise InputError(f"block {twice[0]} is to follow, but would be in the tower by then")
    options = informed_options((*request.earlier, scene), tower, block, noise, rule, request.seed)
    options.avoid(request.unreachable)
    return options


def _alternatives(
    options: Options,
    request: PlacementRequest,
    noise: Noise,
    rule: DecisionRule,
    aims: Sequence[Vector2] = (),
) -> list[Alternative]:
    """Each action that is allowed, with these aims in place of despot's own."""
    if not options.model.uses_statics:
        return [*_one_step(options.weigh(aims or [options.best()]), rule), _STOP]
    scene, block = request.scene, request.scene.block(request.block)
    # A spare block that is hidden for now is taken to be like this one.
    queue = [block, *(scene.find(each) or block for each in request.remaining)][:HORIZON]
    seen = [scene.block(each.id) for each in options.tower]
    scenarios = Scenarios(options, [*seen, *queue], noise, rule, request.seed)
    placements = options.weigh([options.best(), *aims] if aims else scenarios.aims())
    model = scenarios.model(placements, request.looks)
    found = Planner(model).plan(
        model.start_belief(), budget=None, trials=rule.despot.trials, seed=request.seed
    )
    values = zip(found.action_lower, found.action_upper, strict=True)
    allowed = [
        Alternative(action="place", lower=lower, upper=upper, placement=placement)
        for placement, (lower, upper) in zip(placements, values, strict=False)
        if lower > ILLEGAL
    ]
    if (lower := found.action_lower[LOOK]) > ILLEGAL:
        allowed.append(Alternative(action="look", lower=lower, upper=found.action_upper[LOOK]))
    return [*allowed, _STOP]


def _one_step(placements: Sequence[Candidate], rule: DecisionRule) -> Iterator[Alternative]:
    """For a pile that takes PyBullet, which is too slow to search: what this one block earns."""
    for placement in placements:
        if (chance := placement.p_stable) >= rule.threshold:
            value = chance * rule.despot.block_reward - (1 - chance) * rule.despot.fall_penalty
            yield Alternative(action="place", lower=value, upper=value, placement=placement)
