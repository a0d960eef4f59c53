import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import ndtr
from tower_episodes import SIDE, SPARE, THESIS, column, cube, scene_of

from causal_robot_py.causal.abduction import abduct
from causal_robot_py.causal.model import CausalModel
from causal_robot_py.core.decision import Decision, DecisionRule
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.noise import Gaussian, Noise
from causal_robot_py.core.scene import Scene
from causal_robot_py.stacking.model import TowerModel
from causal_robot_py.stacking.placement import assess_placement, select_placement
from causal_robot_py.stacking.prediction import predict_stability
from causal_robot_py.stacking.tower import tallest_tower, tower_on

EXACT = Noise.isotropic(0.0, 0.0)


def decide(blocks, noise=THESIS, **options):
    scene = scene_of(blocks)
    return select_placement(scene, scene.block(SPARE), noise, **options)


def ids(blocks):
    return [block.id for block in blocks]


def test_the_tower_is_found_among_spare_and_held_blocks():
    tower = [cube(7), cube(3, 0.03, level=1, yaw=0.4), cube(5, 0.02, level=2)]
    held = cube(1, 0.02, level=3, resting=False)
    scene = Scene(blocks=(cube(0, 0.0, 0.08), held, *reversed(tower), cube(2, 0.3, level=4)))
    assert ids(tower_on(scene, 7)) == ids(tallest_tower(scene)) == [7, 3, 5]
    assert ids(tallest_tower(scene, without=[3])) == [0]
    with pytest.raises(InputError, match="no resting block"):
        tallest_tower(Scene(blocks=(held,)))


def test_finding_the_tower_loads_nothing_heavy():
    code = (
        "import sys, causal_robot_py.stacking.tower; assert not {'torch', 'numba'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_prediction_matches_the_closed_form():
    prediction = predict_stability(scene_of(column(0.0, 0.033)), THESIS)
    assert prediction.p_stable == pytest.approx(ndtr(0.0045 / (0.00469 * 2**0.5)), abs=0.005)
    assert 0 < prediction.standard_error < 0.01


def test_a_blocks_own_covariance_counts_along_its_axis():
    def chance(index):
        covariance = tuple(0.005**2 * (np.arange(36) == index))
        blocks = [cube(0), cube(1, 0.0325, level=1, covariance=covariance)]
        return predict_stability(scene_of(blocks), EXACT).p_stable

    assert (chance(0), chance(7)) == pytest.approx((ndtr(1), 1.0), abs=0.005)
    with pytest.raises(InputError, match="covariance of block 0"):
        predict_stability(scene_of([cube(0, covariance=(-1.0,) * 36)]), EXACT)


def test_a_drop_is_predicted_with_the_tower_under_it():
    chances = [
        predict_stability(scene_of([cube(0), cube(1, x, level=1.6)]), EXACT).p_stable
        for x in (0.0, 0.05)
    ]
    assert chances == [1.0, 0.0]


def test_the_model_is_an_ordinary_causal_model():
    model = TowerModel(column(0.0, 0.02), THESIS, new=cube(2, 0.02, level=2))
    worlds = abduct(CausalModel(model), samples=20_000)
    _, (real, steady) = worlds.simulate({}, {"placement_error": (0.0, 0.0)})
    even = (model.margins(model.draw(4096, seed=0)) > 0).mean()
    assert (model.margins(real["centres"]) > 0).mean() == pytest.approx(even, abs=0.015)
    assert (model.margins(steady["centres"]) > 0).mean() > 0.99


def test_a_leaning_tower_gets_a_counterweight():
    tower = column(0.0, 0.03)
    greedy, centre = decide(tower), decide(tower, policy="centre")
    assert centre.pose.position == pytest.approx((0.03, 0.0, 2.5 * SIDE))
    assert greedy.pose.xy == pytest.approx((0.019, 0.0), abs=0.003)
    assert greedy.p_stable > centre.p_stable + 0.05
    assert len(greedy.candidates) * greedy.rule.samples >= 100_000
    assert Decision.model_validate_json(greedy.model_dump_json()) == greedy == decide(tower)


@pytest.mark.parametrize("objective", ["probability", "cvar"])
@pytest.mark.parametrize("sigma", [0.0, 0.0005])
def test_with_little_noise_the_choice_is_deep_inside_the_safe_region(sigma, objective):
    rule = DecisionRule(objective=objective)
    x, y = decide(column(0.0, 0.03), Noise.isotropic(sigma, sigma), rule=rule).pose.xy
    # The safe region runs from -7.5 mm to 45 mm.
    assert 0.005 < x < 0.025
    assert abs(y) < 0.002


def test_cvar_leaves_more_room_in_the_worst_cases():
    def worst_margin(objective):
        tower = column(0.0, 0.03)
        pose = decide(tower, rule=DecisionRule(objective=objective, cluster=0.0)).pose
        model = TowerModel(tower, THESIS, new=cube(2).at(pose))
        return np.sort(model.margins(model.given_standing(model.draw(20_000, seed=5)))[0])[
            :1000
        ].mean()

    assert worst_margin("cvar") >= worst_margin("probability") - 0.0001


def test_bias_is_aimed_off_and_each_axis_has_its_own_spread():
    noise = Noise(
        perception=Gaussian(bias=(0.01, 0.0)),
        placement=Gaussian(sigma=(0.002, 0.03), bias=(0.05, -0.02)),
    )
    decision = decide(column(0.0), noise)
    assert decision.pose.xy == pytest.approx((-0.06, 0.02), abs=0.002)
    assert decision.p_stable == pytest.approx(2 * ndtr(0.0375 / 0.03) - 1, abs=0.01)


def test_the_new_block_takes_the_yaw_of_the_top_one():
    assert decide([cube(0), cube(1, level=1, yaw=0.5)]).pose.yaw == pytest.approx(0.5)


def test_the_robot_declines_below_the_threshold():
    decision = decide(column(0.0, (0.036, 0.036)))
    assert not decision.accepted
    assert 0.5 < decision.p_stable < 0.8


def test_a_told_placement_is_assessed_where_it_is():
    scene, noise = scene_of(column(0.0)), Noise.isotropic(0.0, 0.01)
    decision = assess_placement(scene, scene.block(SPARE), (0.0375, 0.0), noise)
    assert (decision.policy, decision.pose.xy, decision.accepted) == ("told", (0.0375, 0.0), False)
    assert decision.p_stable == pytest.approx(0.5, abs=0.01)


def test_a_block_goes_on_a_bridge_by_rollouts():
    bridge = [cube(0, -0.05), cube(1, 0.05), cube(2, level=1)]
    decision = decide(bridge, EXACT, rule=DecisionRule(grid=3))
    assert decision.p_stable == 1.0
    assert decision.pose.position == pytest.approx((0.0, 0.0, 2.5 * SIDE), abs=1e-6)


def test_bad_requests_are_refused():
    scene = scene_of(column(0.0, 0.0))
    spare = scene.block(SPARE)
    with pytest.raises(InputError, match="part of the tower"):
        select_placement(scene, scene.block(1), THESIS, base=0)
    with pytest.raises(InputError, match="on top of it"):
        select_placement(scene, scene.block(0), THESIS, base=SPARE)
    with pytest.raises(InputError, match="greedy, despot, centre"):
        select_placement(scene, spare, THESIS, policy="best")
    with pytest.raises(InputError, match="finite"):
        assess_placement(scene, spare, (math.nan, 0.0), THESIS)
    with pytest.raises(ValueError, match="at most 50,000,000"):
        DecisionRule(grid=101, samples=100_000)
