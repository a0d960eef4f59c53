"""The embedded robot and every node of the suite, on this machine only."""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from causal_robot_py.bringup.isolation import local_environment
from causal_robot_py.bringup.nodes import simulated_suite
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.files.settings import describe_settings
from launch import LaunchContext, LaunchDescription

SETTING_OF_ARGUMENT = {
    "robot": "robot",
    "policy": "policy",
    "blocks": "sim.blocks",
    "seed": "sim.seed",
}


def start_nodes(context: LaunchContext) -> list[Node]:
    """Check the settings, then start the nodes. If one ends, so do the rest."""
    given = context.launch_configurations
    settings = simulation_settings(
        Path(given["params_file"]) if given["params_file"] else None,
        {setting: given[name] or None for name, setting in SETTING_OF_ARGUMENT.items()},
    )
    environment = local_environment(os.environ, os.environ.get("ROS_DOMAIN_ID", "0"))
    return [
        Node(
            executable=node.command[0],
            arguments=node.command[1:],
            exec_name=node.name,
            namespace=given["namespace"],
            parameters=[node.parameters],
            env=environment,
            output="screen",
            on_exit=Shutdown(reason=f"{node.name} ended"),
        )
        for node in simulated_suite(settings)
    ]


def generate_launch_description() -> LaunchDescription:
    """An argument left empty keeps the value of the parameter file, or the default."""
    meanings = describe_settings()
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value=DEFAULT_NAMESPACE),
            DeclareLaunchArgument(
                "params_file", default_value="", description="Settings, as YAML."
            ),
            *(
                DeclareLaunchArgument(name, default_value="", description=meanings[setting])
                for name, setting in SETTING_OF_ARGUMENT.items()
            ),
            OpaqueFunction(function=start_nodes),
        ]
    )
