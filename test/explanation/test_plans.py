"""Questions about episodes under the despot policy."""

from functools import cache
from typing import get_args

import pytest
from noisy_robot import run_episode

from causal_robot_py.core.explanation import Question, QuestionKind
from causal_robot_py.explanation.answers import answer

LEANING = 2
"""A seed with which block 1 lands near the edge."""


@cache
def episode(seed=LEANING, fall_penalty=4.0, threshold=0.8):
    rule = {"rule.despot.fall_penalty": fall_penalty, "rule.threshold": threshold}
    return run_episode({"policy": "despot", **rule}, seed)


def ask(episode, kind, step=None, **more):
    return answer(episode, Question(kind=kind, step=step, **more))


def placing(block):
    steps = enumerate(episode().steps, start=1)
    return next((n, s.decision) for n, s in steps if s.judgement and s.decision.block == block)


def test_a_look_is_explained_by_what_it_was_worth():
    why = ask(episode(), "decision", 1)
    assert why.text.startswith("The robot looked again before placing block 1.")
    assert why.figures["value_look"] > why.figures["value_place"] > why.figures["value_stop"]
    assert ask(episode(), "least-change", 1).figures["look_cost"] > 0.02
    assert "it looked again" in ask(episode(), "describe").text


def test_a_placement_is_explained_from_the_belief_that_chose_it():
    number, decision = placing(2)
    why = ask(episode(), "decision", number)
    assert "With 2 blocks to follow" in why.text
    assert why.figures["value_place"] == decision.alternatives[0].lower
    assert ask(episode(), "contrast", number).figures["p_stable"] == decision.p_stable


def test_another_aim_is_valued_over_the_rest_of_the_episode():
    number, _ = placing(1)
    near = ask(episode(), "contrast", number, alternative=(0.0, 0.012))
    assert near.figures["value_alternative"] < near.figures["value_place"] - 0.1
    far = ask(episode(), "contrast", number, alternative=(0.0, 0.04))
    assert "the second was under the 80% required" in far.text


def test_a_stop_is_put_down_to_the_risk_or_to_the_threshold():
    careful = episode(fall_penalty=10.0)
    why = ask(careful, "outcome")
    assert why.outcome == "declined"
    assert "The risk of a fall outweighed" in why.text
    assert why.figures["value_place"] < 0
    assert 4 < ask(careful, "least-change").figures["fall_penalty"] < 10
    assert "and 90% is required" in ask(episode(threshold=0.9), "outcome").text


def test_a_fall_is_still_traced_to_its_cause():
    fallen = next(each for each in map(episode, range(20)) if each.end.outcome == "fell")
    why = ask(fallen, "outcome")
    assert max(why.responsibility, key=why.responsibility.get) == "placement_error"
    assert ask(fallen, "what-if", alternative=(0.1, 0.0)).figures["p_stable"] < 0.05


@pytest.mark.parametrize("kind", get_args(QuestionKind))
def test_every_question_has_an_answer_at_every_step(kind):
    careful = episode(fall_penalty=10.0)
    for number, step in enumerate(careful.steps, start=1):
        why = ask(careful, kind, number)
        assert f"block {step.decision.block}" in why.text.lower()
        assert why.figures.get("accounted", 1) == 1
