"""The launch files under the real `ros2 launch`, which no Python registry carries."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from simulated import run

from causal_robot_py.blackbox.reader import read_episode
from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.ros.client import connect

pytest.importorskip("ros2launch", reason="needs ros2 launch, from apt or built from source")

LAUNCH = Path(__file__).parents[2] / "launch"
ROS2 = [sys.executable, "-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    with private_domain(None) as domain:
        for name, value in (local_environment({}, domain) | {"HOME": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        yield


@contextmanager
def launched(name, *arguments):
    launch = subprocess.Popen(
        [*ROS2, "launch", LAUNCH / name, *arguments],
        start_new_session=True,
        # A shell's background jobs ignore SIGINT, and launch would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        yield launch
    finally:
        os.killpg(launch.pid, signal.SIGINT)
        launch.wait(60)


@pytest.mark.parametrize("path", sorted(LAUNCH.glob("*.launch.py")), ids=lambda path: path.name)
def test_each_file_loads_and_describes_its_arguments(shell, path):
    shown = subprocess.check_output([*ROS2, "launch", path, "--show-args"], text=True)
    for argument in ("robot", "namespace", "params_file", "rviz", "policy"):
        assert f"'{argument}':" in shown


def test_a_wrong_argument_is_named_and_nothing_starts(shell):
    command = [*ROS2, "launch", LAUNCH / "bringup.launch.py", "robot:=pepper"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert "no robot 'pepper'" in refused.stdout + refused.stderr
    assert "process started" not in refused.stdout


def test_sim_builds_a_tower_under_another_namespace(shell, tmp_path):
    with launched("sim.launch.py", "blocks:=2", "namespace:=/lab/one"):
        with connect("/lab/one") as client:
            client.wait_until_ready(180)
        built = run("build", "--namespace", "/lab/one", "--out", tmp_path, "--json")
    result = json.loads(built.stdout)
    assert (result["outcome"], result["height"]) == ("stood", 2)
    assert read_episode(result["bag"]).end.outcome == "stood"
    assert (Path(result["bag"]) / "metadata.yaml").exists()


def test_bringup_without_a_robot_lists_what_is_missing(shell, tmp_path):
    with launched("bringup.launch.py", "robot:=tiago"):
        with connect() as client:
            client.wait_until_ready(180)
        built = run("build", "--out", tmp_path)
        examined = run("doctor")
    assert built.returncode == examined.returncode == 1
    assert "/arm_controller" in built.stderr.splitlines()[-1]
    assert "require_run_stop" in built.stderr.splitlines()[-1]
    for check in ("joint states", "controllers", "camera", "run-stop", "planner"):
        assert f"FAIL  {check}" in examined.stdout
