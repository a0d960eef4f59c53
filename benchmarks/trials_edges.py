"""The edges found in 100,000 trials at 7 bins, seed by seed, and the accuracy on the next seed's.

python benchmarks/trials_edges.py FOLDER [SEEDS]

The trials are kept in the folder, so a second run only learns.
"""

import sys
from pathlib import Path

from causal_robot_py.trials.cubes import OFFSETS
from causal_robot_py.trials.evaluate import evaluate
from causal_robot_py.trials.learn import learn
from causal_robot_py.trials.simulate import Recipe, simulate
from causal_robot_py.trials.trial_table import TrialTable

TRIALS = 100_000
SIX = {("xOff1", "onTop1"), ("yOff1", "onTop1"), *((offset, "onTop2") for offset in OFFSETS)}


def main():
    seeds = int(sys.argv[2]) if sys.argv[2:] else 10
    paths = [Path(sys.argv[1], f"seed-{seed}.csv") for seed in range(seeds)]
    for seed, path in enumerate(paths):
        simulate(path, TRIALS, Recipe(seed=seed))
    for seed, path in enumerate(paths):
        model = learn(TrialTable(path), bins=7, smooth=seed == 0).model
        fitted, found = set(model.network.edges), {*model.network.edges, *model.weak_edges}
        colours = sum("Color" in cause for cause, _ in found)
        drops = [
            f"{a}->{b}{' (weak)' * ((a, b) not in fitted)}" for a, b in sorted(found) if "drop" in a
        ]
        scores = evaluate(model, TrialTable(paths[(seed + 1) % seeds])).scores
        accuracy = ", ".join(f"{name} {each.accuracy.value:.3f}" for name, each in scores.items())
        print(
            f"seed {seed}: {len(SIX & fitted)} of 6, {colours} from colour, {drops}; {accuracy}",
            flush=True,
        )


if __name__ == "__main__":
    main()
