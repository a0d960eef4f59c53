"""Choosing a MoveIt driver. This module imports without MoveIt."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from rclpy.node import Node

from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.settings import MotionSettings
from causal_robot_py.ros.moveit.waiting import Patience, not_ready

if TYPE_CHECKING:
    from causal_robot_py.ros.moveit.planner import MoveItPlanner


def make_moveit_planner(
    kind: Literal["move_group", "moveit_py"],
    node: Node,
    robot: RobotProfile,
    motion_settings: MotionSettings,
    raise_if_stopped: Callable[[], None] = lambda: None,
) -> "MoveItPlanner":
    """Connect to MoveIt, or raise NOT_READY with what is missing and leave nothing behind.

    planner = make_moveit_planner("move_group", node, robot, settings, drive.raise_if_stopped)
    trajectory = planner.plan(start, goal, surroundings)
    planner.close()

    `node` lends its name and context, and need not spin. Each wait calls `raise_if_stopped`.
    """
    if not find_spec("moveit_msgs"):
        raise not_ready(f"the {kind} planner needs MoveIt 2, and moveit_msgs is not installed")
    from causal_robot_py.ros.moveit.move_group import MoveGroup
    from causal_robot_py.ros.moveit.moveit_py import MoveItPy
    from causal_robot_py.ros.moveit.planner import MoveItPlanner

    patience = Patience(raise_if_stopped)
    backend = (MoveGroup if kind == "move_group" else MoveItPy)(node, robot, patience)
    with ExitStack() as on_failure:
        on_failure.callback(backend.close)
        planner = MoveItPlanner(backend, robot, motion_settings.speed, patience)
        on_failure.pop_all()
    return planner
