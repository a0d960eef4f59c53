import numpy as np
import pytest
from tower_episodes import Builder, cube, moved

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.events import StageStarted
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.noise import Noise
from causal_robot_py.explanation.answers import answer, explain_outcome

FINE = Noise.isotropic(0.001, 0.002)


def first_cause(explanation):
    return max(explanation.responsibility, key=explanation.responsibility.get)


def assert_unaccounted(explanation, words):
    assert "cannot account" in explanation.text
    assert words in explanation.text
    assert (explanation.responsibility, explanation.figures["accounted"]) == ({}, 0)


@pytest.mark.parametrize(
    ("slip", "words"),
    [((0.06, 0), "mm beyond"), ((-0.06, 0), "mm short of"), ((0, 0.05), "mm left of")],
)
def test_a_slip_is_named_with_its_distance_and_direction(slip, words):
    why = explain_outcome(Builder().place(slip).end())
    assert why.outcome == "fell"
    assert f"{words} its target" in why.text
    assert why.responsibility["placement_error"] > 0.95
    assert why.responsibility["perception_error"] < 0.5
    assert why.responsibility["choice"] == 0
    error = why.figures["placement_error_x"], why.figures["placement_error_y"]
    assert error == pytest.approx(0.04 * np.sign(slip), abs=0.005)


def test_no_direction_is_claimed_if_the_fallen_block_is_hidden():
    why = explain_outcome(Builder().place((0.06, 0), hidden=[1]).end())
    assert first_cause(why) == "placement_error"
    assert "a direction that the log does not show" in why.text


def test_a_bad_choice_is_named():
    why = explain_outcome(Builder(noise=FINE).place(told=(0, 0.05)).end())
    assert why.responsibility == {"choice": 1, "placement_error": 0, "perception_error": 0}


def test_a_risky_choice_and_a_slip_were_both_needed():
    why = explain_outcome(Builder().place((0, 0.02), told=(0, 0.028)).end())
    assert "It took both" in why.text
    assert "mm left of its target" in why.text
    assert min(why.responsibility["choice"], why.responsibility["placement_error"]) > 0.85


def test_a_misread_snapshot_is_named_when_other_looks_expose_it():
    builder = Builder(noise=FINE).place().look({0: (0, 0.045), 1: (0, 0.045)}).place()
    why = explain_outcome(builder.end())
    assert why.responsibility["perception_error"] == 1 == sum(why.responsibility.values())
    assert why.figures["perception_error_y"] == pytest.approx(0.045, abs=0.003)


def test_an_earlier_placement_shares_the_blame():
    why = explain_outcome(Builder().place((0.03, 0)).place((0.03, 0)).end())
    assert why.responsibility["earlier_placement_1"] > 0.5
    assert "block 1 sat 30 mm beyond the middle of block 0" in why.text


def test_errors_of_one_size_cannot_be_told_apart():
    why = explain_outcome(Builder(noise=Noise.isotropic(0.015, 0.015)).place((0.05, 0)).end())
    assert "cannot separate two causes" in why.text


def test_noise_is_not_blamed_for_what_it_never_does():
    assert_unaccounted(explain_outcome(Builder(noise=FINE).place((0.06, 0)).end()), "a knock")


def test_a_fall_to_the_wrong_side_is_not_explained_away():
    builder = Builder(noise=FINE).place(told=(0, 0.037), afterwards=lambda b: b.topple(-0.12))
    assert_unaccounted(explain_outcome(builder.end()), "in that way")


@pytest.mark.parametrize("moves", ["tower", "spares"])
def test_a_knock_shows_in_blocks_that_should_have_stayed_still(moves):
    def knock(builder):
        setattr(builder, moves, [moved(block, (0, 0.04)) for block in getattr(builder, moves)])
        builder.topple(0.15)

    why = explain_outcome(Builder().place().place(afterwards=knock).end())
    assert_unaccounted(why, "40 mm left of where it had been seen")


def test_one_earlier_look_cannot_tell_a_move_from_a_misreading():
    why = explain_outcome(Builder(noise=FINE).look({0: (0, 0.045)}).place().end())
    assert_unaccounted(why, "cannot separate")


def test_a_block_that_was_never_picked_up_is_the_arms_failure():
    def left_behind(builder):
        builder.tower[-1] = cube(1, 0.0, 0.6)

    assert_unaccounted(explain_outcome(Builder().place(afterwards=left_behind).end()), "the arm")


def test_a_tower_that_stood_has_its_measured_landing():
    why = explain_outcome(Builder(noise=Noise.isotropic(0.0005, 0.0157)).place((0, 0.021)).end())
    assert (why.outcome, first_cause(why)) == ("stood", "choice")
    assert "landed 21 mm left of its target" in why.text
    assert why.figures["margin"] == pytest.approx(0.0165, abs=0.001)


def test_luck_is_named():
    why = explain_outcome(Builder().place((-0.02, 0), told=(0.045, 0)).end())
    assert why.responsibility["placement_error"] > 0.9
    assert "happened to help" in why.text


def test_a_model_without_noise_works():
    exact = Noise.isotropic(0.0, 0.0)
    assert first_cause(explain_outcome(Builder(noise=exact).place().place().end())) == "choice"
    assert (
        first_cause(explain_outcome(Builder(noise=exact).place(told=(0.05, 0)).end())) == "choice"
    )


def test_a_tall_tower_has_eight_candidates():
    why = explain_outcome(Builder(tuple(0.004 * (i % 3) for i in range(12))).place().end())
    assert len(why.responsibility) == 8


def test_a_refusal_says_what_would_have_helped():
    why = explain_outcome(Builder((0, (0.036, 0.036)), threshold=0.8).decide().end())
    assert why.outcome == "declined"
    assert "80% is required" in why.text
    assert why.figures["p_on_a_straight_tower"] > 0.9 > why.figures["p_stable"]


def test_an_execution_failure_is_never_explained_as_physics():
    builder = Builder().place().decide()
    builder.payloads.append(StageStarted(block=2, stage="grasp"))
    episode = builder.end("aborted", "the controller aborted")
    why = explain_outcome(episode)
    assert (why.outcome, why.responsibility) == ("aborted", {})
    assert "'grasp' began for block 2: the controller aborted" in why.text
    assert "The tower stood" in answer(episode, Question(step=1)).text


def test_an_unfinished_episode_says_so():
    for episode in (
        Episode("empty", ()),
        Builder().decide().unfinished(),
        Builder().place().unfinished(),
    ):
        why = explain_outcome(episode)
        assert why.outcome == "unfinished"
        assert "unfinished" in why.text
