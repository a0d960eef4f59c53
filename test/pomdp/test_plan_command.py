import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("transitions", "value"),
    [("interventional", 34.98), ("observational", 17.20), ("counterfactual", 45.43)],
)
def test_the_gridworld_earns_its_exact_value(cli, transitions, value):
    options = ("--episodes", 400, "--trials", 10, "--transitions", transitions)
    run = cli("plan", "gridworld", *options, "--json").json
    assert abs(run["mean_return"] - value) < 3 * run["standard_error"] < 11
    assert run["seconds_per_step"] > 0


def test_a_model_of_ones_own_repeats_from_its_seed(cli):
    def run(seed):
        options = ("--episodes", 3, "--steps", 20, "--trials", 5, "--seed", seed)
        return cli("plan", "pomdp_models:tiger", *options, "--json").json

    assert run(1)["mean_return"] == run(1)["mean_return"] != run(2)["mean_return"]
    assert run(1)["mean_steps"] == 20


@pytest.mark.parametrize(
    ("model", "name", "opening"),
    [("pomdp_models:one_door", "a.svg", b"<?xml"), ("gridworld", "a.png", b"\x89PNG")],
)
def test_the_picture_takes_its_format_from_its_name(cli, tmp_path, model, name, opening):
    run = cli("plan", model, "--episodes", 5, "--picture", tmp_path / name)
    assert "over 5 episodes" in run.out
    assert (tmp_path / name).read_bytes().startswith(opening)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chess"], "no model 'chess'; there are gridworld"),
        (["missing.pomdp"], "missing.pomdp: No such file"),
        (["rocksample:5,99"], "1 to 16 rocks"),
        (["tag", "--budget", "0"], "positive number of seconds"),
        (["tag", "--episodes", "0"], "--episodes"),
        (["tag", "--transitions", "magic"], "there are interventional"),
        (["tag", "--transitions", "observational"], "tag has no confounder"),
        (["tag", "--picture", "a.txt"], ".png, .pdf or .svg"),
        (["builtins:dict"], "must return a TabularModel"),
    ],
)
def test_bad_input_earns_one_line(cli, arguments, cause):
    assert cause in cli("plan", *arguments).refusal


def test_another_process_finds_the_search_compiled_and_needs_no_torch(cli, request):
    assert cli("plan", "pomdp_models:one_door", "--episodes", 1).code == 0
    script = """
import sys
from causal_robot_py.pomdp.loading import load_problem
from causal_robot_py.pomdp.planner import Planner, run_trials
Planner(load_problem("pomdp_models:one_door").model)
print(len(run_trials.stats.cache_hits), len(run_trials.stats.cache_misses), "torch" in sys.modules)
"""
    folder = request.config.rootpath / "test"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)
    assert printed.split() == ["1", "0", "False"]
