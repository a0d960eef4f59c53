"""Tables of trials whose causes are known."""

import csv

import numpy as np

from causal_robot_py.trials.cubes import COLOURS, COLUMNS
from causal_robot_py.trials.simulate import Recipe, draw


def write(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stacks(count, seed=0, slip=0.0):
    """The paper's draws, judged by geometry. Each cube lands `slip` further along x."""
    releases, _, colours = draw(range(count), Recipe(seed=seed))
    first, second = releases[:, 0, :2] + (slip, 0), releases[:, 1, :2] + (slip, 0)
    stood = abs(first).max(axis=1) < 0.025
    both = stood & (np.maximum(abs(second), abs(first + second / 2)).max(axis=1) < 0.025)
    colours = np.array(COLOURS)[(colours * 4).astype(int)]
    cubes = [(*releases[:, i].T, colours[:, i], y.astype(int)) for i, y in enumerate((stood, both))]
    return dict(zip(COLUMNS, (*cubes[0], *cubes[1]), strict=True))


def grasps(count, seed=0):
    """A grasp holds if the force passes 4 N, or 7 N on glass. The shift does not matter."""
    random = np.random.default_rng(seed)
    force, surface = random.uniform(0, 10, count).round(2), random.choice(["wood", "glass"], count)
    held = force > np.where(surface == "glass", 7, 4)
    shift = random.choice(["day", "night"], count)
    return {
        "force (N)": force,
        "surface": surface,
        "shift": shift,
        "held": np.where(held, "yes", "no"),
    }
