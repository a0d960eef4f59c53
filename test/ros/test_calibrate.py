"""`calibrate` on a running simulation whose camera is mounted wrongly."""

import json
import math

import pytest
from simulated import run
from stopping import wait_for

from causal_robot_py.bringup.preflight import checked_settings, simulation_settings
from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import compose
from causal_robot_py.ros.client import connect
from causal_robot_py.sim.robot import EmbeddedRobot

FAULTS = {"sim.faults.mount_angle": math.radians(2), "sim.faults.mount_shift": 0.01}


def test_calibrate_saves_the_true_mount_for_bringup(tmp_path):
    out = tmp_path / "calibration.yaml"
    faulty = simulation_settings(None, FAULTS | {"motion.speed": 1.0})
    with run_simulation(faulty, tmp_path, only=("executor", "sim")), connect() as client:
        wait_for(lambda: client.pick.is_served and client.node.count_publishers("/tf"), 120)
        done = run("calibrate", "--out", out, "--views", 12, "--placements", 2, "--json")
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["residuals"]) == 12
    settings = checked_settings(None, {"calibration": out})
    true, tower = EmbeddedRobot(faulty).head.mount, Pose(position=(0, 0, 0.7))
    assert math.dist(compose(true, tower).position, tower.position) > 0.005
    found = settings.calibration.pose
    assert math.dist(compose(true, tower).position, compose(found, tower).position) < 0.002
    assert settings.table.height == pytest.approx(0.55, abs=0.002)


def test_an_earlier_calibration_is_not_overwritten(cli, tmp_path):
    (tmp_path / "old.yaml").write_text("mine")
    assert "exists already" in cli("calibrate", "--out", tmp_path / "old.yaml").refusal
