"""The embedded robot and every node of the suite, on this machine only."""

import os

from launch_ros.actions import Node

from causal_robot_py.bringup.isolation import local_environment
from causal_robot_py.bringup.nodes import simulated_suite
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.ros.launching import describe_launch, given_settings, start_nodes
from launch import LaunchContext, LaunchDescription


def start(context: LaunchContext) -> list[Node]:
    """The nodes keep the shell's ROS domain, so that commands from that shell reach them."""
    settings = simulation_settings(*given_settings(context))
    environment = local_environment(os.environ, os.environ.get("ROS_DOMAIN_ID", "0"))
    return start_nodes(context, settings, simulated_suite(settings), environment)


def generate_launch_description() -> LaunchDescription:
    """`ros2 launch causal_robot sim.launch.py --show-args` lists the arguments."""
    return describe_launch(start, simulated=True)
