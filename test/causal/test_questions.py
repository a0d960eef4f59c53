import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from causal_models import near

from causal_robot_py.causal.loading import load_model
from causal_robot_py.causal.questions import blame, query
from causal_robot_py.core.errors import InputError

SOURCE = """
import pyro, torch
import pyro.distributions as dist

def grasp():
    wet = pyro.sample("wet", dist.Bernoulli(0.2))
    tool = pyro.sample("tool", dist.Categorical(torch.tensor([0.5, 0.3, 0.2])))
    offset = pyro.sample("offset", dist.Normal(torch.tensor([0.0, 1.0]), 0.1).to_event(1))
    held = pyro.sample("held", dist.Bernoulli(0.9 - 0.6 * wet - 0.1 * tool))
    pyro.sample("cheer", dist.Bernoulli(0.9 * held))
    pyro.deterministic("placed", (held == 1) & (offset[..., 0] < 0.1))
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my_grasp.py"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def model(file):
    return load_model(f"{file}:grasp")


def test_a_model_loads_from_a_module(file, monkeypatch):
    monkeypatch.syspath_prepend(file.parent)
    assert load_model("my_grasp:grasp")["offset"].shape == (2,)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("grasp", "'package.module:function' or 'file.py:function'"),
        ("no_such_package.models:grasp", "No module named 'no_such_package'"),
        ("{folder}/absent.py:grasp", "No such file"),
        ("{folder}/my_grasp.py:grip", "no function 'grip'; it has grasp$"),
        ("{folder}/broken.py:grasp", "SyntaxError.*line 1"),
    ],
)
def test_a_bad_name_is_explained(file, name, message):
    (file.parent / "broken.py").write_text("def grasp(:")
    with pytest.raises(InputError, match=message):
        load_model(name.format(folder=file.parent))


def test_evidence_comes_after_the_action_unless_counterfactual(model):
    facts = {"tool": 0, "held": 0}, {"wet": 0}
    assert query(model, "held", *facts).value == 0
    imagined = query(model, "held", *facts, counterfactual=True)
    assert (imagined.value, imagined.exact) == (pytest.approx(0.2 * 0.6 / 0.22), True)


def test_targets_name_components_and_events(model):
    assert near(query(model, "offset[1]"), 1.0)
    assert query(model, "tool=2").value == pytest.approx(0.2)
    assert query(model, "offset[0] = -0.3", {"offset": [-0.3, 1]}).value == 1
    assert query(model, "tool", {"tool": [1.0]}).value == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "hold"}, "no variable 'hold'; it has wet, tool"),
        ({"target": ""}, "no variable ''"),
        ({"target": "offset"}, r"offset\[0\] to offset\[1\]"),
        ({"target": "offset[2]"}, r"offset\[0\] to offset\[1\]"),
        ({"evidence": {"damp": 1}}, "no variable 'damp'"),
        ({"evidence": {"wet": "yes"}}, "takes finite numbers"),
        ({"evidence": {"wet": float("nan")}}, "takes finite numbers"),
        ({"evidence": {"offset": [1, [2]]}}, "takes finite numbers"),
        ({"evidence": {"offset": 1.0}}, r"has shape \(2,\)"),
        ({"do": {"tool": 3}}, "from 0 to 2"),
        ({"samples": 5}, "samples must be"),
        ({"samples": 10**12}, "samples must be"),
        ({"samples": 1e4}, "samples must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_questions_are_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        query(model, **{"target": "held"} | arguments)


def test_blame_falls_on_draws_and_observed_finite_ancestors(model):
    observed = {"wet": 1, "offset": [0, 1], "held": 0, "cheer": 0, "placed": 0}
    degrees = blame(model, "placed", observed).degrees
    assert list(degrees) == ["wet", "tool", "held", "offset"]
    assert degrees["held"].value == pytest.approx(1)
    # In 0.07 of the worlds, only a dry block and the best tool together would have helped.
    assert degrees["wet"].value == pytest.approx((0.6 + 0.07 / 2) / 0.77)
    with pytest.raises(InputError, match="'placed' was not observed"):
        blame(model, "placed", {"wet": 1})
    with pytest.raises(InputError, match="depends on no other variable"):
        blame(model, "wet", {"wet": 0})


def ask(model, seed):
    observed = {"wet": 1, "placed": 0}
    answer = query(model, "placed", observed, {"wet": 0}, counterfactual=True, seed=seed)
    return answer, blame(model, "placed", observed, seed=seed)


def test_a_seed_gives_one_answer_in_any_thread(model):
    alone = [ask(model, seed) for seed in range(4)]
    assert alone[0] != alone[1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [model] * 16, [*range(4)] * 4)) == alone * 4


def test_a_seed_gives_one_answer_in_any_process(model, file):
    script = f"""
import torch
from causal_robot_py.causal.loading import load_model
from causal_robot_py.causal.questions import blame
torch.set_num_threads(1)
print(blame(load_model(r"{file}:grasp"), "placed", dict(wet=1, placed=0), seed=3))
"""
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert other.stdout.strip() == str(ask(model, 3)[1]), other.stderr


def test_global_random_state_is_left_alone(file):
    def state():
        legacy = np.random.get_state()  # noqa: NPY002
        return pickle.dumps((random.getstate(), legacy, torch.get_rng_state().tolist()))

    before = state()
    ask(load_model(f"{file}:grasp"), 0)
    assert state() == before
