"""The suite in Gazebo: in a world of our own, or in a maker's simulation that is running."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    Shutdown,
)
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from causal_robot_py.bringup.gazebo.props import write_props
from causal_robot_py.bringup.gazebo.spawning import SPAWNERS
from causal_robot_py.bringup.gazebo.world import gazebo_environment, write_world
from causal_robot_py.bringup.nodes import suite
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings
from causal_robot_py.ros.launching import describe_launch, given_settings, is_on, start_nodes
from launch import Action, LaunchContext, LaunchDescription


def start(context: LaunchContext) -> list[Action]:
    """The nodes keep the shell's ROS domain, so that commands from that shell reach them."""
    settings = simulation_settings(*given_settings(context))
    folder, domain = Path(tempfile.mkdtemp(prefix="causal_robot_")), os.getenv("ROS_DOMAIN_ID", "0")
    atexit.register(shutil.rmtree, folder)
    environment = gazebo_environment(os.environ, domain)
    if (simulator := context.launch_configurations["add_to"]) in SPAWNERS:
        simulation = add_props(settings, folder, simulator, environment)
    else:
        # Gazebo knows no ROS domains, and two worlds in one partition would share their topics.
        environment["GZ_PARTITION"] = f"causal_robot_{domain}"
        simulation = own_world(context, settings, folder, environment)
    nodes = suite(settings, use_sim_time=True)
    return [*simulation, *start_nodes(context, settings, nodes, environment)]


def own_world(
    context: LaunchContext, settings: Settings, folder: Path, environment: dict[str, str]
) -> list[Action]:
    """Gazebo, the bridge and tf. If one of them ends, so does the launch."""
    files, robot = write_world(settings, folder), load_robot(settings.robot)
    description = ParameterValue(files.urdf.read_text(), value_type=str)
    common = {"env": environment, "output": "screen"}
    return [
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            namespace=context.launch_configurations["namespace"],
            # The heartbeat is how often, in milliseconds, a lazy topic looks for subscribers.
            parameters=[{"config_file": str(files.bridge), "subscription_heartbeat": 100}],
            on_exit=Shutdown(reason="the bridge ended"),
            **common,
        ),
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": description, "use_sim_time": True}],
            remappings=[("joint_states", robot.joint_states)],
            on_exit=Shutdown(reason="robot_state_publisher ended"),
            **common,
        ),
        ExecuteProcess(
            cmd=files.command(gui=is_on(context, "gui")),
            name="gazebo",
            on_exit=Shutdown(reason="Gazebo ended"),
            **common,
        ),
    ]


def add_props(
    settings: Settings, folder: Path, simulator: str, environment: dict[str, str]
) -> list[Action]:
    """One after another, the table first, so that no block falls to the floor."""
    spawner, following = SPAWNERS[simulator], []
    for prop in reversed(write_props(settings, folder)):

        def then(exit, _, following=following, name=prop.name):
            return Shutdown(reason=f"{name} was not added") if exit.returncode else following

        following = [
            Node(
                package=spawner.package,
                executable=spawner.executable,
                arguments=spawner.arguments(prop),
                env=environment,
                output="screen",
                on_exit=then,
            )
        ]
    return following


def generate_launch_description() -> LaunchDescription:
    """`ros2 launch causal_robot gazebo.launch.py --show-args` lists the arguments."""
    return describe_launch(
        start,
        DeclareLaunchArgument(
            "gui", default_value="true", description="Whether to open Gazebo's window."
        ),
        DeclareLaunchArgument(
            "add_to",
            default_value="none",
            choices=["none", *SPAWNERS],
            description="Add the table and the blocks to this kind of running simulation.",
        ),
        simulated=True,
    )
