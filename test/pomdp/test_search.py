import numpy as np
import pytest
from pomdp_models import (
    LISTEN,
    OPEN_LEFT,
    OPEN_RIGHT,
    TIGER_VALUE,
    exact_action_values,
    one_door,
    random_model,
    tiger,
)

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp import tree
from causal_robot_py.pomdp.belief import Belief
from causal_robot_py.pomdp.episodes import mean_and_error, run_episodes
from causal_robot_py.pomdp.planner import Planner


@pytest.fixture(scope="module")
def planner():
    return Planner(tiger())


def solve(model, trials=100_000, seed=0):
    return Planner(model).plan(model.start_belief(), None, trials, seed)


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_hold_at_any_time_and_end_on_the_best_action(seed):
    model = random_model(np.random.default_rng(seed), horizon=4)
    exact = exact_action_values(model, 4)
    for trials in (1, 3, 100_000):
        choice = solve(model, trials)
        assert (np.array(choice.action_lower) <= exact + 0.01).all()
        assert (np.array(choice.action_upper) >= exact - 0.01).all()
    assert choice.trials < 100_000
    assert exact[choice.action] == pytest.approx(exact.max(), abs=0.01)


def test_default_policies_reach_the_optimum_and_never_pass_it(planner):
    choice = planner.plan(planner.model.start_belief(), None, 1)
    assert TIGER_VALUE - 0.05 < choice.lower <= TIGER_VALUE + 0.001 < choice.upper


def test_a_door_is_opened_after_two_like_growls(planner):
    belief, actions = planner.model.start_belief(), []
    for _ in range(3):
        actions.append(planner.plan(belief, None, 20).action)
        belief = planner.model.update(belief, LISTEN, 0)
    assert actions == [LISTEN, LISTEN, OPEN_RIGHT]


def test_a_fully_observed_model_is_solved_in_one_trial():
    model = tiger(observations=None)
    choice = Planner(model).plan(model.start_belief(1))
    assert (choice.action, choice.trials) == (OPEN_LEFT, 1)
    assert (choice.lower, choice.upper) == pytest.approx((200, 200), rel=1e-4)


def test_streamed_bounds_tighten_and_end_where_one_call_does(planner):
    belief = planner.model.start_belief()
    stream = list(planner.search(belief, None, 50, seed=3, interval=0))
    assert [choice.trials for choice in stream] == list(range(1, 51))
    assert (np.diff([choice.upper for choice in stream]) <= 1e-3).all()
    assert stream[-1].upper < stream[0].upper - 1
    next(planner.search(belief, None, 50, seed=9, interval=0))  # Cancelled.
    assert planner.plan(belief, None, 50, seed=3).action_upper == stream[-1].action_upper


def test_a_spent_budget_still_weighs_every_action(planner):
    choice = planner.plan(planner.model.start_belief(), 1e-9)
    assert choice.trials == 1
    assert np.isfinite(choice.action_lower).all()


def test_a_full_tree_ends_the_search(monkeypatch):
    monkeypatch.setattr(tree, "MEGABYTES", 1)
    choice = solve(tiger(), 10**9)
    assert choice.action == LISTEN
    assert 1000 < choice.nodes <= 2**19 // tree.NODE.itemsize


@pytest.mark.parametrize("changes", [{}, {"bounds": None, "max_reward": 10}])
def test_a_simulator_is_valued_as_its_tables_are(changes):
    ends = [[0, 0, 1]] * 3
    tables = tiger(
        transitions=[np.eye(3), ends, ends],
        observations=[[[0.85, 0.15], [0.15, 0.85], [1, 0]]] * 3,
        rewards=[[-1, -1, 0], [-100, 10, 0], [10, -100, 0]],
        start=[0.5, 0.5, 0],
        terminal=[2],
        discount=1,
        horizon=5,
    )
    value = exact_action_values(tables, 5).max()
    model = one_door(scenarios=2000, **changes)
    episodes = run_episodes(Planner(model), model, 150, budget=None, trials=1000)
    mean, error = mean_and_error([episode.discounted_return for episode in episodes])
    assert abs(mean - value) < 3 * error < 5
    choice = solve(one_door(scenarios=20_000, **changes))
    assert choice.lower - 0.5 < value < choice.upper + 0.5


def test_scenarios_depend_on_the_seed_alone():
    model = one_door(start=[[0]] * 19 + [[1]])
    first, again, other = (solve(model, 9, seed).action_upper for seed in (1, 1, 2))
    assert first == again != other


def test_regularisation_prunes_policies_that_cannot_pay_for_their_size():
    def pruned(penalty):
        model = one_door(regularisation=penalty)
        choice = solve(model)
        return choice.nodes, choice.lower

    assert pruned(20) == (3, pytest.approx(-5 - 20))
    assert pruned(0)[0] > 3


def test_an_error_in_the_model_reaches_the_caller():
    def picky(state, steps_left, parameters, lower):
        lower[0] = -steps_left
        return 10 / (2 - state[0])

    planner = Planner(one_door(bounds=picky))
    before = planner.plan(planner.model.start_belief(), None, 5)
    with pytest.raises(ZeroDivisionError):
        planner.plan(Belief(np.array([[0.0], [2.0]]), np.full(2, 0.5)))
    assert planner.plan(planner.model.start_belief(), None, 5).action_upper == before.action_upper


def test_an_illegal_action_is_never_chosen():
    choice = solve(one_door(locked=OPEN_RIGHT, start=[[0]]))
    assert (choice.action, choice.action_upper[OPEN_RIGHT]) == (LISTEN, -np.inf)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"budget": None}, "a budget or a number of trials"),
        ({"budget": float("nan")}, "positive number of seconds"),
        ({"trials": 0}, "at least 1 trial"),
        ({"belief": Belief(np.array([2]), np.ones(1))}, "states, 0 to 1"),
        ({"belief": Belief(np.array([0]), np.ones(1), ended=True)}, "episode is over"),
    ],
)
def test_a_bad_request_is_refused(planner, arguments, cause):
    with pytest.raises(InputError, match=cause):
        planner.plan(**{"belief": planner.model.start_belief()} | arguments)
