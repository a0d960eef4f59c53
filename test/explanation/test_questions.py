from pathlib import Path
from typing import get_args

import pytest
from tower_episodes import Builder, write_bag

from causal_robot_py.causal.changes import likeliest_changes
from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import ModelObserved
from causal_robot_py.core.explanation import Question, QuestionKind
from causal_robot_py.core.noise import Noise
from causal_robot_py.explanation.answers import answer
from causal_robot_py.explanation.offset import alternatives, offset_world

KINDS = get_args(QuestionKind)
POURING = f"{Path(__file__).parents[2] / 'examples' / 'pouring.py'}:model"


@pytest.fixture(scope="module")
def fall():
    return Builder(threshold=0.8).place((0.03, 0)).place((0.03, 0)).end()


@pytest.fixture(scope="module")
def bag(fall, tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("log") / "bag", fall)


def ask(episode, kind, **fields):
    return answer(episode, Question(kind=kind, **fields))


@pytest.mark.parametrize("kind", KINDS)
def test_the_bag_gives_the_answer_that_the_events_gave(cli, fall, bag, kind):
    run = cli("explain", bag, "--question", kind, "--seed", 3, "--json")
    assert run.json == ask(fall, kind, seed=3).model_dump()


@pytest.mark.parametrize("kind", KINDS)
def test_every_question_has_an_answer_for_every_ending(kind):
    episodes = {
        "stood": Builder().place().end(),
        "fell": Builder(noise=Noise.isotropic(0.001, 0.001)).place((0.06, 0)).end(),
        "declined": Builder(threshold=0.99).decide().end(),
        "aborted": Builder().end("aborted", "no image"),
        "unfinished": Builder().decide().unfinished(),
    }
    for outcome, episode in episodes.items():
        explanation = ask(episode, kind)
        assert explanation.outcome == outcome
        assert explanation.text.endswith(".")


def test_describe_tells_each_step(fall):
    text = ask(fall, "describe").text
    assert text.index("30 mm beyond its target") < text.index("aimed block 2") < text.index("fell")
    assert "block 2" not in ask(fall, "describe", step=1).text


def test_a_decision_is_explained_on_its_own_draws(fall):
    why = ask(fall, "decision")
    assert why.figures["p_best"] == fall.steps[-1].decision.p_stable > why.figures["p_centre"]
    assert "The tower leaned" in why.text


def test_a_contrast_says_which_was_better(fall):
    assert "The first is better" in ask(fall, "contrast", alternative=(0.02, 0)).text
    assert "could not tell" in ask(fall, "contrast", step=1).text
    told = Builder().decide(told=(0.03, 0)).unfinished()
    assert "The second would have been better" in ask(told, "contrast").text


def test_what_if_keeps_the_errors_that_occurred():
    episode = Builder().place((0.06, 0)).end()
    same, back = (ask(episode, "what-if", alternative=(x, 0)) for x in (0.0, -0.035))
    assert same.figures["p_stable"] == 0
    assert back.figures["p_stable"] > 0.9


def test_the_least_change_does_save_the_tower():
    fine = Noise.isotropic(0.0003, 0.0003)
    least = ask(Builder(noise=fine).place(told=(0, 0.05)).end(), "least-change").figures
    assert (least["shift_x"], least["shift_y"]) == pytest.approx((0, -0.0135), abs=0.001)
    assert Builder(noise=fine).place(told=(0, 0.05 + least["shift_y"])).outcome == "stood"


def test_the_least_change_to_a_refusal_is_an_aim_that_passes():
    episode = Builder(threshold=0.8).decide(told=(0.04, 0)).end()
    figures = ask(episode, "least-change").figures
    assert figures["p_stable"] >= 0.8
    assert 0.015 < figures["aim_x"] < 0.025


@pytest.mark.parametrize(
    ("offset", "outcome", "single", "sets", "degrees"),
    [
        ((-0.04, -0.04), "fell", (0, 0), {"xy"}, (0.5, 0.5)),
        ((-0.04, -0.02), "fell", (1, 0), {"x", "xy"}, (1, 0)),
        ((-0.04, 0.0), "fell", (1, 0), {"x", "xy"}, (1, 0)),
        ((-0.02, -0.04), "fell", (0, 1), {"y", "xy"}, (0, 1)),
        ((-0.02, -0.02), "stood", (1, 1), {"x", "y", "xy"}, (1, 1)),
        ((-0.02, 0.0), "stood", (1, 1), {"x", "y", "xy"}, (1, 1)),
    ],
)
def test_tables_6_1_to_6_3_of_the_thesis(cli, offset, outcome, single, sets, degrees):
    changes = likeliest_changes(offset_world(offset), "stood", alternatives())
    chances = {"".join(change.variables): change.probability.value for change in changes}
    assert (chances["x"], chances["y"]) == single
    assert {name for name, chance in chances.items() if chance == 1} == sets
    result = cli("explain", "--offset", *offset, "--json").json
    assert result["outcome"] == outcome
    assert result["responsibility"] == dict(zip("xy", degrees, strict=True))


def pour(folder, **changes):
    values = {"vessel": 1, "fast": 1, "bumped": 0, "miss[0]": 0.02, "miss[1]": -0.008, "spilled": 1}
    return write_bag(
        folder, Episode("pour", (ModelObserved(values=values | changes, outcome="spilled"),))
    )


def test_a_model_of_ones_own_is_explained(cli, tmp_path):
    bag = pour(tmp_path / "bag")
    why = cli("explain", bag, "--model", POURING, "--json").json
    assert why["outcome"] == "spilled = 1"
    assert (why["responsibility"]["fast"], why["responsibility"]["bumped"]) == (1, 0)
    assert "otherwise" in cli("explain", bag, "--model", POURING, "--question", "least-change").out
    assert "vessel = 1" in cli("explain", bag, "--question", "describe").out
    assert "--model" in cli("explain", bag).refusal


def test_a_model_of_ones_own_admits_what_it_cannot_explain(cli, tmp_path):
    assert (
        "cannot account" in cli("explain", pour(tmp_path / "bag", fast=0), "--model", POURING).out
    )


def test_a_steps_candidates_are_drawn(cli, bag, tmp_path):
    assert cli("explain", bag, "--step", 1, "--picture", tmp_path / "map.svg").code == 0
    assert "Block 1: 9" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--live"], "exactly one of"),
        (["--question", "why"], "least-change"),
        (["--step", 3], "no step 3; the episode has 2 steps"),
        (["--episode", "other"], "no episode 'other'"),
        (["--alternative", 0, 0], "contrast or what-if"),
        (["--question", "what-if", "--alternative", 20, 0], "alternative"),
        (["--picture", "map.doc"], ".png"),
    ],
)
def test_bad_questions_are_refused(cli, bag, arguments, cause):
    assert cause in cli("explain", bag, *arguments).refusal
