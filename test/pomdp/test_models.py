import numpy as np
import pytest
from pomdp_models import LISTEN, hearing, one_door, tiger

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp import rock_sample
from causal_robot_py.pomdp.tag import tag

SURE = [[[1, 0, 0], [0, 1, 0]]] * 3


def chance_of_left(belief):
    return belief.weights[belief.states.ravel() == 0].sum()


@pytest.mark.parametrize(
    ("make", "error"),
    [(tiger, 1e-9), (lambda: one_door(likelihood=hearing), 1e-3), (one_door, 0.02)],
)
def test_beliefs_follow_bayes_rule(make, error):
    model = make()
    belief = model.update(model.update(model.start_belief(), LISTEN, 0), LISTEN, 0)
    assert chance_of_left(belief) == pytest.approx(0.85**2 / (0.85**2 + 0.15**2), abs=error)
    assert belief.history == ((LISTEN, 0), (LISTEN, 0))
    assert not belief.surprised


@pytest.mark.parametrize("make", [lambda: tiger(observations=SURE), lambda: one_door(accuracy=1.0)])
def test_a_surprise_is_recovered_from_and_the_impossible_is_reported(make):
    model = make()
    sure = model.update(model.start_belief(), LISTEN, 0)
    recovered = model.update(sure, LISTEN, 1)
    assert (recovered.surprised, chance_of_left(recovered)) == (True, 0)
    with pytest.raises(InputError, match=r"observation 2 .*impossible"):
        model.update(sure, LISTEN, 2)


def test_a_belief_knows_when_the_episode_is_over():
    model = one_door()
    assert model.is_over(model.update(model.start_belief(), 1, 2))
    assert not model.is_over(model.update(model.start_belief(), LISTEN, 0))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"transitions": [np.eye(2) * 0.9] * 3}, "transitions of listen in state 0 sum to 0.9"),
        ({"transitions": [np.eye(3)] * 3}, r"shape \(3, 3\), not \(2, 2\)"),
        ({"observations": [[[2, -1], [0, 1]]] * 3}, "not a probability"),
        ({"rewards": [[0, 0]]}, "3 actions need as many rewards; got 1"),
        ({"rewards": [[0, np.nan]] * 3}, "finite"),
        ({"start": [0.5, 0.4]}, "sum to 1, not 0.9"),
        ({"terminal": [2]}, "terminal must list states, 0 to 1"),
        ({"discount": 1}, "needs a horizon"),
    ],
)
def test_faulty_tables_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        tiger(**changes)


def test_a_function_that_cannot_be_compiled_is_refused_by_name():
    def forgetful(state, action, noise, parameters):
        return 0.0

    with pytest.raises(InputError, match="cannot compile forgetful"):
        one_door(step=forgetful)


def test_rock_sample_has_the_published_rules():
    model, rng = rock_sample.rock_sample(7, 8), np.random.default_rng(0)
    assert (model.size, len(model.actions)) == (7 * 7 * 2**8 + 1, 13)
    checked = model.update(model.start_belief(), model.actions.index("check 1"), 1)
    assert checked.weights[checked.states & 2 > 0].sum() == pytest.approx((1 + 2 ** (-2 / 20)) / 2)
    state, rewards = checked.states[-1], []
    for name in ["west", "sample", "south", "south", "sample", "sample", *["east"] * 7]:
        state, _, reward, ended = model.simulate(state, model.actions.index(name), rng)
        rewards.append(reward)
    assert (rewards, ended) == ([-100, -100, 0, 0, 10, -10, 0, 0, 0, 0, 0, 0, 10], True)


def test_large_rock_samples_bounds_are_the_values_of_real_policies():
    model, rng = rock_sample.rock_sample(11, 11), np.random.default_rng(0)
    *_, places, order = model.parameters
    state, lower, rewards = model.start[0], np.zeros(model.policies), []
    upper = model.bounds(state, 100, model.parameters, lower)

    def act(name):
        nonlocal state
        state, observation, reward, _ = model.simulate(state, model.actions.index(name), rng)
        rewards.append(reward)
        return model.observation_name(observation)

    for rock in order:
        x, y = (places[rock] - state[:2]).astype(int)
        for name in ["east"] * x + ["west"] * -x + ["north"] * y + ["south"] * -y:
            act(name)
        if act(f"check {rock}") == "good":
            act("sample")
    for _ in range(11 - int(state[0])):
        act("east")
    assert lower[0] == pytest.approx(np.polyval(rewards[::-1], 0.95))
    assert upper >= lower.max()


def test_tags_opponent_flees_and_is_seen_only_in_the_robots_cell():
    model, rng = tag(), np.random.default_rng(0)
    start = model.state_names.index("robot (3, 0), opponent (4, 0)")
    after = model.transitions[model.actions.index("east") * model.size + start]
    assert dict(zip(map(model.state_name, after.indices), after.data, strict=True)) == {
        "robot (4, 0), opponent (4, 0)": pytest.approx(0.4),
        "robot (4, 0), opponent (4, 1)": pytest.approx(0.2),
        "robot (4, 0), opponent (5, 0)": pytest.approx(0.4),
    }
    belief = model.update(model.start_belief(), 0, model.observation_index("together"))
    assert (len(model.start_belief().states), len(belief.states) <= 29) == (29**2, True)
    assert model.simulate(belief.states[0], 4, rng)[2:] == (10, True)
    assert model.simulate(start, 4, rng)[2:] == (-10, False)
