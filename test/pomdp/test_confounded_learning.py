import numpy as np
import pytest

from causal_robot_py.pomdp.confounded.exact import exact_return
from causal_robot_py.pomdp.confounded.grid_file import load_grid
from causal_robot_py.pomdp.confounded.problem import grid_problem
from causal_robot_py.pomdp.confounded.survey import read_survey

HEADER = "in_field,heading_error (deg),action,dx,dy\n"
PLAIN = "no,,right,1,0\nno,,up,0,1\nno,3,left,-1,0\nno,,down,0,0\n"


def test_what_is_learned_from_a_survey_plans_well(cli, tmp_path):
    csv, out = tmp_path / "survey.csv", tmp_path / "learned.yaml"
    assert cli("survey", "gridworld", "--rows", 250_000, "--out", csv, "--json").json["rows"]
    result = cli("learn-transitions", csv, "--out", out, "--json").json
    assert result["rows"] == 250_000
    assert 0 < result["kl"] < 0.0021
    assert result["heading_errors"] == pytest.approx({"0": 0.8, "90": 0.1, "-90": 0.1}, abs=0.005)
    for transitions, least in (("interventional", 34.9), ("counterfactual", 45)):
        problem = grid_problem(str(out), transitions)
        assert (problem.model.transitions != problem.world.transitions).nnz
        assert exact_return(problem.model, problem.world) > least

    # SVI has converged: the posterior's mode is known in closed form.
    counts = read_survey(csv).counts()[1, [0, 1, 3]] + 1 / 9
    learned = load_grid(out).learned.tables().slip[1, [0, 1, 3]]
    assert learned == pytest.approx(counts / counts.sum(-1, keepdims=True), rel=0.01)


def test_a_site_without_a_magnet_is_learned(cli, tmp_path):
    csv, site, out = (tmp_path / name for name in ("survey.csv", "site.yaml", "learned.yaml"))
    csv.write_text(HEADER + PLAIN * 8)
    site.write_text("map: S.G")
    assert cli("learn-transitions", csv, "--map", site, "--out", out).code == 0
    slips = load_grid(out).learned.slips
    assert [slips["UP"]["none"], slips["DOWN"]["stall"]] == pytest.approx([73 / 81] * 2, rel=0.01)


def test_neither_a_survey_nor_a_map_is_overwritten(cli, tmp_path):
    csv, site = tmp_path / "survey.csv", tmp_path / "site.yaml"
    csv.write_text(HEADER + PLAIN)
    site.write_text("map: S.G  # The loading bay.")
    assert "File exists" in cli("survey", site, "--rows", 10, "--out", csv).refusal
    assert "replace the map" in cli("learn-transitions", csv, "--map", site, "--out", site).refusal
    assert csv.read_text() == HEADER + PLAIN
    assert "loading bay" in site.read_text()


def test_a_measured_heading_is_rounded_to_a_quarter_turn(tmp_path):
    (tmp_path / "survey.csv").write_text(HEADER + "1,83,UP,-1,0\n1,275,UP,1,1\n")
    counts = read_survey(tmp_path / "survey.csv").counts()
    assert np.argwhere(counts).tolist() == [[1, 1, 1, 0], [1, 3, 1, 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,north,0,1\n", "line 6: action must be one of RIGHT, UP, LEFT, DOWN; got 'north'"),
        ("1,0,UP,0,2\n", "line 6: dy must be -1, 0 or 1"),
        ("1,,UP,0,1\n", "line 6: heading_error must be a number in the field"),
        ("0,90,UP,0,1\n", "line 6: heading_error must be about 0 outside"),
        ("", "no row from inside"),
        ("1,90,RIGHT,0,1\n", "no row of UP in the field with a heading error of 90"),
    ],
)
def test_a_bad_survey_is_refused(cli, tmp_path, rows, message):
    (tmp_path / "survey.csv").write_text(HEADER + PLAIN + rows)
    assert message in cli("learn-transitions", tmp_path / "survey.csv").refusal
