"""Time and accuracy of pick and place on the embedded robots, building six-block towers.

python benchmarks/motion.py [SEEDS]
"""

import contextlib
import math
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from embedded import Rig

from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.core.pose import Pose

IMPOSSIBLE = [(1.1, 0.45, 0.5875), (0.66, 0.0, 0.6), (0.66, 0.0, 1.6)]


def planning_time(rig: Rig, block: int, target: Pose) -> float:
    """Processor seconds to find a plan, or to give up."""
    began = time.process_time()
    with contextlib.suppress(CausalRobotError):
        rig.arm.check_reach(rig.scene(), block, target)
    return time.process_time() - began


def measure(name: str, seeds: int) -> None:
    """Print the median and the worst of each figure."""
    plans, runs, errors, refusals = [], [], [], []
    for seed in range(seeds):
        rig = Rig(count=6, seed=seed, name=name)
        for block in range(1, 6):
            rig.go_to("ready")
            plans.append(planning_time(rig, block, rig.above(block - 1)))
            began = time.process_time()
            target = rig.stack(block, on=block - 1)
            runs.append(time.process_time() - began - plans[-1])
            errors.append(1000 * math.dist(rig.position(block), target.position))
        rig = Rig(count=6, seed=seed, name=name)
        refusals += [planning_time(rig, 1, Pose.upright(*point)) for point in IMPOSSIBLE]
    figures = {"plan, s": plans, "simulate, s": runs, "error, mm": errors, "refuse, s": refusals}
    for label, values in figures.items():
        print(f"{name:6} {label:12} median {np.median(values):.2f}  worst {max(values):.2f}")


if __name__ == "__main__":
    for robot in ("tiago", "hsr"):
        measure(robot, int(sys.argv[1]) if sys.argv[1:] else 5)
