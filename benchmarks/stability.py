"""Agreement of both engines with labelled towers, and the processor time that each takes.

python benchmarks/stability.py TOWERS.csv
"""

import sys
import time
from pathlib import Path

import numpy as np

from causal_robot_py.core.noise import Noise
from causal_robot_py.physics.dynamics import Dynamics
from causal_robot_py.stacking.prediction import predict_pile
from causal_robot_py.stacking.tower_table import read_tower_table, towers_in

EXACT = Noise.isotropic(0.0, 0.0)


def by_prediction(tower):
    return predict_pile(tower, EXACT).p_stable > 0.5


def by_pybullet(tower):
    return Dynamics(tower, 0.0).margins(np.array([[block.pose.xy for block in tower]]))[0, 0] > 0


def main():
    table = read_tower_table(Path(sys.argv[1]))
    towers, stable = towers_in(table), table.flags("stable")
    for name, judge in (("predict", by_prediction), ("PyBullet alone", by_pybullet)):
        judge(towers[0])
        began = time.process_time()
        agreement = np.mean(list(map(judge, towers)) == stable)
        each = (time.process_time() - began) / len(towers)
        print(f"{name:16}{agreement:7.1%} of {len(towers)} towers{each * 1000:8.2f} ms each")


if __name__ == "__main__":
    main()
