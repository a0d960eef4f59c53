import math

import pytest
from scipy.stats import norm

from causal_robot_py.causal.questions import query
from causal_robot_py.core.noise import Noise
from causal_robot_py.stacking.one_block import one_block_model

MODEL = one_block_model(0.075, Noise())
SIGMA = math.hypot(0.00469, 0.0157)


def within_edges(aim):
    return norm.cdf(0.0375, aim, SIGMA) - norm.cdf(-0.0375, aim, SIGMA)


def test_an_intervention_matches_the_closed_form():
    chance = query(MODEL, "stood", do={"aim_x": 0.02, "aim_y": 0.0})
    expected = within_edges(0.02) * within_edges(0.0)
    assert chance.value == pytest.approx(expected, abs=4 * chance.standard_error)


@pytest.mark.parametrize(("aim", "stands"), [(0.01, 1), (0.025, 0)])
def test_a_counterfactual_keeps_the_slip_that_the_landing_shows(aim, stands):
    seen = {"aim_x": 0.03, "aim_y": 0.0, "landing_x": 0.05, "landing_y": 0.0}
    assert query(MODEL, "stood", seen, {"aim_x": aim}, counterfactual=True).value == stands
