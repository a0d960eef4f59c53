import math

import numpy as np
import pytest
from noisy_robot import run_episode
from scipy.special import ndtr
from tower_episodes import SIDE, SPARE, THESIS, column, cube, moved, scene_of

from causal_robot_py.core.decision import Decision, DecisionRule, PlacementRequest, PlanRule
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.scene import Scene
from causal_robot_py.stacking.decide import decide

SIGHT, AIM = THESIS.perception.sigma[0], THESIS.placement.sigma[0]


def plan(blocks, to_follow=0, threshold=0.8, stakes=None, earlier=(), **request):
    return decide(
        PlacementRequest(
            scene=scene_of(blocks),
            block=SPARE,
            base=0,
            remaining=range(SPARE + 1, SPARE + 1 + to_follow),
            earlier=[scene_of(each) for each in earlier],
            rule=DecisionRule(threshold=threshold, despot=PlanRule(**stakes or {})),
            **{"policy": "despot"} | request,
        )
    )


def value(decision, action):
    return max(each.lower for each in decision.alternatives if each.action == action)


def chance_on_one(looks):
    return (2 * ndtr(SIDE / 2 / math.sqrt(AIM**2 + SIGHT**2 / looks)) - 1) ** 2


def test_the_values_for_one_block_match_the_closed_form():
    decision = plan(column(0.0), stakes={"max_looks": 1, "look_cost": 0.1})
    assert decision.accepted
    assert value(decision, "place") == pytest.approx(5 * chance_on_one(1) - 4, abs=0.01)
    assert value(decision, "look") == pytest.approx(5 * chance_on_one(2) - 4.1, abs=0.01)
    assert value(decision, "stop") == 0


def test_it_looks_again_while_that_pays_and_is_allowed():
    blurred = {"noise": Noise.isotropic(0.012, 0.012)}
    decision = plan(column(0.0), 2, **blurred)
    assert (decision.look_again, decision.accepted) == (True, False)
    assert plan(column(0.0), 2, stakes={"look_cost": 2}, **blurred).accepted
    assert plan(column(0.0), 2, looks=2, **blurred).accepted


def test_it_looks_at_a_placement_that_only_doubt_rules_out():
    decision = plan(column(0.0), noise=Noise.isotropic(0.025, 0.005))
    assert decision.p_stable < 0.8
    assert [each.action for each in decision.alternatives] == ["look", "stop"]


def test_it_does_not_look_at_what_is_hidden():
    assert plan([cube(0, remembered=True)], 2, noise=Noise.isotropic(0.012, 0.012)).accepted


def test_it_stops_when_a_fall_costs_too_much():
    stakes = {"fall_penalty": 10, "max_looks": 0}
    brink = plan(column(0.0, 0.028), stakes=stakes)
    assert brink.p_stable > 0.8
    assert (brink.accepted, brink.look_again) == (False, False)
    assert plan(column(0.0, 0.028), stakes={"fall_penalty": 1, "max_looks": 0}).accepted


def test_with_blocks_to_come_it_leans_back_further_than_greedy():
    tower, noise = column(0.0, 0.02), Noise.isotropic(0.001, 0.012)
    greedy = plan(tower, noise=noise, policy="greedy")
    assert plan(tower, 4, noise=noise).pose.xy[0] < greedy.pose.xy[0] - 0.001


def test_it_never_takes_a_placement_under_the_threshold():
    random, reckless = np.random.default_rng(0), {"fall_penalty": 0, "max_looks": 0}
    decisions = [
        plan(column(0.0, random.uniform(-0.03, 0.03, 2)), 2, 0.9, reckless) for _ in range(12)
    ]
    assert {each.accepted for each in decisions} == {True, False}
    assert all(each.accepted == (each.p_stable >= 0.9) for each in decisions)


