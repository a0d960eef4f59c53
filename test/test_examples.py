import runpy
from pathlib import Path

import pytest

from causal_robot_py.causal.loading import load_model
from causal_robot_py.causal.questions import blame, query

POURING = Path(__file__).parents[1] / "examples" / "pouring.py"


def test_pouring_runs_and_blames_the_speed(capsys):
    runpy.run_path(str(POURING), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    answers = {line[:48].strip(): float(line[48:].split()[0]) for line in lines}
    assert answers["Spills, when seen to pour fast"] > answers["Spills, when made to pour fast"]
    assert answers["There was glare"] > 0.95
    assert answers["Responsibility of fast"] == 1
    assert answers["Responsibility of bumped"] == 0


def test_pouring_loads_by_name():
    model = load_model(f"{POURING}:model")
    assert query(model, "busy", {"fast": 1}).value == pytest.approx(0.24 / 0.31)
    degrees = blame(model, "spilled", {"fast": 0, "bumped": 1, "spilled": 1}).degrees
    assert {"fast", "bumped", "glare", "tremor"} <= degrees.keys()
    assert degrees["bumped"].value > 0.9
