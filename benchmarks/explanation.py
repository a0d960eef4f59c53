"""How long an explanation takes, and what it says of falls whose cause is known.

python benchmarks/explanation.py
"""

import statistics
import sys
import time
import timeit
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from tower_episodes import THESIS, Builder

from causal_robot_py.core.noise import Noise
from causal_robot_py.explanation.answers import explain_outcome

FALLS = 100
FINE = Noise.isotropic(0.001, 0.003)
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


def attempt(fault, noise):
    """Two placements with the stated noise, and on the second a fault of 20 to 60 mm."""

    def misread():
        return {block: random.normal(0, noise.perception.sigma) for block in range(3)}

    def slip():
        return random.normal(0, noise.placement.sigma)

    angle = random.uniform(0, 2 * np.pi)
    push = random.uniform(0.02, 0.06) * np.array([np.cos(angle), np.sin(angle)])
    builder = Builder(noise=noise, spares=2).look(misread()).place(slip(), misread=misread())
    if builder.outcome == "fell":
        return None
    if fault == "misread snapshot":
        builder.look({block: error + push for block, error in misread().items()})
    builder.place(
        slip() + (push if fault == "slip" else 0),
        told=push if fault == "bad choice" else None,
        afterwards=(lambda b: b.topple(np.copysign(0.12, push[0]))) if fault == "knock" else None,
        misread=misread(),
    )
    return builder.end() if builder.outcome == "fell" else None


def verdicts(fault, noise):
    named = Counter()
    while named.total() < FALLS:
        if episode := attempt(fault, noise):
            degrees = explain_outcome(episode).responsibility
            named[max(degrees, key=degrees.get) if degrees else "cannot account"] += 1
    return ", ".join(f"{name} {count}" for name, count in named.most_common())


def attribution():
    print(f"\nWhat is named first, in {FALLS} falls under PyBullet")
    for label, noise, faults in (
        (
            "thesis's noise",
            THESIS,
            ["noise alone", "slip", "bad choice", "misread snapshot", "knock"],
        ),
        ("1 mm and 3 mm", FINE, ["slip", "bad choice", "misread snapshot", "knock"]),
    ):
        for fault in faults:
            print(f"{label:16}{fault:18}{verdicts(fault, noise)}", flush=True)


if __name__ == "__main__":
    speed()
    attribution()