def test_the_belief_is_the_mean_of_the_looks_without_those_that_clash():
    stakes = {"max_looks": 0}
    decision = plan(column(0.006), stakes=stakes, earlier=[column(0.0), column(0.003)])
    assert decision.pose.xy == pytest.approx((0.003, 0), abs=0.0005)
    assert decision.p_stable == pytest.approx(chance_on_one(3), abs=0.006)
    shoved = plan(column(0.06), stakes=stakes, earlier=[column(0.0)])
    assert shoved.pose.xy == pytest.approx((0.06, 0), abs=0.0005)


def test_having_stood_before_is_evidence():
    """Block 1 looks to be past the edge. Block 2 may hold it, but it once stood alone."""
    tower, unseen = column(0.0, 0.04, 0.02), {"remembered": True}
    before = [block.model_copy(update=unseen) for block in tower[:2]]
    told, untold = (plan(tower, earlier=earlier).p_stable for earlier in ([before], []))
    assert told > untold + 0.02


def test_turning_the_tower_or_biasing_the_robot_changes_no_value():
    yaw, offset = 0.6, 0.025
    turned = [cube(0, yaw=yaw), cube(1, offset * math.cos(yaw), offset * math.sin(yaw), 1, yaw)]
    biased = Noise(
        perception=Gaussian(sigma=(SIGHT, SIGHT), bias=(0.01, 0.0)),
        placement=Gaussian(sigma=(AIM, AIM), bias=(0.0, 0.02)),
    )
    given = {"to_follow": 2, "stakes": {"max_looks": 0}}
    plain, off = (
        plan(column(0.0, offset), **given),
        plan(column(0.0, offset), noise=biased, **given),
    )
    assert value(plan(turned, **given), "place") == pytest.approx(value(plain, "place"), abs=0.08)
    assert value(off, "place") == pytest.approx(value(plain, "place"), abs=0.01)
    assert off.pose.xy == pytest.approx(np.subtract(plain.pose.xy, (0.01, 0.02)), abs=0.0005)


def test_it_keeps_away_from_what_the_arm_cannot_reach():
    decision = plan(column(0.0), 2, unreachable=[(0.0, 0.0)], looks=2)
    assert decision.accepted
    assert 0.008 < math.hypot(*decision.pose.xy) < 0.012


def test_a_pile_that_is_no_column_is_weighed_for_one_block():
    wide = cube(0, size=(0.2, 0.1, SIDE))
    pile = [wide, cube(1, -0.05, level=1), moved(cube(2, level=1), (0.055, 0.0))]
    decision = plan(pile, 2, noise=Noise.isotropic(0.0, 0.0))
    assert decision.accepted
    assert [(each.action, each.lower) for each in decision.alternatives] == [
        ("place", 1.0),
        ("stop", 0.0),
    ]


@pytest.mark.parametrize("remaining", [[0], [SPARE], [7, 7]])
def test_a_block_cannot_be_placed_twice(remaining):
    scene = Scene(blocks=(cube(0), cube(SPARE, 0.5)))
    with pytest.raises(InputError, match="would be in the tower by then"):
        decide(PlacementRequest(scene=scene, block=SPARE, remaining=remaining, policy="despot"))


@pytest.mark.parametrize(("sight", "aim"), [(0.0, 0.0), (0.001, 0.002), (SIGHT, 0.0025)])
def test_a_precise_robot_builds_the_whole_tower_with_no_extra_look(sight, aim):
    noise = {"noise.perception.sigma": (sight, sight), "noise.placement.sigma": (aim, aim)}
    episode = run_episode({"policy": "despot", **noise}, blocks=8)
    assert (episode.end.outcome, episode.end.height, len(episode.steps)) == ("stood", 8, 7)


@pytest.mark.parametrize("policy", ["despot", "greedy", "centre"])
def test_each_logged_decision_is_made_again_from_the_log(policy):
    episode = run_episode({"policy": policy}, seed=3)
    assert any(step.decision.look_again for step in episode.steps) == (policy == "despot")
    for step in episode.steps:
        logged = Decision.model_validate_json(step.decision.model_dump_json())
        assert decide(logged.request(episode.scene)) == logged
