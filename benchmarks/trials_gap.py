"""The gap between simulated drops and the embedded TIAGo, before and after each mitigation.

python benchmarks/trials_gap.py FOLDER [TRIALS]

The robot's first 30 trials feed the mitigations, and the rest judge them. Tables and models
are kept in the folder, so a run that was stopped goes on.
"""

import sys
from pathlib import Path

import numpy as np

from causal_robot_py.cli.main import main as run
from causal_robot_py.trials.evaluate import evaluate
from causal_robot_py.trials.mitigation import measured_noise, update
from causal_robot_py.trials.model import Model
from causal_robot_py.trials.simulate import Recipe, simulate
from causal_robot_py.trials.trial_table import TrialTable

GIVEN = 30


def trials(*arguments):
    assert run(["trials", *map(str, arguments)]) == 0


def learned(table, count, recipe):
    model = table.with_suffix(".bif")
    if not model.exists():
        simulate(table, count, recipe)
        trials("learn", table, "--out", model, "--bins", 7, "--smooth")
    return Model.load(model)


def part(path, start, stop):
    table = TrialTable(path)
    places = np.arange(len(table))
    table.cells = table.cells.only((places >= start) & (places < stop))
    return table


def main():
    folder, count = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else 100
    robot = folder / "robot.csv"
    trials(
        "collect",
        "--embedded",
        "tiago",
        "--count",
        count,
        "--out",
        robot,
        "--logs",
        folder / "logs",
    )
    given, held = part(robot, 0, GIVEN), part(robot, GIVEN, np.inf)
    noise = measured_noise(given)
    print(f"measured noise: {noise}")
    plain = learned(folder / "plain.csv", 100_000, Recipe())
    noisy = learned(folder / "noisy.csv", 50_000, Recipe(noise=noise))
    cases = {
        "as learned": (plain, TrialTable(robot)),
        "as learned, held out": (plain, held),
        "trained with the noise": (noisy, held),
        f"updated with {len(given)} trials": (update(plain, given), held),
        "both": (update(noisy, given), held),
    }
    for case, (model, table) in cases.items():
        for name, scores in evaluate(model, table).scores.items():
            print(
                f"{case:24} {name:8} {len(table):3} trials, accuracy {scores.accuracy}, "
                f"mean error {scores.mean_error}, {scores.unknown} unknown"
            )


if __name__ == "__main__":
    main()
