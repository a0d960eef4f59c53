"""How long an explanation takes.

python benchmarks/explanation.py
"""

import statistics
import sys
import time
import timeit
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from tower_episodes import Builder

from causal_robot_py.core.noise import Noise
from causal_robot_py.explanation.answers import explain_outcome

random = np.random.default_rng(0)


def speed():
    crooked = tuple(random.normal(0, 0.006, (6, 2)))
    episodes = {
        "a slip on one block": Builder().place((0.06, 0)),
        "a slip on six blocks": Builder(crooked).place((0.06, 0)),
        "a rare slip on six": Builder(crooked, Noise.isotropic(0.004, 0.0135)).place((0.06, 0)),
        "a bad choice on six": Builder(crooked).place(told=(0.05, 0)),
        "six blocks that stood": Builder(crooked).place(),
    }
    for name, builder in episodes.items():
        episode = builder.end()
        causes = len(explain_outcome(episode).responsibility)
        times = timeit.repeat(
            lambda e=episode: explain_outcome(e), timer=time.process_time, number=1, repeat=15
        )
        print(f"{name:24}{causes} causes{statistics.median(times) * 1000:6.0f} ms")


if __name__ == "__main__":
    speed()
