from importlib.util import find_spec

import pytest
from trial_tables import grasps, stacks, write

from causal_robot_py.cli.main import main

if not all(map(find_spec, ["pyagrum", "joblib", "distributed"])):
    collect_ignore_glob = ["test_*.py"]


def _learned(folder, columns, *options):
    table, model = write(folder / "training.csv", columns), folder / "model.bif"
    assert main(["trials", "learn", str(table), "--out", str(model), *options]) == 0
    return model


@pytest.fixture(scope="session")
def cube_model(tmp_path_factory):
    return _learned(tmp_path_factory.mktemp("cubes"), stacks(8000), "--bins", "4", "--smooth")


@pytest.fixture(scope="session")
def grasp_model(tmp_path_factory):
    options = ("--outcome", "held", "--bins", "10")
    return _learned(tmp_path_factory.mktemp("grasps"), grasps(2000), *options)
