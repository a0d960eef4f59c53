"""The mission, and the three nodes of the suite that it needs. All stop when it ends."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

SITE = str(Path(__file__).parents[1] / "config" / "site.yaml")


def generate_launch_description():
    settings = {
        "planner.model": SITE,
        "planner.transitions": LaunchConfiguration("transitions"),
        "model": "grid_inspector.photo:model",
    }
    common = {"output": "screen", "on_exit": Shutdown()}
    suite = [
        Node(
            executable="causal-robot",
            arguments=["node", name, "--"],
            parameters=[settings],
            exec_name=name,
            **common,
        )
        for name in ("blackbox", "explainer", "planner")
    ]
    mission = Node(
        package="grid_inspector", executable="mission", parameters=[{"site": SITE}], **common
    )
    choice = DeclareLaunchArgument("transitions", default_value="counterfactual")
    return LaunchDescription([choice, *suite, mission])
