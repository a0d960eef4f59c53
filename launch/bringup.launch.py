"""The suite on a real robot, or beside a simulator that is already running."""

from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node

from causal_robot_py.bringup.nodes import PARTS, suite
from causal_robot_py.bringup.preflight import checked_settings
from causal_robot_py.ros.launching import describe_launch, given_settings, is_on, start_nodes
from launch import LaunchContext, LaunchDescription


def start(context: LaunchContext) -> list[Node]:
    """Nothing moves until a goal asks for it."""
    settings = checked_settings(*given_settings(context))
    part, use_sim_time = context.launch_configurations["nodes"], is_on(context, "use_sim_time")
    nodes = suite(settings, part, use_sim_time=use_sim_time)
    # The executor must outlive the others: only it knows how to put down the block in the hand.
    return start_nodes(context, settings, nodes, respawn=True)


def generate_launch_description() -> LaunchDescription:
    """`ros2 launch causal_robot bringup.launch.py --show-args` lists the arguments."""
    return describe_launch(
        start,
        DeclareLaunchArgument(
            "use_sim_time", default_value="false", description="Whether to follow /clock."
        ),
        DeclareLaunchArgument(
            "nodes",
            default_value="all",
            choices=list(PARTS),
            description="On two computers, start robot on one and reasoning on the other.",
        ),
        simulated=False,
    )
