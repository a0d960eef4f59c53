import json
import os
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest

from causal_robot_py.cli.main import main

# Without this, an int in a float field of a message arrives as garbage.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# The recorder makes its signing key there, and the planner its cache.
_HOME = tempfile.TemporaryDirectory()
os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CACHE_HOME"] = _HOME.name

# The library's tests also run where there is no ROS, or no NumPy 2 for the built-in planner.
if not (find_spec("rclpy") and find_spec("roboplan")):
    collect_ignore = ["bringup", "console", "gazebo", "launch", "motion", "moveit", "ros", "sim"]

# These load the machine most, or have watchdogs that a loaded one can trip. They take turns.
_ONE_AT_A_TIME = (
    "test/bringup/",
    "test/console/test_console.py",
    "test/ros/test_perception_node.py",
    "test/ros/test_safety.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker, to share its fixtures. The longest group starts first."""
    items.sort(key=lambda item: not item.nodeid.startswith(_ONE_AT_A_TIME))
    for item in items:
        group = "in_turn" if item.nodeid.startswith(_ONE_AT_A_TIME) else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_addoption(parser):
    parser.addoption("--reference", type=Path, help="folder of inputs with known answers")


@pytest.fixture(scope="session")
def reference(request):
    folder = request.config.getoption("--reference")
    if folder is None:
        pytest.skip("needs --reference=FOLDER")
    return folder.resolve(strict=True)


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that bad input earns."""
        assert (self.code, self.out) == (2, "")
        (line,) = self.err.splitlines()
        return line


@pytest.fixture
def cli(capfd):
    """Runs a command in this process."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Run(code, *capfd.readouterr())

    return run
