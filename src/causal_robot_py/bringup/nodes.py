"""Which nodes run, and with what parameters. The launch files and the demo both read this."""

import sys
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from causal_robot_py.core.errors import InputError
from causal_robot_py.files.settings import Settings

RECORDER = "blackbox"
# Those that import torch come first, since they take longest to start.
REASONING_NODES = ("inference", "explainer", "planner", "perception", "task", "viewer")
ROBOT_NODES = ("executor", RECORDER)
NODES = (*REASONING_NODES, *ROBOT_NODES, "sim")
PARTS = {
    "all": (*REASONING_NODES, *ROBOT_NODES),
    "robot": ROBOT_NODES,
    "reasoning": REASONING_NODES,
}

SIM_DEFAULTS = {
    # Beside apt's ROS there is no built-in planner, and a simulation runs no move_group.
    "motion.planner": "builtin" if find_spec("roboplan") else "moveit_py",
    # Nothing can be hurt in simulation, and a simulator falls silent while it renders.
    "motion.speed": 0.5,
    "safety.require_run_stop": False,
    "safety.joint_state_timeout": 5.0,
    "safety.heartbeat_timeout": 5.0,
}


@dataclass(frozen=True)
class NodeSpec:
    """One process."""

    name: str
    parameters: dict[str, Any]

    @property
    def command(self) -> list[str]:
        """ROS arguments follow this."""
        return [sys.executable, "-m", "causal_robot_py", "node", self.name, "--"]


def suite(settings: Settings, part: str = "all", *, use_sim_time: bool = False) -> list[NodeSpec]:
    """The suite's nodes: all, those that stay on the robot, or those that may run elsewhere."""
    if part not in PARTS:
        raise InputError(f"nodes must be one of {', '.join(PARTS)}, not {part!r}")
    return [_node(name, settings, use_sim_time=use_sim_time) for name in PARTS[part]]


def simulated_suite(settings: Settings) -> list[NodeSpec]:
    """The whole suite and the embedded robot."""
    return [*suite(settings, use_sim_time=True), _node("sim", settings, use_sim_time=False)]


def _node(name: str, settings: Settings, *, use_sim_time: bool) -> NodeSpec:
    # ROS cannot tell the type of an empty list, and each is its setting's default.
    parameters = {key: value for key, value in settings.parameters().items() if value != []}
    return NodeSpec(name, parameters | {"use_sim_time": use_sim_time})
