"""What the tests of the MoveIt drivers share."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from embedded import SETTINGS
from std_msgs.msg import String

from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.files.robot import load_robot
from causal_robot_py.motion.grasps import grasps
from causal_robot_py.motion.surroundings import Surroundings
from causal_robot_py.ros import qos
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.spinning import on_spin_thread

TIAGO = load_robot("tiago")
TABLE = Surroundings.of(SETTINGS.table, SETTINGS.motion, [])
BLOCK = Block(id=0, pose=Pose.upright(0.6, 0.1, 0.5875))
GRASP = next(grasps(BLOCK, TIAGO.gripper))


def ready(robot):
    hand = robot.gripper.shape_at(robot.gripper.widest)
    return dict.fromkeys(robot.joints, 0.0) | robot.arm.pose("ready") | hand


READY = ready(TIAGO)


def needs(package):
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    installed = any(Path(prefix, "share", package, "package.xml").exists() for prefix in prefixes)
    return pytest.mark.skipif(not installed, reason=f"needs MoveIt 2's {package}")


REAL_DRIVERS = [
    pytest.param("move_group", marks=needs("moveit_ros_move_group")),
    pytest.param("moveit_py", marks=needs("moveit_py")),
]


def postures_of(trajectory, start=READY):
    return [start | dict(zip(trajectory.joints, row, strict=True)) for row in trajectory.positions]


@contextmanager
def fails(code, cause):
    with pytest.raises(CausalRobotError, match=cause) as caught:
        yield
    assert caught.value.code == code


@contextmanager
def private_node():
    """A spinning node in a domain of its own, which this process's children share."""
    with private_domain(None) as domain, pytest.MonkeyPatch.context() as patch:
        local = local_environment(os.environ, domain)
        for name in os.environ.keys() - local.keys():
            patch.delenv(name)
        for name, value in local.items():
            patch.setenv(name, value)
        with connect() as client:
            yield client.node


def publish(node, topic, text):
    publisher = on_spin_thread(node, node.create_publisher, String, topic, qos.LATEST)
    publisher.publish(String(data=text))


@contextmanager
def moveit_beside(kind, robot_name, node):
    """What a maker supplies: a `move_group`, or the URDF from which `moveit_py` starts."""
    if kind == "moveit_py":
        robot = load_robot(robot_name)
        publish(node, robot.moveit.description, robot.urdf.read_text())
        yield None
        return
    command = [sys.executable, "-m", "causal_robot_py.ros.moveit.embedded_move_group", robot_name]
    with subprocess.Popen(command) as move_group:
        try:
            yield move_group
        finally:
            move_group.kill()
