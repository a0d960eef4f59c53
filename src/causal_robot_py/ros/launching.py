"""What the launch files share. Their arguments override the parameter file's settings."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import LaunchConfiguration
from launch.utilities.type_utils import coerce_to_type
from launch_ros.actions import Node

from causal_robot_py.bringup.nodes import NodeSpec
from causal_robot_py.core.names import DEFAULT_NAMESPACE
from causal_robot_py.files.resources import resource_folder
from causal_robot_py.files.robot import load_robot
from causal_robot_py.files.settings import Settings, describe_settings
from launch import LaunchContext, LaunchDescription

_SETTING_OF_ARGUMENT = {
    "robot": "robot",
    "policy": "policy",
    "planner": "motion.planner",
    "dry_run": "safety.dry_run",
    "step": "safety.step",
    "blocks": "sim.blocks",
    "seed": "sim.seed",
}
_SIMULATION_ONLY = ("blocks", "seed")


def describe_launch(
    start: Callable[[LaunchContext], Sequence[Any]],
    *own_arguments: DeclareLaunchArgument,
    simulated: bool,
) -> LaunchDescription:
    """The common arguments and a launch file's own, followed by what `start` returns."""
    meanings = describe_settings()
    overrides = [
        DeclareLaunchArgument(name, default_value="", description=meanings[setting])
        for name, setting in _SETTING_OF_ARGUMENT.items()
        if simulated or name not in _SIMULATION_ONLY
    ]
    common = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in (
            ("namespace", DEFAULT_NAMESPACE, "Of the suite's nodes."),
            ("params_file", "", "A YAML file of settings."),
            ("calibration", "", "The file that `causal-robot calibrate` saved."),
            ("rviz", "false", "Whether to open RViz."),
        )
    ]
    return LaunchDescription([*common, *overrides, *own_arguments, OpaqueFunction(function=start)])


def given_settings(context: LaunchContext) -> tuple[Path | None, dict[str, str | None]]:
    """The parameter file and the overrides, as `bringup.preflight` takes them."""
    given = context.launch_configurations
    overrides = {setting: given.get(name) or None for name, setting in _SETTING_OF_ARGUMENT.items()}
    overrides["calibration"] = given.get("calibration") or None
    return Path(given["params_file"]).expanduser() if given["params_file"] else None, overrides


def is_on(context: LaunchContext, argument: str) -> bool:
    """The value of a true-or-false argument."""
    return bool(coerce_to_type(LaunchConfiguration(argument).perform(context), bool))


def start_nodes(
    context: LaunchContext,
    settings: Settings,
    nodes: Sequence[NodeSpec],
    environment: Mapping[str, str] | None = None,
    *,
    respawn: bool = False,
) -> list[Node]:
    """The nodes, and RViz if it was asked for. A node that ends respawns, or ends the launch."""
    common = {"namespace": context.launch_configurations["namespace"], "env": environment}
    actions = [
        Node(
            executable=node.command[0],
            arguments=node.command[1:],
            exec_name=node.name,
            parameters=[node.parameters],
            output="screen",
            sigterm_timeout="15",  # The arm comes to rest first, and torch is slow to unload.
            respawn=respawn,
            respawn_delay=2.0,
            on_exit=None if respawn else Shutdown(reason=f"{node.name} ended"),
            **common,
        )
        for node in nodes
    ]
    if is_on(context, "rviz"):
        view, frame = resource_folder("config") / "view.rviz", load_robot(settings.robot).frame
        clock = {"use_sim_time": nodes[0].parameters["use_sim_time"]}
        arguments = ["-d", str(view), "-f", frame]
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=arguments,
                parameters=[clock],
                **common,
            )
        )
    return actions
