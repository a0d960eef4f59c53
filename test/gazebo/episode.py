"""Builds a tower in Gazebo, and prints as JSON what the suite says and what Gazebo says.

    test/gazebo/offline.sh python test/gazebo/episode.py INSTALL FOLDER --robot hsr

INSTALL is where `make test-gazebo` put Gazebo.
"""

import argparse
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from stand_ins import LAUNCH_FILE, install_programs

from causal_robot_py.bringup.gazebo.world import gazebo_environment, write_world
from causal_robot_py.bringup.nodes import NodeSpec, suite
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.supervisor import Supervisor
from causal_robot_py.cli.tower_run import Progress, run_tower
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.files.robot import load_robot


def programs(install):
    """Gazebo itself, and the relay on our Python with Gazebo's bindings and their C++ runtime."""
    libraries = install / "relay/lib"
    bindings = libraries / "python{}.{}/site-packages".format(*sys.version_info)
    relay = [
        *("env", f"LD_PRELOAD={libraries / 'libstdc++.so.6'}"),
        f"PYTHONPATH={os.pathsep.join([*sys.path, str(bindings)])}",
        *(sys.executable, Path(__file__).resolve().with_name("relay.py")),
    ]
    gazebo = ["micromamba", "run", "--prefix", install / "sim", install / "sim/bin/gz"]
    return {
        "gz": ["env", "-u", "LD_LIBRARY_PATH", "nice", *gazebo],
        "ros_gz_bridge/parameter_bridge": [*relay, "parameter_bridge"],
        "robot_state_publisher/robot_state_publisher": [*relay, "robot_state_publisher"],
    }


class Bridge(NodeSpec):
    @property
    def command(self):
        return [self.name, "--ros-args", "-r", f"__ns:={DEFAULT_NAMESPACE}", "--"]


class StatePublisher(NodeSpec):
    @property
    def command(self):
        return [self.name]


@contextmanager
def running(command, log):
    """Yields a function that raises once the command has ended."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)

    def check():
        if process.poll() is not None:
            sys.exit(f"{command[0]} ended:\n{log.read_text()}")

    try:
        yield check
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)  # As Ctrl-C in a terminal does.
        process.wait(60)


@contextmanager
def started_directly(robot, seed, folder):
    """What the launch file starts, for a machine without `launch`."""
    options = {"robot": robot, "sim.seed": seed, "blackbox.folder": str(folder)}
    settings = simulation_settings(None, options)
    files = write_world(settings, folder / "world")
    relays = [
        Bridge("parameter_bridge", {"config_file": str(files.bridge)}),
        StatePublisher("robot_state_publisher", {"robot_description": files.urdf.read_text()}),
    ]
    nodes = Supervisor(folder / "nodes")
    with running(files.command(gui=False), folder / "gazebo.log") as check_gazebo:
        nodes.start([*suite(settings, use_sim_time=True), *relays], os.environ)
        try:
            yield lambda: (nodes.check(), check_gazebo())
        finally:
            nodes.stop()


def started_by_launch(robot, seed, folder):
    parameters = folder / "params.yaml"
    parameters.write_text(json.dumps({"blackbox": {"folder": str(folder)}}))
    arguments = [f"robot:={robot}", f"seed:={seed}", "gui:=false", f"params_file:={parameters}"]
    return running(["ros2", "launch", LAUNCH_FILE, *arguments], folder / "launch.log")


def true_positions():
    listen = ["gz", "topic", "-e", "-n1", "--json-output", "-t", "/world/causal_robot/pose/info"]
    poses = json.loads(subprocess.check_output(listen, timeout=120).splitlines()[0])["pose"]
    return [
        [pose["position"].get(axis, 0.0) for axis in "xyz"]
        for pose in sorted(poses, key=lambda pose: pose["name"])
        if pose["name"].startswith("block_")
    ]


def base_reports(client, robot):
    """The base's x, y and heading by its odometry, and by its joints."""
    from nav_msgs.msg import Odometry
    from sensor_msgs.msg import JointState

    from causal_robot_py.ros.convert import to_pose

    pose = to_pose(client.receive(Odometry, robot.base.odometry, 1, 30.0).pose.pose)
    state = client.receive(JointState, robot.joint_states, 1, 30.0)
    return [*pose.xy, pose.yaw], [state.position[state.name.index(j)] for j in robot.base.joints]


def build(options, folder, check):
    # ROS reads the environment as it loads.
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import Image

    from causal_robot_py.ros.client import connect

    robot, goal = load_robot(options.robot), {"base": 0, "queue": [1, 2], "seed": options.seed}
    with connect() as client:
        # The first frame is slow, since Gazebo compiles its shaders for it.
        while not client.receive(Image, robot.camera.image, 1, 10.0):
            check()
        # The arm starts at zero, and needs a moment of simulated time to stow itself.
        while not ((tick := client.receive(Clock, "/clock", 1, 10.0)) and tick.clock.sec >= 4):
            check()
        facts = {"start": true_positions()}
        if options.cancel_at:
            cancelled = threading.Event()
            client.wait_until_ready(180, check)
            result = client.build(
                cancelled, lambda step: options.cancel_at in step and cancelled.set(), check, **goal
            )
            facts["cancelled"] = {"error_code": result.error_code, "blocks": true_positions()}
        run = run_tower(client, goal, folder, Progress(), threading.Event(), 180, check)
        facts["base"] = robot.base and base_reports(client, robot)
    return asdict(run) | facts | {"end": true_positions()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("install", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--robot", default="tiago")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--launch", action="store_true", help="start with ros2 launch")
    parser.add_argument("--cancel-at", metavar="STAGE", help="cancel a first try at this stage")
    options = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("run this through offline.sh, so that Gazebo cannot reach a network")
    folder = options.folder.resolve()
    environment = gazebo_environment(os.environ, 0) | {"GZ_PARTITION": "causal_robot_0"}
    environment |= install_programs(folder / "programs", programs(options.install.resolve()))
    os.environ.clear()
    os.environ.update(environment | {"ROS_LOG_DIR": str(folder / "ros")})
    start = started_by_launch if options.launch else started_directly
    with start(options.robot, options.seed, folder) as check:
        print(json.dumps(build(options, folder, check)))


if __name__ == "__main__":
    main()
