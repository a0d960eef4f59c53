"""What a decision costs through the select_placement action, beside the same call in Python."""

import gc
import statistics
import tempfile
import time
from pathlib import Path

import torch

from causal_robot.action import SelectPlacement
from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.bringup.simulation import run_simulation
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.ros import convert
from causal_robot_py.ros.client import connect
from causal_robot_py.stacking.placement import select_placement

GOALS = 300


def milliseconds(call):
    times = []
    for _ in range(GOALS):
        began = time.perf_counter()
        call()
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def compare(client, settings, height):
    tower = [
        Block(id=i, pose=Pose.upright(0.002 * i, 0, 0.0375 + 0.075 * i)) for i in range(height)
    ]
    spare = Block(id=99, pose=Pose.upright(0, 0.3, 0.0375))
    scene = Scene(blocks=(*tower, spare))

    def through_the_action():
        goal = SelectPlacement.Goal(scene=convert.scene_msg(scene), block=spare.id)
        return convert.to_decision(client.select.call(goal).decision)

    direct, _ = milliseconds(lambda: select_placement(scene, spare, settings.noise))
    remote, slow = milliseconds(through_the_action)
    print(
        f"{height:2} blocks: {direct:5.1f} ms in Python, {remote:5.1f} ms through the action "
        f"(95%: {slow:.1f}), which adds {remote - direct:.1f} ms"
    )


torch.set_num_threads(1)
gc.freeze()  # As in the node; this client imports torch only for the comparison.
settings = simulation_settings(None, {})
with (
    tempfile.TemporaryDirectory() as folder,
    run_simulation(settings, Path(folder), ("inference", "sim")),
    connect() as client,
):
    while not client.select.is_served:
        time.sleep(0.1)
    for height in (2, 20):
        compare(client, settings, height)
