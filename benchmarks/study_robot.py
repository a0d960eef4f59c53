"""The embedded robot under the conditions of the studies in docs/closed-loop.md."""

import json
import math
from contextlib import suppress

import numpy as np

from causal_robot_py.bringup.preflight import simulation_settings
from causal_robot_py.calibration.procedure import Procedure
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.transforms import to_matrix
from causal_robot_py.sim.calibration_rig import EmbeddedRig
from causal_robot_py.sim.layout import scatter_blocks
from causal_robot_py.sim.robot import EmbeddedRobot

CONDITIONS = {
    "motion.speed": 1.0,
    "sim.faults.mount_angle": math.radians(2),
    "sim.faults.mount_shift": 0.01,
    "sim.faults.arm_error": Noise().placement.sigma[0],
    "sim.faults.image_noise": 2.0,
}


def robot_with(parameters, *, skip_transit=True):
    return EmbeddedRobot(simulation_settings(None, parameters), skip_transit=skip_transit)


def calibrated(parameters):
    """The parameters with what `calibrate` finds, and its true error at the tower."""
    robot = robot_with(parameters)
    found = Procedure(EmbeddedRig(robot), robot.settings, 0, lambda _: None).run(20, 8)
    reported, tower = to_matrix(robot.frame()[1]), (*robot.settings.table.focus, 0.7, 1.0)
    seen = np.linalg.solve(reported @ to_matrix(robot.head.mount), tower)
    error = math.dist(reported @ to_matrix(found.calibration.pose) @ seen, tower)
    # The setting also places the simulated table, which must stay where it is.
    measured = {name: v for name, v in found.parameters().items() if name != "table.height"}
    return parameters | measured, error, found.table_height - robot.settings.table.height


def reset_to_tower(robot, seed, reach=0.5):
    """Block 1 lies on block 0, up to `reach` of a side off its middle, and block 2 is spare."""
    settings, random = robot.settings, np.random.default_rng([seed, 9])
    base, top, spare = scatter_blocks(3, settings.blocks, settings.table, seed)
    while True:
        offset = random.uniform(-reach, reach, 2) * base.size[0]
        x, y, z, _ = to_matrix(base.pose) @ (*offset, base.size[2], 1.0)
        top = top.at(Pose.upright(x, y, z, base.pose.yaw))
        robot.reset(seed, [base, top, spare])
        while robot.world.time < 2.5:
            robot.world.tick()
        if robot.true_blocks()[1].pose.tilt < 0.002:  # The others have begun to fall by themselves.
            return


def true_height(robot, count):
    """How many of the first blocks really stand on one another."""
    table = robot.settings.table.height
    return sum(
        abs(block.bottom - table - level * block.size[2]) < 0.005 and block.pose.tilt < 0.05
        for level, block in enumerate(robot.true_blocks()[:count])
    )


def run(attempt, method, *arguments):
    with suppress(CausalRobotError):  # The episode has ended as aborted, with the reason.
        getattr(attempt, method)(*arguments)


def resumed(path, seeds, trial):
    """Each seed's result, from `path` if it is there already, and added to it if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        file.seek(0)
        rows = {row["seed"]: row for row in map(json.loads, file)}
        for seed in seeds:
            if seed not in rows:
                rows[seed] = {"seed": seed, **trial(seed)}
                print(json.dumps(rows[seed]), file=file, flush=True)
            yield rows[seed]
