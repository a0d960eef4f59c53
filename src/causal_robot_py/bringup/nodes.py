"""Which nodes run, and with what parameters. The launch files and the demo both read this."""

import sys
from dataclasses import dataclass
from typing import Any

from causal_robot_py.files.settings import Settings

RECORDER = "blackbox"
# Those that import torch come first, since they take longest to start.
NODES = ("inference", "explainer", "sim", "perception", "executor", "task", RECORDER)

SIM_DEFAULTS = {"motion.speed": 0.5}
"""Nothing can be hurt in simulation, so the arm is brisker there than on hardware."""


@dataclass(frozen=True)
class NodeSpec:
    """One process."""

    name: str
    parameters: dict[str, Any]

    @property
    def command(self) -> list[str]:
        """ROS arguments follow this."""
        return [sys.executable, "-m", "causal_robot_py", "node", self.name, "--"]


def simulated_suite(settings: Settings) -> list[NodeSpec]:
    """The embedded robot and every node of the suite."""
    parameters = settings.parameters()
    return [NodeSpec(name, parameters | {"use_sim_time": name != "sim"}) for name in NODES]
