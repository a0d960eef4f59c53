"""Trials a second of processor time, beside the same drops with every step taken.

python benchmarks/trials_simulate.py
"""

import sys
import tempfile
import time
from pathlib import Path

from causal_robot_py.trials.drop import Drops
from causal_robot_py.trials.simulate import Recipe, draw, simulate

sys.path.append(str(Path(__file__).parents[1] / "test"))
from plain_drops import plain_trial

TRIALS = 5000
COMPARED = 600


def main():
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        simulate(Path(folder, "trials.csv"), TRIALS, Recipe(seed=99), jobs=1)
        print(f"simulate: {TRIALS / (time.process_time() - start):.0f} trials a second")
    releases, drops = draw(range(COMPARED), Recipe(seed=99))[0].tolist(), Drops()
    start = time.process_time()
    plain = [plain_trial(each) for each in releases]
    print(f"with no shortcut: {COMPARED / (time.process_time() - start):.0f} trials a second")
    same = sum(drops.trial(each) == stood for each, stood in zip(releases, plain, strict=True))
    print(f"the same outcomes in {same} of {COMPARED}")


if __name__ == "__main__":
    main()
