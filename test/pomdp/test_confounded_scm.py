"""The greedy casino of Bareinboim, Forney and Pearl (2015), whose payouts are known."""

from dataclasses import replace

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.confounded.exact import ExactValues, exact_return
from causal_robot_py.pomdp.confounded.scm import ConfoundedModel

PAYOUTS = torch.tensor([[[0.1, 0.5], [0.4, 0.2]], [[0.5, 0.1], [0.2, 0.4]]], dtype=torch.float64)


def play(drunk):
    pyro.deterministic("state", torch.tensor(0))
    blinking = pyro.sample("blinking", dist.Bernoulli(0.5)).long()
    arm = pyro.deterministic("action", drunk ^ blinking)
    won = pyro.sample("won", dist.Bernoulli(PAYOUTS[arm, drunk, blinking]))
    pyro.deterministic("next_state", 1 + won)
    pyro.deterministic("reward", won)


CASINO = ConfoundedModel(
    step=lambda: play(pyro.sample("drunk", dist.Bernoulli(0.5)).long()),
    states=["playing", "lost", "won"],
    actions=["first", "second"],
    start=[1, 0, 0],
    terminal=[1, 2],
    discount=1,
    horizon=1,
)


@pytest.mark.parametrize(
    ("transitions", "believed", "earned"),
    [("observational", 0.15, 0.3), ("interventional", 0.3, 0.3), ("counterfactual", 0.45, 0.45)],
)
def test_each_reading_of_a_model_of_ones_own(transitions, believed, earned):
    problem = CASINO.problem(transitions)
    assert exact_return(problem.model, problem.model) == pytest.approx(believed)
    assert exact_return(problem.model, problem.world) == pytest.approx(earned)


def test_a_continuous_confounder_is_sampled():
    casino = replace(
        CASINO, step=lambda: play((pyro.sample("beer", dist.Normal(0, 1.0)) > 0).long())
    )
    values = ExactValues(casino.problem("counterfactual").model).of_actions(1)[:, :2]
    assert values == pytest.approx(np.array([[0.15, 0.45], [0.45, 0.15]]), abs=0.01)


def test_a_reflex_is_evidence_about_a_hidden_state():
    def step():
        state = pyro.deterministic("state", torch.tensor(0))
        pyro.sample("action", dist.Bernoulli(0.25 + 0.5 * state))
        pyro.deterministic("next_state", state)
        pyro.deterministic("reward", torch.tensor(0.0))

    model = (
        ConfoundedModel(
            step=step,
            states=["dry", "wet"],
            actions=["go", "wait"],
            start=[0.5, 0.5],
            discount=0.9,
            observations=[[[0.8, 0.2], [0.4, 0.6]]] * 2,
            observation_names=["dull", "shiny"],
        )
        .problem("counterfactual")
        .model
    )
    belief = model.update(model.start_belief(), 0, model.observation_names.index("shiny wait"))
    assert [model.state_names[state] for state in belief.states] == ["dry wait", "wet wait"]
    assert belief.weights == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"step": lambda: pyro.sample("state", dist.Bernoulli(0.5))}, "no variable 'action'"),
        ({"actions": ["first"]}, "action must be an index from 0 to 0"),
        ({"states": "ab", "start": [1, 0], "terminal": [1]}, "next_state must be an index"),
        ({"start": [1]}, "each of the 3 states"),
        ({"terminal": ["won"]}, "terminal must be an index"),
        ({"states": range(10**6)}, "limit is 10,000"),
    ],
)
def test_a_malformed_model_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        replace(CASINO, **changes).problem()
