import pytest
from tower_episodes import write_bag

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.plan_events import ActionObserved, ActionPlanned, PlanEnded, PlanStarted
from causal_robot_py.explanation.answers import answer
from causal_robot_py.pomdp.confounded.grid_file import load_grid

GRID = load_grid("gridworld").model_dump(mode="json")


def drive(*moves, transitions="interventional", grid=GRID, steps=15):
    """Each move is an action, what was seen, and perhaps the reflex then."""
    events = [
        PlanStarted(model="site", transitions=transitions, steps=steps, grid=grid),
        ActionObserved(action="", observation="0,0"),
    ]
    for action, seen, *reflex in map(str.split, moves):
        events.append(ActionPlanned(action=action, lower_bound=1, upper_bound=2))
        events.append(ActionObserved(action=action, observation=seen, reflex="".join(reflex)))
    return Episode("drive", (*events, PlanEnded()))


def ask(episode, **question):
    return answer(episode, Question(**question))


def test_a_collision_is_put_down_to_a_slip_or_to_the_choice():
    slip = ask(drive("UP collision"))
    assert (slip.outcome, slip.responsibility) == (
        "collided",
        {"choice": 0, "slip": 1, "magnet": 0},
    )
    # One time in ten it slipped too, and the right action would have hit something as well.
    choice = ask(drive("LEFT collision")).responsibility
    assert choice == pytest.approx({"choice": 0.95, "slip": 0.05, "magnet": 0})


@pytest.mark.parametrize(("reflex", "turned"), [("", 0.1), ("UP", 0.085), ("LEFT", 0.005)])
def test_the_reflex_is_evidence_about_the_magnet(reflex, turned):
    true = {"": 0.8, "UP": 0.04, "LEFT": 0.36}[reflex]
    # Turned left it always collides, turned right 95 times in 100, and unturned 5 times.
    expected = 1.95 * turned / (1.95 * turned + 0.05 * true)
    why = ask(drive("UP 0,1", f"UP 0,2 {reflex}", "UP collision"))
    assert why.figures["p_turned"] == pytest.approx(expected)
    assert max(why.responsibility, key=why.responsibility.get) == (
        "slip" if reflex == "LEFT" else "magnet"
    )


def test_a_robot_that_heeds_its_reflex_may_count_on_the_magnet():
    moves = "UP 0,1", "UP 0,2 UP", "RIGHT 0,3"
    why = ask(drive(*moves, transitions="counterfactual"))
    assert why.outcome == "arrived"
    assert why.responsibility == pytest.approx({"choice": 1, "slip": 0, "magnet": 1})
    assert "choice was right" in why.text
    assert "choice was a mistake" in ask(drive(*moves)).text


def test_a_detour_is_put_down_to_observational_transitions():
    episode = drive("RIGHT 1,0", "RIGHT 2,0", "UP collision", transitions="observational")
    assert "misled by observational transitions" in ask(episode).text
    assert ask(episode, step=1).responsibility["choice"] == 1
    assert ask(episode, kind="decision", step=1).figures["value_UP"] == pytest.approx(
        34.98, abs=0.01
    )


def test_a_timeout_is_shared_among_the_setbacks():
    why = ask(drive("UP 0,1", "DOWN 0,0", "UP 0,1", "UP 0,2", "UP 1,3", steps=5))
    assert why.outcome == "timed out"
    assert why.responsibility["slip"] > why.responsibility["choice"] > 0.1
    assert "3 steps away" in ask(drive("UP 0,1", steps=1)).text


def test_what_the_model_cannot_explain_is_said():
    assert ask(drive("UP 2,3"), step=1).figures == {"accounted": 0}
    assert "no cause is named" in ask(drive("listen left", grid=None)).text
    with pytest.raises(InputError, match="step 1 of the log does not fit"):
        ask(drive("UP 9,9"))
    with pytest.raises(InputError, match="ask outcome, describe or decision"):
        ask(drive(), kind="what-if")


def test_a_bag_explains_the_last_run_under_a_name(cli, tmp_path):
    first, second = drive("UP collision"), drive("UP 0,1", "UP 0,2", "UP 0,3")
    bag = write_bag(tmp_path / "bag", first, second)
    assert cli("explain", bag, "--json").json == ask(second).model_dump()
    assert "UP (saw 0,3)" in cli("explain", bag, "--question", "describe").out
