import json

import numpy as np
import pytest
from recorded_logs import record
from tower_episodes import column, cube

from causal_robot_py.core.decision import DecisionRule, PlacementRequest, PlanRule
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import PlacementDecided, SceneLatched
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.scene import Scene
from causal_robot_py.stacking.decide import decide

RULE = DecisionRule(grid=5, samples=64, despot=PlanRule(scenarios=16, trials=2))


def episode(number):
    """Nothing in it is a default, so only what is logged can give the decision again."""
    chance = np.random.default_rng(number)
    tower = column(0.0, *chance.uniform(-0.01, 0.01, (number % 3, 2)))
    blocks = (*tower, cube(8, 0.0, 0.4), cube(9, 0.2, 0.4))
    scene = Scene(blocks=blocks, id=f"scene-{number}", stamp=number)
    how = [
        {"policy": "greedy", "unreachable": ((0.03, 0.0),)},
        {"policy": "centre"},
        {"position": (0.01, -0.02)},
        {"policy": "despot", "remaining": (9,)},
    ][number % 4]
    noise = Noise.isotropic(*chance.uniform(0.002, 0.02, 2))
    request = PlacementRequest(scene=scene, block=8, noise=noise, rule=RULE, seed=number + 1, **how)
    return Episode(
        f"e{number}", (SceneLatched(scene=scene), PlacementDecided(decision=decide(request)))
    )


def test_every_decision_of_100_episodes_is_made_again(tmp_path, cli):
    bag = record(tmp_path / "bag", *map(episode, range(100)))
    assert cli("blackbox", "replay", bag, "--json").json == {"decisions": 100, "differences": []}
    assert cli("blackbox", "replay", bag, "--episode", "e7", "--json").json["decisions"] == 1
    assert "no episode 'x'" in cli("blackbox", "replay", bag, "--episode", "x").refusal


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"p_stable": 0.123}, "p_stable was 0.123 and is"),
        ({"seed": 999}, "candidates["),
        ({"candidates": ()}, "candidates had 0 entries"),
        ({"scene_id": "lost"}, "lacks the scene lost"),
    ],
)
def test_a_decision_that_does_not_follow_from_the_log_is_named(tmp_path, cli, change, difference):
    scene, decided = episode(4).payloads
    odd = PlacementDecided(decision=decided.decision.model_copy(update=change))
    bag = record(tmp_path / "bag", episode(0), Episode("odd", (scene, decided, odd)))
    run = cli("blackbox", "replay", bag, "--json")
    (found,) = json.loads(run.out)["differences"]
    assert (run.code, found["episode"], found["step"]) == (1, "odd", 2)
    assert difference in found["difference"]
