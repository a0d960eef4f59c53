"""Whole episodes in Gazebo, judged by where Gazebo says that the blocks are."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from causal_robot_py.bringup.gazebo.props import write_props
from causal_robot_py.core.errors import ErrorCode
from causal_robot_py.files.settings import Settings
from causal_robot_py.sim.layout import scatter_blocks

HERE = Path(__file__).parent
INSTALL = os.getenv("CAUSAL_ROBOT_GAZEBO")
SETTINGS = Settings()

pytestmark = pytest.mark.skipif(not INSTALL, reason="needs Gazebo, which make test-gazebo installs")


def build_tower(folder, robot, seed, *options):
    """Run an episode, and check that it turned the scattered blocks into a tower."""
    command = [HERE / "offline.sh", sys.executable, HERE / "episode.py", INSTALL, folder]
    command += [f"--robot={robot}", f"--seed={seed}", *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    (folder / "result.json").write_text(done.stdout)
    run = json.loads(done.stdout)
    assert (run["outcome"], run["height"]) == ("stood", 3), run["explanation"]

    laid = [b.pose.position for b in scatter_blocks(3, SETTINGS.blocks, SETTINGS.table, seed)]
    np.testing.assert_allclose(run["start"], laid, atol=0.001)
    tower = np.add(laid[0], np.outer(range(3), (0, 0, SETTINGS.blocks.size)))
    np.testing.assert_allclose(run["end"], tower, atol=0.01)
    assert cv2.imread(run["picture"]).shape[1] == 1280
    return run


def test_the_tiago_builds_a_tower(tmp_path):
    build_tower(tmp_path, "tiago", 0)


def test_the_hsr_builds_a_tower_and_its_odometry_follows_its_base(tmp_path):
    odometry, joints = build_tower(tmp_path, "hsr", 0)["base"]
    assert np.abs(joints).max() > 0.01
    np.testing.assert_allclose(odometry, joints, atol=0.001)


def test_a_cancel_leaves_the_block_in_the_hand_and_the_next_goal_recovers(tmp_path):
    run = build_tower(tmp_path, "tiago", 2, "--cancel-at=carry")
    assert run["cancelled"]["error_code"] == ErrorCode.CANCELLED
    assert run["cancelled"]["blocks"][1][2] > run["start"][1][2] + 0.03


@pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2 launch")
def test_ros2_launch_starts_all_that_a_tower_needs(tmp_path):
    build_tower(tmp_path, "hsr", 1, "--launch")


def test_a_running_gazebo_takes_the_table_and_the_blocks(tmp_path):
    """Its own empty world, on DART, gets the requests that ros_gz_sim's `create` makes."""
    props = write_props(SETTINGS, tmp_path)
    script = ["gz sim -s -r empty.sdf >&2 &", "gz topic -e -n1 -t /world/empty/stats >&2"]
    for prop in props:
        position = "x: {} y: {} z: {}".format(*prop.pose.position)
        script.append(
            "gz service -s /world/empty/create --timeout 60000 --reqtype gz.msgs.EntityFactory "
            "--reptype gz.msgs.Boolean "
            f"--req 'sdf_filename: \"{prop.file}\" pose {{position {{{position}}}}}' >&2"
        )
    script.append("gz topic -e -n100 --json-output -t /world/empty/dynamic_pose/info")
    gazebo = f'gz() {{ nice micromamba run --prefix "{INSTALL}/sim" gz "$@"; }}'
    command = [HERE / "offline.sh", "sh", "-ec", "\n".join([gazebo, *script])]
    last = subprocess.check_output(command, timeout=300).splitlines()[99]
    resting = {pose["name"]: pose["position"] for pose in json.loads(last)["pose"]}
    for prop in props[1:]:
        position = [resting[prop.name][axis] for axis in "xyz"]
        np.testing.assert_allclose(position, prop.pose.position, atol=0.001)
