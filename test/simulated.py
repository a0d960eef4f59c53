"""Real node processes for tests."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from causal_robot_py.bringup.nodes import NODES
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.simulation import Simulation, run_simulation
from causal_robot_py.ros.client import Client, connect

COMMAND = [sys.executable, "-m", "causal_robot_py"]
# Rendering for the recorder takes most of a simulation's time.
NO_VIDEO = {"blackbox.video_rate": 0.0}
STACKING_NODES = set(NODES) - {"planner", "viewer"}


@dataclass
class Suite:
    client: Client
    simulation: Simulation


@contextmanager
def running_suite(folder: Path, settings, nodes=STACKING_NODES):
    settings = simulation_settings(None, NO_VIDEO | settings)
    with run_simulation(settings, folder, nodes) as simulation, connect() as client:
        client.wait_until_ready(180, simulation.supervisor.check)
        yield Suite(client, simulation)


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
